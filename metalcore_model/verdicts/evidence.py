"""From all the evidence on an album to a verdict on each of its tracks.

The sound counts first: the track's, the album's, then the band's. The claims of genre
tags, band tables and the user's labels follow, weakest first, so that the strongest
has the last word. Whether a track is metal is weighed apart from which metal it is.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.formats import counted
from metalcore_model.verdicts import claims, pooling
from metalcore_model.verdicts.claims import Claim, Probabilities
from metalcore_model.verdicts.pooling import (
    AlbumEvidence,
    TrackEvidence,
    log_odds,
    probability,
)
from metalcore_model.verdicts.verdict import (
    Basis,
    Doubt,
    Policy,
    Ranking,
    Source,
    Status,
    Step,
    Verdict,
)

if TYPE_CHECKING:
    from metalcore_model.model import Scores
    from metalcore_model.vocabulary import Listing, Reading, Taxonomy

MAX_ALTERNATIVES = 3
# To be an alternative, a name needs this probability. A neighbour of the subgenre needs
# less than any other name.
MIN_NEIGHBOUR, MIN_UNRELATED = 0.05, 0.1
NOT_MUSIC = "noise, a tone or speech"


class _BySound(NamedTuple):
    """What the sound of a track, an album or a band says."""

    source: Source
    fact: str
    subgenres: Probabilities
    leading: Ranking
    metal: float  # log odds

    @property
    def step(self) -> Step:
        return Step(self.source, self.fact, self.leading, probability(self.metal))


class _Weighed(NamedTuple):
    """A claim, how well the sound fits it, and what led once it had counted."""

    claim: Claim
    fit: float
    leading: Ranking


class _Choice(NamedTuple):
    """Which subgenre a track is, supposing that it is metal."""

    weighed: Sequence[_Weighed]
    candidates: Probabilities
    favourite: str
    alternatives: tuple[str, ...]
    named_by: Claim | None  # the strongest claim that names the favourite
    bound_by: Claim | None  # the strongest claim that binds


def judge(
    album: AlbumEvidence,
    others: Sequence[AlbumEvidence],
    listings: Sequence[Listing],
    policy: Policy,
) -> list[Verdict]:
    """A verdict for each heard track of an album.

    `others` are the band's other albums, and `listings` its rows in a band table.
    """
    if album.scores is None:
        return []
    if not policy.min_metal:
        listings = [listing for listing in listings if listing.metal]
    classes = album.scores.labels
    pooled = [*_pool(album, others, classes, policy)]
    weaker = [*claims.of_band_genres(others)]
    stronger = [*claims.of_listings(listings), *claims.of_labels(album, others)]
    # Most tracks of an album share its sound and its genre tag, so their subgenre is
    # chosen only once.
    choices: dict[tuple[int, Reading], _Choice] = {}
    verdicts = []
    for track, row, metal, is_music in zip(
        album.heard,
        album.scores.subgenres.tolist(),
        album.scores.metal.tolist(),
        album.scores.is_music.tolist(),
        strict=True,
    ):
        scores = dict(zip(classes, row, strict=True))
        if not is_music:
            verdicts.append(_not_music(scores, metal))
            continue
        own = _BySound(
            Source.TRACK_SOUND, "", scores, _leading(scores), log_odds(metal)
        )
        levels = _blend(own, track.seconds, pooled, policy)
        by_album = [each for each in levels if each.source is not Source.BAND_SOUND][-1]
        key = id(by_album.subgenres), track.genres
        if key not in choices:
            all_claims = [*weaker, *claims.of_genre_tag(track.genres), *stronger]
            choices[key] = _choose_subgenre(
                by_album, levels[-1], all_claims, policy.taxonomy
            )
        choice = choices[key]
        steps = [level.step for level in levels]
        claimed, denied_by = _weigh_metal(by_album.metal, levels[-1].metal, choice)
        steps += claimed
        verdicts.append(_conclude(scores, metal, steps, choice, denied_by, policy))
    return verdicts


def judge_by_sound(
    scores: Scores,
    policy: Policy,
    *,
    bands: Sequence[Hashable] | None = None,
    albums: Sequence[Hashable] | None = None,
    seconds: Sequence[float] | None = None,
    listings: Sequence[Listing] = (),
) -> list[Verdict]:
    """A verdict for each row of `scores`, pooled with the rows of its album and band.

    `bands` and `albums` hold a key for each row. Without `albums` each row is an album
    of its own, and without `bands` each album is a band of its own. Where all rows
    are by one band, its `listings` in a band table may count too.
    """
    every_row = range(len(scores.metal))
    album_keys = every_row if albums is None else albums
    lengths = [math.inf] * len(every_row) if seconds is None else seconds

    def as_album(rows: list[int]) -> AlbumEvidence:
        return AlbumEvidence(
            [TrackEvidence(lengths[row]) for row in rows], scores.take(np.array(rows))
        )

    verdicts: dict[int, Verdict] = {}
    for band in _grouped(every_row, album_keys if bands is None else bands).values():
        own = _grouped(band, album_keys)
        sampled = _grouped(pooling.band_sample(band, lambda _: False), album_keys)
        sample = {key: as_album(rows) for key, rows in sampled.items() if len(own) > 1}
        for key, rows in own.items():
            others = [album for other, album in sample.items() if other != key]
            judged = judge(as_album(rows), others, listings, policy)
            verdicts.update(zip(rows, judged, strict=True))
    return [verdicts[row] for row in every_row]


def _grouped(
    rows: Iterable[int], keys: Sequence[Hashable]
) -> dict[Hashable, list[int]]:
    groups: dict[Hashable, list[int]] = {}
    for row in rows:
        groups.setdefault(keys[row], []).append(row)
    return groups


def _not_music(scores: Probabilities, metal: float) -> Verdict:
    """The verdict on noise, which no other evidence can change."""
    steps = (Step(Source.TRACK_SOUND, NOT_MUSIC, (), metal),)
    return Verdict(
        Status.NOT_METAL, reason=NOT_MUSIC, metal=metal, scores=scores, steps=steps
    )


def _leading(chances: Probabilities) -> Ranking:
    ranked = sorted(chances.items(), key=itemgetter(1), reverse=True)
    return tuple(ranked[: 1 + MAX_ALTERNATIVES])


def _pool(
    album: AlbumEvidence,
    others: Sequence[AlbumEvidence],
    classes: Sequence[str],
    policy: Policy,
) -> Iterator[_BySound]:
    """The album's sound, if it has several tracks, and then the band's."""

    def by_sound(source: Source, fact: str, band: Sequence[pooling.Sound]) -> _BySound:
        chances, metal = pooling.pool(band, policy.shared_error)
        subgenres = dict(zip(classes, chances.tolist(), strict=True))
        return _BySound(source, fact, subgenres, _leading(subgenres), metal)

    own = album.sound
    if own and own.tracks > 1:
        yield by_sound(Source.ALBUM_SOUND, counted(own.tracks, "track"), [own])
    if own and (band := [other.sound for other in others if other.sound]):
        tracks = counted(sum(sound.tracks for sound in band), "track")
        fact = f"{tracks} of {counted(len(band), 'other album')}"
        yield by_sound(Source.BAND_SOUND, fact, [own, *band])


def _blend(
    own: _BySound, seconds: float, pooled: Sequence[_BySound], policy: Policy
) -> list[_BySound]:
    """A track's own sound, and then that sound in the light of its album and band.

    A track takes the subgenres of the larger whole, unless it clearly differs. The
    whole also pulls at its odds of being metal.
    """
    gate = log_odds(policy.min_metal)
    levels, part, differs = [own], own, False
    for whole in pooled:
        fact = whole.fact
        metal = levels[-1].metal + pooling.pull(part.metal, whole.metal)
        if whole.source is Source.ALBUM_SOUND:
            usual = own.subgenres[whole.leading[0][0]]
            if own.metal >= gate:
                differs = pooling.clearly_differs(own.leading[0][1], usual)
            elif whole.metal >= gate and seconds <= pooling.INTERLUDE_SECONDS:
                fact, metal = f"{fact}, among which it is an interlude", whole.metal
        if differs:
            fact = f"{fact}, from which it clearly differs"
        said = own if differs else whole
        levels.append(_BySound(whole.source, fact, said.subgenres, said.leading, metal))
        part = whole
    return levels


def _choose_subgenre(
    by_album: _BySound,
    by_band: _BySound,
    all_claims: Sequence[Claim],
    taxonomy: Taxonomy,
) -> _Choice:
    """Start from the band's sound, and let each claim in turn favour its names."""
    candidates, leading = by_band.subgenres, by_band.leading
    tags = [claim for claim in all_claims if claim.basis is Basis.GENRE_TAG]
    weighed = []
    for claim in all_claims:
        # A tag of "Death Metal" allows melodic death metal, if that leads. A table's
        # name is narrowed only to one that a tag gives too, and the user's label never
        # is.
        favourite = leading[0][0]
        if claim.basis is Basis.GENRE_TAG or (
            claim.basis is Basis.BAND_TABLE and any(t.has_name(favourite) for t in tags)
        ):
            claim = claim.narrowed(favourite, taxonomy)
        fit = 1.0
        if claim.rows:
            sound = by_album.subgenres
            fit, candidates = claims.believe(claim, sound, candidates, taxonomy)
            leading = _leading(candidates)
        weighed.append(_Weighed(claim, fit, leading))
    favourite = leading[0][0]
    strongest_first = [each.claim for each in reversed(weighed)]
    named_by = next((c for c in strongest_first if c.has_name(favourite)), None)
    bound_by = next((c for c in strongest_first if c.binds), None)
    alternatives = tuple(
        name
        for name, chance in leading[1:]
        if chance >= MIN_UNRELATED
        or (chance >= MIN_NEIGHBOUR and taxonomy.acceptable(favourite, name))
        or (named_by and named_by.has_name(name))
    )
    return _Choice(weighed, candidates, favourite, alternatives, named_by, bound_by)


