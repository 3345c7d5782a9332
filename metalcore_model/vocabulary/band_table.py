"""Band tables: the subgenres that a file lists for a band, an era or an album."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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
)
from metalcore_model.vocabulary.spelling import compact
from metalcore_model.vocabulary.table_file import (
    ALBUM,
    ARTIST,
    MBID,
    OTHER_NAMES,
    YEARS,
    Cells,
    Row,
    as_row,
    cell_text,
    read_rows,
    read_text,
)
from metalcore_model.vocabulary.taxonomy import NOT_METAL, Taxonomy

SHIPPED_TABLE = Path(__file__).parents[1] / "data" / "bands.csv"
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


class _Rows:
    """The usable rows under one name or id, without any that repeat an earlier one."""

    def __init__(self, rows: Iterable[Row], is_shared: bool) -> None:
        self.is_shared = is_shared
        self._of_band: list[Row] = []
        self._of_albums: list[Row] = []
        distinct: dict[tuple[str, ...], Row] = {}
        for row in sorted(rows):
            if not _flaw(row):
                distinct.setdefault(row[2:5], row)
        for row in distinct.values():
            (self._of_albums if row.album else self._of_band).append(row)
        # Several rows that each claim the whole band are those of namesakes.
        self.has_rivals = sum(not row.years for row in self._of_band) > 1

    @cached_property
    def _by_title(self) -> tuple[dict[str, list[Row]], dict[str, list[Row]]]:
        whole, bare = defaultdict(list), defaultdict(list)
        for row in self._of_albums:
            whole[_title_key(row.album)].append(row)
            bare[_without(_EDITION, row.album)].append(row)
        return whole, bare

    def for_album(self, title: str, year: int) -> list[Row]:
        """The rows of this very title, or else of the same album in another edition."""
        if not self._of_albums:
            return []
        whole, bare = self._by_title
        rows = whole.get(_title_key(title)) or bare.get(_without(_EDITION, title))
        # Only the track's title may lose all its brackets. If the rows' did too,
        # "(Part I)" would match "(Part II)".
        return _nearest(rows or bare.get(_without(_BRACKETS, title), []), year)

    def for_year(self, year: int) -> list[Row]:
        return _nearest(self._of_band, year)


_NO_ROWS = _Rows((), False)


def _title_key(title: str) -> str:
    return compact(title) or title.strip()


def _without(suffix: re.Pattern[str], title: str) -> str:
    return _title_key(suffix.sub("", title[:MAX_TITLE_LENGTH]).strip() or title)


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


def _flaw(row: Row) -> str:
    """Why a row cannot be used, if it cannot."""
    if not row.artist:
        return "has no artist"
    if not any(map(str.isalnum, row.label)):
        return "has no subgenre"
    if _has_digit(row.mbid) and not musicbrainz_id(row.mbid):
        return "has an mbid that is no MusicBrainz id"
    return ""


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _other_keys(name: str) -> list[str]:
    """Keys for other spellings: "Motoerhead", "Osbourne, Ozzy", or with no suffix."""
    bare = unicodedata.normalize("NFC", _SUFFIX.sub("", name[:MAX_TITLE_LENGTH]))
    turned = " ".join(reversed(bare.split(",", 1)))
    spellings = dict.fromkeys((bare, turned, bare.lower().translate(_UMLAUTS)))
    return list(filter(None, dict.fromkeys(map(artist_key, spellings))))


def _damaged_key(name: str) -> str:
    """The key of a name without its accented letters, which some tables have lost."""
    whole = unicodedata.normalize("NFC", name)
    rest = whole.encode("ascii", "ignore").decode()
    return artist_key(rest) if 2 * len(compact(rest)) > len(compact(whole)) else ""


class BandTable:
    """A table's rows by band. A row is only read closely once it is looked up."""

    def __init__(self, path: Path | None, taxonomy: Taxonomy) -> None:
        self.path = path
        self._taxonomy = taxonomy
        self._subgenres = frozenset(taxonomy.names)
        self._looked_up: dict[str, _Rows] = {}
        self._readings = {NOT_METAL: [Reading(False)]}
        self._unclear: set[Row] = set()
        text, self._is_guessed = (
            read_text(path) if path else (SHIPPED_TABLE.read_text("utf-8"), False)
        )
        self._cells = list(read_rows(text))
        if all(map(_flaw, self.rows())):
            raise LabelError("no row has both an artist and a subgenre")
        self._by_id: dict[str, list[Cells]] = defaultdict(list)
        self._by_key: dict[str, list[Cells]] = defaultdict(list)
        for cells in self._cells:
            if cells[MBID] and (mbid := musicbrainz_id(cells[MBID])):
                self._by_id[mbid].append(cells)
            else:
                self._by_key[artist_key(cells[ARTIST])].append(cells)
        self._by_key.pop("", None)
        self._band_count = len(self._by_key) + len(self._by_id)
        for cells in self._cells:
            if cells[OTHER_NAMES] and not musicbrainz_id(cells[MBID]):
                for key in set(map(artist_key, cells[OTHER_NAMES].split(";"))) - {""}:
                    self._by_key[key].append(cells)
        # Years that make no sense are refused now, not in the middle of a run.
        dated = (
            {c[YEARS]: c for c in self._cells if c[YEARS] and not cell_text(c[ALBUM])}
            if path
            else {}
        )
        for cells in dated.values():
            _eras(as_row(cells))

    def __len__(self) -> int:
        """The number of bands. Namesakes count as one, unless their ids differ."""
        return self._band_count

    def rows(self) -> Iterator[Row]:
        """Every row that holds anything, in the file's order."""
        return (row for row in map(as_row, self._cells) if any(row[1:]))

    def find(
        self,
        band: str,
        album: str = "",
        year: int = 0,
        *,
        mbid: str = "",
        members: Sequence[str] = (),
    ) -> tuple[Listing, ...]:
        """The candidates for a band's album, in the table's order.

        The album's own rows outrank the band's, and of those the era nearest to the
        year does. So with no album and no year, these are all the band's own rows.
        A joint credit without rows has those of the `members` that it names.
        """
        names = () if is_placeholder(band) else (band,)
        group, rows = self.match(names, mbid, album, year)
        listings = [each for row in rows for each in self._listings(row, group)]
        if rows or not members:
            return tuple(listings)
        # beets lists guests among the members, but a credit's key has none.
        credited = [name for name in members if artist_key(name) in artist_key(band)]
        found = [each for name in credited for each in self.find(name, album, year)]
        return tuple(dict.fromkeys([each for each in found if each.album] or found))

    def match(
        self, names: Sequence[str], mbid: str, album: str, year: int
    ) -> tuple[_Rows, list[Row]]:
        """The album's rows under the id or a name, or else the band's."""
        groups = list(map(self._rows_of, filter(None, (musicbrainz_id(mbid), *names))))
        for group in groups:
            if rows := group.for_album(album, year):
                return group, rows
        for group in groups:
            if rows := group.for_year(year):
                return group, rows
        return _NO_ROWS, []

    def warnings(self, names: Iterable[str] = ()) -> list[str]:
        """Messages on rows that are lost, among them any that `find` could not read.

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
        for row in self.rows():
            if flaw := _flaw(row):
                lost[row.line] = flaw
            elif self._is_guessed:
                for name in (row.album, row.artist):
                    if not name.isascii() and artist_key(name) not in known:
                        lost[row.line] = (
                            f"matches nothing: {name[:60]!r}; {_SAVE_AS_UTF_8}"
                        )
        causes = [f"line {line} {lost[line]}" for line in sorted(lost)[:MAX_ROWS_NAMED]]
        if len(lost) > len(causes):
            causes.append(f"{len(lost) - len(causes):,} more rows are not used")
        return [f"{self.path.name}: {cause}" for cause in causes]

    def _rows_of(self, band: str) -> _Rows:
        """The rows under an id, or under the nearest spelling of a name."""
        if band not in self._looked_up:
            exact = self._by_id.get(band) or self._by_key.get(artist_key(band))
            rows = list(map(as_row, exact or self._respelled(band)))
            names = () if exact else (band, *(row.artist for row in rows))
            self._looked_up[band] = _Rows(rows, any(map(_SUFFIX.search, names)))
        return self._looked_up[band]

    def _respelled(self, band: str) -> Sequence[Cells]:
        keys = _other_keys(band) if _MAY_VARY.search(band) else [artist_key(band)]
        if self.path and not band.isascii():
            keys.append(_damaged_key(band))
        indexes = self._by_key, self._by_other_key
        return next((each[key] for each in indexes for key in keys if key in each), ())

    @cached_property
    def _by_other_key(self) -> dict[str, list[Cells]]:
        index = defaultdict(list)
        for cells in self._cells:
            if _MAY_VARY.search(cells[ARTIST]) and not musicbrainz_id(cells[MBID]):
                for key in _other_keys(cells[ARTIST]):
                    index[key].append(cells)
        return index

    @cached_property
    def _is_metal_list(self) -> bool:
        sample = map(as_row, self._cells[:: 1 + len(self._cells) // 200])
        labels = [row.label for row in sample if not row.album and not row.years]
        others = sum(is_other_music(label, self._taxonomy) for label in labels)
        return others <= MAX_OTHER_MUSIC * len(labels)

    def _read(self, label: str) -> list[Reading]:
        if label not in self._readings:
            names = tuple(dict.fromkeys(label.split("; ")))
            self._readings[label] = (
                [Reading(True, named=names)]
                if self._subgenres.issuperset(names)
                else read_cell(label, self._taxonomy, self._is_metal_list)
            )
        return self._readings[label]

    def _listings(self, row: Row, group: _Rows) -> Iterator[Listing]:
        if not (readings := self._read(row.label)):
            self._unclear.add(row)
        mbid = musicbrainz_id(row.mbid)
        is_shared = not mbid and (
            row.is_shared_name
            or group.is_shared
            or (group.has_rivals and not row.album)
        )
        cells = row.line, row.artist, row.album, row.years, _eras(row), mbid
        for each in readings:
            yield Listing(
                each.named, bool(each.metal), is_shared, self.path, *cells, row.is_label
            )


def load_band_table(path: Path | None, taxonomy: Taxonomy) -> BandTable:
    """Read a user's table, or for None the shipped one."""
    with _naming(path or SHIPPED_TABLE):
        return BandTable(path, taxonomy)


