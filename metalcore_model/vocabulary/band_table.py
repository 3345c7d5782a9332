"""Band tables: the subgenres that a file lists for a band, an era or an album."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from metalcore_model.errors import LabelError
from metalcore_model.vocabulary.bands import artist_key, is_placeholder, musicbrainz_id
from metalcore_model.vocabulary.eras import Era, read_eras
from metalcore_model.vocabulary.genre_tags import (
    Reading,
    is_other_music,
    read_cell,
    read_labels,
    read_typed,
)
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.table_file import Row, read_rows, read_text
from metalcore_model.vocabulary.taxonomy import DATA, NOT_METAL, Taxonomy

SHIPPED_TABLE = DATA / "bands.csv"
MAX_ROWS_NAMED = 20
MAX_TITLE_LENGTH = 300
# With more than this share of bands that play other music, a table is a general list.
MAX_OTHER_MUSIC = 0.2

_EDITION_WORD = (
    r"\b(?:remaster\w*|re-?issue\w*|re-?release\w*|edition|version|deluxe|expanded"
    r"|anniversary|bonus|limited|digipac?k|explicit|ep|(?:dis[ck]|cd) ?\d+)\b"
)
_EDITION = re.compile(
    rf"[(\[](?=[^()\[\]]*{_EDITION_WORD}).*|\s[-–—]\s(?=[^-–—]*{_EDITION_WORD}).*"  # noqa: RUF001
    r"|\s(?:remastered|\w+ edition|(?:dis[ck]|cd) ?\d+)$",
    re.I | re.DOTALL,
)
_BRACKETS = re.compile(r"[(\[].*", re.DOTALL)
# Discogs tells namesakes apart as "Venom (8)", and collectors as "Pentagram (US)".
_SUFFIX = re.compile(r"(?<=.)[(\[][^()\[\]]+[)\]]\W*$")
_MAY_VARY = re.compile(r"[,)\]\x80-\U0010ffff]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_UNCLEAR = "is not used: {!r} may or may not be metal; name a subgenre, or 'not metal'"
_SAVE_AS_UTF_8 = "if its letters are wrong, save the file as UTF-8"


class Listing(NamedTuple):
    """What one row of a table says. `table` is None for the shipped one.

    `metal` is False for "not metal", and True with no subgenres for plain "metal".
    `artist`, `album` and `years` are the row's cells, as they were typed.
    `is_label` marks a row whose source is "user", as those of exported labels are.
    """

    subgenres: tuple[str, ...]
    metal: bool
    is_shared_name: bool
    table: Path | None
    line: int
    artist: str
    album: str
    years: str
    eras: tuple[Era, ...] = ()
    mbid: str = ""
    is_label: bool = False

    def __str__(self) -> str:
        subject = ", ".join(filter(None, (self.artist, self.album, self.years)))
        if self.table is None:
            return f"the shipped, model-labelled band table ({subject})"
        return f"{self.table.name}, line {self.line} ({subject})"


# A band's rows under each form of an album's title: whole, and without its edition.
_Albums = dict[tuple[int, str], list[Row]]
_NO_ALBUM = 0, ""


def _by_album(rows: list[Row]) -> _Albums:
    """One band's rows by album, in order, without flawed ones and mere repeats."""
    distinct: dict[tuple[str, ...], Row] = {}
    for row in sorted(rows):
        if not row.flaw:
            distinct.setdefault((row.album, row.label, row.years), row)
    albums: _Albums = defaultdict(list)
    for row in distinct.values():
        for key in _title_keys(row.album)[:2]:
            albums[key].append(row)
    # Several rows that each claim the whole band are those of namesakes.
    if sum(not row.years for row in albums[_NO_ALBUM]) > 1:
        albums[_NO_ALBUM] = _as_shared(albums[_NO_ALBUM])
    return albums


def _as_shared(rows: list[Row]) -> list[Row]:
    return [row._replace(shared_name="yes") for row in rows]


def _title_keys(title: str) -> list[tuple[int, str]]:
    """The keys of a title as it stands, without its edition, and without brackets.

    Rows have only the first two, or "(Part I)" would match "(Part II)".
    """
    start = title[:MAX_TITLE_LENGTH]
    forms = (0, title), (1, _EDITION.sub("", start)), (1, _BRACKETS.sub("", start))
    return [(kind, compact(form) or compact(title) or title) for kind, form in forms]


def _nearest(rows: list[Row], year: int) -> list[Row]:
    """The rows that are nearest to a year, or all of them for no year."""
    if not year or len(rows) < 2:
        return rows

    def distance(row: Row) -> float:
        # A row without years covers what the eras leave, or is another band altogether.
        default = 0 if row.is_shared_name else 0.5
        return min((era.distance(year) for era in _eras(row)), default=default)

    nearest = min(map(distance, rows))
    return [row for row in rows if distance(row) == nearest]


