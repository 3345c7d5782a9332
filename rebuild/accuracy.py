"""Print the shipped recipe's accuracy on a corpus, cross-validated by artist."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from rich.table import Table

from metalcore_model.features import EXCERPT_SECONDS
from metalcore_model.verdicts import Policy, verdicts_by_sound
from metalcore_model.vocabulary import Listing, TableRows
from rebuild import dataset, embedding, script, shipped_recipe, validation
from rebuild.corpus import Clip
from rebuild.embedding import MADE_UP, ROUGH, SHIFTED, WHOLE, WINDOW
from rebuild.made_up import KINDS
from rebuild.outcomes import is_right
from rebuild.script import table
from rebuild.validation import Scored

_EXCERPTS = (1, 3, 6)
_ROW = Listing(("death metal",), True, False, None, 0, "Band", "Album", "")
_LISTED = TableRows([_ROW])


def headline(tested: Scored, policy: Policy) -> Table:
    windows = tested.seen_as(WINDOW)
    dominant = windows.data.metal & (shipped_recipe.source_shares(windows.data) < 1)
    columns = {
        "as tagged": tested.seen_as(WHOLE),
        "30 s": windows,
        "30 s, no dominant source": windows[~dominant],
        "30 s, shifted": tested.seen_as(SHIFTED),
    }
    return table("", {k: validation.figures(v, policy) for k, v in columns.items()})


def by_class(tested: Scored) -> Table:
    whole = tested.seen_as(WHOLE)
    confusion, data = validation.confusion(whole), whole.data
    names = [
        f"{label} ({len(set(data.artists[data.labels == label]))})"
        for label in tested.scores.labels
    ]
    with np.errstate(invalid="ignore"):  # a class may never be guessed
        shares = {
            measure: confusion.diagonal() / confusion.sum(axis)
            for axis, measure in enumerate(("precision", "recall"))
        }
    return table(
        "subgenre (artists)",
        {key: dict(zip(names, each, strict=True)) for key, each in shares.items()},
    )


def gate(tested: Scored, policy: Policy) -> Table:
    metal = tested[tested.data.metal]
    sounds = {kind: tested.labelled(kind) for kind in KINDS}
    sounds["metal"] = metal.seen_as(WHOLE)
    sounds["metal, roughened"] = metal.seen_as(ROUGH)
    measures: dict[str, Callable[[Scored, Policy], float]] = {
        "heard as music": validation.share_heard_as_music,
        "gets a subgenre": validation.share_tagged,
        "the same, by a listed band": partial(validation.share_tagged, listed=_LISTED),
    }
    return table(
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
        tested = validation.score(shipped_recipe.fit(data[~held_out]), data[held_out])
        music[kind] = validation.share_heard_as_music(tested, policy)
        tagged[kind] = validation.share_tagged(tested, policy)
    return table("kind held out", {"heard as music": music, "gets a subgenre": tagged})


def by_length(clips: Sequence[Clip], data: dataset.Dataset, policy: Policy) -> Table:
    shortest = _EXCERPTS[-1] * EXCERPT_SECONDS
    long = [clip for clip in clips if clip.is_metal and clip.seconds > shortest]
    embedded = dataset.of_clips(long, embedding.embed_lengths(long, _EXCERPTS))
    tested, columns = validation.cross_validate(data + embedded), {}
    for view in sorted(set(embedded.views.tolist())):
        cut = tested.seen_as(view).labelled()
        albums = [*zip(cut.shuffles.tolist(), cut.data.artists.tolist(), strict=True)]
        names = [
            v.subgenre for v in verdicts_by_sound(cut.scores, policy, albums=albums)
        ]
        right = [
            is_right(name, [label, *also], policy.taxonomy)
            for name, label, also in zip(
                names, cut.data.labels, cut.data.also, strict=True
            )
        ]
        columns[view] = {
            "one clip: accuracy": cut.share(cut.guesses() == cut.data.labels),
            "one clip: passes the gate": cut.share(
                cut.scores.pass_gate(policy.min_metal)
            ),
            "a band's clips: right": cut.share(right),
            "a band's clips: wrong": cut.share([*map(bool, names)]) - cut.share(right),
        }
    artists = len(set(embedded.artists))
    return table(f"excerpts of {len(long)} long clips by {artists} artists", columns)


def thresholds(tested: Scored, policy: Policy) -> Iterable[Table]:
    """The figures for 30 s as either threshold moves, and the other stays."""
    windows = tested.seen_as(WINDOW)
    floors = {c: replace(policy, min_confidence=c) for c in (0.2, 0.25, 0.3, 0.4, 0.5)}
    gates = {m: replace(policy, min_metal=m) for m in (0.5, 0.6, 0.7, 0.8, 0.9)}
    for name, policies in (("min_confidence", floors), ("min_metal", gates)):
        columns = {str(v): validation.figures(windows, p) for v, p in policies.items()}
        yield table(name, columns)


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
    script.show(*tables)
    print("Expect accuracy on new artists to be 10 to 15 points lower.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.accuracy", description=__doc__)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--seconds", action="store_true", help="accuracy by excerpts heard")
    instead("--thresholds", action="store_true", help="what other thresholds give")
    instead("--kinds", action="store_true", help="the gate on unknown kinds of noise")
    script.main(parser, run)
