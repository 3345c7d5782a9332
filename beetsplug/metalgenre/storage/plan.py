"""Planning a save: what to store and to write for one album. It does no I/O.

The rules of ownership that every plan keeps:

- The user's label gives way only to a wish that says so, never to a verdict.
- A guess never becomes the user's.
- The user's genres stay in the tag, or in the record that `undo` restores.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from beetsplug.metalgenre.storage.albums import (
    ALBUM_FIELDS,
    ALBUM_GENRE_EDIT,
    ALBUM_RECORD,
    ALBUM_STATUS,
    ALBUM_SUBGENRE,
    album_genres,
    prevailing_subgenre,
    users_album_subgenre,
)
from beetsplug.metalgenre.storage.genres import Genres, entries
from beetsplug.metalgenre.storage.reconcile import (
    TAGGED,
    Record,
    Stored,
    before_writing,
    digest,
)
from beetsplug.metalgenre.storage.tags import (
    FIELDS,
    SUBGENRE,
    UNSURE,
    USER,
    Tags,
)
from metalcore_model.vocabulary import (
    bands_of,
    is_filler_genre,
    read_genres,
    read_labels,
)

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import AlbumRow, Track
    from beetsplug.metalgenre.settings import Settings
    from beetsplug.metalgenre.storage.files.tag_file import TagFile
    from metalcore_model.vocabulary import Taxonomy

# A verdict whose confidence moved less than this is not worth rewriting a file for.
DRIFT = 0.2

# Which of the user's genres make way for ours, by the option `genres`.
_HIDDEN: dict[str, Callable[[str], bool]] = {
    "add": lambda genre: False,
    "fill": is_filler_genre,
    "replace": lambda genre: True,
}


class Wish(NamedTuple):
    """What a track should get. Without `tags`, it keeps those that it has."""

    tags: Tags | None = None
    status: str = ""
    basis: str = ""
    displaces_label: bool = False


class FileState(NamedTuple):
    """A file as it was just found. `refusal` says why it cannot be written safely."""

    content: TagFile | None
    stamp: str
    refusal: str = ""


class Rules(NamedTuple):
    settings: Settings
    taxonomy: Taxonomy
    write: bool
    exact: bool = False  # even a verdict that has only drifted is saved
    undo: bool = False


class Write(NamedTuple):
    file: TagFile
    tags: Tags
    genres: list[str]


class TrackPlan(NamedTuple):
    track: Track
    old: Stored
    new: Stored
    write: Write | None


class AlbumPlan(NamedTuple):
    """`changes` are to the album's own fields. `strays` are tracks that copy them."""

    album: AlbumRow | None
    changes: dict[str, Any]
    tracks: list[TrackPlan]
    strays: list[Track]
    is_relabelled: bool = False  # all its tracks are, and the album changes for it


def plan_album(
    album: AlbumRow | None,
    tracks: Sequence[Track],
    wishes: Mapping[int, Wish],
    files: Mapping[int, FileState],
    rules: Rules,
) -> AlbumPlan:
    """Plan for those of an album's `tracks` that have a wish, and for the album.

    A track whose file is not among `files` is planned for the database alone.
    """
    old = {track.id: Stored.of_track(track) for track in tracks}
    new = {
        track: _labelled(caught_up(stored, files.get(track)), wishes[track], rules)
        if track in wishes
        else stored
        for track, stored in old.items()
    }
    # Relabelling all of an album's tracks overrules what was said about the album.
    overruled = all(t.id in wishes and wishes[t.id].displaces_label for t in tracks)
    own = "" if overruled else users_album_subgenre(album, tracks)
    judged = [stored.tags for stored in new.values() if stored.status]
    shown = _first_subgenre(own, rules) or _prevailing(judged, tracks, rules)
    from_album = shown if _shares_genre(album, tracks, rules) else None

    plans = [
        _plan_track(t, old[t.id], new[t.id], from_album, files.get(t.id), rules)
        for t in tracks
        if t.id in wishes
    ]
    if album is None:
        return AlbumPlan(None, {}, plans, [])

    new |= {plan.track.id: plan.new for plan in plans}
    fields = _album_fields(album, tracks, list(new.values()), own, shown, rules)
    before = {**album.fields, "genres": list(album.genres)}
    changes = {key: value for key, value in fields.items() if value != before.get(key)}
    strays = [
        track for track in tracks if not track.fields.keys().isdisjoint(ALBUM_FIELDS)
    ]
    return AlbumPlan(album, changes, plans, strays, overruled and bool(changes))


