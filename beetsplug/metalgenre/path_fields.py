"""The computed fields and the function that path formats may use."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING

from beets import config, ui
from beets.library import Album, Item

from beetsplug.metalgenre import database, settings
from beetsplug.metalgenre.queries import TrackQuery, load_band_tables, load_taxonomy

if TYPE_CHECKING:
    from beets.library import Library

    from beetsplug.metalgenre.database import FiledAlbum


def family_of(model: Item | Album) -> str:
    """Compute `subgenre_family`, which is therefore never out of date."""
    if isinstance(model, Album):
        name = model.get("album_subgenre")
    else:
        name = model.get("subgenre", with_album=False)
    return load_taxonomy().family(_first_name(name)) if name else ""


def title_of(name: str) -> str:
    """Spell a subgenre as the genre tag does, for `%subgenre_title{}`."""
    return load_taxonomy().title(_first_name(name))


def band_subgenre_of(model: Item | Album) -> str:
    """Compute `band_subgenre`. A compilation has its own, and a singleton has none."""
    from metalcore_model.vocabulary import is_placeholder

    lib, band = TrackQuery.library, model.albumartist
    is_singleton = isinstance(model, Item) and model.singleton
    if not lib or is_singleton or model.comp or is_placeholder(band):
        return "" if is_singleton else model.get("album_subgenre", "")
    return _band_subgenre(lib, band, model.mb_albumartistid, lib.revision)


COMPUTED_FIELDS = {"subgenre_family": family_of, "band_subgenre": band_subgenre_of}
FUNCTIONS = {"subgenre_title": title_of}


def check_path_formats(*, is_ready: bool) -> None:
    """Raise a fault in our set-up now, or beets would put its text into paths."""
    # Read as plain values, since a fault in another plugin's options is not ours.
    sections = [
        source.get(key) for source in config.sources for key in ("paths", "convert")
    ]
    formats = str(sections)
    used = [name for name in (*COMPUTED_FIELDS, *FUNCTIONS) if name in formats]
    if not used:
        return
    if not is_ready:
        raise ui.UserError(f"your paths need {used[0]}, but metalgenre is switched off")
    if settings.read_option("taxonomy"):
        load_taxonomy()
    if "band_subgenre" in used and settings.is_chosen("bands"):
        load_band_tables()


def _first_name(names: str) -> str:
    return load_taxonomy().normalise(names.partition(";")[0])


@lru_cache(maxsize=256)  # every track's path asks, several times
def _band_subgenre(lib: Library, band: str, mbid: str, revision: int) -> str:
    from metalcore_model.verdicts import Basis

    albums = database.judged_albums(lib, band)
    if 2 * sum(album.is_metal for album in albums) < len(albums):
        return ""
    named = [album for album in albums if album.subgenre]
    labelled = [album for album in named if Basis.LABELS.value in album.bases]
    if 2 * len(labelled) > len(named):
        return _commonest(labelled)
    # If the table gave no album its name, its rows are a namesake's.
    is_listed = any(Basis.BAND_TABLE.value in a.bases or not a.bases for a in named)
    return (is_listed and _main_style(band, mbid)) or _commonest(named)


def _main_style(band: str, mbid: str) -> str:
    from metalcore_model.vocabulary import TableRows

    rows = TableRows.find(load_band_tables(), [band], mbid=mbid).rows
    return next((name for row in rows for name in row.subgenres), "")


def _commonest(albums: list[FiledAlbum]) -> str:
    """In a tie, the album that was added first decides."""
    counts = Counter(album.subgenre for album in albums)
    return max(counts, key=counts.__getitem__, default="")
