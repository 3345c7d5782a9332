"""Saving verdicts and labels: the one routine behind the verbs and the importer."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.storage.plan import Rules, Wish
from beetsplug.metalgenre.storage.saving import Saved, Saver
from beetsplug.metalgenre.storage.tags import BLANK, UNSURE, USER, Tags
from beetsplug.metalgenre.tagging.judging import Judgement, respecting_user
from metalcore_model.verdicts import Basis, Status, Verdict

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.tagging.discography import Release

# Results are stored in batches, since every commit waits for the disk.
BATCH_TRACKS = 200
BATCH_SECONDS = 0.5


class SavedVerdict(NamedTuple):
    verdict: Verdict
    saved: Saved


class Tagger:
    """Saves, and reports each track that fails or whose file cannot be written."""

    def __init__(
        self,
        context: Context,
        *,
        write: bool,
        pretend: bool = False,
        exact: bool = False,
        undo: bool = False,
    ) -> None:
        self._context = context
        rules = Rules(context.settings, context.taxonomy, write, exact, undo)
        self._saver = Saver(context, rules, pretend)

    def save(self, wishes: Sequence[tuple[Track, Wish]]) -> list[Saved]:
        results = self._saver.save(wishes)
        for saved in results:
            if saved.error:
                self._context.fail(saved.track, saved.error)
            elif saved.new.refusal not in ("", saved.old.refusal):
                self._context.warn(
                    f"{saved.track.path}: left as it is, and tagged in the database"
                    f" only: {saved.new.refusal}"
                )
        return results

    def save_in_batches(self, wishes: Sequence[tuple[Track, Wish]]) -> Iterator[Saved]:
        """For any number of tracks, which come album by album."""
        batch: list[tuple[Track, Wish]] = []
        for track, wish in wishes:
            if len(batch) >= BATCH_TRACKS and track.album_key != batch[-1][0].album_key:
                yield from self.save(batch)
                batch = []
            batch.append((track, wish))
        yield from self.save(batch)

    def save_verdicts(
        self, model: str, judged: Iterable[tuple[Release, list[Judgement]]]
    ) -> Iterator[tuple[Release, list[SavedVerdict]]]:
        """Save verdicts as they arrive."""
        for batch in _batches(judged):
            wishes = []
            for track, verdict, _ in (each for _, album in batch for each in album):
                if verdict.status is Status.FAILED:
                    self._context.fail(track, verdict.reason)
                else:
                    wishes.append((track, wish_for_verdict(verdict, model)))
            results = {saved.track.id: saved for saved in self.save(wishes)}
            for release, album in batch:
                yield (
                    release,
                    [_saved_verdict(j, results.get(j.track.id)) for j in album],
                )


def wish_for_verdict(verdict: Verdict, model: str) -> Wish:
    """Only metal gets tags, so the file of what may be other music stays as it is."""
    tags = BLANK
    if verdict.subgenre and verdict.confidence is not None:
        confidence = round(float(verdict.confidence), 2)
        source = f"{model}:{verdict.subgenre}"
        tags = Tags(verdict.subgenre, verdict.alternatives, confidence, source)
    elif verdict.status is Status.UNSURE and verdict.is_metal:
        tags = Tags(alternatives=verdict.alternatives, source=f"{model}:{UNSURE}")
    return Wish(tags, verdict.status.value, verdict.basis.value)


def wish_for_label(names: Sequence[str], *, displaces_label: bool) -> Wish:
    """The user's subgenres. None at all means "never tag this"."""
    tags = Tags(subgenre="; ".join(names), source=USER)
    return Wish(tags, Status.KEPT.value, Basis.LABELS.value, displaces_label)


def _batches(
    judged: Iterable[tuple[Release, list[Judgement]]],
) -> Iterator[list[tuple[Release, list[Judgement]]]]:
    batch, tracks, started = [], 0, time.monotonic()
    for release, album in judged:
        batch.append((release, album))
        tracks += len(album)
        if tracks >= BATCH_TRACKS or time.monotonic() - started > BATCH_SECONDS:
            yield batch
            batch, tracks, started = [], 0, time.monotonic()
    if batch:
        yield batch


def _saved_verdict(judgement: Judgement, saved: Saved | None) -> SavedVerdict:
    track, verdict, _ = judgement
    if saved is None:
        cause = (
            verdict.reason if verdict.status is Status.FAILED else "left the library"
        )
        saved = Saved.failure(track, cause)
    if not saved.error:
        return SavedVerdict(respecting_user(verdict, saved.new.tags), saved)
    failed = replace(
        verdict,
        status=Status.FAILED,
        subgenre=None,
        alternatives=(),
        confidence=None,
        reason=saved.error,
    )
    return SavedVerdict(failed, saved)
