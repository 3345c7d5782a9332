"""Print how right the verdicts are, going by the committed held-out scores.

With a folder that holds the lists of albums, it also plays those collections: the half
of their bands on which no constant was fitted.
"""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from metalcore_model.errors import MetalgenreError
from metalcore_model.verdicts import Basis, Policy, Status
from metalcore_model.vocabulary import HEAVY_METAL, TableRows, load_band_table
from rebuild import libraries, script
from rebuild.libraries import POLICY, TAXONOMY, Album, Library, judged, play, verdicts
from rebuild.outcomes import is_right

if TYPE_CHECKING:
    from rich.table import Table

    from rebuild.outcomes import Outcome, Shares

Lists = Mapping[str, Sequence[Album]]

LISTS = ("charts", "radio", "reviews", "critics")
TAGS = {
    "no tags": libraries.untagged,
    "a crowd's tags": libraries.crowd_tags,
    "a fifth wrong": libraries.careless_tags,
}
VIEWS = {"plain": False, "stressed": True}
# Each band is played by this many artists in turn.
SEEDS = range(5)
OTHER_ALBUMS = 300
MIN_VERDICTS = 100


def read_lists(folder: Path, tables: Sequence[Path | None], *, to_fit: bool) -> Lists:
    """Read one half of each list's bands: that to fit on, or that to report on."""
    return {
        name: [
            album
            for album in libraries.read_list(folder / f"{name}.csv", tables)
            if Random(album.band.casefold()).randrange(2) == to_fit
        ]
        for name in LISTS
    }


def played(
    albums: Sequence[Album], policy: Policy, tags: libraries.Tagger = libraries.untagged
) -> Shares:
    """Judge a list as a library of its own, once for each cast of artists."""
    first, *others = (judged(play(albums, tags, seed=seed), policy) for seed in SEEDS)
    return sum(others, first)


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


def in_lists(lists: Lists, policy: Policy) -> Iterator[Table]:
    results = {
        f"{name}, {tags}": played(albums, policy, TAGS[tags])
        for (name, albums), tags in product(lists.items(), TAGS)
    }
    figures: dict[str, Callable[[Shares], float]] = {
        "right": lambda it: it.metal.right(),
        "wrong": lambda it: it.metal.wrong(),
        "baseline: right": lambda it: it.metal.mean(_baseline_is_right),
        "listed": lambda it: it.metal.mean(_is_listed),
        "listed: right": lambda it: it.metal.where(_is_listed).right(),
        "listed: wrong": lambda it: it.metal.where(_is_listed).wrong(),
        "unlisted: right": lambda it: _unlisted(it.metal).right(),
        "unlisted: wrong": lambda it: _unlisted(it.metal).wrong(),
        "unlisted: not metal": lambda it: _unlisted(it.metal).mean(_is_not_metal),
        "other music: tagged": lambda it: it.other_music.tagged(),
    }
    yield _by_library("verdicts", figures, results)
    bases = Basis.SOUND, Basis.GENRE_TAG, Basis.BAND_TABLE
    gaps = {basis.value: _gap_for(basis) for basis in bases}
    yield _by_library("confidence less accuracy", gaps, results)
    cases = _names(lists, policy) | _namesakes(lists, policy)
    yield script.table("cases", {"share": cases})


def _by_library(
    title: str,
    figures: dict[str, Callable[[Shares], float]],
    results: dict[str, Shares],
) -> Table:
    columns = {
        name: {library: figure(outcomes) for library, outcomes in results.items()}
        for name, figure in figures.items()
    }
    return script.table(title, columns)


def _gap_for(basis: Basis) -> Callable[[Shares], float]:
    def gap(outcomes: Shares) -> float:
        own = outcomes.metal.by(basis).where(lambda each: each.verdict.subgenre)
        return own.overconfidence() if len(own.all) >= MIN_VERDICTS else math.nan

    return gap


def _is_listed(outcome: Outcome) -> bool:
    return any(row.metal for row in outcome.album.listed.rows)


def _unlisted(outcomes: Shares) -> Shares:
    return outcomes.where(lambda each: not _is_listed(each))


def _is_not_metal(outcome: Outcome) -> bool:
    return outcome.verdict.status is Status.NOT_METAL


def _best_guess(outcome: Outcome) -> str:
    return (outcome.verdict.heard or outcome.verdict.steps[0]).leading[0][0]


def _baseline_is_right(outcome: Outcome) -> bool:
    """The baseline gives the table's first name, or else the sound's best guess."""
    listed = (name for row in outcome.album.listed.rows for name in row.subgenres)
    return is_right(next(listed, _best_guess(outcome)), outcome.truth, TAXONOMY)


