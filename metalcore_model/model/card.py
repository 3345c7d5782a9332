"""A model's card: what it was trained on and how it scored."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from metalcore_model.model import checked


@dataclass(frozen=True)
class Card:
    """Safe to share: it holds no path or title, and artists only as hashes."""

    description: str = ""
    created: str = ""  # an ISO date
    recipe: dict[str, str] = field(default_factory=dict)
    tracks: dict[str, int] = field(default_factory=dict)  # by label
    artists: dict[str, int] = field(default_factory=dict)  # by label
    scores: dict[str, float] = field(default_factory=dict)  # shares, by name
    notes: tuple[str, ...] = ()
    artist_hashes: frozenset[str] = frozenset()
    calibrated: bool = False
    library: str | None = None  # an opaque id of the library it was trained in

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"artist_hashes": sorted(self.artist_hashes)}

    @classmethod
    def from_json(cls, card: Any) -> Card:
        """Raise ValueError or KeyError unless `card` is what `to_json` writes."""
        checked.value(card, dict, "card")
        library = card["library"]
        return cls(
            description=checked.value(card["description"], str, "description"),
            created=checked.value(card["created"], str, "date"),
            recipe=checked.table(card["recipe"], str, "recipe"),
            tracks=checked.table(card["tracks"], int, "count of tracks"),
            artists=checked.table(card["artists"], int, "count of artists"),
            scores=checked.table(card["scores"], float, "score"),
            notes=checked.texts(card["notes"], "list of notes"),
            artist_hashes=frozenset(checked.texts(card["artist_hashes"], "artist")),
            calibrated=checked.value(card["calibrated"], bool, "calibration flag"),
            library=None if library is None else checked.value(library, str, "library"),
        )
