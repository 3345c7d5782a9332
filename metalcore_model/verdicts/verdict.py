"""What is said about a track, and the steps that led to it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.errors import AudioError, TooLittleSoundError

if TYPE_CHECKING:
    from metalcore_model.model import Model
    from metalcore_model.vocabulary import Taxonomy

# The share of the model's error that all tracks of a band have in common, so that
# pooling cannot remove it. It is a little above what `python -m rebuild.constants`
# fits, because the encoder was trained on the corpus's audio.
SHARED_ERROR = 0.4

Ranking = tuple[tuple[str, float], ...]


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
    """The sources of evidence, in the order in which they count: weakest first."""

    TRACK_SOUND = "the track's sound"
    ALBUM_SOUND = "the album's sound"
    BAND_SOUND = "the band's sound"
    BAND_GENRES = "the band's genre tags"
    GENRE_TAG = "the genre tag"
    BAND_TABLE = "the band table"
    BAND_LABELS = "your labels on the band"
    ALBUM_LABELS = "your labels on the album"


class Step(NamedTuple):
    """Where things stood once a source had counted.

    `leading` holds the likeliest names, each with its probability supposing that the
    track is metal. `metal` is the probability of that.
    """

    source: Source
    fact: str
    leading: Ranking
    metal: float


@dataclass(frozen=True)
class Verdict:
    """What is said about one track.

    `scores` and `metal` are the probabilities by the track's own sound. `candidates`
    are the subgenres' after all the evidence. They may add up to more than 1, since
    several names can fit one band. `is_metal` says whether the track passed the gate,
    which tells unsure metal from what may not be metal at all. `further` has the names
    beside the subgenre that a label, a genre tag or a table states and nothing
    contradicts.
    """

    status: Status
    subgenre: str | None = None
    alternatives: tuple[str, ...] = ()
    confidence: float | None = None
    reason: str = ""
    metal: float | None = None
    scores: Mapping[str, float] = field(default_factory=dict)
    basis: Basis = Basis.SOUND
    is_metal: bool = False
    candidates: Mapping[str, float] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    further: tuple[str, ...] = ()
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Policy:
    """The thresholds of a verdict. A `min_metal` of 0 turns the metal gate off."""

    taxonomy: Taxonomy
    min_confidence: float
    min_metal: float
    shared_error: float = SHARED_ERROR

    @classmethod
    def of(cls, model: Model, taxonomy: Taxonomy) -> Policy:
        """The policy with which a model judges by default."""
        return cls(taxonomy, model.min_confidence, model.min_metal)


def judge_error(error: AudioError) -> Verdict:
    """The verdict on a track that gave no features. Silence is no failure."""
    soundless = isinstance(error, TooLittleSoundError)
    return Verdict(Status.NOT_METAL if soundless else Status.FAILED, reason=str(error))