def _eras(row: Row) -> tuple[Era, ...]:
    try:
        return read_eras(row.years)
    except LabelError as error:
        # Beside an album's title, the column may hold a date in any form.
        if row.album:
            return ()
        raise LabelError(f"line {row.line}: {error}") from error


def _other_keys(name: str) -> list[str]:
    """Keys for other spellings: "Motoerhead", "Osbourne, Ozzy", or with no suffix."""
    bare = unicodedata.normalize("NFC", _SUFFIX.sub("", name[:MAX_TITLE_LENGTH]))
    turned = " ".join(reversed(bare.split(",", 1)))
    spellings = dict.fromkeys((bare, turned, bare.lower().translate(_UMLAUTS)))
    return list(filter(None, dict.fromkeys(map(artist_key, spellings))))


def has_suffix(name: str) -> bool:
    """Whether a name is marked as one of several bands', as "Pentagram (US)" is."""
    return bool(_SUFFIX.search(name[:MAX_TITLE_LENGTH]))


def _damaged_key(name: str) -> str:
    """The key of a name without its accented letters, which some tables have lost."""
    whole = unicodedata.normalize("NFC", name)
    rest = whole.encode("ascii", "ignore").decode()
    return artist_key(rest) if 2 * len(compact(rest)) > len(compact(whole)) else ""


