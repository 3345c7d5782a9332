"""Random histories of a user, beets, other programs and the plugin.

The oracle knows only what the simulated user did. After a run, each track must have
the label that they last gave it. Where they said two things and no program can know
which came last, either is right. `undo` must bring back every genre that they had,
unless they removed it or replaced the whole tag, and leave none of ours. A second run
must change nothing. The reference states each limit that the oracle allows.

    python -m tests.plugin.histories FIRST_SEED COUNT

It runs `beet` inside one process, which makes a history take a quarter of a second.
"""

import io
import json
import logging
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple

import beets.ui
import mutagen
from beets import config
from mediafile import MediaFile
from mutagen import id3

from metalcore_model.model import ModelStore
from tests.plugin import preloaded
from tests.plugin.files import editor_replacing, snapshot
from tests.plugin.forked import ForkedBeet, song
from tests.plugin.observing import in_file, names, observe

# title: (album, song)
TRACKS = {
    "a": ("Demo", "death.mp3"),
    "b": ("Demo", "other.ogg"),
    "c": ("Demo", "quiet.flac"),
    "d": ("Promo", "death.ogg"),  # imported only in some histories
}
STEPS = 10
ACTIONS = [
    *("run", "run", "run", "run_otherwise", "run_in_part", "undo", "undo_in_part"),
    *("kill", "set", "unset", "modify_label", "hand_back", "label_album", "edit_year"),
    *("modify_genres", "modify_year", "update", "update", "write", "reimport"),
    *("import_by_copy", "label_elsewhere", "genre_elsewhere", "strip"),
    *("tidy_elsewhere", "restore_backup", "lose_database", "second_machine"),
    *("modify_genres", "genre_elsewhere", "cut_elsewhere", "store_and_update"),
]
LABELS = ["doom metal", "thrash metal", "death metal"]
GENRES = [
    *([], ["Metal"], ["Rock"], ["Rock", "Live"]),
    *(["Death Metal"], ["Florida", "Grindcore"]),
]
TYPED_GENRES = [["Pop"], ["Metal"], ["Death Metal"], ["death metal", "Grindcore"]]
TABLE = ["death metal", "black metal", "technical death metal/grindcore", "not metal"]
OPTIONS = {
    "genres": ["replace", "replace", "add", "fill", "keep"],
    "genre_from": ["album", "track"],
    "genre_count": [1, 3],
    "genre_parents": [False, True],
    "genre_alternatives": [False, False, True],
}
README_OPTIONS = {
    "genres": "replace",
    "genre_from": "album",
    "genre_count": 5,
    "genre_parents": True,
    "genre_alternatives": False,
}


class Word(NamedTuple):
    """The labels of which a track may end up with one, and the genres that it must."""

    label: set
    in_row: set
    in_file: set


class Machine:
    """A library, whose commands run in this process."""

    def __init__(self, folder, music, log):
        self.folder, self.music, self.log = folder, music, log
        self.database = folder / "library.db"
        self.options = {"jobs": 1, "bands": [str(music.parent / "bands.csv")]}
        self.id3v23 = False
        shutil.copytree(_template(), folder)

    def __call__(self, *words, input="", dies_at=None):
        self.log.append(f"{self.folder.name}: beet {' '.join(map(str, words))}")
        if dies_at is not None:
            if child := os.fork():
                self.log[-1] += f"  # killed at {dies_at}"
                return os.waitpid(child, 0)
            preloaded.die_at(dies_at)
        top = config.sources[0]
        config.set({"library": str(self.database), "directory": str(self.music)})
        config.set({"metalgenre": self.options, "id3v23": self.id3v23})
        output, status = io.StringIO(), 0
        sys.stdin = io.StringIO(input)
        logging.getLogger("beets").handlers = [logging.StreamHandler(output)]
        try:
            with redirect_stdout(output), redirect_stderr(output):
                beets.ui.main(list(map(str, words)))
        except SystemExit as error:
            status = error.code
        finally:
            if dies_at is not None:
                os._exit(0)
            del config.sources[: list(map(id, config.sources)).index(id(top))]
        text = output.getvalue()
        assert not status and "will catch up" not in text, text
        return text