def caught_up(stored: Stored, file: FileState | None) -> Stored:
    """What the database should hold, now that the file has been looked at."""
    if file is None:
        return stored
    if file.content:
        stored = before_writing(stored, file.content.tags)
    record = stored.record._replace(stamp=file.stamp)
    return stored._replace(record=record, refusal=file.refusal)


def _labelled(stored: Stored, wish: Wish, rules: Rules) -> Stored:
    """The track with the subgenre and status that it should have."""
    tags = stored.tags
    if rules.undo:
        return stored._replace(tags=_users_part(tags), status="", basis="")
    if wish.tags is None or (tags.is_users and not wish.displaces_label):
        stored = stored._replace(tags=tags.settled())
        return stored.with_status() if stored.tags.source or tags.is_users else stored
    if rules.exact or not stored.status or not _has_only_drifted(tags, wish.tags):
        tags = wish.tags._replace(genre_edit=tags.genre_edit)
    return stored._replace(tags=tags, status=wish.status, basis=wish.basis)


def _users_part(tags: Tags) -> Tags:
    if not tags.is_users:
        return Tags(genre_edit=tags.genre_edit)
    if not (tags.source or tags.confidence):  # no verdict was ever stored
        return tags
    # Any subgenre without a source is the user's; "never tag this" needs one.
    source = "" if tags.subgenre else USER
    return Tags(tags.subgenre, source=source, genre_edit=tags.genre_edit)


def _has_only_drifted(old: Tags, new: Tags) -> bool:
    def best_guess(tags: Tags) -> tuple[str, ...]:
        return (tags.subgenre,) if tags.subgenre else tags.alternatives[:1]

    return (
        (old.source, best_guess(old)) == (new.source, best_guess(new))
        and not new.is_users
        and abs(old.confidence - new.confidence) < DRIFT
    )


def _first_subgenre(label: str, rules: Rules) -> str:
    """A label may name several subgenres, or none, as "not metal" does."""
    return next(iter(read_labels([label], rules.taxonomy).named), "") if label else ""


def _prevailing(tags: Sequence[Tags], tracks: Sequence[Track], rules: Rules) -> str:
    return prevailing_subgenre(tags, rules.taxonomy, needs_majority=_is_mixed(tracks))


def _is_mixed(tracks: Sequence[Track]) -> bool:
    """Whether it is a compilation or a split, which beets may not have marked."""
    if any(track.comp for track in tracks):
        return True
    return len(set(bands_of([track.credit for track in tracks]))) > 1


def _shares_genre(
    album: AlbumRow | None, tracks: Sequence[Track], rules: Rules
) -> bool:
    """Whether the tracks get their album's genre: not on a compilation or a split."""
    settings = rules.settings
    if album is None or settings.genres == "keep" or settings.genre_from == "track":
        return False
    return all(track.album for track in tracks) and not _is_mixed(tracks)


