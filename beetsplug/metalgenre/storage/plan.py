"""Planning a save: what to store and to write for one album. It changes nothing.

The rules of ownership that every plan keeps:

- The user's label gives way only to a change that says so, never to a verdict.
- A guess never becomes the user's.
- The user's genres stay in the tag, or in the record that `undo` restores.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage import albums
from beetsplug.metalgenre.storage.genre_options import Names, genre_names, with_names
from beetsplug.metalgenre.storage.genres import SEPARATOR, Genres, entries, names_in
from beetsplug.metalgenre.storage.reconciling import album_genres, file_genres
from beetsplug.metalgenre.storage.stored import UNWRITTEN, Record, Stored
from beetsplug.metalgenre.storage.tags import BLANK, USER, Tags
from metalcore_model.verdicts import Basis, Status
from metalcore_model.vocabulary import read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.settings import Settings
    from beetsplug.metalgenre.storage.file_state import Files, FileState, Skip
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


class Rules(NamedTuple):
    settings: Settings
    taxonomy: Taxonomy
    write: bool
    force: bool = False  # even a verdict that has only drifted is stored and written
    undo: bool = False
    id3v23: bool = False  # beets joins an MP3's genres with slashes when it writes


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

    @property
    def tracks(self) -> list[Track]:
        return [update.track for update in self.updates]


def plan_album(
    album: AlbumRow | None,
    tracks: Sequence[Track],
    changes: Mapping[int, Change],
    files: Files,
    rules: Rules,
) -> AlbumPlan:
    """Plan the `changes` to some of an album's tracks. The rest are only reconciled."""
    stored = albums.rows_of(tracks)
    news = files.with_news(tracks, stored, changes)
    before = albums.reconcile_album(album, tracks, stored, news, rules.taxonomy)
    rows = {id_: _changed(row, changes.get(id_), rules) for id_, row in before.items()}
    is_mixed = bool(album) and albums.has_several_bands(tracks)
    is_one_release = bool(album) and not is_mixed and all(t.album for t in tracks)
    names = _genre_names(tracks, rows, changes, is_one_release, rules)

    updates = []
    for track in tracks:
        update = Update(track, stored[track.id], rows[track.id])
        if track.id in changes:
            update = _plan_track(update, names[track.id], files, rules)
        if update.error:
            update = update._replace(new=before[track.id])
        updates.append(update)
    # Should beets spread our genres over the user's, a record brings those back.
    is_recorded = any(map(_keeps_our_genres, updates))
    updates = [_with_undo_record(update, is_recorded) for update in updates]
    if album is None:
        return AlbumPlan(None, {}, updates)
    recorded = albums.recorded_genres(album)
    genres = album_genres(recorded, stored.values(), before.values())
    fields = _album_fields(genres, updates, is_mixed, is_recorded, rules)
    return AlbumPlan(album, _differences(fields, album), updates)


def _genre_names(
    tracks: Sequence[Track],
    rows: Mapping[int, Stored],
    changes: Mapping[int, Change],
    is_one_release: bool,
    rules: Rules,
) -> dict[int, Names | None]:
    """Choose the subgenres for the genre tag of each track that has a change."""
    due = [track for track in tracks if track.id in changes]
    if rules.undo:
        return {track.id: () for track in due}
    names = genre_names(rows, rules.settings, rules.taxonomy, is_one_release)
    chosen = {}
    for track in due:
        fits_one = rules.id3v23 and track.path.lower().endswith(".mp3")
        own = names[track.id]
        chosen[track.id] = own[:1] if own and fits_one else own
    return chosen


def _keeps_our_genres(update: Update) -> bool:
    """Whether the row or the file holds our genres after the save."""
    in_file = bool(update.new.record.genres)
    if update.write and update.is_written:
        in_file = update.write.recorded_genres.is_ours
    return in_file or update.new.genres.is_ours


def _album_fields(
    genres: Genres,
    updates: Sequence[Update],
    is_mixed: bool,
    is_recorded: bool,
    rules: Rules,
) -> dict[str, Any]:
    """The album takes its tracks' subgenre, and the genres of one that has it."""
    rows, taxonomy = [update.new for update in updates], rules.taxonomy
    name = albums.prevailing_subgenre(rows, taxonomy, needs_majority=is_mixed)
    ours = [row for row in rows if row.genres.is_ours]
    if rules.settings.genres != "keep" or not ours:
        typical = (
            row.genre_values
            for row in (ours if name and not is_mixed else ())
            if albums.main_subgenre(row.tags, taxonomy) == name
            and names_in(row.genres.own) == names_in(genres.own)
        )
        genres = genres.rewritten(next(typical, genres.own))
    genres = _recorded(genres, is_recorded)
    fields = albums.album_fields(name, genres, rows, taxonomy)
    return {**fields, "genres": list(entries(genres.values))}


def _differences(fields: Mapping[str, Any], album: AlbumRow) -> dict[str, Any]:
    stored = {**album.fields, "genres": list(album.genres)}
    return {key: value for key, value in fields.items() if value != stored.get(key)}


def _changed(row: Stored, change: Change | None, rules: Rules) -> Stored:
    """Give the track the subgenre and status that it should have."""
    if change is None:
        return row
    new = change.verdict
    if rules.undo:
        new = Stored(_users_part(row.tags, rules.taxonomy))
    elif new is None or (row.tags.is_users and not change.replaces_label):
        return row
    if not rules.force and not rules.undo and _has_only_drifted(row, new):
        return row
    kept = new._replace(record=row.record, refusal=row.refusal)
    return kept.with_genres(row.genres)


