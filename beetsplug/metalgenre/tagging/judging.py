"""Verdicts on a library's tracks, band by band. Nothing here stores or writes."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre.labels.track_label import current_rows
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.discography import Discographies, Discography, Release
from beetsplug.metalgenre.tagging.evidence import Evidence
from metalcore_model.verdicts import (
    BandEvidence,
    Policy,
    TrackEvidence,
    Verdict,
    band_sample,
    judge_tracks,
    verdict_on_error,
)

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import AlbumRow, Track
    from metalcore_model.analysis import Analysis
    from metalcore_model.model import Model, Scores

Ids = Container[int | None]
Supposed = Mapping[int, Stored] | None


class TrackVerdict(NamedTuple):
    track: Track
    verdict: Verdict


class Judge:
    """Gathers the evidence on tracks and judges them with one model."""

    def __init__(self, context: Context, model: Model) -> None:
        self.context = context
        self.model = model
        self.sets = context.models.feature_sets(model)
        self.discographies = Discographies(context.lib)
        self.evidence = Evidence(context, context.settings.bands)

    @cached_property
    def policy(self) -> Policy:
        settings = self.context.settings
        policy = Policy.of(self.model, self.context.taxonomy)
        if settings.min_confidence is not None:
            policy = replace(policy, min_confidence=settings.min_confidence)
        if not settings.metal_only:
            policy = replace(policy, min_metal=0)
        if settings.collection_context:
            policy = policy.in_library(self.evidence.on_library())
        return policy

    def verdicts(
        self, tracks: Sequence[Track], supposing: Supposed = None
    ) -> Iterator[TrackVerdict]:
        """Give the verdicts that tagging would, `supposing` other subgenres by id."""
        bands, selected = self.discographies.of(tracks), {track.id for track in tracks}
        for _, track_verdicts in self.judge(bands, selected, supposing=supposing):
            yield from track_verdicts

    def judge(
        self,
        bands: Sequence[Discography],
        selected: Ids,
        *,
        refresh: bool = False,
        supposing: Supposed = None,
    ) -> Iterator[tuple[Release, list[TrackVerdict]]]:
        """Judge the selected tracks, release by release.

        The rest of their albums and a fixed sample of their bands are heard too, so
        that a verdict does not depend on the selection. With `refresh` they are
        analysed again, and the stored verdicts have no head start.
        """
        paths = (t.path for band in bands for t in self._to_hear(band, selected))
        analyses = self.context.analyser.analyse(paths, self.sets, refresh=refresh)
        facts: dict[int, TrackEvidence] = {}
        for band in bands:
            # The bands of a compilation share its album, which is read only once.
            for album, tracks in band.albums:
                if tracks[0].id not in facts:
                    for id_, fact in self._read(album, tracks, selected, supposing):
                        facts[id_] = fact._replace(stored=None) if refresh else fact
            yield from self._judge_band(band, selected, facts, analyses)
        self.evidence.warn_of_lost_rows()

    def _read(
        self, album: AlbumRow | None, tracks: list[Track], due: Ids, supposing: Supposed
    ) -> Iterator[tuple[int, TrackEvidence]]:
        """Read an album's tracks from the database and from edited files."""
        rows = current_rows(self.context, album, tracks, due)
        for track in tracks:
            stored = rows[track.id]
            if supposing and track.id in supposing:
                stored = supposing[track.id].with_genres(stored.genres)
            yield track.id, self.evidence.on_track(track, stored)

    def _judge_band(
        self,
        band: Discography,
        selected: Ids,
        facts: Mapping[int, TrackEvidence],
        analyses: Iterator[Analysis],
    ) -> Iterator[tuple[Release, list[TrackVerdict]]]:
        """The band's `analyses` arrive in the order of `_to_hear`."""
        analysed: dict[int, Analysis] = {}
        found: dict[int, Verdict] = {}

        def hear(tracks: Sequence[Track]) -> tuple[list[int], Scores]:
            """The ids of the tracks that give features, and their scores."""
            for track in (each for each in tracks if each.id not in analysed):
                analysed[track.id] = next(analyses)
                if error := analysed[track.id].error:
                    found[track.id] = verdict_on_error(error)
            ids = [track.id for track in tracks if not analysed[track.id].error]
            features = np.array([analysed[id_].features for id_ in ids])
            return ids, self.model.predict(features)

        sample, sample_scores = hear(self._sample(band))
        albums = []
        for release in band.releases:
            own = {track.id: facts[track.id] for track in release.tracks}
            scores = sample_scores.take(np.flatnonzero([id_ in own for id_ in sample]))
            albums.append(self.evidence.on_album(release, band, own.values(), scores))
        policy, is_pooled = self.policy, self.context.settings.band_context
        rules = policy.taxonomy, policy.constants
        pooled = BandEvidence(albums, *rules) if is_pooled else None
        for release, album in zip(band.releases, albums, strict=True):
            among = pooled or BandEvidence([album], *rules)
            for ids, scores in map(hear, self._groups(release, selected)):
                heard = [facts[id_] for id_ in ids]
                said = judge_tracks(heard, scores, album, among, policy)
                found.update(zip(ids, said, strict=True))
            if due := [track for track in release.tracks if track.id in selected]:
                yield release, [TrackVerdict(track, found[track.id]) for track in due]

    def _to_hear(self, band: Discography, selected: Ids) -> Iterable[Track]:
        groups = (g for each in band.releases for g in self._groups(each, selected))
        return {t.id: t for t in chain(self._sample(band), *groups)}.values()

    def _sample(self, band: Discography) -> list[Track]:
        is_pooled = self.context.settings.band_context and len(band.releases) > 1
        return band_sample(band.tracks) if is_pooled else []

    def _groups(self, release: Release, selected: Ids) -> list[list[Track]]:
        """The tracks to hear together. There are none if none is selected."""
        alone = [[track] for track in release.tracks if track.id in selected]
        is_pooled = self.context.settings.album_context
        return [release.tracks] if alone and is_pooled else alone
