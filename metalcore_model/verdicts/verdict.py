"""What is said about a track, and the steps that led to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from metalcore_model.errors import AudioError, TooLittleSoundError
from metalcore_model.verdicts.odds import Chances, Ranking, ranked

NOT_MUSIC = "noise, a tone or speech"


class Status(str, Enum):
    TAGGED = "tagged"
    UNSURE = "unsure"
    NOT_METAL = "not metal"
    KEPT = "kept"
    FAILED = "failed"


class Basis(str, Enum):
    """What decided a verdict."""

    SOUND = "sound"
    GENRE_TAG = "genre tag"
    BAND_TABLE = "band table"
    LABELS = "your labels"
    NO_MUSIC = "no music"  # silence, noise or speech, which has no vote on its album


class Doubt(str, Enum):
    """Why a verdict is worth a question to the user."""

    UNSURE = "unsure"
    WEAK = "weak guess"
    DISPUTED = "disputed"


class Source(str, Enum):
    """The sources of evidence, in the order in which a verdict records them."""

    TRACK_SOUND = "the track's sound"
    ALBUM_SOUND = "the album's sound"
    BAND_SOUND = "the band's sound"
    COLLECTION = "the rest of your library"
    BAND_GENRES = "the band's genre tags"
    GENRE_TAG = "the genre tag"
    BAND_TABLE = "the band table"
    BAND_LABELS = "your labels on the band"
    ALBUM_LABELS = "your labels on the album"

    @property
    def basis(self) -> Basis:
        return _BASES.get(self, Basis.SOUND)


_SOUNDS = Source.TRACK_SOUND, Source.ALBUM_SOUND, Source.BAND_SOUND
_BASES = {
    Source.BAND_GENRES: Basis.GENRE_TAG,
    Source.GENRE_TAG: Basis.GENRE_TAG,
    Source.BAND_TABLE: Basis.BAND_TABLE,
    Source.BAND_LABELS: Basis.LABELS,
    Source.ALBUM_LABELS: Basis.LABELS,
}


class Step(NamedTuple):
    """What one source says, and whether the verdict goes by it.

    Only a sound has `chances` for the subgenres, and a probability of being `metal`.
    """

    source: Source
    fact: str
    counts: bool = True
    chances: Chances = MappingProxyType({})
    metal: float = 0

    @property
    def leading(self) -> Ranking:
        return ranked(self.chances)[:4]


@dataclass(frozen=True)
class Verdict:
    """What is said about one track.

    `scores` and `metal` are the probabilities by the track's own sound. `candidates`
    are the subgenres' after all the evidence, supposing that the track is metal.
    `metal_chance` is the probability of that, and `is_metal` says whether it is enough.
    `further` has the other names of the labels, tables and genre tags that apply.
    """

    status: Status
    subgenre: str | None = None
    alternatives: tuple[str, ...] = ()
    confidence: float | None = None
    reason: str = ""
    metal: float | None = None
    scores: Chances = field(default_factory=dict)
    basis: Basis = Basis.SOUND
    is_metal: bool = False
    metal_chance: float = 0
    candidates: Chances = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    further: tuple[str, ...] = ()
    doubt: Doubt | None = None

    @property
    def heard(self) -> Step | None:
        """The widest sound that counts: the band's, the album's or the track's."""
        sounds = (step for step in self.steps if step.source in _SOUNDS and step.counts)
        return next(reversed([*sounds]), None)


def verdict_on_error(error: AudioError) -> Verdict:
    """Give the verdict on a track that gave no features. Silence is no failure."""
    if isinstance(error, TooLittleSoundError):
        return Verdict(Status.NOT_METAL, reason=str(error), basis=Basis.NO_MUSIC)
    return Verdict(Status.FAILED, reason=str(error))
