"""Telling when two credits name the same artist."""

import hashlib
import re

from metalcore_model.spelling import compact, fold

_GUEST = re.compile(r"[\s(\[](?:feat|ft|featuring)\b[.\s].*", re.DOTALL)
_ARTICLE = re.compile(r"^the\s|,\s?the$")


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
