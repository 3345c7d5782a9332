"""Verdicts on a library's tracks, band by band. Nothing here stores or writes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre.labels.track_label import Label, current_rows
from beetsplug.metalgenre.settings import SHIPPED_TABLE
from beetsplug.metalgenre.storage.saving import has_changed, look_at
from beetsplug.metalgenre.storage.stored import RECORD, Record, Stored
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.tagging.discography import Discographies, Discography, Release
from metalcore_model.verdicts import (
    AlbumEvidence,
    Basis,
    Policy,
    Status,
    TrackEvidence,
    Verdict,
    band_sample,
    judge,
    judge_error,
)
from metalcore_model.vocabulary import load_band_table, read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from metalcore_model.analysis import Analysis
    from metalcore_model.model import Model
    from metalcore_model.vocabulary import Listing


class Judgement(NamedTuple):
    """The verdict on a track, whoever's its subgenre is, and the tags that it has."""

    track: Track
    verdict: Verdict
    tags: Tags


class Judge:
    def __init__(self, context: Context, model: Model) -> None:
        settings = context.settings
        self.context = context
        self.model = model
        self.sets = context.models.feature_sets(model)
        self.discographies = Discographies(context.lib)
        floor = settings.min_confidence
        self.policy = Policy(
            context.taxonomy,
            min_confidence=model.min_confidence if floor is None else floor,
            min_metal=model.min_metal if settings.metal_only else 0,
        )
        self._tables = [
            load_band_table(
                None if name.lower() == SHIPPED_TABLE else Path(name), context.taxonomy
            )
            for name in settings.bands
        ]

    def verdicts(self, tracks: Sequence[Track]) -> Iterator[tuple[Track, Verdict]]:
        """The verdicts that tagging would give, the user's labels included."""
        for _, judgements in self.judge_tracks(tracks):
            for track, verdict, tags in judgements:
                yield track, respecting_user(verdict, tags)

    def judge_with_progress(
        self, tracks: Sequence[Track], description: str
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Like `judge_tracks`, but each track that fails is reported and left out."""
        with self.context.progress(len(tracks), description) as advance:
            for release, judged in self.judge_tracks(tracks):
                advance(len(judged))
                usable = []
                for each in judged:
                    if each.verdict.status is Status.FAILED:
                        self.context.fail(each.track, each.verdict.reason)
                    else:
                        usable.append(each)
                yield release, usable

    def judge_tracks(
        self, tracks: Sequence[Track], *, forget_labels: bool = False
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Gather the tracks' bands, and judge the tracks."""
        bands, selected = self.discographies.of(tracks), {track.id for track in tracks}
        return self.judge(bands, selected, forget_labels=forget_labels)

    def judge(
        self,
        discographies: Iterable[Discography],
        selected: Collection[int | None],
        *,
        refresh: bool = False,
        forget_labels: bool = False,
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Judge the selected tracks, release by release.

        The rest of their albums and a fixed sample of their bands are heard too, so
        that a verdict does not depend on the selection.
        """
        bands, ahead = tee(
            _BandEvidence(self, each, selected, forget_labels) for each in discographies
        )
        paths = (track.path for band in ahead for track in band.to_hear)
        analyses = self.context.analyser.analyse(paths, self.sets, refresh=refresh)
        for band in bands:
            yield from band.judgements(analyses)

    def listings(self, release: Release, names: Sequence[str]) -> Sequence[Listing]:
        """The release's rows in the strongest table that has its band, by any name."""
        found = (
            table.find(name, release.title, release.year)
            for table in (self._tables if release.band.is_real else ())
            for name in (release.band.name, *names)
        )
        return next(filter(None, found), ())


class _BandEvidence:
    """The evidence on one band, gathered in order to judge some of its tracks."""

    def __init__(
        self,
        judge: Judge,
        discography: Discography,
        selected: Collection[int | None],
        forget_labels: bool,
    ) -> None:
        self._judge, self._settings = judge, judge.context.settings
        self._releases, self._selected = discography.releases, selected
        self._tags: dict[int, Tags] = {}
        self._facts: dict[int, TrackEvidence] = {}
        self._analyses: dict[int, Analysis] = {}

        tracks = discography.tracks
        files = {
            track.id: look_at(track.path).content
            for track in tracks
            if _may_hold_news(track, is_due=track.id in selected)
        }
        on_albums = [*tracks, *discography.album_mates]
        rows = current_rows(on_albums, discography.albums, files)
        for track in tracks:
            stored = rows[track.id]
            if forget_labels and track.id in selected:
                stored = Stored().with_genres(stored.genres)
            label = Label.of(stored)
            self._tags[track.id] = stored.tags
            self._facts[track.id] = self._known_of(track, label)

        sample = []
        if self._settings.band_context and len(self._releases) > 1:
            sample = band_sample(tracks, lambda t: self._facts[t.id].label is not None)
        self._sample = {track.id for track in sample}
        groups = (group for each in self._releases for group in self._groups(each))
        self.to_hear = list({t.id: t for t in chain(sample, *groups)}.values())

    def judgements(
        self, analyses: Iterator[Analysis]
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        """Takes from `analyses` those of `to_hear`, each when it is needed."""
        self._arriving = zip((t.id for t in self.to_hear), analyses, strict=False)
        sampled = [
            (each, self._album(each, [t for t in each.tracks if t.id in self._sample]))
            for each in (self._releases if self._sample else ())
        ]
        names = list(dict.fromkeys(each.band.name for each in self._releases))
        for release in filter(self._groups, self._releases):
            others = [album for other, album in sampled if other is not release]
            listings, policy = self._judge.listings(release, names), self._judge.policy
            verdicts: dict[int, Verdict] = {}
            for group in self._groups(release):
                said = judge(self._album(release, group), others, listings, policy)
                verdicts.update(zip(self._heard(group), said, strict=True))
            due = (track for track in release.tracks if track.id in self._selected)
            yield release, [self._judgement(track, verdicts) for track in due]

    def _known_of(self, track: Track, label: Label) -> TrackEvidence:
        taxonomy = self._judge.policy.taxonomy
        genres = (*label.genres, track.style) if self._settings.use_genres else ()
        reading = read_genres(filter(None, genres), taxonomy)
        return TrackEvidence(track.length, reading, label.names(taxonomy), False)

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

    def _album(self, release: Release, to_hear: Sequence[Track]) -> AlbumEvidence:
        heard = {
            track: self._analyses[track].features for track in self._heard(to_hear)
        }
        tracks = [
            self._facts[track.id]._replace(is_heard=track.id in heard)
            for track in release.tracks
        ]
        features = np.array(list(heard.values()))
        scores = self._judge.model.predict(features) if heard else None
        return AlbumEvidence(tracks, scores, release.year or None)

    def _judgement(self, track: Track, verdicts: dict[int, Verdict]) -> Judgement:
        error, tags = self._analyses[track.id].error, self._tags[track.id]
        verdict = judge_error(error) if error else verdicts[track.id]
        return Judgement(track, verdict, tags)


def respecting_user(verdict: Verdict, tags: Tags) -> Verdict:
    """The verdict on a track with these tags: `kept` if they are the user's."""
    if not tags.is_users:
        return verdict
    return replace(
        verdict,
        status=Status.KEPT,
        subgenre=tags.subgenre or None,
        alternatives=tags.alternatives,
        confidence=None,
        basis=Basis.LABELS,
        reason="your own label" if tags.subgenre else "you said never to tag it",
    )


def _may_hold_news(track: Track, *, is_due: bool) -> bool:
    """A file may hold a label that beets has never read.

    Of the tracks that only give evidence, just those edited since a run are opened.
    """
    record = Record.parse(track.fields.get(RECORD))
    return bool(is_due or record.stamp) and has_changed(track.path, record)