def _weigh_metal(
    by_album: float, by_band: float, choice: _Choice
) -> tuple[list[Step], Claim | None]:
    """A step for each claim, and the claim that has ruled out metal, if any.

    `by_album` and `by_band` are the log odds of metal by sound. The band's sound, tags,
    tables and labels all say the same thing, that the band plays metal. So they do not
    add up, and only the strongest of them counts.
    """
    metal, steps, denied_by = by_band, [], None
    for claim, fit, leading in choice.weighed:
        lift = claims.lift(claim, fit)
        if claim.says_metal:
            metal, denied_by = max(metal, min(by_album, by_band) + lift), None
        elif claim.basis is Basis.LABELS:
            # A track escapes "never tag this" only if it sounds far more like metal
            # than the labelled tracks do.
            if (lowered := by_band + lift) < 0 or not claim.example:
                metal, denied_by = min(lowered, lift), claim
        else:
            metal += lift
            denied_by = claim if metal < 0 else None
        steps.append(Step(claim.source, claim.fact, leading, probability(metal)))
    return steps, denied_by


def _conclude(
    scores: Probabilities,
    own_metal: float,
    steps: Sequence[Step],
    choice: _Choice,
    denied_by: Claim | None,
    policy: Policy,
) -> Verdict:
    metal = steps[-1].metal if policy.min_metal else 1
    confidence = metal * choice.candidates[choice.favourite]
    status, basis, reason = _decide(metal, confidence, choice, denied_by, policy)
    is_metal = metal >= policy.min_metal and not denied_by
    guesses = choice.alternatives
    if status is not Status.TAGGED:
        guesses = (choice.favourite, *guesses)[:MAX_ALTERNATIVES] if is_metal else ()
    return Verdict(
        status,
        subgenre=choice.favourite if status is Status.TAGGED else None,
        alternatives=guesses,
        confidence=None if status is Status.NOT_METAL else confidence,
        reason=reason,
        metal=own_metal,
        scores=scores,
        basis=basis,
        is_metal=is_metal,
        candidates=choice.candidates,
        steps=tuple(steps),
        further=tuple(
            dict.fromkeys(
                name
                for claim, _, _ in choice.weighed
                if status is Status.TAGGED and claim.has_name(choice.favourite)
                for name in next(iter(claim.rows))
                if name not in policy.taxonomy.lineage(choice.favourite)
            )
        ),
        doubt=Doubt.UNSURE if status is Status.UNSURE else None,
    )


def _decide(
    metal: float,
    confidence: float,
    choice: _Choice,
    denied_by: Claim | None,
    policy: Policy,
) -> tuple[Status, Basis, str]:
    """The status, what decided it, and the reason for giving no subgenre."""
    named_by, bound_by = choice.named_by, choice.bound_by
    if denied_by:
        return Status.NOT_METAL, denied_by.basis, denied_by.as_reason
    if metal < policy.min_metal:
        if bound_by and bound_by.basis is Basis.LABELS:
            reason = f"{bound_by.as_reason}, but it hardly sounds like metal"
            return Status.UNSURE, bound_by.basis, reason
        if metal < 0.5:
            return Status.NOT_METAL, Basis.SOUND, "does not sound like metal"
        return Status.UNSURE, Basis.SOUND, "may not be metal"
    if bound_by and not named_by:
        reason = f"{bound_by.as_reason}, but sounds like {choice.favourite}"
        return Status.UNSURE, bound_by.basis, reason
    basis = named_by.basis if named_by else Basis.SOUND
    if confidence < policy.min_confidence:
        return Status.UNSURE, basis, "no subgenre stands out"
    return Status.TAGGED, basis, ""
