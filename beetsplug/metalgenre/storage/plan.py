"""Planning a save: what to store and to write for one album. It does no I/O.

The rules of ownership that every plan keeps:

- The user's label gives way only to a change that says so, never to a verdict.
- A guess never becomes the user's.
- The user's genres stay in the tag, or in the record that `undo` restores.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage import albums
from beetsplug.metalgenre.storage.genre_options import genre_names, with_names
from beetsplug.metalgenre.storage.genres import NO_EDIT, SEPARATOR, Genres
from beetsplug.metalgenre.storage.stored import UNWRITTEN, Record, Stored
from beetsplug.metalgenre.storage.tags import BLANK, USER, Tags
from metalcore_model.verdicts import Basis, Status

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.settings import Settings
    from beetsplug.metalgenre.storage.files.tag_file import TagFile
    from metalcore_model.verdicts import Verdict
    from metalcore_model.vocabulary import Taxonomy

# A verdict whose confidence moved less than this is not worth storing again.
DRIFT = 0.2


class Change(NamedTuple):
    """What a track should get. Without a `verdict`, its subgenre stays as it is."""

    verdict: Stored | None = None  # its genres and its record are not used
    replaces_label: bool = False

    @classmethod
    def to_verdict(
        cls, verdict: Verdict, model: str, *, replaces_label: bool = False
    ) -> Change:
        """Store a verdict. Only metal gets tags, so other music's files stay as is."""
        if verdict.status is Status.KEPT:
            return cls()
        if verdict.status is Status.FAILED:
            return cls(Stored(), replaces_label)
        tags = BLANK
        if verdict.subgenre and verdict.confidence is not None:
            confidence = round(float(verdict.confidence), 2)
            source = f"{model}:{verdict.subgenre}"
            tags = Tags(verdict.subgenre, verdict.alternatives, confidence, source)
        elif verdict.status is Status.UNSURE and verdict.is_metal:
            source = f"{model}:{Status.UNSURE.value}"
            tags = Tags(alternatives=verdict.alternatives, source=source)
        stored = Stored(
            tags,
            status=verdict.status,
            basis=verdict.basis.value,
            doubt=verdict.doubt.value if verdict.doubt else "",
            further=verdict.further,
        )
        return cls(stored, replaces_label)

    @classmethod
    def to_label(cls, names: Sequence[str], *, replaces_label: bool) -> Change:
        """Store the user's subgenres. None at all means "never tag this"."""
        tags = Tags(SEPARATOR.join(names), source=USER)
        label = Stored(tags, status=Status.KEPT, basis=Basis.LABELS.value)
        return cls(label, replaces_label)


class Skip(Enum):
    """Why a file that could be written is left alone."""

    LINKED = "linked"
    IMPORT_SOURCE = "import source"


class FileState(NamedTuple):
    """A file as it was just found, and what may keep us from writing it."""

    content: TagFile | None
    stamp: str
    refusal: str = ""  # it is unsafe to write for as long as it stays the same
    error: str = ""  # a fault that may pass
    skip: Skip | None = None


class Rules(NamedTuple):
    settings: Settings
    taxonomy: Taxonomy
    write: bool
    force: bool = False  # even a verdict that has only drifted is stored and written
    undo: bool = False


class Update(NamedTuple):
    """A track's row before and after a save, and what its file gets, if anything."""

    track: Track
    old: Stored
    new: Stored
    write: TagFile | None = None
    skip: Skip | None = None
    error: str = ""

    @property
    def is_written(self) -> bool:
        return bool(self.write) and not self.error

    @property
    def is_changed(self) -> bool:
        """Whether its subgenre, owner, status or genres change in the database."""
        old, new = self.old, self.new
        is_same = (old.status, old.genre_values) == (new.status, new.genre_values)
        return not (is_same and old.tags.says_the_same_as(new.tags))


class AlbumPlan(NamedTuple):
    """An update for each of an album's tracks, and the `changes` to its own fields."""

    album: AlbumRow | None
    changes: dict[str, Any]
    updates: list[Update]


def plan_album(
    album: AlbumRow | None,
    tracks: Sequence[Track],
    changes: Mapping[int, Change],
    files: Mapping[int, FileState],
    rules: Rules,
) -> AlbumPlan:
    """Plan the `changes` to some of an album's tracks. The others only catch up.

    A track whose file is not among `files` is planned for the database alone.
    """
    contents = {t.id: files[t.id].content for t in tracks if t.id in files}
    before = albums.catch_up(album, tracks, contents, rules.taxonomy)
    rows = {
        id_: _changed(row, changes[id_], rules) if id_ in changes else row
        for id_, row in before.items()
    }
    is_mixed = bool(album) and albums.has_several_bands(tracks)
    is_one_release = bool(album) and not is_mixed and all(t.album for t in tracks)
    names = genre_names(rows, rules.settings, rules.taxonomy, is_one_release)
    has_record = any(
        r.tags.genre_edit != NO_EDIT or r.record.genres for r in before.values()
    )
    gets_genres = not rules.undo and any(names[id_] for id_ in rows if id_ in changes)
    may_spread = len(tracks) > 1 and (has_record or gets_genres)

    updates = []
    for track in tracks:
        update = Update(track, Stored.of_track(track), rows[track.id])
        if track.id in changes:
            file = files.get(track.id)
            update = _plan_track(update, names[track.id], file, rules, may_spread)
        elif gets_genres and update.new.tags.genre_edit == NO_EDIT:
            update = update._replace(new=_with_undo_record(update.new))
        if update.error:  # it only catches up
            update = update._replace(new=before[track.id])
        updates.append(update)
    if album is None:
        return AlbumPlan(None, {}, updates)
    was, now = list(before.values()), [update.new for update in updates]
    return AlbumPlan(album, _album_changes(album, was, now, is_mixed, rules), updates)