def _recorded(genres: Genres, is_recorded: bool) -> Genres:
    """Give a tag that is the user's a record, or take its record away."""
    if genres.is_ours:
        return genres
    return genres.as_users() if is_recorded else Genres(genres.values)


def _with_undo_record(update: Update, is_recorded: bool) -> Update:
    row = update.new
    new = row.with_genres(_recorded(row.genres, is_recorded))
    if new == row:
        return update
    return update._replace(new=new if row.is_unwritten else new.as_written())


def _users_part(tags: Tags, taxonomy: Taxonomy) -> Tags:
    if not tags.is_users:
        return BLANK
    if not (tags.source or tags.confidence):  # no verdict was ever stored
        return tags
    # "Never tag this" and a name of the user's own need a source to mean the same.
    is_plain = read_genres([tags.subgenre], taxonomy).metal
    return Tags(tags.subgenre, source="" if is_plain else USER)


def _has_only_drifted(old: Stored, new: Stored) -> bool:
    def gist(row: Stored) -> tuple[object, ...]:
        best_guess = row.tags.subgenre or row.tags.alternatives[:1]
        return best_guess, row.tags.source, row.status, row.basis, row.doubt

    is_near = abs(old.tags.confidence - new.tags.confidence) < DRIFT
    is_same = gist(old) == gist(new) and old.further == new.further
    return is_near and is_same and not new.tags.is_users


def _plan_track(
    update: Update, names: Names | None, files: Files, rules: Rules
) -> Update:
    """Plan a track's genres and its write. Most tracks need no look at their file."""
    track, row = update.track, update.new
    is_behind = rules.write and row.is_unwritten and (rules.undo or not row.refusal)
    skip = files.why_skipped(track) if is_behind else None
    is_due = rules.force or track.id in files.seen or (is_behind and not skip)
    if not is_due and _is_settled(update, names, rules):
        return update._replace(skip=skip)
    return _plan_write(update, names, files, rules)


def _is_settled(update: Update, names: Names | None, rules: Rules) -> bool:
    """Whether the track's row stays as it is, genres and all."""
    row = update.new
    if row != update.old:
        return False
    (genres,) = _planned_genres([row.genres], row, names, row.refusal, rules)
    return row.with_genres(genres) == row


def _plan_write(
    update: Update, names: Names | None, files: Files, rules: Rules
) -> Update:
    track, row = update.track, update.new
    file = files.look_at(track)
    new, write = _plan_with_file(row, file, names, rules)
    update = update._replace(new=new)
    if not _is_write_due(new, file, write, rules) or new.refusal:
        return update
    if skip := files.why_skipped(track):
        return update._replace(skip=skip)
    error = files.why_unwritable(write) if write else file.error
    return update._replace(write=write, error=error)


def _plan_with_file(
    row: Stored, file: FileState, names: Names | None, rules: Rules
) -> tuple[Stored, TagFile | None]:
    """Give the new row, and what the file should hold if that is worth a rewrite."""
    is_retried = rules.force or rules.undo or file.stamp != row.record.stamp
    refusal = file.refusal or ("" if is_retried else row.refusal)
    content = file.content
    # The user's own genres may differ between the database and the file.
    sides = [row.genres, file_genres(content, row)] if content else [row.genres]
    sides = _planned_genres(sides, row, names, refusal, rules)
    new = row.with_genres(sides[0])
    new = new._replace(record=new.record._replace(stamp=file.stamp))
    write = None
    if content:
        write = _file_after(content, new.tags, sides[1], rules)
        new = _with_record(new, content, write, rules)
    if rules.write or is_retried:
        is_due = _is_write_due(new, file, write, rules)
        new = new._replace(refusal=refusal if is_due else "")
    return new, write


def _planned_genres(
    sides: list[Genres], row: Stored, names: Names | None, refusal: str, rules: Rules
) -> list[Genres]:
    """Put the wanted names into the genres of the row, and of its file if given."""
    # Beside a damaged file, our genre would make `beet write` rewrite it.
    if rules.undo or (refusal and not row.record.genres):
        return [side.restored() for side in sides]
    if names is None or refusal:
        return sides
    return with_names(sides, names, rules.settings.genres, rules.taxonomy)


def _is_write_due(
    row: Stored, file: FileState, write: TagFile | None, rules: Rules
) -> bool:
    return rules.write and (bool(write) if file.content else row.is_unwritten)


def _with_record(
    row: Stored, file: TagFile, write: TagFile | None, rules: Rules
) -> Stored:
    """Record whether the file is behind its row."""
    if write:
        return row._replace(record=row.record._replace(in_database=UNWRITTEN))
    if rules.undo and file.tags == BLANK:
        return row._replace(record=Record())
    return row.as_written() if row.tags.says_the_same_as(file.tags) else row


def _file_after(
    file: TagFile, tags: Tags, genres: Genres, rules: Rules
) -> TagFile | None:
    """Give what the file should hold, or None if it is not worth a rewrite."""
    genres = _recorded(genres, is_recorded=False)
    tags = tags._replace(genre_edit=genres.edit)
    if rules.undo:  # a file that has only a label is not ours to write
        has_tags = file.tags in (tags, Tags(file.tags.subgenre))
    elif rules.force:
        has_tags = tags == file.tags
    else:
        has_tags = tags.says_the_same_as(file.tags)
    present = file.recorded_genres
    has_genres = (genres.values, genres.own) == (present.values, present.own)
    if has_tags and has_genres and not file.has_split_genres:
        return None
    return file._replace(tags=tags, genres=list(genres.values))
