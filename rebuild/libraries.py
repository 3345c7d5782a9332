"""Libraries to measure the verdicts on: lists of albums, played by held-out clips.

A list gives names, years and people's labels. Each of its bands is played by a corpus
artist of the same kind, whom the model has not met. Genre tags are simulated.
"""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from metalcore_model.errors import LabelError
from metalcore_model.model import load_shipped
from metalcore_model.verdicts import (
    AlbumEvidence,
    BandEvidence,
    Policy,
    TrackEvidence,
    Verdict,
    judge_tracks,
)
from metalcore_model.vocabulary import (
    HEAVY_METAL,
    Reading,
    TableRows,
    Taxonomy,
    load_band_table,
    read_genres,
)
from rebuild.held_out import Player, read_players
from rebuild.outcomes import Outcome, Shares, is_right

TAXONOMY = Taxonomy.load()
POLICY = Policy.of(load_shipped(), TAXONOMY)
# What is assumed of genre tags: how often a mere neighbour leads a crowd's list, and
# how often the encyclopaedia differs from the list's label.
CROWD_WRONG, METALLUM_WRONG = 0.15, 0.07
CARELESS_WRONG = 0.2


class Album(NamedTuple):
    """`subgenres` is the truth, and empty for other music, which has a `genre`."""

    band: str
    subgenres: tuple[str, ...]
    genre: str = "Jazz"
    year: int = 0
    listed: TableRows = TableRows()
    is_from_list: bool = True


Tagger = Callable[[Album, Random], Sequence[str]]
# Each band's albums, with the evidence on them.
Library = list[list[tuple[Album, AlbumEvidence]]]


def read_list(path: Path, tables: Sequence[Path | None] = (None,)) -> list[Album]:
    """Read a CSV of artist, album, year and genres, and look it up in band tables."""
    loaded = [load_band_table(table, TAXONOMY) for table in tables]
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from error
    albums = []
    for row in rows:
        band, genre, year = row["artist"], row["genres"], int(row["year"] or 0)
        listed = TableRows.find(loaded, [band], row["album"], year)
        truth = read_genres([genre], TAXONOMY)
        # A plain "Metal" has no right answer.
        if truth.named or not truth.metal:
            albums.append(Album(band, truth.named, genre, year, listed))
    return albums


def untagged(album: Album, random: Random) -> list[str]:
    return []


def crowd_tags(album: Album, random: Random) -> list[str]:
    """Every vote, as MusicBrainz and Last.fm give them: sorted, or the most first."""
    if not album.subgenres:
        return [album.genre, *random.sample(["rock", "pop"], random.randrange(2))]
    names = [*album.subgenres, _neighbour(album, random)]
    if random.random() < CROWD_WRONG:
        names.insert(0, names.pop())
    elif random.random() < 0.5:
        names.pop()
    names += random.sample([HEAVY_METAL, "metal", "rock"], random.randrange(4))
    return sorted(names) if random.random() < 0.5 else names


def metallum_tags(album: Album, random: Random) -> list[str]:
    """One string such as "Black/Death Metal". Other music has its own genre."""
    names = album.subgenres
    if names and random.random() < METALLUM_WRONG:
        names = (_neighbour(album, random),)
    stems = [name.removesuffix(" metal") for name in names[:-1]]
    return ["/".join([*stems, *names[-1:]]) or album.genre]


def ordered_tags(album: Album, random: Random) -> list[str]:
    """A crowd's list, the most votes first, whose first name is true."""
    extras = random.sample([HEAVY_METAL, "metal", "rock"], random.randrange(4))
    return [*album.subgenres, _neighbour(album, random), *extras]


def true_tags(album: Album, random: Random) -> list[str]:
    return [*album.subgenres] or [album.genre]


def wrong_tags(album: Album, random: Random) -> list[str]:
    """A neighbour of the truth, which is the mistake that people and shops make."""
    near = (_neighbour(album, random) for _ in range(10 * bool(album.subgenres)))
    wrong = (name for name in near if not is_right(name, album.subgenres, TAXONOMY))
    return [next(wrong, "Metal" if album.subgenres else album.genre)]