def _album_changes(
    album: AlbumRow, was: list[Stored], now: list[Stored], is_mixed: bool, rules: Rules
) -> dict[str, Any]:
    """The album takes its tracks' subgenre, and the genres of one that has it."""
    name = albums.prevailing_subgenre(now, rules.taxonomy, needs_majority=is_mixed)
    typical = (
        row.genre_values
        for row in (now if name and not is_mixed else ())
        if row.genres.is_ours
        and albums.main_subgenre(row.tags, rules.taxonomy) == name
        and (rules.settings.genres != "keep" or row.genre_values == album.genres)
    )
    genres = albums.album_genres(album, was, now, next(typical, None))
    fields = {**albums.album_fields(name, now, rules.taxonomy), "genres": list(genres)}
    stored = {**album.fields, "genres": list(album.genres)}
    return {key: value for key, value in fields.items() if value != stored.get(key)}


def _changed(row: Stored, change: Change, rules: Rules) -> Stored:
    """Give the track the subgenre and status that it should have."""
    new = change.verdict
    if rules.undo:
        new = Stored(_users_part(row.tags))
    elif new is None or (row.tags.is_users and not change.replaces_label):
        return row
    if not rules.force and not rules.undo and _has_only_drifted(row, new):
        return row
    kept = new._replace(record=row.record, refusal=row.refusal)
    return kept.with_genres(row.genres)


def _with_undo_record(row: Stored) -> Stored:
    """Record the genres of a track that is left alone, lest ours spread over them."""
    new = row.with_genres(row.genres.as_users())
    return new if row.is_unwritten else new.in_step()


def _users_part(tags: Tags) -> Tags:
    if not tags.is_users:
        return BLANK
    if not (tags.source or tags.confidence):  # no verdict was ever stored
        return tags
    # Any subgenre without a source is the user's; "never tag this" needs one.
    return Tags(tags.subgenre, source="" if tags.subgenre else USER)


def _has_only_drifted(old: Stored, new: Stored) -> bool:
    def gist(row: Stored) -> tuple[object, ...]:
        best_guess = row.tags.subgenre or row.tags.alternatives[:1]
        return best_guess, row.tags.source, row.status, row.basis, row.doubt

    is_near = abs(old.tags.confidence - new.tags.confidence) < DRIFT
    is_same = gist(old) == gist(new) and old.further == new.further
    return is_near and is_same and not new.tags.is_users


def _plan_track(
    update: Update,
    names: Sequence[str] | None,
    file: FileState | None,
    rules: Rules,
    may_spread: bool,
) -> Update:
    """Plan the genres and the write. Without `names`, the genres stay as they are."""
    new, content = update.new, file and file.content
    is_retried = file and (rules.force or rules.undo or file.stamp != new.record.stamp)
    refusal = (file and file.refusal) or ("" if is_retried else new.refusal)

    # The user's own genres may differ between the database and the file.
    sides = [new.genres, *([new.genres_in(content)] if content else [])]
    if rules.undo or (refusal and not new.record.genres):
        # Beside a damaged file, our genre would make `beet write` rewrite it.
        sides = [Genres(side.own) for side in sides]
    elif names is not None and not refusal:
        sides = with_names(sides, names, rules.settings.genres, rules.taxonomy)
    if not sides[0].is_ours:
        # Should `beet update` spread another track's genres, these can come back.
        is_recorded = may_spread and not rules.undo
        sides[0] = sides[0].as_users() if is_recorded else Genres(sides[0].values)
    new = new.with_genres(sides[0])
    if file is None:
        return update._replace(new=new)

    write = None
    new = new._replace(record=new.record._replace(stamp=file.stamp))
    if content and (write := _file_after(content, new.tags, sides[1], rules)):
        new = new._replace(record=new.record._replace(in_database=UNWRITTEN))
    elif content and new.tags.says_the_same_as(content.tags):
        new = new.in_step()
    if rules.undo and content and not write and content.tags == BLANK:
        new = new._replace(record=Record())
    is_due = rules.write and (bool(write) if content else new.is_unwritten)
    if rules.write or is_retried:
        new = new._replace(refusal=refusal if is_due else "")
    update = update._replace(new=new)
    if not is_due or refusal:
        return update
    if file.skip:
        return update._replace(skip=file.skip)
    return update._replace(write=write, error=file.error)


def _file_after(
    file: TagFile, tags: Tags, genres: Genres, rules: Rules
) -> TagFile | None:
    """Give what the file should hold, or None if it is not worth a rewrite."""
    values = list(genres.values)
    if file.joins_lists and genres.is_ours and values != file.genres:
        values = [SEPARATOR.join(values)]
    tags = tags._replace(genre_edit=genres.edit)
    present = Genres(tuple(file.genres), file.tags.genre_edit.upgraded(file.genres))
    if rules.undo:  # a file that has only a label is not ours to write
        has_tags = file.tags in (tags, Tags(file.tags.subgenre))
    else:
        has_tags = (
            tags == file.tags if rules.force else tags.says_the_same_as(file.tags)
        )
    if has_tags and (values, genres.own) == (file.genres, present.own):
        return None
    return file._replace(tags=tags, genres=values)