class History:
    def __init__(self, seed, folder):
        self.random, self.log, self.folder = random.Random(seed), [], folder
        self.beet = Machine(folder / "first", folder / "music", self.log)
        self.second = None
        self.clock = time.time()
        self.words = {}
        self.ever_said = {title: set() for title in TRACKS}
        self.backups = {title: [] for title in TRACKS}
        # Since the last run that wrote everything:
        self.told_beets, self.told_tagger, self.stripped = set(), set(), set()
        self.album_labels = set()
        # A kill, a backup, a second library or a partial undo left records incomplete.
        self.lacks_records = False
        # The genres that the user ever had, and those that the plugin ever added.
        self.users_genres, self.our_genres = set(), set()
        self.has_edited_genres = False

    def play(self):
        self.beet.id3v23 = self.random.random() < 0.25
        self.log.append(f"id3v23 {self.beet.id3v23}")
        self.change_options()
        self.change_table()
        for title in "abc":
            self.rip(title, self.beet.music / "Demo")
        self.beet.options["auto"] = self.random.random() < 0.7
        self.beet("import", "-A", "-C", self.beet.music)
        self.beet.options["auto"] = True
        self.look()
        self.album_genres = self.users_genres & self.albums["Demo"].own
        for _ in range(STEPS):
            step = self.pick(ACTIONS)
            self.log.append(f"# {step}")
            getattr(self, step)()
            self.look()
            for title in self.stripped:  # it has only the database's record left
                self.words[title].in_file.intersection_update(self.words[title].in_row)
        if self.pick([True, False]):
            self.run()
        self.undo()

    # The plugin

    def run(self):
        lines = self.beet("metalgenre", "--json").splitlines()
        self.look()
        for verdict in (json.loads(line) for line in lines if line.startswith("{")):
            title = Path(verdict["path"]).stem[-1]
            subgenre = (verdict["subgenre"] or "").lower()
            self.settle(title, subgenre if verdict["status"] == "kept" else None)
            assert self.tracks[title].file.get() == subgenre, title
            self.back_up(title)
        for pending in (self.told_beets, self.told_tagger, self.stripped):
            pending.clear()
        self.album_labels.clear()
        (self.beet.folder / "metalgenre" / "up_to_date").unlink(missing_ok=True)
        before = observe(self.beet), snapshot(self.beet.music)
        again = self.beet("metalgenre")
        assert (observe(self.beet), snapshot(self.beet.music)) == before, again

    def run_otherwise(self):
        self.pick([self.change_options, self.change_table])()
        self.run()

    def run_in_part(self):
        self.pick([self.change_options, self.change_table])()
        self.beet("metalgenre", "tag", self.writing(), *self.select()[0])

    def undo(self):
        self.beet("metalgenre", "undo")
        self.look()
        for title, (_, _, row, file) in self.tracks.items():
            word = self.words[title]
            # All that `undo` leaves is the user's.
            label = row.get() or ("" if row.get("_source") else None)
            assert label in word.label, f"{title}: {label!r}, not in {word.label}"
            assert file.get() in {"", *self.ever_said[title]}, title
            assert label is not None or not file.fields or file.get(), title
            assert not file.get("_genre_edit") and not row.get("_genre_edit"), title
            self.check_genres(f"{title}'s row", row.genres, word.in_row)
            self.check_genres(f"{title}'s file", file.genres, word.in_file)
            self.words[title] = Word(word.label, set(row.genres), set(file.genres))
        self.check_genres("the album", self.albums["Demo"].genres, self.album_genres)
        self.album_genres = set(self.albums["Demo"].genres)
        self.users_genres.update(*(side.genres for side in self.sides()))
        self.our_genres.clear()
        self.lacks_records = False

    def check_genres(self, where, found, needed):
        assert needed <= found, f"{where} lost {needed - found}"
        allowed = self.users_genres if self.has_edited_genres else needed
        if self.beet.id3v23 and self.has_edited_genres:  # beets joins with slashes
            allowed = allowed | self.our_genres
        assert self.lacks_records or found <= allowed, f"{where} has {found - allowed}"

    def store_and_update(self):
        self.change_table()
        self.beet("metalgenre", "-W")
        self.look()
        # So an as-is import leaves them, and then `update` reads every file.
        with closing(sqlite3.connect(self.beet.database)) as database, database:
            database.execute("UPDATE items SET mtime = 0")
        self.update()

    def undo_in_part(self):
        self.beet("metalgenre", "undo", self.writing(), *self.select()[0])
        self.lacks_records = True

    def kill(self):
        self.change_table()
        verb = self.pick(["tag", "undo"])
        self.beet("metalgenre", verb, dies_at=self.random.randrange(8))
        # A label that reached its file unrecorded looks as if it was typed there.
        self.told_tagger |= self.told_beets
        self.lacks_records = True

    def set(self):
        (query, titles), name = self.select(), self.pick([*LABELS, ""])
        self.beet("metalgenre", "set", "-yM", self.writing(), name or "none", *query)
        self.say(titles, name, is_seen=True)

    def unset(self):
        query, titles = self.select()
        self.beet("metalgenre", "unset", "-yM", self.writing(), *query)
        self.say(titles, None, is_seen=True)

    # beets

    def modify_label(self):
        (query, titles), name = self.select(), self.pick(LABELS)
        is_album = "-a" in query
        # beets finds no change to make where the album still has this very name.
        if not (is_album and self.albums["Demo"].fields.get("subgenre") == name):
            self.say(titles, name)
        if is_album:
            self.album_labels.add(name)
        self.modify(query, f"subgenre={name}")

    def hand_back(self):
        query, titles = self.select(whole=False)
        self.say(titles, None)
        self.modify(query, "subgenre!", "subgenre_source!")

    def label_album(self):
        (query, titles), name = self.select(whole=True), self.pick(LABELS)
        field = self.pick(["album_subgenre", "album_subgenre", "subgenre"])
        shown = {self.albums["Demo"].get(), self.albums["Demo"].get("_record")}
        if field == "subgenre":
            shown = {
                self.tracks[title].row.get() for title in titles
            } | self.album_labels
            shown |= {self.tracks[title].file.get() for title in titles}
        for title in titles:  # a track's own label may stay
            self.ever_said[title].add(name)
            self.words[title].label.add(name)
            if name not in shown and not self.album_labels:
                self.words[title].label.discard(None)
            elif self.album_labels:
                self.words[title].label.add(None)
        self.album_labels.add(name)
        inherit = ["-I"] if field == "subgenre" else self.pick([[], ["-I"]])
        self.modify([*inherit, *query], f"{field}={name}")

    def edit_year(self):
        query, _ = self.select(whole=False)
        year = 1000 + len(self.log)
        os.environ["EDITOR"] = editor_replacing("year: ", f"year: {year} #")
        fields = ["-f", "year", "-f", "album_subgenre", "-f", "subgenre"]
        self.through_beets("edit", *fields, *query, input="a\n")
        if self.albums["Demo"].fields.get("subgenre"):
            # The track now has a copy, as if the others had been handed theirs back.
            for title in "abc":
                self.words[title].label.add(None)

    def modify_genres(self):
        query, titles = self.select()
        is_album = "-a" in query
        shown = self.beet("ls", "-f", "$genres", *query).strip().split("; ")
        removed, typed = self.pick(shown), self.pick(TYPED_GENRES)
        change, genres = self.pick(
            [
                ("genres+=Danish", names(*shown, "Danish")),
                (f"genres-={removed}", names(*(n for n in shown if n != removed))),
                (f"genres={'; '.join(typed)}", names(*typed)),
            ]
        )
        is_whole = change.startswith("genres=")
        if is_album and genres == names(*shown):
            return  # beets might pass nothing on
        for title in titles:
            needed, row = self.words[title].in_row, self.tracks[title].row
            self.retag(needed, row, genres, is_whole)
            # beets' edit replaces the row's list, which `update` may have overwritten.
            needed -= (row.edit[0] & row.edit[1]) - genres
        if is_album:
            self.retag(self.album_genres, self.albums["Demo"], genres, is_whole)
        self.modify(query, change)

    def modify_year(self):
        self.modify(self.select()[0], f"year={1000 + len(self.log)}")

    def update(self):
        """beets gives rows their files' genres, and may spread one's on the album."""
        before, album = self.tracks, self.albums["Demo"]
        self.lacks_records |= bool(self.stripped)
        self.beet("update", "-M")
        self.has_edited_genres = True
        self.look()
        for title, (_, _, row, file) in self.tracks.items():
            word = self.words[title]
            if row.genres == before[title].row.genres:
                continue
            if row.genres == file.genres:
                self.words[title] = word._replace(in_row=word.in_file.copy())
            else:  # beets overwrites what the plugin has not seen, as it always does
                recorded = before[title].row.edit[1] & word.in_file
                word.in_row.intersection_update(recorded | row.genres)
        if self.albums["Demo"].genres != album.genres:
            self.album_genres = self.on_every_track()

    def write(self):
        self.through_beets("write", *self.pick([[], ["-f"]]))

    def reimport(self):
        self.has_edited_genres = True
        by_path = self.pick([True, False])
        for title in "abc" * by_path:  # beets gives rows their files' genres
            _, _, row, file = self.tracks[title]
            if row.genres != file.genres:
                word = self.words[title]
                self.words[title] = word._replace(in_row=word.in_file.copy())
        source = [self.beet.music / "Demo"] if by_path else ["-L", "Demo"]
        self.beet("import", "-A", "-C", *source)
        self.album_genres = self.on_every_track()

    def import_by_copy(self):
        if "d" in self.tracks:
            return
        incoming = self.folder / "incoming"
        self.rip("d", incoming)
        sources = snapshot(incoming)
        if self.pick([True, False]):
            self.beet("import", "-A", incoming, dies_at=self.random.randrange(8))
            self.beet("metalgenre")
        if (
            "d" not in observe(self.beet)[0]
            or incoming in observe(self.beet)[0]["d"].path.parents
        ):
            shutil.rmtree(self.beet.music / "Promo", ignore_errors=True)
            self.beet("import", "-A", incoming)
        assert snapshot(incoming) == sources

    def lose_database(self):
        self.run()
        shutil.copyfile(_template() / "library.db", self.beet.database)
        self.beet("import", "-A", "-C", self.beet.music)
        for title, word in self.words.items():
            self.words[title] = word._replace(in_row=word.in_file.copy())
        self.album_genres = self.on_every_track()
        self.has_edited_genres = True

    def second_machine(self):
        if is_new := not self.second:
            self.second = Machine(self.folder / "second", self.beet.music, self.log)
        self.second.options["genres"] = self.pick(["keep", "keep", "add", "replace"])
        if is_new:
            self.second("import", "-A", "-C", self.beet.music / "Demo")
        self.second("metalgenre")
        self.lacks_records = True
        for title in "abc":
            # It still knows a label that the user has since taken back on the first.
            self.words[title].label.update(self.ever_said[title] if not is_new else ())

    # Other programs

    def label_elsewhere(self):
        title, name = self.pick(list(self.tracks)), self.pick(["sludge metal", *LABELS])
        _, _, row, file = self.tracks[title]
        word = self.words[title].label
        is_retyped = name in (
            row.get(),
            file.get(),
            file.get("_source").partition(":")[2],
        )
        if not (is_retyped or title in self.told_beets | self.told_tagger):
            word.clear()
        word.update(
            {name, *self.album_labels}, [None] * file.get("_source").endswith(name)
        )
        self.ever_said[title].add(name)
        self.told_tagger.add(title)
        self.edit(title, SUBGENRE=[name])

    def genre_elsewhere(self):
        title, typed = self.pick(list(self.tracks)), self.pick(TYPED_GENRES)
        shown = MediaFile(self.tracks[title].path).genres or []
        removed = self.pick(shown or [""])
        rest = [genre for genre in shown if genre != removed]
        genres = self.pick([[*shown, "Swedish"], rest, typed])
        self.retag_file(title, names(*genres), genres is typed)
        self.edit(title, GENRE=genres)

    def cut_elsewhere(self):
        """Keep only the first genre as FFmpeg does, or the last as Kid3 may."""
        title = self.pick(list(self.tracks))
        path, _, _, file = self.tracks[title]
        shown = MediaFile(path).genres or []
        kept = self.pick([shown[:1], shown[-1:]])
        written, replaced = file.edit
        # No program can bring back a name that it never saw or never wrote beside.
        known = self.words[title].in_file & replaced if names(*kept) & written else ()
        in_row = self.words[title].in_row & set(known)
        self.retag_file(title, names(*kept), False)
        self.words[title].in_file.update(known)
        self.words[title].in_row.update(in_row)
        self.edit(title, GENRE=kept)

    def strip(self):
        title = self.pick(list(self.tracks))
        # No program can bring back what only the file knew.
        if title not in self.told_tagger and not self.lacks_records:
            self.stripped.add(title)
            self.edit(
                title, **{key.upper(): [] for key in self.tracks[title].file.fields}
            )

    def tidy_elsewhere(self):
        """Change the case of the tags, and join the genres."""
        title, case = self.pick(list(self.tracks)), self.pick([str.title, str.upper])
        path, _, _, file = self.tracks[title]
        joined = self.pick(["/", ";"]).join(MediaFile(path).genres or ())
        tags = {key.upper(): [case(value)] for key, value in file.fields.items()}
        self.edit(title, GENRE=[case(joined)] if joined else [], **tags)

    def restore_backup(self):
        title = self.pick(list(self.tracks))
        content, then = self.pick(self.backups[title])
        if title not in self.told_tagger:
            self.log.append(f"restored {title}")
            self.lacks_records = True
            self.tracks[title].path.write_bytes(content)
            self.touch(title)
            word = self.words[title]
            word.label.update(then.label - {None})  # as if it were typed there
            if then.label != {None}:
                self.told_tagger.add(title)
            has_record = in_file(self.tracks[title].path).get("_genre_edit")
            retyped = set() if has_record else self.our_genres
            self.words[title] = word._replace(in_file=then.in_file - retyped)

    # What the steps share

    def say(self, titles, name, *, is_seen=False):
        """The user gives beets or the plugin a label, or takes one back."""
        for title in titles:
            word, row = self.words[title].label, self.tracks[title].row
            is_retyped = name and (
                row.get() == name or row.get("_source").endswith(name)
            )
            if is_seen or not (is_retyped or title in self.told_tagger):
                word.clear()
            word.update({name}, () if is_seen else self.album_labels)
            word.update([None] * bool(is_retyped and not is_seen))
            self.ever_said[title].add(name)
            self.told_beets.add(title)

    def settle(self, title, label):
        word = self.words[title].label
        assert label in word, f"{title}: {label!r}, not in {word}"
        word.intersection_update({label})

    def retag(self, needed, side, genres, is_whole):
        """The user changes the genres that a row or a file shows."""
        self.has_edited_genres = True
        # Nothing that was there is left, so it is as if they had replaced it.
        is_shown = genres or not side.edit[0]
        if is_whole or (is_shown and genres.isdisjoint(side.edit[0] or side.genres)):
            needed.clear()
        needed -= side.genres - genres
        # A name that they type again after we added it goes with `undo`.
        needed |= (genres if is_whole else genres - side.genres) - self.our_genres
        self.users_genres |= genres if is_whole else genres - side.genres

    def retag_file(self, title, genres, is_whole):
        word, file = self.words[title], self.tracks[title].file
        self.retag(word.in_file, file, genres, is_whole)
        word.in_row.difference_update(file.genres - genres)  # a run may read them

    def modify(self, query, *changes):
        self.through_beets("modify", "-yM", self.writing(), *query, *changes)

    def through_beets(self, *words, **options):
        """Each file that beets writes gets the genres of its row."""
        before = snapshot(self.beet.music)
        self.beet(*words, **options)
        after = snapshot(self.beet.music)
        for title, seen in self.tracks.items():
            if before[seen.path] != after[seen.path]:
                word = self.words[title]
                self.words[title] = word._replace(in_file=word.in_row.copy())

    def on_every_track(self):
        return set.intersection(*(self.words[title].in_row for title in "abc"))

    def sides(self):
        tracks = [side for seen in self.tracks.values() for side in seen[2:]]
        return [*tracks, self.albums["Demo"]]

    def change_options(self):
        chosen = {name: self.pick(values) for name, values in OPTIONS.items()}
        chosen = self.pick([chosen, chosen, README_OPTIONS])
        self.beet.options.update(chosen)
        self.log.append(f"options {chosen}")

    def change_table(self):
        row = f"Muldjord,{self.pick(TABLE)}"
        (self.folder / "bands.csv").write_text(f"artist,subgenre\n{row}\n")
        self.log.append(f"table {row}")

    def rip(self, title, folder):
        """Make a file as a ripper leaves it; an MP3 has ID3v2.3."""
        album, name = TRACKS[title]
        folder.mkdir(parents=True, exist_ok=True)
        path = shutil.copyfile(song(name), folder / f"{title}{Path(name).suffix}")
        media = MediaFile(path, id3v23=True)
        media.update({"title": title, "artist": "Muldjord", "album": album})
        media.update({"albumartist": "Muldjord", "track": ord(title)})
        media.save()
        genres = self.pick(GENRES)
        _edit(path, GENRE=genres)
        self.words[title] = Word({None}, set(names(*genres)), set(names(*genres)))
        self.users_genres |= names(*genres)
        self.back_up(title, path)

    def back_up(self, title, path=None):
        content = (path or self.tracks[title].path).read_bytes()
        self.backups[title].append((content, Word(*map(set, self.words[title]))))

    def edit(self, title, **tags):
        self.log.append(f"edited {title}: {tags}")
        _edit(self.tracks[title].path, **tags)
        self.touch(title)

    def touch(self, title):
        self.clock += 100
        os.utime(self.tracks[title].path, (self.clock, self.clock))

    def look(self):
        before = getattr(self, "tracks", {})
        self.tracks, self.albums = observe(self.beet)
        self.our_genres.update(*(side.edit[0] - side.edit[1] for side in self.sides()))
        changed = (t for t, seen in self.tracks.items() if seen != before.get(t))
        self.log += [f"    {title}: {self.tracks[title][2:]}" for title in changed]
        self.log.append(f"    album: {self.albums['Demo']}")

    def select(self, whole=None):
        """Choose one track or the album, and give a query and the titles."""
        if self.pick([True, False, False]) if whole is None else whole:
            return ["-a", "album:Demo"], list("abc")
        title = self.pick(list(self.tracks))
        return [f"title:{title}"], [title]

    def writing(self):
        return self.pick(["-w", "-w", "-W"])

    def pick(self, choices):
        return self.random.choice(choices)


