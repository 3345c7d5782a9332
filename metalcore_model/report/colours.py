"""One colour for each subgenre, and a short code for where colour is not enough."""

import math
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import chain, count, product

from metalcore_model.vocabulary import NO_SUBGENRE, NOT_METAL, SILENCE, Taxonomy

UNSURE = "unsure"
BLANKS = NO_SUBGENRE, UNSURE  # no view shows both

# Mid-tones, so that each shows on white and on black. Related styles share a hue.
_CHOSEN = {
    "black metal": "#5b5fd6",
    "death metal": "#d3322b",
    "deathcore": "#a8326e",
    "doom metal": "#23795a",
    "folk metal": "#4cc382",
    "gothic metal": "#8446a8",
    "grindcore": "#9c5f2c",
    "heavy metal": "#e3b520",
    "industrial metal": "#527f9c",
    "melodic death metal": "#f5988a",
    "metalcore": "#ee6fb8",
    "nu metal": "#b94fe0",
    "power metal": "#3d9df2",
    "progressive metal": "#22b8c4",
    "sludge metal": "#7d7a2e",
    "stoner metal": "#9fbf36",
    "symphonic metal": "#b3a2f7",
    "thrash metal": "#f27d18",
    NOT_METAL: "#85858c",
    **dict.fromkeys(BLANKS, "#b4b4ba"),
    SILENCE: "#55555c",
}
_CLEARANCE = 42  # in RGB, between a chosen colour and any other
_SHADES = 8  # for the relatives of one chosen subgenre
_MARKS = {NOT_METAL: "--", SILENCE: "..", **dict.fromkeys(BLANKS, "??")}

_shipped_taxonomy = cache(Taxonomy.load)


@cache
def colour(name: str) -> str:
    """The subgenre's colour as "#rrggbb": its own, or a shade near its relative's."""
    if name in _CHOSEN:
        return _CHOSEN[name]
    taxonomy = _shipped_taxonomy()
    family = (n for n in _CHOSEN if taxonomy.family(n) == taxonomy.family(name))
    relatives = *taxonomy.lineage(name), *family
    shades = _shades(next((each for each in relatives if each in _CHOSEN), None))
    return "#" + shades[zlib.crc32(name.encode(errors="replace")) % len(shades)].hex()


@cache
def _shades(relative: str | None) -> list[bytes]:
    """Colours that pass for no chosen one; with a `relative`, those most its own."""
    chosen = {name: bytes.fromhex(text[1:]) for name, text in _CHOSEN.items()}
    found = []
    for shade in map(bytes, product(range(36, 240, 24), repeat=3)):
        gaps = {name: math.dist(shade, each) for name, each in chosen.items()}
        if min(gaps.values()) > _CLEARANCE and max(shade) > 100:
            found.append((gaps.pop(relative or "", 0) - min(gaps.values()), shade))
    nearest = [shade for lead, shade in sorted(found) if lead < 0]
    return nearest[:_SHADES] if relative else nearest


def ink(name: str) -> str:
    """Black or white, whichever has more contrast on the subgenre's colour."""
    red, green, blue = ((byte / 255) ** 2.2 for byte in bytes.fromhex(colour(name)[1:]))
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#000000" if luminance > 0.18 else "#ffffff"


def codes(names: Iterable[str]) -> dict[str, str]:
    """A distinct code of two ASCII characters (more if they run out) for each name.

    Names with a chosen colour keep the same code whatever they are shown with.
    """
    wanted = set(names)
    assigned = dict(_MARKS)
    for name in chain(_CHOSEN, sorted(wanted)):
        if name not in assigned:
            taken = set(assigned.values())
            assigned[name] = next(c for c in _candidates(name) if c not in taken)
    return {name: assigned[name] for name in sorted(wanted)}


def _candidates(name: str) -> Iterable[str]:
    """Codes in order of preference: "melodic death metal" MD, "deathcore" Dc."""
    kept = (c if c.isascii() and c.isalnum() else " " for c in name)
    words = [word for word in "".join(kept).split() if word != "metal"] or ["x"]
    first, *others = words
    seconds = [word[0].upper() for word in others]
    if first.endswith("core"):
        seconds.append("c")
    endings = chain(seconds, first[1:], map(str, count(1)))
    return (first[0].upper() + ending for ending in endings)
