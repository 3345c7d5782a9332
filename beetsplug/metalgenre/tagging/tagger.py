"""Saving verdicts as they arrive: the one routine behind `tag` and the importer."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from beetsplug.metalgenre.storage.plan import Change, Update
from beetsplug.metalgenre.storage.saving import BATCH_TRACKS, Saver
from beetsplug.metalgenre.storage.stored import Stored
from metalcore_model.verdicts import Status, Verdict

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.tagging.discography import Release
    from beetsplug.metalgenre.tagging.judging import TrackVerdict

    Judged = tuple[Release, list[TrackVerdict]]

BATCH_SECONDS = 0.5


def save_verdicts(
    context: Context, saver: Saver, model: str, judged: Iterable[Judged]
) -> Iterator[tuple[Release, list[Verdict], list[Update]]]:
    """Save each release's verdicts. Every track gets an update, if only an error."""
    for batch in _batches(judged, saver):
        changes = []
        for each in (each for _, track_verdicts in batch for each in track_verdicts):
            if each.verdict.status is Status.FAILED:
                context.fail(each.track, each.verdict.reason)
            else:
                changes.append((each.track, Change.to_verdict(each.verdict, model)))
        saved = {update.track.id: update for update in saver.save(changes)}
        for release, track_verdicts in batch:
            updates = [
                saved.get(each.track.id) or _failure(each) for each in track_verdicts
            ]
            yield release, [each.verdict for each in track_verdicts], updates


def _batches(judged: Iterable[Judged], saver: Saver) -> Iterator[list[Judged]]:
    batch, tracks, started = [], 0, time.monotonic()
    for release, track_verdicts in judged:
        batch.append((release, track_verdicts))
        tracks += len(track_verdicts)
        # Each save plans whole albums, so a huge compilation needs larger batches.
        scale = max(1, saver.largest_album / BATCH_TRACKS)
        seconds = time.monotonic() - started
        if tracks >= scale * BATCH_TRACKS or seconds > scale * BATCH_SECONDS:
            yield batch
            batch, tracks, started = [], 0, time.monotonic()
    if batch:
        yield batch


def _failure(judgement: TrackVerdict) -> Update:
    track, verdict = judgement.track, judgement.verdict
    cause = verdict.reason if verdict.status is Status.FAILED else "left the library"
    return Update(track, Stored.of_track(track), Stored.of_track(track), error=cause)
