"""Choosing which bands `review` asks about, and in what order."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts import Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.tagging.discography import Release
    from beetsplug.metalgenre.tagging.judging import Judgement

MAX_GUESSES = 3
MIN_GUESS = 0.02


def is_other_music(statuses: Counter[str]) -> bool:
    """Whether most of a release's tracks that have a verdict are not metal."""
    judged = statuses.total() - statuses[Status.KEPT.value] - statuses[""]
    return 2 * statuses[Status.NOT_METAL.value] > judged


class OpenAlbum(NamedTuple):
    """A release's tracks that have no label of the user's, and their verdicts."""

    release: Release
    tracks: list[Track]
    unsure: int  # how many of the tracks are
    subgenre: str  # the commonest verdict, if any
    support: dict[str, float]  # each candidate's probability, summed over the tracks

    @classmethod
    def of(cls, release: Release, judgements: Sequence[Judgement]) -> OpenAlbum | None:
        """None if nothing is open, or if it is clearly not metal."""
        asked = [
            (track, verdict) for track, verdict, tags in judgements if not tags.is_users
        ]
        statuses = Counter(verdict.status.value for _, verdict in asked)
        if not asked or is_other_music(statuses):
            return None
        support: dict[str, float] = defaultdict(float)
        for _, verdict in asked:
            for name, chance in verdict.candidates.items():
                support[name] += chance
        names = Counter(verdict.subgenre for _, verdict in asked if verdict.subgenre)
        subgenre = max(names, key=names.__getitem__, default="")
        tracks = [track for track, _ in asked]
        return cls(release, tracks, statuses[Status.UNSURE.value], subgenre, support)


class Question(NamedTuple):
    """Albums of one band, to be labelled with one answer."""

    albums: list[OpenAlbum]

    @property
    def tracks(self) -> list[Track]:
        return [track for album in self.albums for track in album.tracks]

    @property
    def unsure(self) -> int:
        return sum(album.unsure for album in self.albums)

    @property
    def guesses(self) -> list[tuple[str, float]]:
        """The likeliest subgenres, with their mean probabilities."""
        support: Counter[str] = Counter()
        for album in self.albums:
            support.update(album.support)
        tracks = len(self.tracks)
        means = [
            (name, total / tracks) for name, total in support.most_common(MAX_GUESSES)
        ]
        return [guess for guess in means if guess[1] >= MIN_GUESS]


def questions(albums: Iterable[OpenAlbum]) -> list[Question]:
    """One for each band: the most unsure tracks first, then the least certain bands."""
    by_band: dict[Hashable, list[OpenAlbum]] = defaultdict(list)
    for album in albums:
        band = album.release.band
        by_band[band if band.is_real else album.tracks[0].album_key].append(album)

    def urgency(question: Question) -> tuple[int, float]:
        best = max((chance for _, chance in question.guesses), default=0)
        return -question.unsure, best

    return sorted(map(Question, by_band.values()), key=urgency)
