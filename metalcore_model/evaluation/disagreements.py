"""Find the albums whose sound most contradicts their label."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from metalcore_model.evaluation.results import Disagreement

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from metalcore_model.evaluation.answers import Answers
    from metalcore_model.vocabulary import Taxonomy


def find_disagreements(
    answers: Answers, albums: Iterable[Sequence[int]], taxonomy: Taxonomy
) -> tuple[Disagreement, ...]:
    """Which albums, given as rows of the examples, sound unlike their label.

    The strongest contradiction comes first. A label that the model cannot give is
    no evidence of a mistake, so it is never listed.
    """
    album_of = {row: album for album, rows in enumerate(albums) for row in rows}
    groups: dict[tuple[int, int], list[int]] = defaultdict(list)
    labelled = zip(answers.rows.tolist(), answers.truth.tolist(), strict=True)
    for track, (row, truth) in enumerate(labelled):
        if row in album_of and answers.known[truth]:
            groups[album_of[row], truth].append(track)

    found = []
    for (_, truth), tracks in groups.items():
        sound = answers.probabilities[tracks].mean(axis=0)
        guess = int(sound.argmax())
        if not answers.accepted[tracks, guess].any():
            label, sounds_like = answers.classes[truth], answers.classes[guess]
            found.append(
                Disagreement(
                    rows=tuple(answers.rows[tracks].tolist()),
                    label=label,
                    label_probability=float(sound[truth]),
                    sounds_like=sounds_like,
                    probability=float(sound[guess]),
                    acceptable=taxonomy.acceptable(label, sounds_like),
                )
            )
    return tuple(sorted(found, key=_strength, reverse=True))


def _strength(found: Disagreement) -> float:
    """Mistaking neighbours is as likely the model's fault, so it counts half."""
    gap = found.probability - found.label_probability
    return gap / 2 if found.acceptable else gap
