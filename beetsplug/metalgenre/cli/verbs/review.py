"""Settle the doubts: unsure bands, weak guesses and disputed albums.

An album is disputed if its genre tag, the band table and its sound disagree. The
likeliest mistakes come first. Each answer is stored at once as your own label, which
no run overwrites. Quit whenever you like: the next review carries on.
"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from beets import ui

from beetsplug.metalgenre.cli import options
from beetsplug.metalgenre.cli.player import play
from beetsplug.metalgenre.cli.prompts import Action, Names, ask
from beetsplug.metalgenre.cli.relabelling import for_whole_albums
from beetsplug.metalgenre.cli.terminal import plain, say
from beetsplug.metalgenre.database import with_whole_albums
from beetsplug.metalgenre.storage.plan import Change
from beetsplug.metalgenre.storage.saving import Saver
from beetsplug.metalgenre.storage.stored import STATUS, Stored
from beetsplug.metalgenre.tagging.judging import Judge
from beetsplug.metalgenre.tagging.known_bands import KnownBands
from beetsplug.metalgenre.tagging.questions import open_albums, questions
from metalcore_model.formats import counted, listed, percent
from metalcore_model.verdicts import Basis, Status, Verdict

if TYPE_CHECKING:
    from beetsplug.metalgenre.context import Context
    from beetsplug.metalgenre.database import Track
    from beetsplug.metalgenre.tagging.discography import Release

MAX_CHOICES, MAX_GUESSES, MIN_GUESS = 5, 3, 0.02
MAX_ALBUMS_SHOWN = 12
NEAREST = 3
SEARCH = "https://www.metal-archives.com/search?"


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--all", action="store_true", help="go on to the bands that are not in doubt"
    )
    options.add_model(parser)
    options.add_jobs(parser)


def run(context: Context, args: Namespace) -> None:
    judge = Judge(context, context.load_model(args.model))
    tracks = context.require_tracks(args.query)
    due = [track for track in tracks if args.model or STATUS not in track.fields]
    unsaved = _unsaved_verdicts(judge, due) if due else {}
    queue = questions(open_albums(tracks, unsaved, only_doubts=not args.all))
    if not queue:
        hint = "" if args.all else " With --all it asks about every band."
        say(f"Nothing to review.{hint}")
        return

    known, position = KnownBands(context), 0
    labelled: set[int] = set()
    while position < len(queue):
        question = queue[position]
        say(f"\n[{position + 1}/{len(queue)}] {_heading(question)}")
        answer = _ask(judge, known, question, can_go_back=position > 0)
        if answer is Action.QUIT:
            break
        if answer is Action.ALBUMS:
            queue[position : position + 1] = [[album] for album in question]
            continue
        if not isinstance(answer, Action):
            _store(context, _tracks(question), answer, labelled)
        position += -1 if answer is Action.BACK else 1
    say(f"\nLabelled {counted(len(labelled), 'track')}.")


def _unsaved_verdicts(judge: Judge, tracks: Sequence[Track]) -> dict[int, Stored]:
    """Judge tracks as a run would. One that fails is kept out of the questions."""
    rows = {}
    with judge.context.progress(len(tracks), "Analysing") as advance:
        for track, verdict in judge.verdicts(tracks):
            advance()
            row = Change.to_verdict(verdict, judge.model.name).verdict
            if verdict.status is Status.FAILED:
                judge.context.fail(track, verdict.reason)
            rows[track.id] = row if row and row.status else Stored(status=Status.KEPT)
    return rows


def _tracks(question: Sequence[Release]) -> list[Track]:
    return [track for album in question for track in album.tracks]


def _heading(question: Sequence[Release]) -> str:
    band = question[0].band.name or "No artist"
    titled = sum(bool(album.title) for album in question)
    albums = f"{counted(titled, 'album')}, " if titled else ""
    return f"{plain(band)} ({albums}{counted(len(_tracks(question)), 'track')})"


def _ask(
    judge: Judge, known: KnownBands, question: Sequence[Release], *, can_go_back: bool
) -> Names | Action:
    tracks = _tracks(question)
    # An earlier answer to this very question must not hide the other evidence.
    unlabelled = {track.id: Stored() for track in tracks}
    verdicts = {track.id: said for track, said in judge.verdicts(tracks, unlabelled)}
    typical = [_typical([verdicts[t.id] for t in album.tracks]) for album in question]
    _show_albums(question, typical)
    _show_sources(typical)
    if nearest := known.nearest(tracks, NEAREST):
        bands = [f"{each.track.artist} ({each.subgenre})" for each in nearest]
        say(f"  Sounds nearest to: {plain(listed(bands))}")
    if (band := question[0].band).is_real:
        query = {"searchString": band.name, "type": "band_name"}
        say(f"  Look it up: {SEARCH}{urlencode(query, errors='replace')}")

    stored, choices = Stored.of_track(tracks[0]), _show_choices(typical)
    tag = judge.evidence.on_track(tracks[0], stored).genres
    if has_tag := bool(tag.named) or tag.metal is False:
        text = "; ".join(stored.genres.own) or tracks[0].style
        say(plain(f"  K. {'; '.join(tag.named) or 'not metal'} (your tag: {text})"))
    offered = {
        Action.KEEP: has_tag,
        Action.BACK: can_go_back,
        Action.ALBUMS: len(question) > 1,
    }
    actions = [action for action in Action if offered.get(action, True)]
    while (answer := ask(choices, actions, judge.context)) is Action.PLAY:
        play([track.path for track in tracks], judge.context.folder)
    return tag.named if answer is Action.KEEP else answer


def _typical(verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict that most of an album's tracks have."""
    counts = Counter((each.status, each.subgenre) for each in verdicts)
    return max(verdicts, key=lambda each: counts[each.status, each.subgenre])


