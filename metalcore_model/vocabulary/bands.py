"""Telling when two credits name the same artist."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from metalcore_model.vocabulary.spelling import compact, fold

_GUEST = re.compile(r"[\s(\[](?:feat|ft|featuring)\b[.\s].*", re.DOTALL)
_ARTICLE = re.compile(r"^the\s|,\s?the$")
_VARIOUS = {"variousartists", "various", "va"}
_PLACEHOLDERS = {"unknown", "unknownartist", "noartist", "unknownalbum", "untitled"}


class Credit(NamedTuple):
    """What a track says about who made it."""

    artist: str
    album_artist: str
    album: str
    folder: str
    compilation: bool = False


@lru_cache(maxsize=4096)
def artist_key(name: str) -> str:
    """A form of the name that is the same however it was typed.

    Case, accents, punctuation, spaces, "The" and guests ("feat. X") are dropped.
    """
    main = _GUEST.sub("", fold(name).strip()).strip()
    return compact(_ARTICLE.sub("", main)).replace("/", "") or main


def artist_hash(name: str) -> str:
    """What a model's card keeps of an artist. A name and its key hash alike."""
    key = artist_key(name).encode(errors="replace")
    return hashlib.sha256(key).hexdigest()[:16]


def artist_groups(credits: Sequence[Credit]) -> list[str]:
    """For each track, a key that it shares with all tracks by the same band.

    That is the album artist, except on compilations and splits. Tracks without any
    artist are grouped by album or folder: one group for them all would weigh as one
    band, and a group each would put an album on both sides of a fold.
    """
    releases = [_release(credit) for credit in credits]
    performers = defaultdict(set)
    for credit, release in zip(credits, releases, strict=True):
        if performer := _known(credit.artist):
            performers[release].add(performer)
    return [
        _group(credit, performers[release]) or release
        for credit, release in zip(credits, releases, strict=True)
    ]


def _known(name: str) -> str:
    key = artist_key(name)
    return "" if key in _PLACEHOLDERS or key in _VARIOUS else key


def _release(credit: Credit) -> str:
    if album := _known(credit.album):
        return f"album:{_known(credit.album_artist)}:{album}"
    return f"folder:{credit.folder}"


def _group(credit: Credit, performers: set[str]) -> str:
    performer, owner = _known(credit.artist), _known(credit.album_artist)
    if not performer:
        sole_performer = next(iter(performers)) if len(performers) == 1 else ""
        return owner or sole_performer
    if not owner or credit.compilation:
        return performer
    # "Sunn O))) & Boris" on an album by Sunn O))) is a guest appearance.
    if performer.startswith(owner):
        return owner
    is_split = performer in owner or len(performers) > 1
    return performer if is_split else owner