class FileLabels(NamedTuple):
    """Each track's label as it was typed, or "", and the rows that were not used.

    `unused` holds the line and the cause for the first few of `unused_count` rows.
    """

    labels: list[str]
    unused: list[tuple[int, str]]
    unused_count: int


def read_label_file(
    path: Path,
    taxonomy: Taxonomy,
    tracks: Sequence[tuple[str, str, str, int] | tuple[str, str, str, int, str]],
) -> FileLabels:
    """Label tracks from a band table.

    Each is an artist, album artist, album and year, and may end with its band's mbid.
    """
    labels = {}
    used: set[tuple[str, ...]] = set()
    with _naming(path):
        table = BandTable(path, taxonomy)
        for track in dict.fromkeys(tracks):
            _, rows = table.match(track[:2], "".join(track[4:]), track[2], track[3])
            labels[track] = _sole_label(rows, taxonomy)
            used.update(map(_subject, rows[:1]))
    # A row that only repeats a used one is not reported.
    unused = [row for row in table.rows() if _flaw(row) or _subject(row) not in used]
    return FileLabels(
        list(map(labels.__getitem__, tracks)),
        [(row.line, _why_unused(row)) for row in unused[:MAX_ROWS_NAMED]],
        len(unused),
    )


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except LabelError as error:
        raise LabelError(f"{path}: {error}") from error


def _sole_label(rows: list[Row], taxonomy: Taxonomy) -> str:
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
                f"line {row.line}: {row.artist!r} is {row.label!r} here but"
                f" {first.label!r} on line {first.line}; name the albums or the"
                " years, or put both subgenres in one cell"
            )
    return first.label.strip('"')


def _subject(row: Row) -> tuple[str, ...]:
    return artist_key(row.artist), _title_key(row.album), row.years, row.mbid


def _why_unused(row: Row) -> str:
    subject = " - ".join(filter(None, (row.artist, row.album)))
    cure = "" if subject.isascii() else f"; {_SAVE_AS_UTF_8}"
    return _flaw(row) or f"labels no track: {subject}{cure}"
