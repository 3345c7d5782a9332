"""All that a verdict depends on beside its band."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from metalcore_model.model import Model, load_shipped
from metalcore_model.verdicts.collection import Collection
from metalcore_model.verdicts.constants import Constants
from metalcore_model.verdicts.evidence import AlbumEvidence
from metalcore_model.verdicts.odds import Chances, normalised
from metalcore_model.vocabulary import Taxonomy


@dataclass(frozen=True)
class Policy:
    """The thresholds, the model's habits and the library's mix.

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
    confidence_offset: float = 0

    @classmethod
    def of(cls, model: Model, taxonomy: Taxonomy) -> Policy:
        """Give the policy with which a model judges by default."""
        floors, offset = (
            (model.min_confidence, model.min_metal),
            model.confidence_offset,
        )
        policy = cls(taxonomy, *floors, model.mix, confidence_offset=offset)
        is_built_on = model.card.recipe == load_shipped().card.recipe
        return policy.on_shipped() if model.card.library and is_built_on else policy

    def on_shipped(self) -> Policy:
        """Allow for the favour of the shipped model, to which a user's adds its own."""
        base, own = load_shipped().mix, self.model_mix
        usual = normalised({name: base.get(name, 1 / len(own)) for name in own})
        mix = normalised({name: share * usual[name] for name, share in own.items()})
        return replace(self, model_mix=mix, usual_mix=usual)

    def in_library(self, bands: Iterable[Sequence[AlbumEvidence]]) -> Policy:
        """Take the mix of these bands' albums as the prior."""
        usual = self.usual_mix or self.model_mix
        collection = Collection(bands, usual, self.taxonomy, self.constants)
        return replace(self, collection=collection)
