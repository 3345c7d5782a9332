"""From all the evidence on an album to a verdict on each of its tracks."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np

from metalcore_model.model import Scores
from metalcore_model.verdicts.answer import (
    Findings,
    as_labelled,
    chance_of_metal,
    conclude,
)
from metalcore_model.verdicts.evidence import AlbumEvidence, TrackEvidence
from metalcore_model.verdicts.naming import name_album
from metalcore_model.verdicts.odds import Ranking, probability
from metalcore_model.verdicts.policy import Policy
from metalcore_model.verdicts.pooling import (
    Sound,
    band_sample,
    pool_albums,
    pooled_tracks,
)
from metalcore_model.verdicts.posterior import accounts_of
from metalcore_model.verdicts.statements import BandEvidence
from metalcore_model.verdicts.verdict import Status, Step, Verdict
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
    def find(ranking: Ranking, genres: Reading) -> Findings:
        said = band.statements_on(album, genres, sound)
        if collection:
            said.insert(0, collection.statement(said))
        accounts = accounts_of(dict(ranking), prior, said, policy)
        return Findings(said, *name_album(accounts, album.stored, policy))

    binding, seconds = band.binding_label(album), [track.seconds for track in tracks]
    others = [heard for other, heard in band.sounds.items() if other is not album]
    pooled = pooled_tracks(
        scores, seconds, sound, others, policy.min_metal, policy.constants
    )
    for track, heard in zip(tracks, pooled, strict=True):
        findings = find((*heard.chances.items(),), track.genres)
        metal = chance_of_metal(heard, findings, policy)
        if label := track.label or binding:
            verdict = as_labelled(label, policy, is_own=bool(track.label))
        else:
            stored = album.stored if track.stored is None else track.stored
            verdict = conclude(heard, metal, findings, stored, policy)
        yield replace(
            verdict,
            metal=heard.steps[0].metal,
            metal_chance=metal,
            scores=heard.steps[0].chances,
            candidates=findings.candidates,
            steps=(*heard.steps, *_stated_steps(findings, verdict)),
        )


def _stated_steps(findings: Findings, verdict: Verdict) -> Iterator[Step]:
    is_other_music = verdict.status is Status.NOT_METAL
    for each in findings.statements:
        counts = each.support <= 0 if is_other_music else findings.applies(each)
        yield Step(each.source, each.fact, counts)


def guess_album(scores: Scores, policy: Policy) -> list[tuple[str, float]]:
    """Give an album's best name and its ancestors, each with its confidence.

    Only its own sound counts. There are none if that does not pass for metal.
    """
    if not (sound := Sound.of(scores)):
        return []
    chances, metal = pool_albums([sound], scores.labels, policy.constants)
    if probability(metal) < policy.min_metal:
        return []
    accounts = accounts_of(chances, policy.model_mix, (), policy)
    _, namings = name_album(accounts, None, policy)
    return [(each.name, probability(metal) * each.confidence) for each in namings]


def verdicts_by_sound(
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
        band = BandEvidence(list(evidence), policy.taxonomy, policy.constants)
        for album, rows in evidence.items():
            heard = scores.take(np.array(rows))
            judged = judge_tracks(album.tracks, heard, album, band, policy)
            verdicts.update(zip(rows, judged, strict=True))
    return [verdicts[row] for row in every_row]
