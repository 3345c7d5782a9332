"""Who wins when a track's row, its file and its album disagree. It does no I/O.

beets and other programs do what they do. Whatever differs from our records has been
changed by them since we last looked, and is taken in here.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from beetsplug.metalgenre.storage.genres import (
    NO_EDIT,
    NO_NAMES,
    GenreEdit,
    Genres,
    NameSet,
    Values,
    entries,
    genre_key,
    names_in,
    users_genres,
)
from beetsplug.metalgenre.storage.stored import Record, Stored, digest, label_digest
from beetsplug.metalgenre.storage.tags import PLUGIN

if TYPE_CHECKING:
    from beetsplug.metalgenre.storage.files.tag_file import TagFile


class AlbumTag(NamedTuple):
    """The genres that beets may have copied from an album to all its tracks."""

    ours: NameSet = NO_NAMES
    # All its names, unless the user typed them: `beet update` spreads them unasked.
    spread: NameSet | None = None

    @classmethod
    def of(
        cls, values: Values, rows: Mapping[int, Stored], files: Mapping[int, TagFile]
    ) -> AlbumTag:
        """Read an album's genres, given its tracks' rows and their changed files."""
        names = names_in(values)
        edits = {row.tags.genre_edit for row in rows.values()}
        edits |= {file.tags.genre_edit for file in files.values()}
        ours = names & NO_NAMES.union(*(edit.added for edit in edits))
        # `beet update` takes them from a track, whose row was then not typed.
        is_typed = all(
            row.genres.names == names and _is_typed(row, files.get(id_))
            for id_, row in rows.items()
        )
        return cls(ours, None if is_typed else names)


NO_ALBUM = AlbumTag()


def reconcile(row: Stored, file: TagFile | None, album: AlbumTag = NO_ALBUM) -> Stored:
    """Give what a track's row should hold. Without a `file`, that has no news."""
    new = row.with_genres(_row_genres(row, file, album))
    if file:
        if _file_wins(row, file):
            new = new.with_tags(file.tags)
        seen = Record.of_file(file.tags, file_genres(file, row), row.record.stamp)
        if seen.genres and file.tags.genre_edit == NO_EDIT:
            seen = seen._replace(genres=row.record.genres)  # only those were all ours
        new = new._replace(record=seen._replace(in_database=row.record.in_database))
    # Only a label that another program left in the file stays without a source.
    is_seen = file or new.record.stamp
    is_typed = is_seen and label_digest(new.tags) != new.record.label
    if new.tags.is_users and (new.tags.source or is_typed):
        new = new.with_tags(new.tags.confirmed())
    return new.with_status()


def file_genres(file: TagFile, row: Stored) -> Genres:
    """Read a file's genres, with the record that it has or else has lost."""
    genres, edit = file.recorded_genres, row.tags.genre_edit
    if genres.edit == NO_EDIT and row.record.genres:  # a program stripped our tags
        if genre_key(genres.values) == row.record.genres:
            return genres.with_own(
                row.genre_values if edit == NO_EDIT else edit.replaced
            )
        genres = genres.or_recorded_in(edit)
    elif edit.is_change and _has_replaced_ours(genres.edit, row):
        genres = genres.with_own(edit.replaced)
    if genres.is_replaced and genres.names == row.genres.names:
        return Genres(genres.values)
    return genres.after_edit(is_deliberate=not genres.is_cut_short)


def album_genres(
    album: Genres, stored: Iterable[Stored], reconciled: Iterable[Stored]
) -> Genres:
    """Bring the record of an album's genres up to date, from its tracks' rows."""
    # Albums that 0.3.0 tagged have no record, and had the genres of their first track.
    edits = [row.genres.edit for row in stored]
    for edit in edits:
        if album.names and entries(edit.replaced) == entries(edits[0].replaced):
            album = album.or_recorded_in(edit)
    source = next((r.genres for r in reconciled if r.genres.names == album.names), None)
    if source and _is_fetched(album, source):
        return _fetched(album, source)
    return album.after_edit(is_deliberate=True)


def _has_replaced_ours(in_file: GenreEdit, row: Stored) -> bool:
    """Whether another library found the file stripped, and took ours for the user's."""
    ours = row.record.genres
    return genre_key(in_file.replaced) == ours and genre_key(in_file.written) != ours


def _row_genres(row: Stored, file: TagFile | None, album: AlbumTag) -> Genres:
    genres = row.genres
    is_spread = genres.names == album.spread
    if not file:
        return genres.after_edit(is_deliberate=not is_spread, ours=album.ours)

    in_file = file_genres(file, row)
    if _is_fetched(genres, in_file):
        return _fetched(genres, in_file)
    genres = genres.or_recorded_in(file.tags.genre_edit)
    is_deliberate = _is_typed(row, file) or not genres.is_cut_short
    genres = genres.after_edit(
        is_deliberate=is_deliberate and not is_spread,
        ours=album.ours | file.tags.genre_edit.added,
    )
    # Once a run has written over an edit in the file, `beet update` cannot see it.
    if _is_touched(row, file) and _were_alike(genres, file.tags.genre_edit):
        return genres.with_own(entries(in_file.own))
    return genres


def _is_fetched(genres: Genres, source: Genres) -> bool:
    """Whether beets has copied a tag, from a file to its row or on to the album."""
    is_new = genres.is_edited or (genres.edit == NO_EDIT and source.is_ours)
    return is_new and genres.names == source.names


def _fetched(genres: Genres, source: Genres) -> Genres:
    """What we took out is forgotten once both agree on a tag that is not ours."""
    if not source.is_ours:
        return genres.as_users()
    own = users_genres(entries(source.own), entries(genres.not_removed), NO_NAMES)
    return genres.with_own(own)


def _is_typed(row: Stored, file: TagFile | None) -> bool:
    """Whether a row's genres were edited, and cannot have come from its file."""
    if not row.genres.is_edited or (file and _is_touched(row, file)):
        return False
    return not file or row.genres.names != file.recorded_genres.names


def _is_touched(row: Stored, file: TagFile) -> bool:
    return file.status.st_mtime_ns != row.record.date


def _were_alike(row: Genres, in_file: GenreEdit) -> bool:
    return row.is_ours and in_file.is_change and row.own == entries(in_file.replaced)


def _file_wins(row: Stored, file: TagFile) -> bool:
    """A label beats anything else, and otherwise the side that changed wins."""
    tags = file.tags
    if not tags.owner or digest(tags) == row.record.in_file:
        return False
    if tags.owner == PLUGIN:
        return not (row.tags.is_users or row.is_unwritten)
    has_lost_source = not tags.source and row.tags.predicts(tags.subgenre)
    if has_lost_source or label_digest(tags) == row.record.label:
        return False
    return not row.tags.is_users or _has_newer_label(file, row)


def _has_newer_label(file: TagFile, row: Stored) -> bool:
    is_backup = file.status.st_mtime_ns < row.record.date
    is_relabelled = row.is_unwritten and label_digest(row.tags) != row.record.label
    return not (is_backup or is_relabelled)