def _show_albums(question: Sequence[Release], verdicts: Sequence[Verdict]) -> None:
    for album, verdict in zip(question[:MAX_ALBUMS_SHOWN], verdicts, strict=False):
        said = f"{verdict.status.value} ({verdict.reason})"
        if verdict.subgenre and verdict.confidence:
            doubt = f", {verdict.doubt.value}" if verdict.doubt else ""
            said = f"{verdict.subgenre} ({percent(verdict.confidence)} sure{doubt})"
        title = album.title or album.tracks[0].title
        say(plain(f"  {album.year or '':>4}  {title}: {said}"))
    if (more := len(question) - MAX_ALBUMS_SHOWN) > 0:
        say(f"        and {more} more")


def _show_sources(verdicts: Sequence[Verdict]) -> None:
    if heard := verdicts[0].heard:
        guesses = ", then ".join(name for name, _ in heard.leading[:2])
        say(f"  The sound: {percent(heard.metal)} metal; {plain(guesses)}")
    steps = (step for verdict in verdicts[:MAX_ALBUMS_SHOWN] for step in verdict.steps)
    stated = (step[:3] for step in steps if step.source.basis is not Basis.SOUND)
    for source, fact, counts in dict.fromkeys(stated):
        overruled = "" if counts else " (overruled)"
        say(f"  {source.value.capitalize()}: {plain(fact)}{overruled}")


def _show_choices(verdicts: Sequence[Verdict]) -> list[Names]:
    """Offer the verdict with all its names, its rivals, and the sound's guess."""
    chances: Counter[str] = Counter()
    for verdict in verdicts:
        chances.update(verdict.candidates)
    likeliest = chances.most_common(MAX_GUESSES)
    given = {v.subgenre: v.further for v in reversed(verdicts) if v.subgenre}
    names = [each.subgenre for each in verdicts if each.subgenre]
    names += [name for name, total in likeliest if total >= MIN_GUESS * len(verdicts)]
    names += [each.heard.leading[0][0] for each in verdicts if each.heard]
    choices = [(n, *given.get(n, ())) for n in dict.fromkeys(names)][:MAX_CHOICES]
    for key, choice in enumerate(choices, start=1):
        say(f"  {key}. {plain('; '.join(choice))}")
    return choices


def _store(
    context: Context, tracks: list[Track], names: Names, labelled: set[int]
) -> None:
    """An answer replaces an earlier one, but no label that has appeared meanwhile."""
    changes = [
        (track, Change.to_label(names, replaces_label=track.id in labelled))
        for track in tracks
    ]
    albums = with_whole_albums(context.lib, tracks)
    saver, asked = Saver(context, write=ui.should_write()), {t.id for t in tracks}
    done = {
        update.track.id
        for update in saver.save(for_whole_albums(changes, albums))
        if update.track.id in asked
        and update.new.tags.is_users
        and update.new.tags.subgenre == "; ".join(names)
    }
    labelled |= done
    say(f"  {counted(len(done), 'track')}: {plain('; '.join(names) or 'never tag')}")
