"""Verdicts on a library's tracks, band by band. Nothing here stores or writes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre import database
from beetsplug.metalgenre.labels.track_label import Label, album_labels
from beetsplug.metalgenre.settings import SHIPPED_TABLE
from beetsplug.metalgenre.storage.files.tag_file import FileError
from beetsplug.metalgenre.storage.plan import caught_up
from beetsplug.metalgenre.storage.reconcile import Stored
from beetsplug.metalgenre.storage.saving import has_changed, look_at
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.tagging.discography import Discographies, Discography, Release
from metalcore_model.verdicts import (
    AlbumEvidence,
    Basis,
    Policy,
    Source,
    Status,
    Step,
    TrackEvidence,
    Verdict,
    band_sample,
    judge,
    judge_error,
)
from metalcore_model.vocabulary import Reading, load_band_table, read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import AnyTrack, Context
    from beetsplug.metalgenre.database import Track
    from metalcore_model.analysis import Analysis
    from metalcore_model.model import Model
    from metalcore_model.vocabulary import Listing


class Judgement(NamedTuple):
    """The verdict on a track, whoever's its subgenre is, and the tags that it has."""

    track: Track
    verdict: Verdict
    tags: Tags


class _Band(NamedTuple):
    """A band that is about to be judged. `stored` and `labels` are by track id."""

    releases: list[Release]
    due: list[Release]
    sample: list[Track]
    stored: dict[int, Stored]
    labels: dict[int, Label]
    to_hear: list[Track]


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

    def verdicts(self, items: Sequence[AnyTrack]) -> Iterator[tuple[AnyTrack, Verdict]]:
        """The verdicts that tagging would give, the user's labels included."""
        by_id = {item.id: item for item in items}
        tracks = database.read_tracks(self.context.lib, "id", by_id)
        for _, judgements in self.judge(self.discographies.of(tracks), by_id):
            for track, verdict, tags in judgements:
                yield by_id[track.id], respecting_user(verdict, tags)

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
            self._prepare(each, selected, forget_labels) for each in discographies
        )
        paths = (track.path for band in ahead for track in band.to_hear)
        analyses = self.context.analyser.analyse(paths, self.sets, refresh=refresh)
        for band in bands:
            ids = (track.id for track in band.to_hear)
            yield from self._judge_band(
                band, selected, zip(ids, analyses, strict=False)
            )

    def _prepare(
        self, discography: Discography, selected: Collection[int | None], forget: bool
    ) -> _Band:
        settings, tracks = self.context.settings, discography.tracks
        of_albums = album_labels(discography.albums, tracks)
        stored = {
            t.id: _as_in_file(t) if t.id in selected else Stored.of_track(t)
            for t in tracks
        }
        if forget:
            kept = {track.album_id for track in tracks if track.id not in selected}
            of_albums = {album: of_albums.get(album, "") for album in kept}
            for track in stored.keys() & selected:
                tags = Tags(genre_edit=stored[track].tags.genre_edit)
                stored[track] = stored[track]._replace(tags=tags)
        labels = {
            t.id: Label.of(stored[t.id], of_albums.get(t.album_id, "")) for t in tracks
        }

        releases = discography.releases
        due = [r for r in releases if any(track.id in selected for track in r.tracks)]
        sample = []
        if settings.band_context and len(releases) > 1:
            sample = band_sample(tracks, lambda t: labels[t.id].subgenre is not None)
        own = (
            t
            for r in due
            for t in r.tracks
            if settings.album_context or t.id in selected
        )
        to_hear = list({track.id: track for track in (*sample, *own)}.values())
        return _Band(releases, due, sample, stored, labels, to_hear)

    def _judge_band(
        self,
        band: _Band,
        selected: Collection[int | None],
        arriving: Iterator[tuple[int, Analysis]],
    ) -> Iterator[tuple[Release, list[Judgement]]]:
        analyses: dict[int, Analysis] = {}
        facts = {
            t.id: self._facts(t, band.labels[t.id])
            for r in band.releases
            for t in r.tracks
        }

        def evidence(
            release: Release, wanted: Iterable[Track]
        ) -> tuple[AlbumEvidence, list[int]]:
            """The release with the sound of some tracks, and the ids of those heard."""
            heard = []
            for track in wanted:
                while track.id not in analyses:
                    analyses.update([next(arriving)])
                if not analyses[track.id].error:
                    heard.append(track.id)
            features = np.array([analyses[track].features for track in heard])
            tracks = [
                TrackEvidence(*facts[track.id], is_heard=track.id in heard)
                for track in release.tracks
            ]
            scores = self.model.predict(features) if heard else None
            return AlbumEvidence(tracks, scores, release.year or None), heard

        sampled = {track.id for track in band.sample}
        context = [
            (
                release,
                evidence(release, (t for t in release.tracks if t.id in sampled))[0],
            )
            for release in (band.releases if sampled else ())
        ]
        for release in band.due:
            others = [album for other, album in context if other is not release]
            listings = self._listings(release)
            due = [track for track in release.tracks if track.id in selected]
            together = self.context.settings.album_context
            verdicts: dict[int, Verdict] = {}
            for tracks in [release.tracks] if together else ([track] for track in due):
                album, heard = evidence(release, tracks)
                said = judge(album, others, listings, self.policy)
                verdicts.update(zip(heard, said, strict=True))
            judgements = []
            for track in due:
                error, tags = analyses[track.id].error, band.stored[track.id].tags
                verdict = judge_error(error) if error else verdicts[track.id]
                if not tags.is_users and verdict.status is not Status.FAILED:
                    _, _, label = facts[track.id]
                    verdict = _following_album(verdict, label)
                judgements.append(Judgement(track, verdict, tags))
            yield release, judgements

    def _facts(
        self, track: Track, label: Label
    ) -> tuple[float, Reading, tuple[str, ...] | None]:
        taxonomy, counts = self.policy.taxonomy, self.context.settings.use_genres
        genres = filter(None, (*label.genres, track.style)) if counts else ()
        return track.length, read_genres(genres, taxonomy), label.names(taxonomy)

    def _listings(self, release: Release) -> Sequence[Listing]:
        """The release's rows in the strongest table that has any."""
        tables = self._tables if release.band.is_real else ()
        found = (t.find(release.band.name, release.title, release.year) for t in tables)
        return next(filter(None, found), ())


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


def _as_in_file(track: Track) -> Stored:
    """A file may hold a label that beets has never read."""
    stored = Stored.of_track(track)
    with suppress(FileError):
        if has_changed(track.path, stored.record):
            return caught_up(stored, look_at(track.path))
    return stored


def _following_album(verdict: Verdict, label: tuple[str, ...] | None) -> Verdict:
    """An `album_subgenre` that the user set is the verdict on the album's tracks."""
    if label is None:
        return verdict
    leading = tuple((name, 1.0) for name in label)
    fact = f"album_subgenre is {'; '.join(label) or 'not metal'}"
    return replace(
        verdict,
        status=Status.TAGGED if label else Status.NOT_METAL,
        subgenre=label[0] if label else None,
        alternatives=label[1:],
        confidence=1.0 if label else None,
        basis=Basis.LABELS,
        is_metal=bool(label),
        candidates=dict(leading),
        reason="" if label else fact,
        steps=(
            *verdict.steps,
            Step(Source.ALBUM_LABELS, fact, leading, float(bool(label))),
        ),
    )
