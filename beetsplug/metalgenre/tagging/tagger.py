"""Storing verdicts and labels: the one routine behind the command and the importer."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from beets import ui

from beetsplug.metalgenre.genres import plan_edit
from beetsplug.metalgenre.storage.saving import Change, Saver
from beetsplug.metalgenre.storage.tags import BLANK, UNSURE, USER, Tags
from beetsplug.metalgenre.tagging.judging import Judgement, respecting_user
from metalcore_model.verdicts import Status, Verdict

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.storage.tag_file import TagFile
    from metalcore_model.model import Model

# Results are stored in batches, since every commit waits for the disk.
BATCH_TRACKS = 200
BATCH_SECONDS = 0.5


class Outcome(NamedTuple):
    verdict: Verdict
    change: Change
    is_new: bool


def save_verdicts(
    saver: Saver, model: Model, albums: Iterable[list[Judgement]]
) -> Iterator[Outcome]:
    """Store verdicts as they arrive, and report the tracks that failed."""
    for batch in _batches(albums):
        changes = [_change(saver.context, model, judgement) for judgement in batch]
        saver.save([change for change in changes if not change.error])
        report_errors(saver.context, changes)
        for change, (_, verdict, is_new) in zip(changes, batch, strict=True):
            if change.error:
                verdict = _failed(verdict, change.error)
            else:
                verdict = respecting_user(verdict, change.new)
            yield Outcome(verdict, change, is_new)


def set_user_label(context: Context, items: Sequence[Item], name: str | None) -> None:
    """Store the user's subgenre. None means "not metal": never tag these."""
    label = Tags(subgenre=name or "", source=USER)

    def revise(tags: Tags, item: Item, file: TagFile | None) -> Tags:
        return _with_genres(context, label, tags, item, file)

    changes = [Change(item, revise) for item in items]
    Saver(context, write=ui.should_write()).save(changes)
    report_errors(context, changes)


def report_errors(context: Context, changes: Iterable[Change]) -> None:
    for change in changes:
        if change.error:
            context.fail(change.item, change.error)


def _batches(albums: Iterable[list[Judgement]]) -> Iterator[list[Judgement]]:
    batch: list[Judgement] = []
    started = time.monotonic()
    for album in albums:
        batch += album
        if len(batch) >= BATCH_TRACKS or time.monotonic() - started > BATCH_SECONDS:
            yield batch
            batch, started = [], time.monotonic()
    if batch:
        yield batch


def _change(context: Context, model: Model, judgement: Judgement) -> Change:
    item, verdict, is_new = judgement
    revise = partial(_unless_users, context, _as_tags(verdict, model.name))
    error = verdict.reason if verdict.status is Status.FAILED else ""
    # A file that we meet for the first time may hold a label that beets never read.
    return Change(item, revise, read_file=is_new, error=error)


def _as_tags(verdict: Verdict, model: str) -> Tags:
    if verdict.status is Status.UNSURE:
        return Tags(alternatives=verdict.alternatives, source=f"{model}:{UNSURE}")
    if verdict.subgenre and verdict.confidence is not None:
        confidence = round(verdict.confidence, 2)
        source = f"{model}:{verdict.subgenre}"
        return Tags(verdict.subgenre, verdict.alternatives, confidence, source)
    return BLANK


def _unless_users(
    context: Context, predicted: Tags, tags: Tags, item: Item, file: TagFile | None
) -> Tags:
    wanted = tags.settled() if tags.is_users else predicted
    return _with_genres(context, wanted, tags, item, file)


def _with_genres(
    context: Context, wanted: Tags, present: Tags, item: Item, file: TagFile | None
) -> Tags:
    wanted = wanted._replace(genre_edit=present.genre_edit)
    return wanted._replace(genre_edit=plan_edit(context, wanted, item, file))


def _failed(verdict: Verdict, cause: str) -> Verdict:
    return replace(
        verdict,
        status=Status.FAILED,
        subgenre=None,
        alternatives=(),
        confidence=None,
        reason=cause,
    )
