"""From all the evidence on an album to a verdict on each of its tracks.

The sound counts first: the track's, the album's, then the band's. The claims of genre
tags, band tables and the user's labels follow, weakest first, so that the strongest
has the last word. Whether a track is metal is weighed apart from its subgenre.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.verdicts import claims, pooling
from metalcore_model.verdicts.claims import Claim, Probabilities, count
from metalcore_model.verdicts.old_evidence import judge_album, judge_tracks  # noqa: F401
from metalcore_model.verdicts.pooling import Album, log_odds, probability
from metalcore_model.verdicts.verdict import (
    Basis,
    Policy,
    Source,
    Status,
    Step,
    Verdict,
)

if TYPE_CHECKING:
    from metalcore_model.vocabulary import Listing, Reading, Taxonomy

MAX_ALTERNATIVES = 3
MIN_ALTERNATIVE = 0.1
# Tags and tables copy each other, so all that is not the user's word raises the odds
# of metal no further than a table alone.
MAX_LIFT = math.log(claims.LISTED.metal_odds)

Ranking = tuple[tuple[str, float], ...]


def judge(
    album: Album, others: Sequence[Album], listings: Sequence[Listing], policy: Policy
) -> list[Verdict]:
    """A verdict for each heard track of an album.

    `others` are the band's other albums, and `listings` its rows in a band table.
    """
    if album.scores is None:
        return []
    classes = album.scores.labels
    pooled = list(_pool(album, others, classes, policy))
    weaker = [*claims.of_band_genres(others)]
    stronger = [*claims.of_listings(listings), *claims.of_labels(album, others)]

    def name(sound: Probabilities, genres: Reading) -> _Naming:
        made = [*weaker, *claims.of_genre_tag(genres), *stronger]
        return _name(sound, made, policy.taxonomy)

    @cache
    def name_as_album(genres: Reading) -> _Naming:
        return name(pooled[-1].sound, genres)

    verdicts = []
    for track, row, metal, is_music in zip(
        album.heard,
        album.scores.subgenres.tolist(),
        album.scores.metal.tolist(),
        album.scores.is_music.tolist(),
        strict=True,
    ):
        own = dict(zip(classes, row, strict=True))
        if not is_music:
            reason = "noise, a tone or speech"
            step = Step(Source.TRACK_SOUND, reason, (), metal)
            verdicts.append(
                Verdict(
                    Status.NOT_METAL,
                    reason=reason,
                    metal=metal,
                    scores=own,
                    steps=(step,),
                )
            )
            continue
        weighing = _Weighing(own, metal, policy)
        differs = weighing.hear(pooled, track.seconds)
        uses_own = differs or not pooled
        naming = name(own, track.genres) if uses_own else name_as_album(track.genres)
        verdicts.append(weighing.conclude(naming))
    return verdicts


class _Whole(NamedTuple):
    """What the sound of an album or a band says, and the log odds of metal."""

    source: Source
    fact: str
    sound: Probabilities
    leading: Ranking
    metal: float


def _pool(
    album: Album, others: Sequence[Album], classes: Sequence[str], policy: Policy
) -> Iterator[_Whole]:
    def whole(source: Source, fact: str, pooled: pooling.Pooled) -> _Whole:
        sound = dict(zip(classes, pooled.subgenres.tolist(), strict=True))
        return _Whole(source, fact, sound, _leading(sound), pooled.metal)

    own = album.sound
    if own and own.tracks > 1:
        pooled = pooling.pool_album(own, policy.shared_error)
        yield whole(Source.ALBUM_SOUND, count(own.tracks, "track"), pooled)
    if own and (band := [other.sound for other in others if other.sound]):
        tracks = count(sum(sound.tracks for sound in band), "track")
        fact = f"{tracks} of {count(len(band), 'other album')}"
        pooled = pooling.pool_band(own, band, policy.shared_error)
        yield whole(Source.BAND_SOUND, fact, pooled)


class _Naming(NamedTuple):
    """Which subgenre a track is, supposing that it is metal."""

    claims: list[tuple[Claim, Ranking]]  # each with what led once it had counted
    candidates: Probabilities
    leading: Ranking
    named_by: Claim | None  # the strongest claim that names the favourite
    alternatives: tuple[str, ...]


def _name(sound: Probabilities, made: Sequence[Claim], taxonomy: Taxonomy) -> _Naming:
    candidates, leading = sound, _leading(sound)
    counted: list[tuple[Claim, Ranking]] = []
    for claim in made:
        if claim.rows:
            favourite = leading[0][0]
            # "Death Metal" allows melodic death metal. A table is more exact than the
            # sound, though not than a genre tag, and the user means what they say.
            if claim.basis is Basis.GENRE_TAG or (
                claim.basis is Basis.BAND_TABLE
                and any(
                    earlier.names(favourite)
                    for earlier in made
                    if earlier.basis is Basis.GENRE_TAG
                )
            ):
                claim = claim.narrowed(favourite, taxonomy)
            candidates = claims.believe(claim, sound, candidates, taxonomy)
            leading = _leading(candidates)
        counted.append((claim, leading))
    favourite = leading[0][0]
    named_by = next((c for c, _ in reversed(counted) if c.names(favourite)), None)
    alternatives = tuple(
        name
        for name, chance in leading[1:]
        if chance >= MIN_ALTERNATIVE or (named_by and named_by.names(name))
    )
    return _Naming(counted, candidates, leading, named_by, alternatives)


def _leading(chances: Probabilities) -> Ranking:
    ranked = sorted(chances.items(), key=itemgetter(1), reverse=True)
    return tuple(ranked[: 1 + MAX_ALTERNATIVES])


class _Weighing:
    """One track's way through the evidence, which records each step."""

    def __init__(self, scores: Probabilities, metal: float, policy: Policy) -> None:
        self.scores, self.policy = scores, policy
        self.steps = [Step(Source.TRACK_SOUND, "", _leading(scores), metal)]
        # The log odds of metal: so far, and by the sound of the album alone.
        self.metal = self.by_album = log_odds(metal)

    def hear(self, wholes: Sequence[_Whole], seconds: float) -> bool:
        """Count the sound of the album and the band. Whether the track differs."""
        _, _, own, own_metal = self.steps[0]
        gate = log_odds(self.policy.min_metal)
        differs, part = False, self.metal
        for source, fact, _, leading, metal in wholes:
            if source is Source.ALBUM_SOUND:
                usual = self.scores[leading[0][0]]
                is_soft = own_metal < self.policy.min_metal
                differs = not is_soft and pooling.clearly_differs(own[0][1], usual)
                if is_soft and metal >= gate and seconds <= pooling.INTERLUDE_SECONDS:
                    self.metal, fact = metal, f"{fact}, among which it is an interlude"
                self.metal = self.by_album = self.metal + pooling.pull(
                    self.metal, metal
                )
            else:
                self.metal += pooling.pull(part, metal)
            part = metal
            if differs:
                fact, leading = f"{fact}, from which it clearly differs", own
            self.steps.append(Step(source, fact, leading, probability(self.metal)))
        return differs

    def conclude(self, naming: _Naming) -> Verdict:
        """Count the claims, and give the verdict."""
        by_sound = self.metal
        denied_by = None
        for claim, leading in naming.claims:
            if self._count(claim, by_sound):
                denied_by = None if claim.says_metal else claim
            step = Step(claim.source, claim.fact, leading, probability(self.metal))
            self.steps.append(step)
        return self._verdict(naming, denied_by)

    def _count(self, claim: Claim, by_sound: float) -> bool:
        """Move the odds of metal. Whether the claim had a say."""
        lift = math.log(claim.strength.metal_odds)
        if claim.basis is not Basis.LABELS:
            if claim.says_metal:
                lifted = min(by_sound + lift, self.by_album + MAX_LIFT)
                self.metal = max(self.metal, lifted)
            elif self.policy.min_metal:
                self.metal -= lift
            return bool(self.policy.min_metal)
        # The user's word counts from where the sound put the tracks that they labelled.
        if claim.says_metal:
            example = min(0, claim.example.metal) if claim.example else 0
            self.metal = max(self.metal, min(by_sound, self.by_album) - example + lift)
            return True
        example = max(0, claim.example.metal) if claim.example else max(0, by_sound)
        if (lowered := by_sound - example - lift) < 0:
            self.metal = min(self.metal, lowered)
        return lowered < 0

    def _verdict(self, naming: _Naming, denied_by: Claim | None) -> Verdict:
        policy, metal = self.policy, self.steps[-1].metal
        (favourite, chance), named_by = naming.leading[0], naming.named_by
        binding = next(
            (
                c
                for c, _ in reversed(naming.claims)
                if c.strength.binds and (c.rows or c.basis is Basis.LABELS)
            ),
            None,
        )
        is_metal = metal >= policy.min_metal
        confidence = chance * metal if policy.min_metal else chance
        status, basis = Status.UNSURE, named_by.basis if named_by else Basis.SOUND
        if denied_by and metal < 0.5:
            status, basis, is_metal = Status.NOT_METAL, denied_by.basis, False
            reason = denied_by.objection
        elif not is_metal and binding and binding.basis is Basis.LABELS:
            basis, reason = (
                binding.basis,
                f"{binding.objection}, but this hardly sounds like metal",
            )
        elif not is_metal and metal < 0.5:
            status, basis, reason = (
                Status.NOT_METAL,
                Basis.SOUND,
                "does not sound like metal",
            )
        elif not is_metal:
            basis, reason = Basis.SOUND, "may not be metal"
        elif binding and not named_by:
            basis, reason = (
                binding.basis,
                f"{binding.objection}, but sounds like {favourite}",
            )
        elif confidence < policy.min_confidence:
            reason = "no subgenre stands out"
        else:
            status, reason = Status.TAGGED, ""
        alternatives = naming.alternatives
        if status is not Status.TAGGED:
            alternatives = (
                (favourite, *alternatives)[:MAX_ALTERNATIVES] if is_metal else ()
            )
        return Verdict(
            status,
            subgenre=favourite if status is Status.TAGGED else None,
            alternatives=alternatives,
            confidence=None if status is Status.NOT_METAL else confidence,
            reason=reason,
            metal=self.steps[0].metal,
            scores=self.scores,
            basis=basis,
            is_metal=is_metal,
            candidates=naming.candidates,
            steps=tuple(self.steps),
        )
