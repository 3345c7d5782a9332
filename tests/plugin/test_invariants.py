"""Whatever a user does, in whatever order, the rules of ownership hold.

- The user's label and genres are never lost.
- A guess never becomes the user's.
- `undo` restores the tags, in the database, on the album and in the files.
- No source file is written.
- No command of beets' crashes.

For a longer search, set METALGENRE_HISTORIES to the number of histories to try, and
METALGENRE_SEED to another number than 0.
"""

import os
import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import mutagen
import pytest
from beets.library import Item
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from mediafile import MediaFile
from mutagen import id3

from tests.plugin.files import snapshot
from tests.plugin.forked import CAN_FORK, ForkedBeet, song
from tests.plugin.observing import in_file, names, observe
from tests.plugin.preloaded import KILLED, die_at, trust_the_cache

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="needs a fork server")

# title: (album, song)
TRACKS = {
    "a": ("Demo", "death.mp3"),
    "b": ("Demo", "other.ogg"),
    "c": ("Demo", "quiet.flac"),
    "d": ("", "death.ogg"),
}
INCOMING = {"e": ("Promo", "death.ogg"), "f": ("Promo", "death.mp3")}
HISTORIES = int(os.environ.get("METALGENRE_HISTORIES", 12))
STEPS = 25

some = st.sampled_from
places = st.integers(0, 11)  # in a list of tracks or albums, counted round
writing = some(["-w", "-w", "-W"])
labels = some(["doom metal", "thrash metal", "death metal"])
first_genres = some([[], ["Metal"], ["Rock"], ["Rock", "Live"], ["Death Metal"]])
genre_edits = st.tuples(
    some(["=", "+=", "-="]),
    some(["Rock", "Danish", "Death Metal", "Doom Metal; Danish", "Metal"]),
)
options = st.fixed_dictionaries(
    {
        "genres": some(["replace", "add", "fill", "keep"]),
        "genre_from": some(["album", "track"]),
        "genre_alternatives": some([False, False, True]),
    }
)