def _edit(path, **tags):
    audio = mutagen.File(path)
    for name, values in tags.items():
        if path.suffix != ".mp3":
            audio[name] = values
        elif name == "GENRE":
            audio.tags.setall("TCON", [id3.TCON(text=values)] if values else [])
        else:
            frames = [id3.TXXX(desc=name, text=values)] if values else []
            audio.tags.setall(f"TXXX:{name}", frames)
    if path.suffix == ".mp3":
        audio.tags.update_to_v23()
        audio.save(v2_version=3, v23_sep=None)
    else:
        audio.save()


@cache
def _template():
    """Make a folder with an empty library, and a cache that knows the songs."""
    beet = ForkedBeet(Path(os.environ["BEETSDIR"]) / "template")
    beet.music.rmdir()
    return beet.folder


def main(first, count):
    """Play the histories, print each that fails, and return how many did."""
    config.set({"plugins": ["edit", "metalgenre"], "threaded": False})
    config.set({"import": {"resume": False, "duplicate_action": "keep"}})
    config.set({"paths": {"default": "$album/$title"}})
    config.set({"ui": {"color": False}})
    config.read(user=False)
    config.read = lambda: None  # or every command would parse beets' defaults again
    model = ModelStore(_template()).load()
    ModelStore.load = lambda *_: model
    failures = 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            history = History(seed, Path(folder))
            try:
                history.play()
            except Exception:
                failures += 1
                print(f"FAILED seed {seed}", *history.log, sep="\n")
                print(traceback.format_exc(-2), flush=True)
    print(f"{count} histories, {failures} failed")
    return failures


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["BEETSDIR"] = home
        sys.exit(bool(main(*map(int, sys.argv[1:]))))