def _names(lists: Lists, policy: Policy) -> dict[str, float]:
    """What albums are called, in the lists of nothing but metal."""
    albums = [*lists["charts"], *lists["radio"], *lists["reviews"]]
    one_row = played(albums, policy).where(_has_one_row)
    ordered = played(albums, policy, libraries.ordered_tags)
    mistagged = played(albums, policy, libraries.wrong_tags).where(_row_is_right)
    several = played(albums, policy, libraries.true_tags).where(lambda it: it.truth[1:])
    return {
        "one row and no tag: the row's first name": one_row.mean(
            lambda it: it.verdict.subgenre == it.album.listed.rows[0].subgenres[0]
        ),
        "a crowd's ordered list on an unlisted band: its first name": _unlisted(
            ordered
        ).mean(lambda it: it.verdict.subgenre == it.album.genres.named[0]),
        "a crowd's ordered list on any band: a right name": ordered.right(),
        "a wrong tag beside a right row: a right name, and the tag gone": (
            mistagged.where(lambda it: it.album.genres.named).mean(_is_cleaned)
        ),
        "a right tag with several subgenres keeps them all": several.mean(_keeps_all),
        "subgenres that change as a library grows by a tenth": _changed(
            play(lists["radio"]), policy
        ),
    }


def _has_one_row(outcome: Outcome) -> bool:
    listed = outcome.album.listed
    return len(listed.rows) == 1 and listed.rows[0].metal and not listed.earlier


def _row_is_right(outcome: Outcome) -> bool:
    """Whether the album's row has a true first name, and does not list its tag."""
    listed = [name for row in outcome.album.listed.rows for name in row.subgenres]
    is_true = bool(listed) and is_right(listed[0], outcome.truth, TAXONOMY)
    return is_true and set(listed).isdisjoint(outcome.album.genres.named)


def _genre_tag(outcome: Outcome) -> set[str]:
    """The names that the README's options leave in the genre tag."""
    if not (name := outcome.verdict.subgenre):
        return set(outcome.album.genres.named)
    names = (name, *outcome.verdict.further)[:5]
    return {each for name in names for each in TAXONOMY.filed_under(name)}


def _is_cleaned(outcome: Outcome) -> bool:
    is_gone = _genre_tag(outcome).isdisjoint(outcome.album.genres.named)
    return is_gone and is_right(outcome.verdict.subgenre, outcome.truth, TAXONOMY)


def _keeps_all(outcome: Outcome) -> bool:
    return _genre_tag(outcome) >= set(outcome.album.genres.named) - {HEAVY_METAL}


def _namesakes(lists: Lists, policy: Policy) -> dict[str, float]:
    """What becomes of albums under the name of some other, listed band."""
    random, table = Random(0), load_band_table(None, TAXONOMY)
    of_radio = [_of_band(a.listed) for a in lists["radio"] if a.listed.rows]
    words = sorted({row.artist for row in table.rows if row.artist.isalpha()})
    one_word = [TableRows.find([table], [name]) for name in random.sample(words, 500)]

    def renamed(albums: Sequence[Album], names: Sequence[TableRows]) -> list[Album]:
        return [album._replace(listed=random.choice(names)) for album in albums]

    tags, others = libraries.metallum_tags, _unlisted_other_music()
    contested = played(renamed(lists["radio"], of_radio), policy, tags)
    cases = {
        "tag and sound agree, and a namesake's row overrules them": contested.where(
            _tag_and_sound_agree
        ).mean(_is_overruled)
    }
    for name in ("critics", "radio"):
        among = libraries.with_prior(policy, play(lists[name]))
        untagged = play(renamed(others, one_word), stressed=False)
        tagged = play(renamed(others, of_radio), tags, stressed=False)
        cases |= {
            f"{name}: untagged other music under a listed one-word name is tagged": (
                verdicts(untagged, among).tagged()
            ),
            f"{name}: other music with its own tag under a listed name is tagged": (
                verdicts(tagged, among).tagged()
            ),
        }
    return cases


def _is_overruled(outcome: Outcome) -> bool:
    left = _genre_tag(outcome)
    return not any(_has_kin(name, outcome.album.genres.named) for name in left)


def _of_band(listed: TableRows) -> TableRows:
    """A namesake shares a band's name, but not its albums' titles."""
    return listed._replace(rows=listed.era)


def _has_kin(name: str, others: Sequence[str]) -> bool:
    return any(TAXONOMY.are_kin(name, other) for other in others)


def _tag_and_sound_agree(outcome: Outcome) -> bool:
    """A bare "Heavy Metal" is left out, as shops put it on all metal."""
    names = [name for name in outcome.album.genres.named if name != HEAVY_METAL]
    return _has_kin(_best_guess(outcome), names)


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


def parse_lists(parser: argparse.ArgumentParser, *, to_fit: bool) -> Lists:
    """Read the lists that the command line names."""
    parser.add_argument("collections", type=Path, nargs=None if to_fit else "?")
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
        return (
            read_lists(args.collections, tables, to_fit=to_fit)
            if args.collections
            else {}
        )
    except MetalgenreError as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rebuild.verdicts", description=__doc__)
    lists = parse_lists(parser, to_fit=False)
    columns = {view: in_corpus(POLICY, stressed=it) for view, it in VIEWS.items()}
    script.show(script.table("the corpus's bands", columns))
    if lists:
        script.show(*in_lists(lists, POLICY))
