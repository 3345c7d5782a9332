"""Print the shipped recipe's accuracy on a corpus, cross-validated by artist."""

import argparse
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from metalcore_model.evaluation import metrics
from metalcore_model.features import EXCERPT_SECONDS
from metalcore_model.verdicts import Policy, Status
from metalcore_model.vocabulary import NOT_METAL
from rebuild import constants, dataset, embedding, script, shipped_recipe, validation
from rebuild.corpus import Clip
from rebuild.embedding import MADE_UP, ROUGH, SHIFTED, WHOLE, WINDOW
from rebuild.made_up import KINDS
from rebuild.scenarios import WRONG_TAGS, BandVerdicts, CorpusBand, Simulation, bands_in
from rebuild.validation import Scored

_LENGTHS = [round(count * EXCERPT_SECONDS + 0.5) for count in (1, 2, 3, 4, 6, 8, 12)]


def headline(tested: Scored, policy: Policy) -> Table:
    windows = tested.seen_as(WINDOW)
    dominant = windows.data.metal & (shipped_recipe.source_shares(windows.data) < 1)
    columns = {
        "as tagged": tested.seen_as(WHOLE),
        "30 s": windows,
        "30 s, no dominant source": windows[~dominant],
        "30 s, shifted": tested.seen_as(SHIFTED),
    }
    return _table("", {k: validation.figures(v, policy) for k, v in columns.items()})


def by_class(tested: Scored) -> Table:
    whole = tested.seen_as(WHOLE)
    confusion, data = validation.confusion(whole), whole.data
    names = [
        f"{label} ({len(set(data.artists[data.labels == label]))})"
        for label in tested.scores.labels
    ]
    measures = (metrics.precision, metrics.recall)
    return _table(
        "subgenre (artists)",
        {m.__name__: dict(zip(names, m(confusion), strict=True)) for m in measures},
    )


def gate(tested: Scored, policy: Policy) -> Table:
    metal = tested[tested.data.metal]
    sounds = {kind: tested.labelled(kind) for kind in KINDS}
    sounds["metal"] = metal.seen_as(WHOLE)
    sounds["metal, roughened"] = metal.seen_as(ROUGH)
    measures = {
        "heard as music": validation.share_heard_as_music,
        "gets a subgenre": validation.share_tagged,
    }
    return _table(
        "sound",
        {
            title: {name: measure(rows, policy) for name, rows in sounds.items()}
            for title, measure in measures.items()
        },
    )


def with_evidence(tested: Scored, policy: Policy) -> Iterable[Table]:
    """Verdicts with each kind of evidence, and how far their confidence holds."""
    cross_fitted = constants.cross_fitted(
        constants.hard_metal(tested, WHOLE, SHIFTED), policy
    )
    other = tested.labelled(NOT_METAL)
    other = other[other.shuffles == 0]
    acts = {view: bands_in(other.seen_as(view)) for view in (WHOLE, SHIFTED)}
    hard = {view: constants.hard_metal(tested, view) for view in (WHOLE, SHIFTED)}
    columns = {
        "all": (bands_in(tested[tested.data.metal].seen_as(WHOLE)), acts[WHOLE]),
        "no dominant source": (hard[WHOLE], acts[WHOLE]),
        "that, shifted": (hard[SHIFTED], acts[SHIFTED]),
    }
    yield _table(
        "evidence (* simulated)",
        {
            title: _shares(cross_fitted, Simulation(policy), *bands)
            for title, bands in columns.items()
        },
    )
    for title, (metal, _) in [*columns.items()][1:]:
        simulation = Simulation(policy)
        many = [band for band in metal if len(band.clips) >= 4]
        rows = {
            "one clip": simulation.by_sound(_each_clip(metal)),
            "2 or 3 clips": simulation.by_sound(
                [b for b in metal if 1 < len(b.clips) < 4]
            ),
            "4 or more clips": simulation.by_sound(many),
            "the same as one album": simulation.as_one_album(many),
            f"* crowd tags, {WRONG_TAGS:.0%} misordered": simulation.with_crowd_tags(
                metal, WRONG_TAGS
            ),
            "* band table": simulation.with_table(metal),
            "* label on another album": simulation.after_label(metal),
        }
        yield _table(
            f"tagged verdicts: {title}",
            _transposed({name: row.calibration() for name, row in rows.items()}),
        )


