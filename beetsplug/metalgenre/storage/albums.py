"""What an album's fields mean for its tracks, and the reverse. It does no I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from beetsplug.metalgenre.storage.genres import SEPARATOR, GenreEdit, Genres, caseless
from beetsplug.metalgenre.storage.reconciling import NO_ALBUM, AlbumTag, reconcile
from beetsplug.metalgenre.storage.stored import Stored
from beetsplug.metalgenre.storage.tags import FIELDS, SUBGENRE, USER, Tags
from metalcore_model.verdicts import Basis, Status
from metalcore_model.vocabulary import bands_of, read_genres, read_labels

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.storage.files.tag_file import TagFile
    from metalcore_model.vocabulary import Taxonomy

ALBUM_FIELDS = ALBUM_SUBGENRE, ALBUM_RECORD, ALBUM_STATUS, ALBUM_GENRE_EDIT = (
    "album_subgenre",
    "album_subgenre_record",  # what we last stored; any other name is the user's
    "album_subgenre_status",
    "album_subgenre_genre_edit",
)

# An album is metal if so many tracks are, however long its disc of other music.
MIN_PART_TRACKS, MIN_PART_SHARE = 3, 0.2

Rows = dict[int, Stored]


def rows_of(tracks: Iterable[Track]) -> Rows:
    return {track.id: Stored.of_track(track) for track in tracks}


def reconcile_album(
    album: AlbumRow | None,
    tracks: Sequence[Track],
    stored: Rows,
    files: Mapping[int, TagFile],
    taxonomy: Taxonomy,
) -> Rows:
    """Work out what an album's tracks should hold after others' edits, by id.

    A subgenre that the user gave the album becomes its tracks' label.
    """
    tag = AlbumTag.of(album.genres, stored, files) if album else NO_ALBUM
    rows = {id_: reconcile(row, files.get(id_), tag) for id_, row in stored.items()}
    if album is None:
        return rows
    if text := _typed_album_subgenre(album, tracks):
        # It takes the place of the album's old name, and of no other label.
        old = album.fields.get(ALBUM_RECORD, "")
        chosen = [id_ for id_, row in rows.items() if _gives_way(row, old, taxonomy)]
        rows |= _labelled(rows, chosen, text, taxonomy)
    if text := album.fields.get(SUBGENRE, "").strip():
        rows |= _labelled(rows, _still_without(text, rows), text, taxonomy)
    return rows


def _labelled(rows: Rows, ids: Iterable[int], text: str, taxonomy: Taxonomy) -> Rows:
    names = label_names(text, taxonomy)
    tags = Tags(text if names is None else SEPARATOR.join(names), source=USER)
    return {id_: rows[id_].with_tags(tags).with_status() for id_ in ids}


def _still_without(label: str, rows: Rows) -> set[int]:
    """Find the tracks that an album's own `subgenre` field has yet to reach."""
    unlabelled = {id_ for id_, row in rows.items() if not row.tags.is_users}
    labels = {caseless(rows[id_].tags.subgenre) for id_ in rows.keys() - unlabelled}
    # If beets has passed it on, the few tracks with nothing were handed back since.
    blank = {id_ for id_ in unlabelled if not rows[id_].status}
    is_passed_on = caseless(label) in labels and 2 * len(blank) < len(rows)
    return unlabelled - blank if is_passed_on else unlabelled


def recorded_genres(album: AlbumRow) -> Genres:
    return Genres(album.genres, GenreEdit.parse(album.fields.get(ALBUM_GENRE_EDIT)))


def label_names(label: str, taxonomy: Taxonomy) -> tuple[str, ...] | None:
    """Read a label's subgenres: none if it is not metal, and None if it is vague."""
    if not label:
        return ()
    reading = read_labels([label], taxonomy)
    return reading.named or (() if reading.metal is False else None)


def subgenres_in(tags: Tags, taxonomy: Taxonomy) -> tuple[str, ...]:
    """Name the subgenres in the tags, as the taxonomy spells them."""
    if not tags.is_users:
        return (taxonomy.normalise(tags.subgenre),) if tags.subgenre else ()
    # Another program's "Folk" need not be folk metal.
    is_bare = not tags.source and taxonomy.resolve(tags.subgenre)
    if is_bare and not read_genres([tags.subgenre], taxonomy).metal:
        return ()
    return label_names(tags.subgenre, taxonomy) or ()


def main_subgenre(tags: Tags, taxonomy: Taxonomy) -> str:
    return next(iter(subgenres_in(tags, taxonomy)), "")


def has_several_bands(tracks: Sequence[Track]) -> bool:
    """Tell a compilation or a split, which beets may not have marked."""
    if any(track.comp for track in tracks):
        return True
    band, *others = set(bands_of([track.credit for track in tracks]))
    return bool(others) or (not band.is_real and any(t.artist for t in tracks))


def music_of(rows: Iterable[Stored]) -> list[Stored]:
    """Leave out silence, speech and noise, which have no vote on their album."""
    return [row for row in rows if row.basis != Basis.NO_MUSIC]


def is_real_part(tracks: int, among: int) -> bool:
    """Whether so many tracks are half of an album, or more than a few strays."""
    is_several = tracks >= MIN_PART_TRACKS and tracks >= MIN_PART_SHARE * among
    return is_several or 0 < among <= 2 * tracks


def prevailing_subgenre(
    rows: Iterable[Stored], taxonomy: Taxonomy, *, needs_majority: bool
) -> str:
    """Name the commonest subgenre, if a real part has one. Or half must have it."""
    counts = Counter(main_subgenre(row.tags, taxonomy) for row in music_of(rows))
    tracks = counts.total()
    del counts[""]
    commonest = max(sorted(counts), key=counts.__getitem__, default="")
    if needs_majority:
        return commonest if 2 * counts[commonest] >= tracks else ""
    return commonest if is_real_part(counts.total(), tracks) else ""


def album_fields(
    subgenre: str, genres: Genres, rows: Sequence[Stored], taxonomy: Taxonomy
) -> dict[str, Any]:
    """Give our fields for an album with these tracks; None where it has none."""
    unsure = Status.UNSURE.value
    named = [row for row in rows if subgenres_in(row.tags, taxonomy)]
    metal = len(named) + sum(row.tags.predicts(unsure) for row in rows)
    status = unsure if is_real_part(metal, len(music_of(rows))) else ""
    status = Status.TAGGED.value if subgenre else status
    texts = {
        # beets would show the tracks' fields on every track that lacks its own.
        **dict.fromkeys(FIELDS, ""),
        ALBUM_SUBGENRE: subgenre,
        ALBUM_RECORD: subgenre,
        ALBUM_GENRE_EDIT: genres.edit.text(),
        ALBUM_STATUS: status if any(row.status for row in rows) else "",
    }
    return {key: text or None for key, text in texts.items()}


def _typed_album_subgenre(album: AlbumRow, tracks: Sequence[Track]) -> str:
    """`beet edit` and a re-import copy the album's fields to tracks, unchanged."""
    for fields in (album.fields, *(track.fields for track in tracks)):
        name = fields.get(ALBUM_SUBGENRE, "").strip()
        if name not in ("", fields.get(ALBUM_RECORD), album.fields.get(ALBUM_RECORD)):
            return name
    return ""


def _gives_way(row: Stored, old_name: str, taxonomy: Taxonomy) -> bool:
    return not row.tags.is_users or main_subgenre(row.tags, taxonomy) == old_name
