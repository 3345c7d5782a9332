"""How a model is made: which features, how selected, and which classifier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from metalcore_model.errors import ModelError
from metalcore_model.features import DEFAULT_FEATURES, FeatureSet, names_in
from metalcore_model.learn.estimators import CLASSIFIERS, SELECTORS, look_up
from metalcore_model.model import DEFAULT_CLASSIFIER, Model


@dataclass(frozen=True)
class Recipe:
    """A way to make a model. `options` go to the classifier, as `k` does to knn."""

    features: str = DEFAULT_FEATURES
    select: str | None = None
    classifier: str = DEFAULT_CLASSIFIER
    options: Mapping[str, int] = field(default_factory=dict)
    own_classes_only: bool = False
    base: Model | None = None  # to start from, in place of the shipped model

    def __post_init__(self) -> None:
        object.__setattr__(self, "features", "+".join(names_in(self.features)))
        look_up(CLASSIFIERS, self.classifier, "classifier")
        if self.select is not None:
            look_up(SELECTORS, self.select, "selector")

    @property
    def needs(self) -> str:
        """Every set to analyse. The gate always reads the default one."""
        return "+".join(names_in(f"{DEFAULT_FEATURES}+{self.features}"))

    def segments(self, sets: Sequence[FeatureSet]) -> int:
        """The time segments in the classifier's input, given the sets of `needs`."""
        if not CLASSIFIERS[self.classifier].uses_segments:
            return 1
        segments = {each.name: each.segments for each in sets}.get(self.features, 1)
        if segments == 1 or self.select:
            raise ModelError(
                f"{self.classifier} votes over time segments, so it needs the "
                "barbedo features alone, and no selection"
            )
        return segments

    def to_card(self) -> dict[str, str]:
        entries = {"features": self.features, "classifier": self.classifier}
        if self.select:
            entries["select"] = self.select
        if self.own_classes_only:
            entries["classes"] = "own"
        return entries | {f"classifier.{k}": str(v) for k, v in self.options.items()}

    @classmethod
    def of(cls, model: Model) -> Recipe:
        """The recipe on a model's card."""
        entries = model.card.recipe
        names = CLASSIFIERS[model.subgenres.kind].options
        options = {name: entries.get(f"classifier.{name}", "") for name in names}
        return cls(
            entries.get("features", model.features),
            entries.get("select"),
            model.subgenres.kind,
            {name: int(text) for name, text in options.items() if text.isdecimal()},
            own_classes_only=entries.get("classes") == "own",
        )
