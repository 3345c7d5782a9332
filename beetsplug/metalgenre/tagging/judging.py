"""Verdicts on a library's tracks, band by band. Nothing here stores or writes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, tee
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre.labels.track_label import current_rows
from beetsplug.metalgenre.storage.saving import has_changed, look_at
from beetsplug.metalgenre.storage.stored import RECORD, Record, Stored
from beetsplug.metalgenre.tagging.discography import Discographies, Discography, Release
from beetsplug.metalgenre.tagging.evidence import Evidence
from metalcore_model.verdicts import (
    AlbumEvidence,
    Policy,
    Verdict,
    band_sample,
    judge_error,
)
from metalcore_model.verdicts import Collection as Prior
from metalcore_model.verdicts import judge as judge_album

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from metalcore_model.analysis import Analysis
    from metalcore_model.model import Model

_AS_STORED: Mapping[int, Stored] = MappingProxyType({})


class Judgement(NamedTuple):
    track: Track
    verdict: Verdict


class Judge:
    def __init__(self, context: Context, model: Model) -> None:
        self.context = context
        self.model = model
        self.sets = context.models.feature_sets(model)
        self.discographies = Discographies(context.lib)
        self.evidence = Evidence(context)
        self._has_warned = False

    @cached_property
    def policy(self) -> Policy:
        settings, policy = (
            self.context.settings,
            Policy.of(self.model, self.context.taxonomy),
        )
        if settings.min_confidence is not None:
            policy = replace(policy, min_confidence=settings.min_confidence)
        if not settings.metal_only:
            policy = replace(policy, min_metal=0)
        if settings.collection_context:
            collection = Prior(self.evidence.on_library(), policy)
            policy = replace(policy, collection=collection)
        return policy

    def verdicts(
        self, tracks: Sequence[Track], supposing: Mapping[int, Stored] = _AS_STORED
    ) -> Iterator[Judgement]:
        """Give the verdicts that tagging would, `supposing` other subgenres by id."""
        for _, judgements in self.judge_tracks(tracks, supposing):
            yield from judgements

    def judge_tracks(
        self, tracks: Sequence[Track], supposing: Mapping[int, Stored] = _AS_STORED
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Gather the tracks' bands, and judge the tracks."""
        bands, selected = self.discographies.of(tracks), {track.id for track in tracks}
        return self.judge(bands, selected, supposing=supposing)

    def judge(
        self,
        discographies: Iterable[Discography],
        selected: Collection[int | None],
        *,
        refresh: bool = False,
        supposing: Mapping[int, Stored] = _AS_STORED,
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Judge the selected tracks, release by release.

        The rest of their albums and a fixed sample of their bands are heard too, so
        that a verdict does not depend on the selection. With `refresh` they are
        analysed again, and the stored verdicts have no head start.
        """
        bands, ahead = tee(
            _Band(self, each, selected, supposing, refresh) for each in discographies
        )
        paths = (track.path for band in ahead for track in band.to_hear)
        analyses = self.context.analyser.analyse(paths, self.sets, refresh=refresh)
        for band in bands:
            yield from band.judgements(analyses)
        if not self._has_warned:
            self._has_warned = True
            self.evidence.warn_of_lost_rows()


class _Band:
    """The evidence on one band, gathered in order to judge some of its tracks."""

    def __init__(
        self,
        judge: Judge,
        discography: Discography,
        selected: Collection[int | None],
        supposing: Mapping[int, Stored],
        refresh: bool,
    ) -> None:
        self._judge, self._settings = judge, judge.context.settings
        self._discography, self._selected = discography, selected
        self._analyses: dict[int, Analysis] = {}

        tracks = discography.tracks
        files = {
            track.id: look_at(track.path).content
            for track in tracks
            if _may_hold_news(track, is_due=track.id in selected)
        }
        on_albums = [*tracks, *discography.album_mates]
        rows = current_rows(on_albums, discography.albums, files)
        self._facts = {}
        for track in tracks:
            stored = rows[track.id]
            if track.id in supposing:
                stored = supposing[track.id].with_genres(stored.genres)
            fact = judge.evidence.on_track(track, stored)
            self._facts[track.id] = fact._replace(stored=None) if refresh else fact

        is_pooled = self._settings.band_context and len(discography.releases) > 1
        sample = band_sample(tracks) if is_pooled else []
        self._sample = {track.id for track in sample}
        groups = (g for release in discography.releases for g in self._groups(release))
        self.to_hear = list({t.id: t for t in chain(sample, *groups)}.values())

    def judgements(
        self, analyses: Iterator[Analysis]
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Judge each release, taking from `analyses` those of `to_hear` as needed."""
        self._arriving = zip((t.id for t in self.to_hear), analyses, strict=False)
        band, evidence = self._discography, self._judge.evidence
        albums = [
            self._with_sound(
                evidence.on_album(release, band, ()),
                release,
                [track for track in release.tracks if track.id in self._sample],
            )
            for release in band.releases
        ]
        for release, album in zip(band.releases, albums, strict=True):
            found: dict[int, Verdict] = {}
            for group in self._groups(release):
                others = [each for each in albums if self._sample and each is not album]
                own = self._with_sound(album, release, group)
                said = judge_album(own, others, self._judge.policy)
                found.update(zip(self._heard(group), said, strict=True))
            if due := [track for track in release.tracks if track.id in self._selected]:
                yield release, [Judgement(t, self._verdict(t, found)) for t in due]

    def _groups(self, release: Release) -> list[list[Track]]:
        """The tracks to hear together. There are none if none is selected."""
        alone = [[track] for track in release.tracks if track.id in self._selected]
        return [release.tracks] if alone and self._settings.album_context else alone

    def _heard(self, tracks: Sequence[Track]) -> list[int]:
        """The ids of the tracks that gave features, once all have been analysed."""
        for track in tracks:
            while track.id not in self._analyses:
                self._analyses.update([next(self._arriving)])
        return [track.id for track in tracks if not self._analyses[track.id].error]

    def _with_sound(
        self, album: AlbumEvidence, release: Release, to_hear: Sequence[Track]
    ) -> AlbumEvidence:
        heard = {key: self._analyses[key].features for key in self._heard(to_hear)}
        tracks = [
            self._facts[track.id]._replace(is_heard=track.id in heard)
            for track in release.tracks
        ]
        features = np.array(list(heard.values()))
        scores = self._judge.model.predict(features) if heard else None
        return replace(album, tracks=tracks, scores=scores)

    def _verdict(self, track: Track, found: Mapping[int, Verdict]) -> Verdict:
        error = self._analyses[track.id].error
        return judge_error(error) if error else found[track.id]


def _may_hold_news(track: Track, *, is_due: bool) -> bool:
    """A file may hold a label that beets has never read.

    Of the tracks that only give evidence, just those edited since a run are opened.
    """
    record = Record.parse(track.fields.get(RECORD))
    return bool(is_due or record.stamp) and has_changed(track.path, record)
