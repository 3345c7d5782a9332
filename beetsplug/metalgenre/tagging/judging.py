"""Verdicts on a library's tracks. Nothing here stores or writes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from beetsplug.metalgenre.labels.ownership import user_genres
from beetsplug.metalgenre.storage.tags import Tags
from beetsplug.metalgenre.tagging import albums
from metalcore_model.verdicts import (
    Policy,
    Status,
    Verdict,
    judge_album,
    judge_error,
    judge_tracks,
)
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from metalcore_model.analysis import Analysis
    from metalcore_model.model import Model


class Judgement(NamedTuple):
    """The model's verdict, whoever's the subgenre is. `is_new`: not from the cache."""

    item: Item
    verdict: Verdict
    is_new: bool


class _Group(NamedTuple):
    tracks: Sequence[Item]
    blends: bool


class Judge:
    def __init__(self, context: Context, model: Model) -> None:
        settings = context.settings
        self.context = context
        self.model = model
        self.sets = context.models.feature_sets(model)
        floor = settings.min_confidence
        self.policy = Policy(
            context.taxonomy,
            min_confidence=model.min_confidence if floor is None else floor,
            min_metal=model.min_metal if settings.metal_only else 0,
        )

    def verdicts(self, items: Sequence[Item]) -> Iterator[tuple[Item, Verdict]]:
        """The verdicts that tagging would give, the user's labels included."""
        for item, verdict, _ in chain.from_iterable(self.selection(items)):
            yield item, respecting_user(verdict, Tags.of_item(item))

    def selection(
        self, items: Sequence[Item], *, refresh: bool = False
    ) -> Iterator[list[Judgement]]:
        """Judge the tracks album by album, hearing album mates outside `items` too."""
        selected = {item.id for item in items}
        groups: list[_Group] = []
        for album in albums.with_album_mates(self.context.lib, items):
            if self._blends(album):
                groups.append(_Group(album, blends=True))
            else:
                groups += [_Group([t], blends=False) for t in album if t.id in selected]
        for judgements in self._judge_all(groups, refresh=refresh):
            yield [each for each in judgements if each.item.id in selected]

    def album(self, tracks: Sequence[Item]) -> list[Judgement]:
        """Judge these tracks as a whole album, whatever others it has."""
        (judgements,) = self._judge_all([_Group(tracks, self._blends(tracks))])
        return judgements

    def _judge_all(
        self, groups: Sequence[_Group], *, refresh: bool = False
    ) -> Iterator[list[Judgement]]:
        paths = [os.fsdecode(item.path) for group in groups for item in group.tracks]
        analyses = self.context.analyser.analyse(paths, self.sets, refresh=refresh)
        for group in groups:
            yield self._judge(group, list(islice(analyses, len(group.tracks))))

    def _blends(self, group: Sequence[Item]) -> bool:
        return self.context.settings.album_context and albums.is_one_work(group)

    def _judge(self, group: _Group, analyses: list[Analysis]) -> list[Judgement]:
        rows = [row for row, analysis in enumerate(analyses) if not analysis.error]
        heard = [group.tracks[row] for row in rows]
        features = np.array([analyses[row].features for row in rows])
        scores = self.model.predict(features)
        genres = None
        if self.context.settings.use_genres:
            genres = [read_genres(user_genres(t), self.policy.taxonomy) for t in heard]
        if group.blends:
            seconds = [track.length for track in heard]
            verdicts = iter(judge_album(scores, self.policy, seconds, genres))
        else:
            verdicts = iter(judge_tracks(scores, self.policy, genres))
        return [
            Judgement(
                item,
                judge_error(analysis.error) if analysis.error else next(verdicts),
                is_new=not analysis.cached,
            )
            for item, analysis in zip(group.tracks, analyses, strict=True)
        ]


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
        reason="your own label" if tags.subgenre else "you said never to tag it",
    )
