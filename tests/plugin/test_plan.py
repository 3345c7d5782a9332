"""Properties of the parts of saving that do no I/O."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beetsplug.metalgenre.database import AlbumRow, Track
from beetsplug.metalgenre.settings import Settings
from beetsplug.metalgenre.storage.files.tag_file import TagFile
from beetsplug.metalgenre.storage.genres import NO_EDIT, GenreEdit, Genres, entries
from beetsplug.metalgenre.storage.plan import FileState, Rules, Wish, plan_album
from beetsplug.metalgenre.storage.reconcile import Record, Stored
from beetsplug.metalgenre.storage.tags import BLANK, ITEM_TYPES, Tags
from metalcore_model.vocabulary import Taxonomy

TAXONOMY = Taxonomy.load(None)

some = st.sampled_from
NAMES = some(
    ["Rock", "Metal", "AC/DC", "Doom Metal", "death metal", "Black/Death", "A;B"]
)
OWN = st.lists(NAMES, unique=True, max_size=3).map(tuple)
OURS = st.lists(some(["Death Metal", "Djent"]), unique=True, min_size=1)
HIDES = some([lambda _: False, "Metal".__eq__, lambda _: True])
SUBGENRES = some(["death metal", "doom metal"])
GUESSES = st.just(BLANK) | SUBGENRES.map(
    lambda name: Tags(name, ("djent",), 0.7, f"shipped:{name}")
)
LABELS = st.builds(Tags, SUBGENRES, source=some(["", "user"])) | st.just(
    Tags(source="user")
)
OPTIONS = st.builds(
    Settings()._replace,
    genres=some(["keep", "fill", "add", "replace"]),
    genre_from=some(["album", "track"]),
    genre_alternatives=st.booleans(),
)


@given(OWN, st.lists(st.tuples(OURS, HIDES, st.booleans()), max_size=4))
@settings(max_examples=300)
def test_any_series_of_edits_can_be_taken_back(own, edits):
    genres = Genres(own)
    for names, hides, joins in edits:
        genres = genres.showing(names, hides)
        genres = genres.as_one_value() if joins else genres
        genres = Genres(genres.values, GenreEdit.parse(genres.edit.text()))

        shown = [name.lower() for name in entries(genres.values)]
        assert len(set(shown)) == len(shown)
        assert {name.lower() for name in names} <= set(shown)
    assert genres.own == own


@given(OWN, OWN, OURS, HIDES)
def test_following_another_side_keeps_ones_own_genres(own, others, names, hides):
    other = Genres(others).showing(names, hides)

    assert Genres(own).following(other).own == own
    assert other.following(Genres(own)) == Genres(others)


@given(st.text() | some(['{"added": 1}', "[" * 9000, "null", '{"added":[]}']))
def test_a_damaged_record_claims_no_genre(text):
    assert GenreEdit.parse(text) == NO_EDIT


@pytest.mark.parametrize("text", [None, "", "2:", "2:a,b", "3:a,b,c,d,e", "junk"])
def test_a_damaged_record_of_a_file_knows_nothing(text):
    assert Record.parse(text) == Record()


class Album:
    """An album in memory, on which plans are carried out."""

    def __init__(self, tracks, genres):
        self.row = AlbumRow(1, genres, {})
        self.stored, self.files = {}, {}
        for track, (tags, in_row, in_file, joins) in enumerate(tracks):
            self.stored[track] = Stored(tags, in_row)
            self.files[track] = TagFile("", BLANK, list(in_file), None, joins)

    def save(self, wishes, rules):
        """Returns whether anything changed."""
        before = self.row, dict(self.stored), dict(self.files)
        tracks = [
            Track(n, 1, "", s.genre_values, row_of(s), artist="Band", album="Demo")
            for n, s in self.stored.items()
        ]
        files = {track: FileState(file, "") for track, file in self.files.items()}
        plan = plan_album(self.row, tracks, dict(enumerate(wishes)), files, rules)
        fields = {**self.row.fields, "genres": self.row.genres, **plan.changes}
        genres = tuple(fields.pop("genres"))
        self.row = AlbumRow(1, genres, {k: v for k, v in fields.items() if v})
        for track, _, new, write in plan.tracks:
            if write:
                file = write.file._replace(tags=write.tags, genres=write.genres)
                self.files[track.id] = file
                new = new._replace(record=Record.in_step(write.tags, new.tags))
            self.stored[track.id] = new
        return before != (self.row, self.stored, self.files)


def row_of(stored):
    return {
        name: ITEM_TYPES[name].to_sql(value) if name in ITEM_TYPES else value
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
@settings(max_examples=100)
def test_runs_keep_the_users_word_and_undo_restores_the_rest(tracks, genres, runs):
    album = Album(tracks, genres)

    for options, write, *guesses in runs:
        wishes = [Wish(g, "tagged" if g.source else "not metal") for g in guesses]
        rules = Rules(options, TAXONOMY, write)
        album.save(wishes, rules)

        assert not album.save(wishes, rules)
        for (label, *_), guess, stored in zip(
            tracks, guesses, album.stored.values(), strict=True
        ):
            assert stored.tags.is_users == label.is_users
            assert stored.tags.subgenre == (label if label.is_users else guess).subgenre

    album.save([Wish()] * 2, Rules(Settings(), TAXONOMY, write=True, undo=True))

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
