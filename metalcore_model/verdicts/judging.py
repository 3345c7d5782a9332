"""From all the evidence on an album to a verdict on each of its tracks."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from metalcore_model.model import Scores
from metalcore_model.verdicts.answer import as_labelled, conclude, possible_answers
from metalcore_model.verdicts.evidence import AlbumEvidence, TrackEvidence
from metalcore_model.verdicts.odds import Chances, Ranking, probability
from metalcore_model.verdicts.pooling import Sound, band_sample, pooled_tracks
from metalcore_model.verdicts.posterior import subgenre_chances
from metalcore_model.verdicts.statements import BandEvidence, Statement
from metalcore_model.verdicts.verdict import Policy, Step, Verdict
from metalcore_model.vocabulary import Reading, TableRows


def judge_tracks(
    tracks: Sequence[TrackEvidence],
    scores: Scores,
    album: AlbumEvidence,
    band: BandEvidence,
    policy: Policy,
) -> Iterator[Verdict]:
    """Give a verdict on some tracks of one of a band's albums, heard together."""
    sound, collection = Sound.of(scores), policy.collection
    prior = collection.mix(album.year) if collection else policy.model_mix

    @cache  # Most tracks of an album share its sound and its tag.
    def weigh(
        ranking: Ranking, genres: Reading
    ) -> tuple[list[Statement], list[Chances], list[Verdict]]:
        """The statements, the posterior after each, and the answers that it allows."""
        heard = dict(ranking)
        said = band.statements_on(album, genres, sound)
        if collection:
            said.insert(0, collection.statement(album.year, said))
        posteriors = [
            subgenre_chances(heard, prior, said[: place + 1], policy)
            for place in range(len(said) or 1)
        ]
        answers = possible_answers(posteriors[-1], heard, said, album.stored, policy)
        return said, posteriors, answers

    binding, seconds = band.binding_label(album), [track.seconds for track in tracks]
    others = [heard for other, heard in band.sounds.items() if other is not album]
    pooled = pooled_tracks(scores, seconds, sound, others, policy)
    for track, (steps, metal, lift) in zip(tracks, pooled, strict=True):
        said, posteriors, answers = weigh((*steps[-1].chances.items(),), track.genres)
        for each, chances in zip(said, posteriors, strict=False):
            metal, lift = metal + each.shift, lift + each.lift
            so_far = probability(metal + min(lift, policy.constants.max_lift))
            steps.append(Step(each.source, each.fact, chances, so_far))
        if label := track.label or binding:
            verdict = as_labelled(label, policy, is_own=bool(track.label))
        else:
            stored = album.stored if track.stored is None else track.stored
            verdict = conclude(steps, said, answers, stored, policy)
        yield replace(
            verdict,
            metal=steps[0].metal,
            scores=steps[0].chances,
            candidates=posteriors[-1],
            steps=tuple(steps),
        )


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
    band_keys = album_keys if bands is None else bands
    lengths = [math.inf for _ in every_row] if seconds is None else seconds
    grouped: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(dict)
    for row in every_row:
        grouped[band_keys[row]].setdefault(album_keys[row], []).append(row)

    verdicts: dict[int, Verdict] = {}
    for releases in grouped.values():
        sample, evidence = band_sample(sorted(chain(*releases.values()))), {}
        for rows in releases.values():
            own = [TrackEvidence(lengths[row]) for row in rows]
            sampled = scores.take(np.intersect1d(rows, sample))
            evidence[AlbumEvidence(own, sampled, 0, listed or TableRows())] = rows
        band = BandEvidence(list(evidence), policy.constants)
        for album, rows in evidence.items():
            heard = scores.take(np.array(rows))
            judged = judge_tracks(album.tracks, heard, album, band, policy)
            verdicts.update(zip(rows, judged, strict=True))
    return [verdicts[row] for row in every_row]