def _shares(
    cross_fitted: Callable[[Sequence[CorpusBand]], BandVerdicts],
    simulation: Simulation,
    metal: Sequence[CorpusBand],
    acts: Sequence[CorpusBand],
) -> dict[str, float]:
    several = [band for band in metal if len(band.clips) > 1]
    pooled, refitted = simulation.by_sound(several), cross_fitted(several)
    alone, listed = simulation.by_sound(_each_clip(metal)), simulation.with_table(metal)
    never = simulation.after_label(metal, never=True)
    albums = [act for _ in range(4) for act in simulation.regrouped(acts, 4)]
    matches, has_label = simulation.by_sound(metal).alternatives()
    return {
        "one clip: right": alone.right(),
        "one clip: not even a neighbour": alone.far(),
        "bands with two or more clips: gets a subgenre": pooled.tagged(),
        "bands with two or more clips: right": pooled.right(),
        "bands with two or more clips: not even a neighbour": pooled.far(),
        "the same, pooling fitted on other artists: right": refitted.right(),
        "the same: not even a neighbour": refitted.far(),
        "sounds_like: matches that are right": matches,
        "sounds_like: tagged tracks that list their label": has_label,
        "* listed band: right": listed.right(),
        "* listed band: not even a neighbour": listed.far(),
        "* other albums follow the user's label": simulation.after_label(metal).exact(),
        "* other albums follow 'never tag this'": never.share(
            lambda _, verdict: verdict.status is Status.NOT_METAL
        ),
        "* the true first crowd tag is chosen": simulation.with_crowd_tags(
            _each_clip(metal)
        ).exact(),
        "other music that gets a subgenre": simulation.by_sound(acts).tagged(),
        "* the same, four clips pooled": simulation.by_sound(albums).tagged(),
        "* the same, with a listed one-word name": simulation.as_namesakes(
            acts, metal
        ).tagged(),
        "* the same, with a longer listed name": simulation.as_namesakes(
            acts, metal, one_word=False
        ).tagged(),
    }


def _each_clip(bands: Sequence[CorpusBand]) -> list[CorpusBand]:
    return [replace(band, clips=[clip]) for band in bands for clip in band.clips]


def _transposed(rows: Mapping[str, Mapping[str, float]]) -> dict[str, dict[str, float]]:
    columns = next(iter(rows.values()))
    return {each: {name: row[each] for name, row in rows.items()} for each in columns}


def unknown_kinds(data: dataset.Dataset, policy: Policy) -> Table:
    """How the gate treats each kind of made-up sound when fitted without that kind."""
    music, tagged = {}, {}
    for kind in KINDS:
        held_out = (data.views == MADE_UP) & (data.labels == kind)
        tested = validation.score(shipped_recipe.fit(data[~held_out]), data[held_out])
        music[kind] = validation.share_heard_as_music(tested, policy)
        tagged[kind] = validation.share_tagged(tested, policy)
    return _table("kind held out", {"heard as music": music, "gets a subgenre": tagged})


def by_length(clips: Sequence[Clip], data: dataset.Dataset, policy: Policy) -> Table:
    long = [clip for clip in clips if clip.is_metal and clip.seconds > _LENGTHS[-1]]
    embedded = dataset.of_clips(long, embedding.embed_lengths(long, _LENGTHS))
    tested = validation.cross_validate(data + embedded)
    longest = tested.seen_as(str(_LENGTHS[-1])).labelled()
    columns = {}
    for length in _LENGTHS:
        cut = tested.seen_as(str(length)).labelled()
        columns[f"{length} s"] = {
            "accuracy": cut.share(cut.guesses() == cut.data.labels),
            "same guess as the longest": cut.share(cut.guesses() == longest.guesses()),
            "gets a subgenre": validation.share_tagged(cut, policy),
        }
    artists = len(set(longest.data.artists))
    return _table(f"long clips of {artists} artists", columns)


def thresholds(tested: Scored, policy: Policy) -> Iterable[Table]:
    """The figures for 30 s as either threshold moves, and the other stays."""
    windows = tested.seen_as(WINDOW)
    floors = {c: replace(policy, min_confidence=c) for c in (0.2, 0.25, 0.3, 0.4, 0.5)}
    gates = {m: replace(policy, min_metal=m) for m in (0.5, 0.6, 0.7, 0.8, 0.9)}
    for name, policies in (("min_confidence", floors), ("min_metal", gates)):
        columns = {str(v): validation.figures(windows, p) for v, p in policies.items()}
        yield _table(name, columns)


def _table(title: str, columns: Mapping[str, Mapping[str, float]]) -> Table:
    table = Table(title, box=box.MARKDOWN)
    for heading in columns:
        table.add_column(heading, justify="right")
    for row in next(iter(columns.values())):
        shares = [column[row] for column in columns.values()]
        table.add_row(row, *("-" if np.isnan(s) else f"{s:.1%}" for s in shares))
    return table


def run(clips: Sequence[Clip], args: argparse.Namespace) -> None:
    data, policy = dataset.build(clips), validation.default_policy()
    if args.seconds:
        tables = [by_length(clips, data, policy)]
    elif args.kinds:
        tables = [unknown_kinds(data, policy)]
    elif args.thresholds:
        tables = [*thresholds(validation.cross_validate(data), policy)]
    else:
        tested = validation.cross_validate(data)
        tables = [headline(tested, policy), by_class(tested), gate(tested, policy)]
        tables += with_evidence(tested, policy)
    Console(width=120).print(*tables)
    print("Expect accuracy on new artists to be 10 to 15 points lower.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.accuracy", description=__doc__)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--seconds", action="store_true", help="accuracy by seconds analysed")
    instead("--thresholds", action="store_true", help="what other thresholds give")
    instead("--kinds", action="store_true", help="the gate on unknown kinds of noise")
    script.main(parser, run)
