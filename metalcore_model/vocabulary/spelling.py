"""Forms of a text in which differences of spelling disappear."""

import re
import unicodedata

# Letters that Unicode does not decompose into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "æ": "ae", "œ": "oe", "ð": "d", "đ": "d", "þ": "th", "ł": "l", "ı": "i"}  # noqa: RUF001
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+|/")
_NOT_IN_A_WORD = bytes(code for code in range(128) if not _WORD.match(chr(code)))
# Unicode normalises the Greek question mark, U+037E, to a semicolon.
_NOT_IN_A_NAME = re.compile(r"[\s/;\u037e\x00-\x1f\x7f-\x9f]+")


def fold(text: str) -> str:
    """Remove case and accents: "Motörhead" becomes "motorhead"."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return _ACCENTS.sub("", decomposed).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """The folded words of a text. A slash is one too: it makes one genre into two."""
    return _WORD.findall(fold(text).replace("&", " and "))


def compact(text: str) -> str:
    """The words run together, so that "Death-Metal" equals "DeathMetal"."""
    if text.isascii():
        plain = text.lower().replace("&", "and").encode()
        return plain.translate(None, _NOT_IN_A_WORD).decode()
    return "".join(words(text))


def clean_name(text: str) -> str:
    """Lower-case a name, without the characters that split a list in a file's tags."""
    # Text pasted from a web page can hold invisible characters, which no model stores.
    visible = "".join(filter(str.isprintable, _NOT_IN_A_NAME.sub(" ", text)))
    return " ".join(unicodedata.normalize("NFC", visible.lower()).split())
