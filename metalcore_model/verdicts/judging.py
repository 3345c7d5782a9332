"""From all the evidence on an album to a verdict on each of its tracks."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.formats import percent
from metalcore_model.verdicts.answer import conclude, leading, possible_answers
from metalcore_model.verdicts.evidence import AlbumEvidence, TrackEvidence
from metalcore_model.verdicts.pooling import (
    band_sample,
    log_odds,
    pooled_sounds,
    probability,
    pull,
)
from metalcore_model.verdicts.posterior import Chances, metal_lift, subgenre_chances
from metalcore_model.verdicts.statements import binding_label, statements_on
from metalcore_model.verdicts.verdict import (
    NOT_MUSIC,
    Basis,
    Source,
    Status,
    Step,
    Verdict,
)
from metalcore_model.vocabulary import Reading, TableRows

if TYPE_CHECKING:
    from metalcore_model.model import Scores
    from metalcore_model.verdicts.answer import Answer
    from metalcore_model.verdicts.statements import Statement
    from metalcore_model.verdicts.verdict import Policy, Ranking


class _Posterior(NamedTuple):
    statements: Sequence[Statement]
    # Each ends with the log odds of metal gained so far: under `max_lift`, and beyond.
    steps: Sequence[tuple[Source, str, Ranking, float, float]]
    chances: Chances
    answers: Sequence[Answer]


def judge(
    album: AlbumEvidence, band: Sequence[AlbumEvidence], policy: Policy
) -> list[Verdict]:
    """Give a verdict on each heard track of an album. `band` has the other albums."""
    if (scores := album.scores) is None:
        return []
    constants, verdicts = policy.constants, []
    wholes = pooled_sounds(album.sound, [each.sound for each in band], constants)
    # Most tracks of an album share its sound and its tag, which are weighed once.
    weigh = cache(partial(_posterior, album, band, policy))
    binding = binding_label(album, band)
    for track, row, metal, is_music in zip(
        (track for track in album.tracks if track.is_heard),
        scores.subgenres.tolist(),
        scores.metal.tolist(),
        scores.is_music.tolist(),
        strict=True,
    ):
        sound = own = dict(zip(scores.labels, row, strict=True))
        fact = "" if is_music else NOT_MUSIC
        steps = [Step(Source.TRACK_SOUND, fact, leading(own), metal)]
        heard = part = log_odds(metal)
        band_lift, differs = 0.0, False
        # An album's sound says nothing of its spoken intro.
        for source, fact, subgenres, whole in wholes if is_music else ():
            if source is Source.ALBUM_SOUND:
                lead = max(row) - row[int(subgenres.argmax())]
                differs = lead >= constants.clear_lead and metal >= policy.min_metal
                brevity = max(1, constants.song_seconds / max(track.seconds, 1))
                heard += pull(part, whole, constants.max_pull * brevity)
            else:
                band_lift = pull(part, whole, constants.max_pull)
            sound = own if differs else dict(zip(own, subgenres.tolist(), strict=True))
            fact += ", from which it clearly differs" if differs else ""
            so_far, part = probability(heard + band_lift), whole
            steps.append(Step(source, fact, leading(sound), so_far))

        posterior = weigh(tuple(sound.items()), track.genres)
        for source, fact, names, lift, beyond in posterior.steps:
            lift = min(band_lift + lift, constants.max_lift) + beyond
            steps.append(Step(source, fact, names, probability(heard + lift)))
        found = Verdict(
            Status.NOT_METAL,
            metal=metal,
            scores=own,
            candidates=posterior.chances,
            steps=tuple(steps),
        )
        if track.label:
            verdict = replace(_as_labelled(found, track.label), status=Status.KEPT)
        elif binding:
            confidence = constants.ceiling if binding.named else None
            verdict = replace(_as_labelled(found, binding), confidence=confidence)
        else:
            stored = album.stored if track.stored is None else track.stored
            said, answers = posterior.statements, posterior.answers
            verdict = conclude(found, said, answers, stored, policy)
        verdicts.append(verdict)
    return verdicts


def judge_by_sound(
    scores: Scores,
    policy: Policy,
    *,
    bands: Sequence[Hashable] | None = None,
    albums: Sequence[Hashable] | None = None,
    seconds: Sequence[float] | None = None,
    listed: TableRows | None = None,
) -> list[Verdict]:
    """Give a verdict on each row of `scores`, pooled with its album and band.

    `bands` and `albums` hold a key for each row. Without `albums` each row is an album
    of its own, and without `bands` each album is a band of its own. Where all rows
    are by one band, what is `listed` for it in a band table may count too.
    """
    every_row = range(len(scores.metal))
    album_keys = every_row if albums is None else albums

    def as_album(rows: list[int]) -> AlbumEvidence:
        tracks = [
            TrackEvidence(math.inf if seconds is None else seconds[r]) for r in rows
        ]
        return AlbumEvidence(
            tracks, scores.take(np.array(rows)), 0, listed or TableRows()
        )

    verdicts: dict[int, Verdict] = {}
    for band in _grouped(every_row, album_keys if bands is None else bands).values():
        own = _grouped(band, album_keys)
        sampled = _grouped(band_sample(band), album_keys)
        sample = {key: as_album(rows) for key, rows in sampled.items() if len(own) > 1}
        for key, rows in own.items():
            others = [album for other, album in sample.items() if other != key]
            judged = judge(as_album(rows), others, policy)
            verdicts.update(zip(rows, judged, strict=True))
    return [verdicts[row] for row in every_row]


def _grouped(
    rows: Iterable[int], keys: Sequence[Hashable]
) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[keys[row]].append(row)
    return groups


def _posterior(
    album: AlbumEvidence,
    band: Sequence[AlbumEvidence],
    policy: Policy,
    heard: Ranking,
    genres: Reading,
) -> _Posterior:
    """Work out the posterior for a sound and a genre tag, after each source in turn."""
    sound, prior, lift, rarity, steps = dict(heard), policy.model_mix, 0.0, 0.0, []
    said = statements_on(album, genres, band, policy.constants)
    if collection := policy.collection:
        prior, rarity = collection.mix(album.year), min(collection.metal_lift, 0)
        # Even a library of metal holds the odd album that is known to be jazz.
        if all(each.other_music < 1 for each in said):
            lift = max(collection.metal_lift, 0)
    chances = subgenre_chances(sound, prior, [], policy)
    if collection:
        commonest = leading(prior)[0][0]
        fact = f"about {percent(collection.metal_share)} metal, mostly {commonest}"
        steps.append((Source.COLLECTION, fact, leading(chances), lift, rarity))
    for count, each in enumerate(said, 1):
        chances = subgenre_chances(sound, prior, said[:count], policy)
        lift, beyond = lift + metal_lift(each), rarity + each.gate_error
        steps.append((each.source, each.fact, leading(chances), lift, beyond))
    answers = possible_answers(chances, sound, said, album.stored, policy)
    return _Posterior(said, steps, chances, answers)


def _as_labelled(found: Verdict, label: Reading) -> Verdict:
    found = replace(found, basis=Basis.LABELS, is_metal=label.metal is not False)
    if not label.named:
        return replace(found, reason="you said never to tag it")
    name, further = label.named[0], label.named[1:]
    return replace(
        found,
        status=Status.TAGGED,
        subgenre=name,
        alternatives=further,
        further=further,
        reason="your own label",
    )