def careless_tags(album: Album, random: Random) -> list[str]:
    tags = wrong_tags if random.random() < CARELESS_WRONG else true_tags
    return tags(album, random)


def _neighbour(album: Album, random: Random) -> str:
    line = TAXONOMY.lineage(album.subgenres[0])
    near = next(filter(None, map(TAXONOMY.neighbours, line)), line)
    return random.choice(sorted(near))


@cache
def players_of(subgenre: str, stressed: bool) -> list[Player]:
    """The artists who can play a subgenre, or for "" other music."""
    players = [p for p in read_players() if p.is_stressed == stressed and not p.is_easy]
    if not subgenre:
        return [each for each in players if not each.subgenres]
    metal = [each for each in players if each.subgenres]
    kinds = tuple(sorted({each.subgenres[0] for each in metal}))
    wanted = TAXONOMY.heard_as(subgenre, kinds) or kinds
    return [each for each in metal if each.subgenres[0] in wanted]


def play(
    albums: Iterable[Album],
    tags: Tagger = untagged,
    *,
    stressed: bool = True,
    seed: int = 0,
) -> Library:
    """Give each album one or two clips, by one artist for each style of its band."""
    bands = defaultdict(list)
    for album in albums:
        # Seeded by name, so that a band sounds the same in every library.
        style = album.subgenres[0] if album.subgenres else ""
        cast = Random(f"{seed} {album.band} {style}")
        clips = cast.choice(players_of(style, stressed)).clips
        random = Random(f"{seed} {album.band} {style} {album.year}")
        rows = random.sample(range(len(clips.metal)), min(2, len(clips.metal)))
        track = TrackEvidence(genres=read_genres(tags(album, random), TAXONOMY))
        evidence = AlbumEvidence(
            [track] * len(rows), clips.take(np.array(rows)), album.year, album.listed
        )
        bands[album.band].append((album, evidence))
    return list(bands.values())


def corpus_bands(*, stressed: bool, label: bool = False) -> Library:
    """The corpus's own metal bands with several clips, each clip an album.

    With `label`, the user has labelled each band's first album, which is not judged.
    """
    library = []
    for artist, is_stressed, _, subgenres, clips in read_players():
        if subgenres and is_stressed == stressed and len(clips.metal) > 1:
            tracks = [TrackEvidence()] * len(clips.metal)
            if label:
                first = subgenres[:1]
                tracks[0] = TrackEvidence(label=Reading(True, first, first))
            album = Album(f"#{artist}", subgenres, is_from_list=False)
            library.append(
                [
                    (album, AlbumEvidence([track], clips.take(np.array([row]))))
                    for row, track in enumerate(tracks)
                ]
            )
    return library


def with_prior(policy: Policy, library: Library) -> Policy:
    bands = ([evidence for _, evidence in band] for band in library)
    return policy.in_library(bands)


def judge(
    album: AlbumEvidence, others: Sequence[AlbumEvidence], policy: Policy
) -> list[Verdict]:
    """Give a verdict on each track of an album, given its band's other albums."""
    assert album.scores
    band = BandEvidence([album, *others], policy.taxonomy, policy.constants)
    return list(judge_tracks(album.tracks, album.scores, album, band, policy))


def verdicts(library: Library, policy: Policy) -> Shares:
    """Judge the first track of each album that has no label.

    A list's albums reuse their artist's few clips, so only the corpus's own bands are
    pooled. Each of those weighs as much as one album of a list.
    """
    outcomes = []
    for band in library:
        is_pooled = not band[0][0].is_from_list
        heard = [e if is_pooled else replace(e, scores=None) for _, e in band]
        for place, (album, evidence) in enumerate(band):
            if not evidence.label:
                others = heard[:place] + heard[place + 1 :]
                verdict = judge(evidence, others, policy)[0]
                weight = 1 / len(band) if is_pooled else 1
                outcomes.append(Outcome(album.subgenres, evidence, verdict, weight))
    return Shares(outcomes, TAXONOMY)


def judged(library: Library, policy: Policy) -> Shares:
    """The verdicts on a library that is its own prior."""
    return verdicts(library, with_prior(policy, library))
