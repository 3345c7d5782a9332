"""Label the albums that would teach the model most, one key each.

Unsure albums come first, then close calls, then those that did not sound like
metal. Each answer is stored at once as your own label, which no run overwrites
and `train` learns from. Quit whenever you like: the next review carries on.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.player import play
from beetsplug.metalgenre.cli.prompts import Action, ask
from beetsplug.metalgenre.cli.terminal import plain, progress, say, track_name
from beetsplug.metalgenre.labels.collecting import group_by_artist
from beetsplug.metalgenre.labels.ownership import Owner, owner, user_genres
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.tagger import set_user_label
from metalcore_model.formats import counted
from metalcore_model.verdicts import Doubt, Question, Status, ask_about, asking_order
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beets.library import Item

    from beetsplug.metalgenre.context import Context
    from metalcore_model.model import Model
    from metalcore_model.verdicts import Verdict
    from metalcore_model.vocabulary import Taxonomy

MAX_CHOICES = 5
_DOUBTS = {
    Doubt.UNSURE: "unsure",
    Doubt.TAGGED: "sure enough to tag",
    Doubt.NOT_METAL: "does not sound like metal",
}


class _Album(NamedTuple):
    """One artist's tracks on an album, or a single track."""

    items: list[Item]
    question: Question


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    model = context.load_model(args.model)
    items = context.require_items(args.query)
    albums = _albums_in_order(context, model, items)
    if not albums:
        say("Nothing to review: no track that can be heard is without your label.")
        return
    answered: set[int] = set()
    position = 0
    with suppress(EOFError):
        while position < len(albums):
            album = albums[position]
            say(f"\n[{position + 1}/{len(albums)}] {_heading(album.items)}")
            answer = _ask(context, album, can_go_back=position > 0)
            if answer is Action.QUIT:
                break
            if answer not in (Action.SKIP, Action.BACK):
                _store(context, album, answer if isinstance(answer, str) else None)
                answered.add(position)
            position += -1 if answer is Action.BACK else 1
    labelled = sum(len(albums[position].items) for position in answered)
    advice = " `beet metalgenre train` learns from your labels." if labelled else ""
    say(f"\nLabelled {counted(labelled, 'track')}.{advice}")


def _albums_in_order(context: Context, model: Model, items: list[Item]) -> list[_Album]:
    artists = dict(zip((t.id for t in items), group_by_artist(items), strict=True))
    unlabelled = [item for item in items if owner(item) is not Owner.USER]
    albums = []
    # Verdicts arrive album by album, so only one album's are held at a time.
    for _, judged in groupby(_judge(context, model, unlabelled), key=_album_of):
        by_artist = defaultdict(list)
        for item, verdict in judged:
            by_artist[artists[item.id]].append((item, verdict))
        for artist, pairs in by_artist.items():
            if question := ask_about(artist, [verdict for _, verdict in pairs]):
                albums.append(_Album([item for item, _ in pairs], question))
    labelled = artists.keys() - {item.id for item in unlabelled}
    questions = [album.question for album in albums]
    return [
        albums[i] for i in asking_order(questions, map(artists.__getitem__, labelled))
    ]


def _judge(
    context: Context, model: Model, items: list[Item]
) -> Iterator[tuple[Item, Verdict]]:
    with progress(len(items), "Analysing") as advance:
        for item, verdict in Judge(context, model).verdicts(items):
            advance()
            if verdict.status is Status.FAILED:
                context.fail(item, verdict.reason)
            else:
                yield item, verdict


def _album_of(judged: tuple[Item, Verdict]) -> object:
    item = judged[0]
    # A folder of loose tracks is one untitled album to beets.
    return item.album_id if item.album_id and item.album else ("track", item.id)


def _heading(items: list[Item]) -> str:
    first = items[0]
    if len(items) == 1:
        return track_name(first)
    title = " - ".join(filter(None, (first.artist, first.album)))
    return f"{plain(title)} ({counted(len(items), 'track')})"


def _ask(context: Context, album: _Album, *, can_go_back: bool) -> str | Action:
    names = _show_choices(album, context.taxonomy)
    while True:
        answer = ask(names, context.taxonomy, can_go_back=can_go_back)
        if answer is not Action.PLAY:
            return answer
        play([os.fsdecode(item.path) for item in album.items], context.folder)


def _show_choices(album: _Album, taxonomy: Taxonomy) -> list[str]:
    genres = dict.fromkeys(name for item in album.items for name in user_genres(item))
    tagged = f"; genre tag: {plain(', '.join(genres))}" if genres else ""
    say(f"  The model: {_DOUBTS[album.question.doubt]}{tagged}")
    notes = {name: f"{share:.0%}" for name, share in album.question.guesses}
    for name in read_genres(genres, taxonomy).subgenres:
        notes.setdefault(name, "from the genre tag")
    names = list(notes)[:MAX_CHOICES]
    for key, name in enumerate(names, start=1):
        say(f"  {key}. {plain(name)} ({notes[name]})")
    return names


def _store(context: Context, album: _Album, name: str | None) -> None:
    set_user_label(context, album.items, name)
    tracks = counted(len(album.items), "track")
    say(f"  {tracks}: {plain(name or 'not metal, never tag')}")
