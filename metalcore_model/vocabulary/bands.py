"""Which band a track is by. Pooling, folds and `review` all go by this."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from metalcore_model.vocabulary.spelling import compact, fold
from metalcore_model.vocabulary.taxonomy import read_shipped

# Real credits are shorter, and the search for a credit's members takes quadratic time.
MAX_CREDIT_LENGTH = 300

_FEATURING = re.compile(r"[\s(\[](?:feat|ft|featuring)\b[.\s].*", re.DOTALL | re.I)
_ARTICLE = re.compile(r"^the\s|,\s?the$")
_JOINER = re.compile(r"[,;/|]|\s(?:[&+x×–-]|and|with|vs\.?|meets)\s", re.I)  # noqa: RUF001
# "Earth, Wind & Fire" is far more often one name than three.
_NAME_WITH_COMMA = re.compile(r"[^,]+,[^,]+,?\s(?:&|and)\s[^,]+", re.I)
_IN_NAMES = {"&", "and", "with", ",", "-", "+"}
_ENSEMBLE = re.compile(
    r"or[ckq]h?u?est|s[iy]m?n?(?:ph|f)on|(?:ph|f)ilh?armon|choir|chor\b|ensemble|quartet",
    re.I,
)
# As YouTube names an artist's channel.
_CHANNEL = re.compile(r"\s-\sTopic$|\s?VEVO$|\s\(?Official\)?$")
# MusicBrainz's ids for Various Artists, [unknown] and [no artist].
_VARIOUS_ID = "89ad4ac3-39f7-470e-963a-56509c546377"
_PLACEHOLDER_IDS = {
    _VARIOUS_ID,
    "125ec42a-7229-4250-afc5-e057484327fe",
    "eec63d3c-3b81-4ad4-b1e4-7c147d4d2b61",
}
# Other sources put ids of their own into the same fields, and those are left out.
_MUSICBRAINZ_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Credit(NamedTuple):
    """What a track says about who made it.

    The ids are MusicBrainz's. `album_key` is any value that an album's tracks share
    with no others; without one, an album is known by its artist and title.
    """

    artist: str
    album_artist: str = ""
    album: str = ""
    folder: str = ""
    compilation: bool = False
    artist_id: str = ""
    album_artist_id: str = ""
    album_key: int | str | None = None


@dataclass(frozen=True, slots=True)
class Band:
    """Who a track is by. Two are equal if their keys are, however each was typed.

    "Various Artists" and the like are not real, and their key is that of the track's
    album or folder. With one key for them all, they would weigh as one band. With a key
    for each track, an album could land on both sides of a fold.
    """

    key: str
    name: str = field(compare=False)
    is_real: bool = field(default=True, compare=False)


class _Artist(NamedTuple):
    """One name in a credit. The key is empty if it names nobody."""

    name: str
    key: str
    id: str


_NOBODY = _Artist("", "", "")


def artist_key(name: str) -> str:
    """A form of the name that is the same however it was typed.

    Case, accents, punctuation, spaces, "The" and guests ("feat. X") are dropped.
    """
    main = fold(name).strip()
    # The tests for substrings only save time, as a table has thousands of names.
    if "ft" in main or "feat" in main:
        main = _FEATURING.sub("", main).strip()
    bare = _ARTICLE.sub("", main) if "the" in main else main
    return compact(bare).replace("/", "") or main


def artist_hash(name: str) -> str:
    """What a model's card keeps of an artist. A name and its key hash alike."""
    key = artist_key(name).encode(errors="replace")
    return hashlib.sha256(key).hexdigest()[:16]


def is_placeholder(name: str) -> bool:
    """Whether a name stands for nobody, as "Unknown Artist" does."""
    return artist_key(name) in _placeholders()


def is_various(name: str) -> bool:
    """Whether a name stands for several artists, as "Various Artists" does."""
    return _placeholders().get(artist_key(name)) == "various"


@cache
def _placeholders() -> dict[str, str]:
    groups = read_shipped("placeholders.yaml")
    return {artist_key(name): kind for kind, each in groups.items() for name in each}


def musicbrainz_id(text: str) -> str:
    """The MusicBrainz id in a field or an address, or "" if it holds none."""
    found = _MUSICBRAINZ_ID.search(text.lower())
    return found[0] if found else ""


