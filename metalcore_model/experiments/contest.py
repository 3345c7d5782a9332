"""Whether a newly trained model should replace the active one."""

from dataclasses import dataclass, replace

from metalcore_model.evaluation import Evaluation, McNemar, ancestors_to_count, evaluate
from metalcore_model.experiments.held_out import as_it_is, must_refit, refit
from metalcore_model.learn import NEVER_SURE, Recipe, Tick, Training, no_tick
from metalcore_model.model import Model
from metalcore_model.vocabulary import Taxonomy

# The rival is refitted unless this many artists, or half of all, are new to it. With
# fewer, chance would decide.
_ENOUGH_ARTISTS = 20


@dataclass(frozen=True)
class Contest:
    """The new model and its rival, on the same tracks."""

    new: Evaluation
    rival: Evaluation
    is_refitted: bool  # the rival's recipe stood in for it, on each fold
    left_out_artists: int
    test: McNemar
    added_classes: tuple[str, ...]  # taught to the new model, and unknown to its rival

    @property
    def new_is_worse(self) -> bool:
        """A model that adds the user's classes may be behind by as much as chance."""
        is_behind = round(self.test.difference, 9) < 0
        return is_behind and (self.test.significant or not self.added_classes)


def hold_contest(
    training: Training, rival: Model, taxonomy: Taxonomy, tick: Tick = no_tick
) -> Contest:
    """Score both against the new model's labels. The examples must suit both."""
    examples, new, rows = training.examples, training.model, training.examples.labelled
    enough = min(_ENOUGH_ARTISTS, training.evaluation.artists / 2)
    unlearnt = ~examples.by_artists(rival.card.artist_hashes)
    too_few = examples.count_artists(rows & unlearnt) < enough
    is_refitted = too_few or must_refit(rival, examples, rows, new.card.library)
    if not is_refitted:
        rows, scores = unlearnt, as_it_is(rival, examples).scores
    elif (recipe := Recipe.of(rival)) == Recipe.of(new):
        scores = training.scores
    else:
        scores = refit(recipe, examples, training.folds, taxonomy, tick).scores

    judged = examples.labelled_only_on(rows)
    counted_as = ancestors_to_count(examples, [new.labels], taxonomy)
    first = evaluate(new.name, training.scores, judged, taxonomy, counted_as=counted_as)
    first = replace(first, gate=training.evaluation.gate)
    name = f"the previous {rival.name}" if rival.name == new.name else rival.name
    second = evaluate(name, scores, judged, taxonomy, counted_as=counted_as)
    left_out = training.evaluation.artists - first.artists
    added = tuple(label for label in new.card.tracks if label not in rival.labels)
    return Contest(first, second, is_refitted, left_out, first.against(second), added)


def objection(training: Training, contest: Contest | None) -> str | None:
    """Say why the new model should not become active, if there is a reason."""
    if not training.evaluation.outcomes.beats_chance:
        return "it cannot be told from chance"
    if contest and contest.new_is_worse:
        return "it is worse"
    if training.model.min_confidence == NEVER_SURE:
        return "it would tag nothing"
    return None
