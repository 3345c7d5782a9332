"""Print how right the verdicts are, going by the committed held-out scores.

With a folder that holds radio.csv and critics.csv, it also plays those collections.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.errors import MetalgenreError
from metalcore_model.verdicts import Basis, Policy
from metalcore_model.vocabulary import HEAVY_METAL, TableRows
from rebuild import libraries, script
from rebuild.libraries import POLICY, TAXONOMY, Album, Library, judged, play, verdicts

if TYPE_CHECKING:
    from rich.table import Table

    from rebuild.outcomes import Outcome, Outcomes

TAGS = {
    "no tags": libraries.untagged,
    "a crowd's tags": libraries.crowd_tags,
    "Metallum's strings": libraries.metallum_tags,
}
VIEWS = {"plain": False, "stressed": True}
# Each band is played by this many artists in turn.
SEEDS = range(3)
OTHER_ALBUMS = 300
MIN_VERDICTS = 100


class Lists(NamedTuple):
    radio: list[Album]
    critics: list[Album]

    @classmethod
    def read(cls, folder: Path, tables: Sequence[Path | None] = (None,)) -> Lists:
        files = (folder / f"{name}.csv" for name in cls._fields)
        return cls(*(libraries.read_list(file, tables) for file in files))

    @property
    def kinds(self) -> dict[str, list[Album]]:
        scene = [
            album
            for album in self.radio
            if any(TAXONOMY.are_kin(name, "black metal") for name in album.subgenres)
        ]
        return {"all metal": self.radio, "one scene": scene, "mixed": self.critics}


def in_corpus(policy: Policy, *, stressed: bool) -> dict[str, float]:
    """The corpus's bands, which no table lists, among twice as much other music."""
    others = play(_unlisted_other_music(), stressed=stressed)
    bands = libraries.corpus_bands(stressed=stressed)
    mixed = judged(bands + others, policy)
    labelled = libraries.corpus_bands(stressed=stressed, label=True)
    later = judged(labelled + others, policy).metal
    stray = play(_unlisted_other_music(), _one_stray_metal_name, stressed=stressed)
    clips = [[album] for band in bands for album in band]
    return {
        "two or more clips of a band: right": mixed.metal.right(),
        "the same: wrong": mixed.metal.wrong(),
        "the same: not even a neighbour": mixed.metal.far_off(),
        "the same: confidence less accuracy": mixed.metal.overconfidence(),
        "later albums follow the user's label": later.mean(_follows_label),
        "other music: tagged": mixed.other_music.tagged(),
        "the same, with one stray metal name among its tags": verdicts(
            stray, libraries.with_prior(policy, clips + stray + others)
        ).tagged(),
    }


def _unlisted_other_music() -> list[Album]:
    return [Album(f"other {number}", ()) for number in range(OTHER_ALBUMS)]


def _one_stray_metal_name(album: Album, random: Random) -> list[str]:
    name = random.choice(["heavy metal", "alternative metal", "progressive metal"])
    return ["rock", "pop rock", "hard rock", name]


def _follows_label(outcome: Outcome) -> bool:
    return outcome.verdict.subgenre == outcome.truth[0]


def in_lists(lists: Lists, policy: Policy, *, stressed: bool) -> Iterator[Table]:
    view = "stressed" if stressed else "plain"
    results = {}
    for (kind, albums), (tags, tagger) in product(lists.kinds.items(), TAGS.items()):
        first, *others = (
            judged(play(albums, tagger, stressed=stressed, seed=seed), policy)
            for seed in SEEDS
        )
        results[f"{kind}, {tags}"] = sum(others, first)
    figures: dict[str, Callable[[Outcomes], float]] = {
        "right": lambda it: it.metal.right(),
        "wrong": lambda it: it.metal.wrong(),
        "strictly right": lambda it: it.metal.strictly_right(),
        "listed": lambda it: it.metal.mean(_is_listed),
        "unlisted: right": lambda it: _unlisted(it.metal).right(),
        "unlisted: wrong": lambda it: _unlisted(it.metal).wrong(),
        "other music: tagged": lambda it: it.other_music.tagged(),
        "the same, if listed": lambda it: it.other_music.where(_is_listed).tagged(),
    }
    yield _by_library(f"verdicts ({view})", figures, results)
    gaps = {basis.value: _gap_for(basis) for basis in Basis if basis != Basis.LABELS}
    gaps["all"] = lambda it: it.metal.overconfidence()
    yield _by_library(f"confidence less accuracy ({view})", gaps, results)
    yield script.table(
        f"cases ({view})", {"share": _cases(lists, results, policy, stressed=stressed)}
    )