class Collection(RuleBasedStateMachine):
    """Each step is checked against what rows and files held just before it."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.beet = ForkedBeet(self.folder / "beets")
        self.incoming = self.folder / "incoming"
        # The labels that a track may end up with. There are two where the user has
        # said one thing to beets and another to a tag editor.
        self.word = {title: {None} for title in TRACKS | INCOMING}
        self.album_word = {}
        self.edited_elsewhere = set()  # since the last run that wrote everything
        self.handed_back = set()
        self.backups = {}
        self.clock = time.time()

    def teardown(self):
        shutil.rmtree(self.folder)

    @initialize(
        options=options,
        genres=st.tuples(first_genres, first_genres),
        id3v23=st.booleans(),
        is_tagged=some([True, True, False]),
    )
    def start(self, options, genres, id3v23, is_tagged):
        paths = {"default": "%ifdef{album_subgenre}/$album/$title"}
        self.beet.configure({"id3v23": id3v23, "paths": paths}, bands=[], **options)
        for title, (album, _) in (TRACKS | INCOMING).items():
            folder = self.incoming if title in INCOMING else self.folder / "rips"
            path = rip(folder, title, genres[title in "bf"])
            if title in TRACKS:
                with self.beet.library() as lib:
                    add(lib, path, self.beet.music / (album or "Singles"))
        self.tracks, self.albums = observe(self.beet)
        self.backups = {t: [seen.path.read_bytes()] for t, seen in self.tracks.items()}
        if is_tagged:
            self.tag("-w", [])

    # The plugin's commands

    @rule(options=options)
    def change_options_and_run(self, options):
        self.beet.configure(**options)
        self.tag("-w", [])

    @rule(write=writing, words=some([[], [], ["-f"], ["title:b"], ["-a", "Demo"]]))
    def tag(self, write, words):
        self.run("metalgenre", "tag", write, *words, prepare=[trust_the_cache])
        if write == "-w" and words in ([], ["-f"]):
            self.check_all_is_written()
            # With -v no band is skipped, so this also finds a skip that was wrong.
            again = self.run("metalgenre", "-v", "-p").stdout
            assert "Would change 0 in the database and write 0" in again, again

    @rule(place=places, whole=st.booleans(), name=labels | st.just(""), write=writing)
    def set(self, place, whole, name, write):
        query, titles = self.select(place, whole)
        for title in titles:
            self.word[title] = {name}
        self.overrule_albums(titles)
        self.run("metalgenre", "set", "-y", write, name or "none", *query)
        assert {self.tracks[title].row.label for title in titles} == {name}

    @rule(place=places, whole=st.booleans(), write=writing)
    def unset(self, place, whole, write):
        query, titles = self.select(place, whole)
        for title in titles:
            self.word[title] = {None}
        self.handed_back.update(titles)
        self.overrule_albums(titles)
        self.run("metalgenre", "unset", "-y", write, *query)
        assert {self.tracks[title].row.label for title in titles} == {None}

    @rule(place=places, part=some(["all", "all", "album", "track"]), write=writing)
    def undo(self, place, part, write):
        query, titles = self.select(place, part == "album")
        if part == "all":
            query, titles = [], list(self.tracks)
        self.run("metalgenre", "undo", write, *query)

        for seen in map(self.tracks.get, titles):
            is_written = write == "-w" and not self.is_source(seen)
            for side in (seen.row, seen.file) if is_written else (seen.row,):
                assert not side.get("_genre_edit")
                if side.label is None:
                    assert set(side.fields) <= BOOKKEEPING
            if is_written and seen.row.label is seen.file.label is None:
                assert not seen.row.fields.keys() - {"subgenre_import_source"}
        for title, album in self.albums.items():
            tracks = [t for t, seen in self.tracks.items() if seen.album == title]
            if {*tracks} <= {*titles}:
                assert not album.get("_genre_edit")
                if not any(self.tracks[track].row.label for track in tracks):
                    assert album.get() == (album.label or "")

    @rule(verb=some(["tag", "undo"]), moment=st.integers(0, 8))
    def kill(self, verb, moment):
        self.run("metalgenre", verb, prepare=[partial(die_at, moment)])

    # beets' commands

    @rule(place=places, whole=st.booleans(), name=labels | st.just(""), write=writing)
    def modify_label(self, place, whole, name, write):
        query, titles = self.select(place, whole)
        for title in titles:
            row, file = self.tracks[title][2:]
            if row.label == name:  # beets may find no change to make
                self.word[title].add(name)
            else:
                waits = write == "-W" or self.is_source(self.tracks[title])
                is_tie = waits and title in self.edited_elsewhere
                self.word[title] = {name, *([file.label] if is_tie else [])} - {None}
        never = [] if name else ["subgenre_source=user"]
        self.modify(query, titles, write, f"subgenre={name}", *never)

    @rule(place=places, write=writing)
    def hand_back(self, place, write):
        query, (title,) = self.select(place, False)
        unseen = title in self.edited_elsewhere
        self.word[title] = {None, self.tracks[title].file.label if unseen else None}
        self.handed_back.add(title)
        self.modify(query, [title], write, "subgenre!", "subgenre_source!")

    @rule(place=places, name=labels, write=writing)
    def modify_album_subgenre(self, place, name, write):
        query, titles = self.select(place, True)
        self.album_word[self.tracks[titles[0]].album] = name
        self.modify(query, titles, write, f"album_subgenre={name}")

    @rule(place=places, whole=st.booleans(), year=st.integers(1990, 1999), w=writing)
    def modify_year(self, place, whole, year, w):
        self.modify(*self.select(place, whole), w, f"year={year}")

    @rule(place=places, whole=st.booleans(), edit=genre_edits, write=writing)
    def modify_genres(self, place, whole, edit, write):
        query, titles = self.select(place, whole)
        operator, typed = edit[0], names(edit[1])
        seen = self.tracks[titles[0]]
        before = self.albums[seen.album] if whole else seen.row
        shown = {"=": typed, "+=": before.genres | typed, "-=": before.genres - typed}
        after = before._replace(genres=shown[operator])
        # If ours goes, what it had replaced stays away.
        wanted = {"=": typed, "+=": before.own | typed, "-=": after.own}[operator]
        own = {title: [wanted] for title in [*titles, *([seen.album] * whole)]}
        for title in titles if whole else ():
            row = self.tracks[title].row
            if after.genres == before.genres:  # beets may find no change to make
                own[title].append(row.own)
            if operator != "=":  # what is ours on the track may stay so
                own[title].append(row._replace(genres=after.genres).own)
        self.modify(query, titles, write, "genres" + "".join(edit), own=own)

    @rule(words=some([[], [], ["-M"], ["-e", "genres"], ["-F", "title"]]))
    def update(self, words):
        reads_genres = words in ([], ["-M"])
        own = {
            title: [seen.row.own, *([seen.file.own] if reads_genres else [])]
            for title, seen in self.tracks.items()
        }
        for album, side in self.albums.items():
            mates = {t: s for t, s in self.tracks.items() if s.album == album}
            first = own[min(mates)]
            own[album] = [side.own, *first]
            # By itself beets gives every track the genres of its album's first.
            if not all(s.row.get("_genre_edit") for s in mates.values()):
                own |= {title: own[title] + first for title in mates}
        self.run("update", *words, own=own)

    @rule(words=some([[], ["-f"]]))
    def write(self, words):
        self.run("write", *words, writes=self.tracks)

    @rule()
    def move(self):
        self.run("move")

    @rule(place=places, by_path=st.booleans())
    def import_again(self, place, by_path):
        query, titles = self.select(place, True)
        album = self.tracks[titles[0]].album
        folders = {self.tracks[title].path.parent for title in titles}
        by_path = by_path and len(folders) == 1
        own = {
            title: [seen.file.own if by_path else seen.row.own]
            for title, seen in self.tracks.items()
            if title in titles
        }
        own[album] = [self.albums[album].own, *own[titles[0]]]
        self.run("import", "-A", *(folders if by_path else ["-L", query[1]]), own=own)

    @precondition(lambda self: not INCOMING.keys() & self.tracks.keys())
    @rule(moment=st.none() | st.integers(0, 14))
    def import_by_copy(self, moment):
        prepare = [] if moment is None else [partial(die_at, moment)]
        own = {
            t: [in_file(p).own] for t in INCOMING for p in self.incoming.glob(t + "*")
        }
        own["Promo"] = own["e"]
        sources = snapshot(self.incoming)
        self.run("import", "-A", self.incoming, prepare=prepare, own=own)
        assert snapshot(self.incoming) == sources
        known = {seen.path for seen in self.tracks.values()}
        for path in snapshot(self.beet.music).keys() - known:
            path.unlink()  # a copy that the kill kept out of the database

    # Other programs

    @rule(place=places, name=some(["sludge metal", "doom metal"]))
    def edit_label_elsewhere(self, place, name):
        self.elsewhere(place, lambda path: edit(path, SUBGENRE=[name]))

    @rule(place=places, adds=st.booleans(), genre=some(["Live", "Danish"]))
    def edit_genre_elsewhere(self, place, adds, genre):
        def change(path):
            present = MediaFile(path).genres or [] if adds else []
            edit(path, GENRE=[*present, *([] if genre in present else [genre])])

        self.elsewhere(place, change)

    @rule(place=places, case=some([str.title, str.upper, str.lower]))
    def change_case_elsewhere(self, place, case):
        def change(path):
            tags = {k.upper(): [case(v)] for k, v in in_file(path).fields.items()}
            edit(path, GENRE=list(map(case, MediaFile(path).genres or [])), **tags)

        self.elsewhere(place, change)

    @rule(place=places, age=places, keeps_date=st.booleans())
    def restore_backup(self, place, age, keeps_date):
        def restore(path):
            copies = self.backups[path.name[0]]
            path.write_bytes(copies[-1 - age % len(copies)])

        self.elsewhere(place, restore, keeps_date=keeps_date)

    @rule(place=places, genres=first_genres)
    def rip_again(self, place, genres):
        def replace(path):
            rip(self.folder / "rips", path.name[0], genres).replace(path)

        self.elsewhere(place, replace)

    @precondition(lambda self: not self.is_source(self.tracks["b"]))
    @rule()
    def seed_a_file(self):
        os.link(self.tracks["b"].path, self.folder / "seeding")

    # Checks

    def run(self, *words, prepare=(), own=None, writes=()):
        """`own` has the genres that a row may have afterwards, if not its old ones.

        `writes` are the tracks whose files beets itself may write.
        """
        note(f"beet {' '.join(map(str, words))}")
        sources = {
            title: seen.path.read_bytes()
            for title, seen in self.tracks.items()
            if self.is_source(seen) and title not in writes
        }
        result = self.beet(*words, prepare=prepare, check=False)
        assert result.returncode in (0, KILLED), result.stderr
        assert "not tagged on import" not in result.stderr, result.stderr
        tracks, albums, own = self.tracks, self.albums, own or {}
        self.look()

        assert tracks.keys() <= self.tracks.keys()
        for title, (_, _, row, file) in self.tracks.items():
            _, _, old_row, old_file = tracks.get(title, self.tracks[title])
            word = self.word[title]
            assert row.label in {old_row.label, *word}, title
            assert file.label in {old_file.label, *word, row.label}, title
            assert row.label in word or file.label in word - {None}, title
            assert row.own in own.get(title, [old_row.own]), title
            assert file.own in [old_file.own, *([row.own] * (title in writes))], title
            assert not [name for name in row.fields if name.startswith("album")], title
        for title, album in self.albums.items():
            assert album.label == self.album_word.get(title), title
            assert not [name for name in album.fields if name.startswith("subgenre")]
            if title in albums:
                assert album.own in own.get(title, [albums[title].own]), title

        for title, content in sources.items():
            if self.is_source(self.tracks[title]):
                assert self.tracks[title].path.read_bytes() == content, title
        assert not any(in_file(path).fields for path in self.incoming.iterdir())
        return result

    def check_all_is_written(self):
        for title, seen in self.tracks.items():
            assert seen.row.label in self.word[title], title
            self.word[title] = {seen.row.label}
            if not self.is_source(seen):
                assert seen.file.label == seen.row.label, title
                assert seen.file.get() == seen.row.get(), title
        self.edited_elsewhere.clear()
        self.handed_back.clear()

    def modify(self, query, titles, write, *changes, own=None):
        writes = titles if write == "-w" else ()
        self.run("modify", "-y", write, *query, *changes, own=own, writes=writes)

    def elsewhere(self, place, change, *, keeps_date=False):
        titles = [t for t, seen in self.tracks.items() if not self.is_source(seen)]
        title = titles[place % len(titles)]
        path, _, row, old = self.tracks[title]
        change(path)
        self.clock += 100
        os.utime(path, (10**9,) * 2 if keeps_date else (self.clock,) * 2)
        self.look()

        label = self.tracks[title].file.label
        if label is None and old.label is not None:
            self.word[title] = {row.label}
        elif label != old.label:
            was_in_step = row.label == old.label and title not in self.edited_elsewhere
            has_spoken = row.label is not None or title in self.handed_back
            is_tie = has_spoken and not was_in_step
            self.word[title] = {label, row.label} if is_tie else {label}
        self.edited_elsewhere.add(title)

    def look(self):
        old = self.tracks | self.albums
        self.tracks, self.albums = observe(self.beet)
        for title, seen in (self.tracks | self.albums).items():
            if seen != old.get(title):
                note(f"    {title}: {seen[2:] if title in self.tracks else seen}")
        for title, seen in self.tracks.items():
            if title not in old or seen.file != old[title].file:
                self.backups.setdefault(title, []).append(seen.path.read_bytes())

    def select(self, place, whole):
        """A query for one track or one whole album, and the titles that it matches."""
        if not whole:
            title = list(self.tracks)[place % len(self.tracks)]
            return [f"title:{title}"], [title]
        albums = sorted({seen.album for seen in self.tracks.values()} - {""})
        album = albums[place % len(albums)]
        titles = [title for title, seen in self.tracks.items() if seen.album == album]
        return ["-a", f"album:{album}"], titles

    def overrule_albums(self, titles):
        others = {seen.album for t, seen in self.tracks.items() if t not in titles}
        self.album_word = {a: w for a, w in self.album_word.items() if a in others}

    def is_source(self, seen):
        return self.incoming in seen.path.parents or seen.path.stat().st_nlink > 1


BOOKKEEPING = {"subgenre_record", "subgenre_import_source"}


def rip(folder, title, genres):
    """A file as a ripper leaves it; an MP3 has ID3v2.3."""
    album, name = (TRACKS | INCOMING)[title]
    folder.mkdir(exist_ok=True)
    path = shutil.copyfile(song(name), folder / f"{title}{Path(name).suffix}")
    media = MediaFile(path, id3v23=True)
    media.update({"title": title, "artist": "Muldjord", "album": album})
    media.update({"albumartist": "Muldjord", "track": ord(title)})
    media.save()
    edit(path, GENRE=genres)
    return path


def add(lib, path, folder):
    folder.mkdir(exist_ok=True)
    item = Item.from_path(os.fsencode(path.rename(folder / path.name)))
    if album := lib.albums(f"album:={item.album}").get():
        item.album_id = album.id
    if item.album and not album:
        lib.add_album([item])
    else:
        lib.add(item)


def edit(path, **tags):
    audio = mutagen.File(path)
    for name, values in tags.items():
        if path.suffix != ".mp3":
            audio[name] = values
        elif name == "GENRE":
            audio.tags.setall("TCON", [id3.TCON(text=values)] if values else [])
        else:
            audio.tags.add(id3.TXXX(desc=name, text=values))
    if path.suffix == ".mp3":
        audio.tags.update_to_v23()
        audio.save(v2_version=3, v23_sep=None)
    else:
        audio.save()


TestCollection = seed(int(os.environ.get("METALGENRE_SEED", 0)))(Collection).TestCase
TestCollection.settings = settings(
    max_examples=HISTORIES,
    stateful_step_count=STEPS,
    phases=[Phase.generate],  # to shrink a history would take hours
    suppress_health_check=list(HealthCheck),
    derandomize=False,
    database=None,
    report_multiple_bugs=False,
)
