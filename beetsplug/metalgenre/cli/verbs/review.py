"""Settle the unsure bands, one key each.

The bands with the most unsure tracks come first, then the least certain of the
others. What is clearly not metal is left out. Each answer is stored at once as your
own label, which no run overwrites. Quit whenever you like: the next review carries on.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from beets import ui

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.player import play
from beetsplug.metalgenre.cli.prompts import Action, Names, ask
from beetsplug.metalgenre.cli.relabelling import for_whole_albums
from beetsplug.metalgenre.cli.terminal import plain, say
from beetsplug.metalgenre.labels.track_label import labels_of
from beetsplug.metalgenre.storage.plan import Change
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.questions import OpenAlbum, Question, questions
from metalcore_model.formats import counted, listed
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track

MAX_CHOICES = 5
MAX_ALBUMS_SHOWN = 12


def add_options(parser: ArgumentParser) -> None:
    options.add_model(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    judge = Judge(context, context.load_model(args.model))
    queue = questions(_open_albums(judge, context.require_tracks(args.query)))
    if not queue:
        say("Nothing to review: all that may be metal has a label of yours.")
        return

    labelled: set[int] = set()
    first_sure = next((each for each in queue if not each.unsure), None)
    position = 0
    with suppress(EOFError):
        while position < len(queue):
            question = queue[position]
            if question is first_sure:
                say("\nThe bands from here on are not unsure, so you may quit with Q.")
            say(f"\n[{position + 1}/{len(queue)}] {_heading(question)}")
            answer = _ask(judge, question, can_go_back=position > 0)
            if answer is Action.QUIT:
                break
            if answer is Action.ALBUMS:
                queue[position : position + 1] = [
                    Question([a]) for a in question.albums
                ]
                continue
            if not isinstance(answer, Action):
                _store(context, question.tracks, answer, labelled)
            position += -1 if answer is Action.BACK else 1
    say(f"\nLabelled {counted(len(labelled), 'track')}.")


def _open_albums(judge: Judge, tracks: list[Track]) -> list[OpenAlbum]:
    judged = judge.judge_with_progress(tracks, "Analysing")
    return [album for each in judged if (album := OpenAlbum.of(*each))]


def _heading(question: Question) -> str:
    band = question.albums[0].release.band.name or "No artist"
    titled = sum(bool(album.release.title) for album in question.albums)
    albums = f"{counted(titled, 'album')}, " if titled else ""
    return f"{plain(band)} ({albums}{counted(len(question.tracks), 'track')})"


def _ask(judge: Judge, question: Question, *, can_go_back: bool) -> Names | Action:
    context = judge.context
    _show_albums(question)
    choices = _show_choices(judge, question)
    offered = {Action.BACK: can_go_back, Action.ALBUMS: len(question.albums) > 1}
    actions = [action for action in Action if offered.get(action, True)]
    while (answer := ask(choices, actions, context)) is Action.PLAY:
        play([track.path for track in question.tracks], context.folder)
    return answer


def _show_albums(question: Question) -> None:
    for release, tracks, unsure, subgenre, _ in question.albums[:MAX_ALBUMS_SHOWN]:
        title = release.title or tracks[0].title
        verdict = "unsure" if 2 * unsure >= len(tracks) else subgenre or "unsure"
        say(plain(f"  {release.year or '':>4}  {title}: {verdict}"))
    if (more := len(question.albums) - MAX_ALBUMS_SHOWN) > 0:
        say(f"        and {more} more")


def _show_choices(judge: Judge, question: Question) -> Names:
    """The model's guesses, then what the user has called the band, and its genres."""
    lib, taxonomy = judge.context.lib, judge.context.taxonomy
    bands = judge.discographies.of(question.tracks)
    labels = labels_of(lib, [track for band in bands for track in band.tracks])
    own = Counter(label.names(taxonomy) for label in labels)
    del own[None]
    stored = map(Stored.of_track, question.tracks)
    genres = list(dict.fromkeys(genre for each in stored for genre in each.genres.own))
    if own:
        said = [
            f"{'/'.join(names or ['never tag'])} ({counted(count, 'track')})"
            for names, count in own.most_common()
        ]
        say(f"  Your labels: {plain(listed(said))}")
    if genres:
        say(f"  Genre tags: {plain(listed(genres))}")

    notes = {name: f"{share:.0%}" for name, share in question.guesses}
    for name in (name for names in own for name in names or ()):
        notes.setdefault(name, "your label")
    for name in read_genres(genres, taxonomy).subgenres:
        notes.setdefault(name, "from the genre tag")
    choices = tuple(notes)[:MAX_CHOICES]
    for key, name in enumerate(choices, start=1):
        say(f"  {key}. {plain(name)} ({notes[name]})")
    return choices


def _store(
    context: Context, tracks: list[Track], names: Names, labelled: set[int]
) -> None:
    """An answer replaces an earlier one, but no label that has appeared meanwhile."""
    changes = [
        (track, Change.to_label(names, replaces_label=track.id in labelled))
        for track in tracks
    ]
    saver, asked = Saver(context, write=ui.should_write()), {t.id for t in tracks}
    done = {
        update.track.id
        for update in saver.save(for_whole_albums(context, changes))
        if update.track.id in asked
        and update.new.tags.is_users
        and update.new.tags.subgenre == "; ".join(names)
    }
    labelled |= done
    say(f"  {counted(len(done), 'track')}: {plain('; '.join(names) or 'never tag')}")
