"""Print the shipped recipe's accuracy on a corpus, cross-validated by artist."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from metalcore_model.evaluation import metrics
from metalcore_model.features import EXCERPT_SECONDS
from metalcore_model.verdicts import Policy
from rebuild import command, dataset, listening, recipe, trials
from rebuild.corpus import Clip
from rebuild.listening import MADE_UP, ROUGH, STRANGE, WHOLE, WINDOW
from rebuild.made_up import KINDS
from rebuild.trials import Trials

_LENGTHS = [round(count * EXCERPT_SECONDS + 0.5) for count in (1, 2, 3, 4, 6, 8, 12)]


def headline(tested: Trials, policy: Policy) -> Table:
    windows = tested.seen_as(WINDOW)
    flooding = windows.data.metal & (recipe.source_shares(windows.data) < 1)
    columns = {
        "as tagged": tested.seen_as(WHOLE),
        "30 s": windows,
        "30 s, no flooding source": windows[~flooding],
        "30 s, estranged": tested.seen_as(STRANGE),
    }
    return _table("", {k: trials.figures(v, policy) for k, v in columns.items()})


def by_class(tested: Trials) -> Table:
    whole = tested.seen_as(WHOLE)
    confusion, data = trials.confusion(whole), whole.data
    names = [
        f"{label} ({len(set(data.artists[data.labels == label]))})"
        for label in tested.scores.labels
    ]
    measures = (metrics.precision, metrics.recall)
    return _table(
        "subgenre (artists)",
        {m.__name__: dict(zip(names, m(confusion), strict=True)) for m in measures},
    )


def gate(tested: Trials, policy: Policy) -> Table:
    metal = tested[tested.data.metal]
    sounds = {kind: tested.labelled(kind) for kind in KINDS}
    sounds["metal"] = metal.seen_as(WHOLE)
    sounds["metal, roughened"] = metal.seen_as(ROUGH)
    measures = {
        "heard as music": trials.share_heard_as_music,
        "gets a subgenre": trials.share_tagged,
    }
    return _table(
        "sound",
        {
            title: {name: measure(rows, policy) for name, rows in sounds.items()}
            for title, measure in measures.items()
        },
    )


def unknown_kinds(data: dataset.Dataset, policy: Policy) -> Table:
    """How the gate treats each kind of made-up sound when fitted without that kind."""
    music, tagged = {}, {}
    for kind in KINDS:
        held_out = (data.views == MADE_UP) & (data.labels == kind)
        tested = trials.trial(recipe.fit(data[~held_out]), data[held_out])
        music[kind] = trials.share_heard_as_music(tested, policy)
        tagged[kind] = trials.share_tagged(tested, policy)
    return _table("kind held out", {"heard as music": music, "gets a subgenre": tagged})


def by_length(clips: Sequence[Clip], data: dataset.Dataset, policy: Policy) -> Table:
    long = [clip for clip in clips if clip.is_metal and clip.seconds > _LENGTHS[-1]]
    heard = dataset.of_clips(long, listening.hear_for(long, _LENGTHS))
    tested = trials.cross_validate(data + heard)
    longest = tested.seen_as(str(_LENGTHS[-1])).labelled()
    columns = {}
    for length in _LENGTHS:
        cut = tested.seen_as(str(length)).labelled()
        columns[f"{length} s"] = {
            "accuracy": cut.share(cut.guesses() == cut.data.labels),
            "same guess as the longest": cut.share(cut.guesses() == longest.guesses()),
            "gets a subgenre": trials.share_tagged(cut, policy),
        }
    artists = len(set(longest.data.artists))
    return _table(f"long clips of {artists} artists", columns)


def thresholds(tested: Trials, policy: Policy) -> Iterable[Table]:
    """The figures for 30 s as either threshold moves, and the other stays."""
    windows = tested.seen_as(WINDOW)
    floors = {c: replace(policy, min_confidence=c) for c in (0.2, 0.25, 0.3, 0.4, 0.5)}
    gates = {m: replace(policy, min_metal=m) for m in (0.5, 0.6, 0.7, 0.8, 0.9)}
    for name, policies in (("min_confidence", floors), ("min_metal", gates)):
        columns = {str(v): trials.figures(windows, p) for v, p in policies.items()}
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
    data, policy = dataset.build(clips), trials.default_policy()
    if args.seconds:
        tables = [by_length(clips, data, policy)]
    elif args.kinds:
        tables = [unknown_kinds(data, policy)]
    elif args.thresholds:
        tables = [*thresholds(trials.cross_validate(data), policy)]
    else:
        tested = trials.cross_validate(data)
        tables = [headline(tested, policy), by_class(tested), gate(tested, policy)]
    Console(width=120).print(*tables)
    print("Expect accuracy on unheard artists to be 10 to 15 points lower.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.accuracy", description=__doc__)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--seconds", action="store_true", help="accuracy by seconds analysed")
    instead("--thresholds", action="store_true", help="what other thresholds give")
    instead("--kinds", action="store_true", help="the gate on unknown kinds of noise")
    command.main(parser, run)
