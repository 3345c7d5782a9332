"""What is said about a track, and the steps that led to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.errors import AudioError, TooLittleSoundError
from metalcore_model.model import Model, load_shipped
from metalcore_model.verdicts.constants import Constants
from metalcore_model.verdicts.odds import Chances, Ranking, normalised, ranked
from metalcore_model.vocabulary import Taxonomy

if TYPE_CHECKING:
    from metalcore_model.verdicts.collection import Collection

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
    """Where things stood once a source had counted."""

    source: Source
    fact: str
    chances: Chances  # of each subgenre, supposing that the track is metal
    metal: float  # the probability of that

    @property
    def leading(self) -> Ranking:
        return ranked(self.chances)[:4]


@dataclass(frozen=True)
class Verdict:
    """What is said about one track.

    `scores` and `metal` are the probabilities by the track's own sound. `candidates`
    are the subgenres' after all the evidence, supposing that the track is metal, and
    `is_metal` says whether that is likely enough. `further` has the names beside the
    subgenre that a label, a genre tag or a table states and nothing contradicts.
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
    candidates: Chances = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    further: tuple[str, ...] = ()
    doubt: Doubt | None = None

    @property
    def heard(self) -> Step | None:
        """Where things stood by the sound alone."""
        return next((s for s in reversed(self.steps) if s.source in _SOUNDS), None)


@dataclass(frozen=True)
class Policy:
    """All that a verdict depends on beside its band.

    A `min_metal` of 0 takes all music for metal. `model_mix` is the share of each class
    that the model's scores assume, and `usual_mix` that before any user's labels.
    """

    taxonomy: Taxonomy
    min_confidence: float
    min_metal: float
    model_mix: Chances
    usual_mix: Chances | None = None
    collection: Collection | None = None
    constants: Constants = field(default_factory=Constants)

    @classmethod
    def of(cls, model: Model, taxonomy: Taxonomy) -> Policy:
        """Give the policy with which a model judges by default."""
        shipped, mix, usual = load_shipped(), model.mix, None
        # A user's model adds its own favour to that of the shipped one, its base.
        if model.card.library and model.card.recipe == shipped.card.recipe:
            base = shipped.mix
            usual = normalised({name: base.get(name, 1 / len(mix)) for name in mix})
            mix = normalised({name: share * usual[name] for name, share in mix.items()})
        return cls(taxonomy, model.min_confidence, model.min_metal, mix, usual)


def judge_error(error: AudioError) -> Verdict:
    """Give the verdict on a track that gave no features. Silence is no failure."""
    soundless = isinstance(error, TooLittleSoundError)
    return Verdict(Status.NOT_METAL if soundless else Status.FAILED, reason=str(error))
