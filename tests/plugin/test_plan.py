"""Properties of the parts of saving that do no I/O."""

from types import SimpleNamespace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from beetsplug.metalgenre.database import AlbumRow, Track
from beetsplug.metalgenre.settings import Settings
from beetsplug.metalgenre.storage.file_state import Files, FileState
from beetsplug.metalgenre.storage.files.tag_file import TagFile
from beetsplug.metalgenre.storage.genres import NO_EDIT, GenreEdit, Genres, entries
from beetsplug.metalgenre.storage.plan import Change, Rules, plan_album
from beetsplug.metalgenre.storage.stored import Record, Stored
from beetsplug.metalgenre.storage.tags import BLANK, Tags
from metalcore_model.verdicts import Status
from metalcore_model.vocabulary import Taxonomy

TAXONOMY = Taxonomy.load(None)
STATUS = SimpleNamespace(st_mtime_ns=0)

some = st.sampled_from
NAMES = some(
    ["Rock", "Metal", "AC/DC", "Doom Metal", "death metal", "Black/Death", "A;B"]
)
OWN = st.lists(NAMES, unique=True, max_size=3).map(tuple)
OURS = st.lists(some(["Death Metal", "Djent"]), unique=True, min_size=1)
SUBGENRES = some(["death metal", "doom metal"])
GUESSES = st.just(BLANK) | SUBGENRES.map(
    lambda name: Tags(name, ("djent",), 0.7, f"shipped:{name}")
)
LABELS = some(
    [Tags("doom metal"), Tags("death metal", source="user"), Tags(source="user")]
)
OPTIONS = st.builds(
    Settings()._replace,
    genres=some(["keep", "fill", "add", "replace"]),
    genre_from=some(["album", "track"]),
    genre_alternatives=st.booleans(),
    genre_count=st.integers(1, 3),
    genre_parents=st.booleans(),
)


@given(OWN, st.lists(st.tuples(OURS, st.booleans()), max_size=4))
@settings(max_examples=300)
def test_any_series_of_edits_can_be_taken_back(own, edits):
    genres = Genres(own)
    for names, adds in edits:
        wanted = [*(own if adds else ()), *names]
        genres = genres.rewritten(wanted)
        genres = Genres(genres.values, GenreEdit.parse(genres.edit.text()))

        assert entries(genres.values) == entries(wanted)
    assert genres.own == own


@pytest.mark.parametrize(
    ("values", "added"),
    [
        (("DEATH METAL", "grindcore"), ()),
        (("Death Metal/Grindcore",), ()),
        (("Grindcore,Death Metal",), ()),
        (("Death Metal",), ()),
        (("Death Metal", "Grindcore", "Live"), ("Live",)),
        (("Death Metal;Black/Doom",), ("Black/Doom",)),
        ((), ()),
    ],
)
def test_the_users_genres_are_those_taken_out_and_those_we_did_not_add(values, added):
    edit = Genres(("Rock", "Florida")).rewritten(["Death Metal", "Grindcore"]).edit

    assert Genres(values, edit).own == ("Rock", "Florida", *added)


@given(st.text() | some(['{"added": 1}', "[" * 9000, "null", '{"added":[]}']))
def test_a_damaged_record_claims_no_genre(text):
    assert GenreEdit.parse(text) == NO_EDIT


@pytest.mark.parametrize("text", [None, "", "2:", "2:a,b", "5:a,b,c,d,e", "junk"])
def test_a_damaged_record_of_a_file_knows_nothing(text):
    assert Record.parse(text) == Record()


class FilesInMemory(Files):
    def __init__(self, files):
        super().__init__(
            None, {id_: FileState(file, "") for id_, file in files.items()}
        )

    def with_news(self, *_):
        return {id_: state.content for id_, state in self.seen.items()}

    def why_skipped(self, track):
        return None

    def why_unwritable(self, file):
        return ""


class Album:
    """An album in memory, on which plans are carried out."""

    def __init__(self, tracks, genres):
        self.row = AlbumRow(1, genres, {})
        self.stored, self.files = {}, {}
        for track, (tags, in_row, in_file, joins) in enumerate(tracks):
            self.stored[track] = Stored(tags, in_row)
            self.files[track] = TagFile("", BLANK, list(in_file), STATUS, joins)

    def save(self, changes, rules):
        """Returns whether anything changed."""
        before = self.row, dict(self.stored), dict(self.files)
        tracks = [
            Track(n, 1, "", s.genre_values, row_of(s), artist="Band", album="Demo")
            for n, s in self.stored.items()
        ]
        files = FilesInMemory(self.files)
        plan = plan_album(self.row, tracks, dict(enumerate(changes)), files, rules)
        fields = {**self.row.fields, "genres": self.row.genres, **plan.changes}
        genres = tuple(fields.pop("genres"))
        self.row = AlbumRow(1, genres, {k: v for k, v in fields.items() if v})
        for track, _, new, write, *_ in plan.updates:
            if write:
                self.files[track.id] = write
                written = Genres(tuple(write.genres), write.tags.genre_edit)
                new = new._replace(
                    record=Record.of_file(write.tags, written)
                ).as_written()
            self.stored[track.id] = new
        return before != (self.row, self.stored, self.files)


def row_of(stored):
    return {
        name: "; ".join(value) if isinstance(value, list) else value
        for name, value in stored.fields().items()
        if value and name != "genres"
    }


@given(
    st.lists(
        st.tuples(st.just(BLANK) | LABELS, OWN, OWN, st.booleans()),
        min_size=2,
        max_size=2,
    ),
    OWN,
    st.lists(st.tuples(OPTIONS, st.booleans(), GUESSES, GUESSES), max_size=4),
)
@settings(max_examples=100, phases=[Phase.generate])
def test_runs_keep_the_users_word_and_undo_restores_the_rest(tracks, genres, runs):
    album = Album(tracks, genres)

    for options, write, *guesses in runs:
        changes = [
            Change(
                Stored(
                    g,
                    status=Status.TAGGED if g.source else Status.NOT_METAL,
                    basis="sound",
                )
            )
            for g in guesses
        ]
        rules = Rules(options, TAXONOMY, write)
        album.save(changes, rules)

        assert not album.save(changes, rules)
        for (label, *_), guess, stored in zip(
            tracks, guesses, album.stored.values(), strict=True
        ):
            assert stored.tags.is_users == label.is_users
            assert stored.tags.subgenre == (label if label.is_users else guess).subgenre

    album.save([Change()] * 2, Rules(Settings(), TAXONOMY, write=True, undo=True))

    assert album.row.genres == genres
    for track, (label, in_row, in_file, _) in enumerate(tracks):
        stored, file = album.stored[track], album.files[track]
        assert (stored.genre_values, tuple(file.genres)) == (in_row, in_file)
        assert (stored.tags.is_users, stored.tags.subgenre) == (
            label.is_users,
            label.subgenre,
        )
        assert file.tags in (BLANK, stored.tags)
        assert label.is_users or stored.tags == BLANK