def _plan_track(
    track: Track,
    old: Stored,
    new: Stored,
    from_album: str | None,
    file: FileState | None,
    rules: Rules,
) -> TrackPlan:
    content = file.content if file else None
    in_file = (
        Genres(tuple(content.genres), content.tags.genre_edit) if content else None
    )
    sides = [new.genres, *([in_file] if in_file else [])]
    if new.refusal and not rules.undo:
        # A genre in the database alone would make `beet write` rewrite the file.
        sides[0] = sides[0].following(sides[-1])
    else:
        sides = _edited(sides, _genre_names(new.tags, from_album, rules), rules)
    new = new.with_genres(sides[0])

    write = None
    if content and rules.write and (not rules.undo or _has_ours(content.tags)):
        genres = sides[1]
        if content.joins_lists and genres != in_file:
            genres = genres.as_one_value()
        tags = new.tags._replace(genre_edit=genres.edit)
        if (tags, genres) == (content.tags, in_file):
            record = new.record._replace(in_database=digest(new.tags))
            new = new._replace(record=record)
        elif not new.refusal:
            write = Write(content, tags, list(genres.values))
    if not (rules.write or file is None) or not new.is_unwritten:
        new = new._replace(refusal="")
    if rules.undo and not new.record.in_file:
        new = new._replace(record=Record(), refusal="")
    return TrackPlan(track, old, new, write)


def _has_ours(tags: Tags) -> bool:
    return tags != Tags(tags.subgenre)


def _genre_names(tags: Tags, from_album: str | None, rules: Rules) -> list[str]:
    """The subgenres that the track's genre tag should show, the main one first."""
    own = tags.subgenre.split(";")
    names = own if tags.is_users or from_album is None else [from_album]
    if rules.settings.genre_alternatives and names[0]:
        return [*names, *own, *tags.alternatives]
    return names[:1] if rules.settings.genres == "replace" else names


def _edited(sides: list[Genres], names: Sequence[str], rules: Rules) -> list[Genres]:
    """The database's genres, then the file's, as the option `genres` wants them."""
    mode, taxonomy = rules.settings.genres, rules.taxonomy
    if rules.undo:
        return [Genres(side.own) for side in sides]
    if mode == "keep":
        return [side.following(sides[0]) for side in sides]

    def is_fillable(side: Genres) -> bool:
        return side.shows_ours or all(map(is_filler_genre, side.own))

    wanted = dict.fromkeys(filter(None, map(taxonomy.normalise, names)))
    if mode != "replace":
        own = entries(value for side in sides for value in side.own)
        for present in (*read_genres(own, taxonomy).subgenres, *own):
            wanted.pop(taxonomy.normalise(present), None)
    if mode == "fill" and not all(map(is_fillable, sides)):
        wanted.clear()
    titles = list(map(taxonomy.title, wanted))
    return [side.showing(titles, _HIDDEN[mode]) for side in sides]


def _album_fields(
    album: AlbumRow,
    tracks: Sequence[Track],
    planned: Sequence[Stored],
    own: str,
    shown: str,
    rules: Rules,
) -> dict[str, Any]:
    """The value of each of the album's fields; None where it should have none."""
    tags = [stored.tags for stored in planned]
    name = _first_subgenre(own, rules) or _prevailing(tags, tracks, rules)
    metal = sum(bool(each.subgenre) or each.predicts(UNSURE) for each in tags)
    status = TAGGED if name else UNSURE if 2 * metal >= len(tags) else ""

    genres = album_genres(album, tracks)
    if not any(each.genre_edit.added for each in tags):
        genres = Genres(genres.own)
    elif not rules.undo:
        (genres,) = _edited([genres], [shown], rules)

    texts = {
        ALBUM_SUBGENRE: own or name,
        ALBUM_RECORD: "" if own else name,
        ALBUM_STATUS: status if any(stored.status for stored in planned) else "",
        ALBUM_GENRE_EDIT: genres.edit.text(),
    }
    # beets shows an album's field on every track that lacks it, so a label that
    # the tracks already carry must not stay on their album.
    label = album.fields.get(SUBGENRE)
    if not label or any(track.fields.get(SUBGENRE) == label for track in tracks):
        texts |= dict.fromkeys(FIELDS, "")
    fields: dict[str, Any] = {key: text or None for key, text in texts.items()}
    return fields | {"genres": list(genres.values)}
