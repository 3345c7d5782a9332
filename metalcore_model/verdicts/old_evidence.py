"""From a model's scores to what is said about each track."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts.old_pooling import blend_with_album
from metalcore_model.verdicts.verdict import Policy, Status, Verdict
from metalcore_model.vocabulary import Reading

if TYPE_CHECKING:
    from metalcore_model.model import Scores
    from metalcore_model.vocabulary import Taxonomy

MAX_ALTERNATIVES = 3
# The probability that makes a subgenre an alternative.
NEIGHBOUR_SUPPORT = 0.03
STRANGER_SUPPORT = 0.1
# How much a genre tag multiplies the odds of the subgenres that it names.
GENRE_ODDS = 20
# The audio flatly contradicts a tag when its own favourite is this much likelier.
CONTRADICTION_ODDS = 6
# Between neighbours the model errs often, so it takes more.
NEIGHBOUR_CONTRADICTION_ODDS = 30

NO_GENRES = Reading(metal=None, subgenres=())


def judge_tracks(
    scores: Scores, policy: Policy, genres: Sequence[Reading] | None = None
) -> list[Verdict]:
    """Judge each row of `scores` on its own."""
    return _judge_rows(scores, scores, policy, genres)


def judge_album(
    scores: Scores,
    policy: Policy,
    seconds: Sequence[float],
    genres: Sequence[Reading] | None = None,
) -> list[Verdict]:
    """Judge the tracks of one artist's album, whose lengths are `seconds`."""
    known_metal = [bool(reading.metal) for reading in genres or ()]
    blended = blend_with_album(scores, seconds, policy.min_metal, known_metal)
    return _judge_rows(scores, blended, policy, genres)


def _judge_rows(
    own: Scores, blended: Scores, policy: Policy, genres: Sequence[Reading] | None
) -> list[Verdict]:
    verdicts = []
    is_music = own.is_music
    for row, reading in enumerate(genres or [NO_GENRES] * len(own.metal)):
        scores = dict(zip(own.labels, own.subgenres[row].tolist(), strict=True))
        in_album = dict(zip(own.labels, blended.subgenres[row].tolist(), strict=True))
        if not is_music[row]:
            choice = _Choice(Status.NOT_METAL, reason="noise, a tone or speech")
        elif blended.metal[row] < policy.min_metal and not reading.metal:
            choice = _Choice(Status.NOT_METAL, reason="does not sound like metal")
        else:
            choice = _choose(in_album, reading, policy)
        verdicts.append(
            Verdict(
                *choice,
                metal=float(own.metal[row]),
                scores=scores,
                album_scores={} if blended is own else in_album,
            )
        )
    return verdicts


class _Choice(NamedTuple):
    status: Status
    subgenre: str | None = None
    alternatives: tuple[str, ...] = ()
    confidence: float | None = None
    reason: str = ""


def _choose(scores: dict[str, float], genres: Reading, policy: Policy) -> _Choice:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best, confidence, doubt = ranked[0], scores[ranked[0]], ""
    if named := genres.specific:
        best, confidence, support = _within_genres(scores, named, policy.taxonomy)
        is_near = policy.taxonomy.acceptable(best, ranked[0])
        odds = NEIGHBOUR_CONTRADICTION_ODDS if is_near else CONTRADICTION_ODDS
        if support * odds < scores[ranked[0]]:
            doubt = f"tagged {named[0]}, but sounds like {ranked[0]}"
    if not doubt and confidence < policy.min_confidence:
        doubt = "no subgenre stands out"
    if doubt:
        guesses = [name for name in ranked[1:] if scores[name] >= NEIGHBOUR_SUPPORT]
        alternatives = (ranked[0], *guesses)[:MAX_ALTERNATIVES]
        return _Choice(Status.UNSURE, None, alternatives, confidence, doubt)
    alternatives = _alternatives(best, ranked, scores, policy.taxonomy)
    return _Choice(Status.TAGGED, best, alternatives, confidence)


def _within_genres(
    scores: dict[str, float], named: list[str], taxonomy: Taxonomy
) -> tuple[str, float, float]:
    """The best subgenre that the tags allow, its confidence, and the audio's support
    for all that they allow."""
    evidence: dict[str, list[str]] = {}
    for name in named:
        evidence |= {
            label: [label] for label in scores if taxonomy.is_within(label, name)
        }
        if name not in scores:
            evidence[name] = _stand_ins(name, scores, taxonomy)
    odds = {
        name: sum(scores[label] for label in labels)
        for name, labels in evidence.items()
    }
    best = max(odds, key=odds.__getitem__)
    allowed = {label for labels in evidence.values() for label in labels}
    support = sum(scores[label] for label in allowed)
    return best, GENRE_ODDS * odds[best] / (GENRE_ODDS * support + 1 - support), support


def _stand_ins(name: str, labels: Iterable[str], taxonomy: Taxonomy) -> list[str]:
    """The model's classes that speak for a subgenre which it does not know."""
    return [label for label in labels if taxonomy.acceptable(name, label)]


def _alternatives(
    subgenre: str, ranked: list[str], scores: dict[str, float], taxonomy: Taxonomy
) -> tuple[str, ...]:
    supported = [
        name
        for name in ranked
        if name != subgenre
        and scores[name] >= NEIGHBOUR_SUPPORT
        and (scores[name] >= STRANGER_SUPPORT or taxonomy.acceptable(subgenre, name))
    ]
    return tuple(supported[:MAX_ALTERNATIVES])