def bands_of(credits: Sequence[Credit]) -> list[Band]:
    """Each track's band: its album artist or, on a compilation or split, its own.

    A band is its MusicBrainz id, or else its name. A name without an id joins the
    namesake that has one, if there is just one. So a track's answer depends only on
    the rest of its album, and on the albums that credit the same name.
    """
    releases: dict[Hashable, list[Credit]] = defaultdict(list)
    for credit in dict.fromkeys(credits):
        releases[_release(credit)].append(credit)
    artists: dict[Credit, _Artist] = {}
    for release in releases.values():
        artists.update(zip(release, _artists_on(release), strict=True))

    ids = defaultdict(set)
    for artist in artists.values():
        if artist.id:
            ids[artist.key].add(artist.id)

    def band(credit: Credit, artist: _Artist) -> Band:
        if not artist.key:
            return Band(_release(credit), credit.artist or credit.album_artist, False)
        namesakes = ids.get(artist.key, ())
        known = artist.id or (min(namesakes) if len(namesakes) == 1 else "")
        return Band(known or artist.key, artist.name)

    bands = {credit: band(credit, artist) for credit, artist in artists.items()}
    return list(map(bands.__getitem__, credits))


def _release(credit: Credit) -> str:
    if credit.album_key is not None:
        return f"album:{credit.album_key}"
    if is_placeholder(credit.album):
        return f"folder:{credit.folder}"
    return f"album:{_artist(credit.album_artist).key}:{artist_key(credit.album)}"


@lru_cache(maxsize=65536)
def _artist(name: str, typed_id: str = "") -> _Artist:
    key, known = artist_key(name), musicbrainz_id(typed_id)
    # There are bands called Unknown and Split, and their ids tell them apart.
    if not key or known in _PLACEHOLDER_IDS or (key in _placeholders() and not known):
        return _NOBODY
    return _Artist(_FEATURING.sub("", name).strip() or name, key, known)


@lru_cache(maxsize=65536)
def _members(name: str) -> frozenset[str]:
    """The keys of those that a joint credit, such as "Sunn O))) & Boris", may name."""
    if len(name) > MAX_CREDIT_LENGTH or _NAME_WITH_COMMA.fullmatch(name):
        return frozenset()
    parts = _JOINER.split(name)
    for joiner in _JOINER.finditer(name):
        parts += name[: joiner.start()], name[joiner.end() :]
    return frozenset(map(artist_key, parts)) - {""}


def credited_names(credit: str) -> list[str]:
    """List the bands that a credit may stand for, as a joint one or a channel's name.

    "Simon & Garfunkel" is one act, so a joint credit counts only if it goes on to an
    ensemble, or has a separator that no name would have.
    """
    credit = credit[:MAX_CREDIT_LENGTH]
    if (channel := _CHANNEL.sub("", credit)) != credit:
        return [channel]
    joiner = _JOINER.search(credit)
    if not joiner or _NAME_WITH_COMMA.fullmatch(credit):
        return []
    is_joint = joiner[0].strip().lower() not in _IN_NAMES or _ENSEMBLE.search(
        credit, joiner.end()
    )
    return [credit[: joiner.start()].strip()] if is_joint else []


def _artists_on(release: list[Credit]) -> Iterable[_Artist]:
    """Whose each track of one album or folder is."""
    performers = [_artist(credit.artist, credit.artist_id) for credit in release]
    by_key = {each.key: each for each in sorted(set(performers)) if each.key}
    sole = _sole_performer(by_key)
    for credit, performer in zip(release, performers, strict=True):
        owner = _artist(credit.album_artist, credit.album_artist_id)
        if performer.key == owner.key != "":
            yield performer if performer.id else performer._replace(id=owner.id)
        elif owner.key in _members(performer.name):
            yield owner
        elif _is_mixed(credit):
            # A compilation's album artist is often its label.
            yield performer if performer.key or credit.compilation else owner
        elif not owner.key:
            yield sole if sole.key and performer.key != sole.key else performer
        elif performer.key and (not sole.key or _are_apart(performer, owner)):
            yield performer
        else:
            yield owner


def _sole_performer(performers: dict[str, _Artist]) -> _Artist:
    """The one who is on every track that names anybody, alone or with guests."""
    shortest = min(performers, key=len, default="")
    if all(shortest in (key, *_members(each.name)) for key, each in performers.items()):
        return performers.get(shortest, _NOBODY)
    return _NOBODY


def _is_mixed(credit: Credit) -> bool:
    """Whether a track is on a compilation or no album, beside unrelated tracks."""
    return (
        credit.compilation
        or credit.album_artist_id == _VARIOUS_ID
        or is_various(credit.album_artist)
        or is_placeholder(credit.album)
    )


def _are_apart(performer: _Artist, owner: _Artist) -> bool:
    """Whether an album's only performer differs from its artist in more than name."""
    if performer.key in _members(owner.name):
        return True
    return bool(performer.id and owner.id) and performer.id != owner.id
