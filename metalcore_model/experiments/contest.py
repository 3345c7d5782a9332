"""Whether a newly trained model should replace the active one.

Both hear whole albums of bands that neither has learnt, with no table and no tag.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from metalcore_model.evaluation import AlbumResult
from metalcore_model.experiments.held_out import as_it_is, out_of_fold
from metalcore_model.learn import NEVER_SURE, Recipe, Training, fit_confidence
from metalcore_model.model import Model
from metalcore_model.vocabulary import Taxonomy

# So many artists, or half of all, must be new to a rival. With fewer, luck decides.
_ENOUGH_ARTISTS = 20


@dataclass(frozen=True)
class Contest:
    """The new model, with its confidence fitted, and its figures beside a rival's."""

    model: Model
    new: AlbumResult
    rival: Model | None = None
    old: AlbumResult | None = None
    beats_chance: bool = True

    @property
    def objection(self) -> str:
        """Why the new model should not become active, if there is a reason."""
        if not self.beats_chance:
            return "it cannot be told from chance"
        if self.old and not self.new.is_no_worse_than(self.old):
            is_more_wrong = self.new.wrong > self.old.wrong
            return (
                "it is wrong more often" if is_more_wrong else "it is right less often"
            )
        return "" if self.new.right else "it would tag nothing"


def hold_contest(
    training: Training, recipe: Recipe, rivals: Sequence[Model], taxonomy: Taxonomy
) -> Contest:
    """Set the new model against the first rival to which enough artists are new."""
    examples, beats_chance = (
        training.examples,
        training.evaluation.outcomes.beats_chance,
    )
    held = out_of_fold(training.scores, recipe, examples, training.folds, taxonomy)
    assert held.base
    offset, threshold = fit_confidence(held.guesses(examples), held.base)
    threshold = threshold if beats_chance else NEVER_SURE
    model = replace(training.model, confidence_offset=offset, min_confidence=threshold)

    enough = min(_ENOUGH_ARTISTS, examples.count_artists(examples.labelled) / 2)
    for rival in rivals:
        rows = examples.labelled & ~examples.by_artists(rival.card.artist_hashes)
        if examples.count_artists(rows) >= enough:
            old = as_it_is(rival, examples, taxonomy).on_albums(examples, rows)
            return Contest(
                model, held.on_albums(examples, rows), rival, old, beats_chance
            )
    new = held.on_albums(examples, examples.labelled)
    return Contest(model, new, beats_chance=beats_chance)