class BandTable:
    """A table's rows by band. A row's subgenres are only read once it is looked up."""

    def __init__(self, path: Path | None, taxonomy: Taxonomy) -> None:
        self.path = path
        self._taxonomy = taxonomy
        self._subgenres = frozenset(taxonomy.names)
        self._looked_up: dict[str, _Albums] = {}
        self._unclear: set[Row] = set()
        text, self._is_guessed = (
            read_text(path) if path else (SHIPPED_TABLE.read_text("utf-8"), False)
        )
        self.rows = list(read_rows(text))
        if all(row.flaw for row in self.rows):
            raise LabelError("no row has both an artist and a subgenre")
        # A row with an id is found by nothing else.
        self._by_key: dict[str, list[Row]] = defaultdict(list)
        for row in self.rows:
            mbid = row.mbid and musicbrainz_id(row.mbid)
            self._by_key[artist_key(mbid or row.artist)].append(row)
        self._by_key.pop("", None)
        self._band_count = len(self._by_key)
        for row in self.rows:
            if row.other_names and not musicbrainz_id(row.mbid):
                for key in set(map(artist_key, row.other_names.split(";"))) - {""}:
                    self._by_key[key].append(row)
            if row.years:
                # Years that make no sense are refused now, not in the middle of a run.
                _eras(row)

    def __len__(self) -> int:
        """The number of bands. Namesakes count as one, unless their ids differ."""
        return self._band_count

    def find(
        self,
        band: str,
        album: str = "",
        year: int = 0,
        *,
        mbid: str = "",
        members: Sequence[str] = (),
    ) -> tuple[Listing, ...]:
        """Find the candidates for a band's album, in the table's order.

        The album's own rows outrank the band's, and of those the era nearest to the
        year does. So with no album and no year, these are all the band's own rows.
        A joint credit without rows has those of the `members` that it names.
        """
        names = () if is_placeholder(band) else (band,)
        rows = self.match(names, mbid, album, year)
        listings = [each for row in rows for each in self._listings(row)]
        if rows or not members:
            return tuple(listings)
        # beets lists guests among the members, but a credit's key has none.
        credited = [name for name in members if artist_key(name) in artist_key(band)]
        found = [each for name in credited for each in self.find(name, album, year)]
        return tuple(dict.fromkeys([each for each in found if each.album] or found))

    def match(
        self, names: Sequence[str], mbid: str, album: str, year: int
    ) -> list[Row]:
        """Find the album's rows under the id or a name, or else the band's."""
        bands = [self._albums(each) for each in (musicbrainz_id(mbid), *names) if each]
        titles = _title_keys(album) if album else []
        found = [band.get(title) for band in bands for title in titles]
        found += [band[_NO_ALBUM] for band in bands]
        return _nearest(next(filter(None, found), []), year)

    def warnings(self, names: Iterable[str] = ()) -> list[str]:
        """Name the rows that are lost, among them any that `find` could not read.

        `names` are the library's artists and albums. They are only gone through where
        the encoding is a guess, to tell which rows it may have garbled.
        """
        if self.path is None:
            return []
        lost = {row.line: _UNCLEAR.format(row.label[:60]) for row in self._unclear}
        known = (
            {key for name in names for key in (artist_key(name), *_other_keys(name))}
            if self._is_guessed
            else set()
        )
        for row in self.rows:
            if flaw := row.flaw:
                lost[row.line] = flaw
            elif self._is_guessed:
                for name in (row.album, row.artist):
                    if not name.isascii() and artist_key(name) not in known:
                        lost[row.line] = (
                            f"matches nothing: {name[:60]!r}; {_SAVE_AS_UTF_8}"
                        )
        return _name_rows(self.path, lost)

    def _albums(self, band: str) -> _Albums:
        """The rows under an id, or under the nearest spelling of a name."""
        if band not in self._looked_up:
            rows = self._by_key.get(artist_key(band))
            self._looked_up[band] = _by_album(rows or self._respelled(band))
        return self._looked_up[band]

    def _respelled(self, band: str) -> list[Row]:
        keys = _other_keys(band) if _MAY_VARY.search(band) else [artist_key(band)]
        if self.path and not band.isascii():
            keys.append(_damaged_key(band))
        indexes = self._by_key, self._by_other_key
        rows = next((each[key] for each in indexes for key in keys if key in each), [])
        names = band, *(row.artist for row in rows)
        return _as_shared(rows) if any(map(has_suffix, names)) else rows

    @cached_property
    def _by_other_key(self) -> dict[str, list[Row]]:
        index = defaultdict(list)
        for row in self.rows:
            if _MAY_VARY.search(row.artist) and not musicbrainz_id(row.mbid):
                for key in _other_keys(row.artist):
                    index[key].append(row)
        return index

    @cached_property
    def _is_metal_list(self) -> bool:
        sample = self.rows[:: 1 + len(self.rows) // 200]
        labels = [row.label for row in sample if not row.album and not row.years]
        others = sum(is_other_music(label, self._taxonomy) for label in labels)
        return others <= MAX_OTHER_MUSIC * len(labels)

    def _read(self, row: Row) -> list[Reading]:
        names = tuple(dict.fromkeys(row.label.split("; ")))
        if self._subgenres.issuperset(names):
            return [Reading(True, named=names)]
        if row.is_label or row.label == NOT_METAL:
            # A label is read as it was when the user typed it, and is never corrected.
            with suppress(LabelError):
                names = read_typed(row.label, self._taxonomy).subgenres
                return [Reading(bool(names), named=names)]
        return read_cell(row.label, self._taxonomy, self._is_metal_list)

    def _listings(self, row: Row) -> Iterator[Listing]:
        if not (readings := self._read(row)):
            self._unclear.add(row)
        mbid = musicbrainz_id(row.mbid)
        is_shared = row.is_shared_name and not mbid
        cells = row.line, row.artist, row.album, row.years, _eras(row), mbid
        for each in readings:
            yield Listing(
                each.named, bool(each.metal), is_shared, self.path, *cells, row.is_label
            )


def load_band_table(path: Path | None, taxonomy: Taxonomy) -> BandTable:
    """Read a user's table, or for None the shipped one."""
    try:
        return BandTable(path, taxonomy)
    except LabelError as error:
        raise LabelError(f"{path or SHIPPED_TABLE}: {error}") from error


def read_label_file(
    path: Path, taxonomy: Taxonomy, tracks: Sequence[tuple[str, str, str, int, str]]
) -> tuple[list[str], list[str]]:
    """Give each track its label as it was typed, or "", and list the unused rows.

    A track is an artist, album artist, album, year and its band's mbid.
    """
    labels = {}
    used: set[tuple[str, ...]] = set()
    table = load_band_table(path, taxonomy)
    for track in dict.fromkeys(tracks):
        *names, album, year, mbid = track
        rows = table.match(names, mbid, album, year)
        labels[track] = _sole_label(rows, path, taxonomy)
        used.update(map(_subject, rows[:1]))
    # A row that only repeats a used one is not reported.
    unused = [row for row in table.rows if row.flaw or _subject(row) not in used]
    causes = {row.line: _why_unused(row) for row in unused}
    return [labels[track] for track in tracks], _name_rows(path, causes)


def _name_rows(path: Path, causes: dict[int, str]) -> list[str]:
    """A message for each of the first few lines that have a cause."""
    named = [f"line {line} {causes[line]}" for line in sorted(causes)[:MAX_ROWS_NAMED]]
    if len(causes) > len(named):
        named.append(f"and {len(causes) - len(named):,} more such rows")
    return [f"{path.name}: {message}" for message in named]


def _sole_label(rows: list[Row], path: Path, taxonomy: Taxonomy) -> str:
    """The first row's. The sound cannot choose among labels, so rivals must agree."""
    if not rows:
        return ""
    first = rows[0]
    said = read_labels([first.label], taxonomy)
    for row in rows:
        other = read_labels([row.label], taxonomy)
        is_rival = row.album or row.years == first.years
        if is_rival and (other.metal, other.subgenres) != (said.metal, said.subgenres):
            raise LabelError(
                f"{path}: line {row.line}: {row.artist!r} is {row.label!r} here but"
                f" {first.label!r} on line {first.line}; name the albums or the"
                " years, or put both subgenres in one cell"
            )
    return first.label


def _subject(row: Row) -> tuple[str, ...]:
    return artist_key(row.artist), compact(row.album), row.years, row.mbid


def _why_unused(row: Row) -> str:
    subject = " - ".join(filter(None, (row.artist, row.album)))
    cure = "" if subject.isascii() else f"; {_SAVE_AS_UTF_8}"
    return row.flaw or f"labels no track: {subject}{cure}"