def _by_library(
    title: str,
    figures: dict[str, Callable[[Outcomes], float]],
    results: dict[str, Outcomes],
) -> Table:
    columns = {
        name: {library: figure(outcomes) for library, outcomes in results.items()}
        for name, figure in figures.items()
    }
    return script.table(title, columns)


def _gap_for(basis: Basis) -> Callable[[Outcomes], float]:
    def gap(outcomes: Outcomes) -> float:
        own = outcomes.metal.where(lambda each: each.verdict.basis is basis)
        return own.overconfidence() if len(own.all) >= MIN_VERDICTS else math.nan

    return gap


def _is_listed(outcome: Outcome) -> bool:
    return any(row.metal for row in outcome.album.listed.rows)


def _unlisted(outcomes: Outcomes) -> Outcomes:
    return outcomes.where(lambda each: not _is_listed(each))


def _cases(
    lists: Lists, results: dict[str, Outcomes], policy: Policy, *, stressed: bool
) -> dict[str, float]:
    random, radio = Random(0), play(lists.radio, stressed=stressed)
    in_radio = libraries.with_prior(policy, radio)
    mixed = libraries.with_prior(policy, play(lists.critics, stressed=stressed))
    rows = [album.listed for album in lists.radio if album.listed.rows]

    def as_namesakes(albums: Sequence[Album]) -> Library:
        """Each album under the name of some other listed band, with its own tag."""
        renamed = [a._replace(listed=_of_band(random.choice(rows))) for a in albums]
        return play(renamed, libraries.metallum_tags, stressed=stressed)

    contested = verdicts(as_namesakes(lists.radio), in_radio).where(
        _tag_and_sound_agree
    )
    others = as_namesakes(_unlisted_other_music())
    listed = results["all metal, no tags"].metal.where(_is_listed)
    return {
        "listed albums whose row's first name is right": listed.mean(_row_is_right),
        "tag and sound agree, and a namesake's row overrules them": contested.mean(
            lambda it: (
                bool(it.verdict.subgenre)
                and not _has_kin(it.verdict.subgenre or "", it.album.genres.named)
            )
        ),
        "other music with its own tag under a listed name: tagged": verdicts(
            others, mixed
        ).tagged(),
        "the same in a library of metal": verdicts(others, in_radio).tagged(),
        "subgenres that change as a library grows by a tenth": _changed(radio, policy),
    }


def _of_band(listed: TableRows) -> TableRows:
    """A namesake shares a band's name, but not its albums' titles."""
    return listed._replace(rows=listed.era)


def _has_kin(name: str, others: Sequence[str]) -> bool:
    return any(TAXONOMY.are_kin(name, other) for other in others)


def _row_is_right(outcome: Outcome) -> bool:
    names = outcome.album.listed.rows[0].subgenres
    return bool(names) and _has_kin(names[0], outcome.truth)


def _tag_and_sound_agree(outcome: Outcome) -> bool:
    """A bare "Heavy Metal" is left out, as shops put it on all metal."""
    heard = outcome.verdict.heard or outcome.verdict.steps[0]
    names = [name for name in outcome.album.genres.named if name != HEAVY_METAL]
    return _has_kin(heard.leading[0][0], names)


def _changed(library: Library, policy: Policy) -> float:
    """The share of albums whose subgenre changes when a tenth more bands arrive."""
    before = Random(0).sample(library, len(library) * 10 // 11)
    first = [each.verdict.subgenre for each in judged(before, policy).all]
    names = iter(first)
    stored = [
        [
            (album, replace(evidence, tracks=tracks))
            for album, evidence in band
            for name in [next(names) or ""]
            for tracks in [[track._replace(stored=name) for track in evidence.tracks]]
        ]
        for band in before
    ]
    second = verdicts(stored, libraries.with_prior(policy, library)).all
    pairs = zip(first, second, strict=True)
    return sum(name != each.verdict.subgenre for name, each in pairs) / len(first)


def parse_lists(parser: argparse.ArgumentParser, *, required: bool) -> Lists | None:
    """Read the lists that the command line names."""
    parser.add_argument("collections", type=Path, nargs=None if required else "?")
    parser.add_argument(
        "--bands",
        nargs="+",
        default=["shipped"],
        metavar="TABLE",
        help="the band tables, strongest first (default: shipped)",
    )
    args = parser.parse_args()
    tables = [None if name == "shipped" else Path(name) for name in args.bands]
    try:
        return Lists.read(args.collections, tables) if args.collections else None
    except MetalgenreError as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.verdicts", description=__doc__)
    lists = parse_lists(parser, required=False)
    columns = {view: in_corpus(POLICY, stressed=it) for view, it in VIEWS.items()}
    script.show(script.table("the corpus's bands", columns))
    for stressed in VIEWS.values() if lists else ():
        assert lists
        script.show(*in_lists(lists, POLICY, stressed=stressed))
