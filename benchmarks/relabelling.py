"""Changing and selecting subgenres in a large library, beside beets' own commands."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.large_library import at_each_size
from benchmarks.library import NO_PLUGIN, Library
from benchmarks.timing import Result
from metalcore_model import load_model
from metalcore_model.model import model_file

SAME_FIELDS = (
    "subgenre=doom metal",
    "subgenre_alternatives=sludge metal; stoner metal",
    "subgenre_confidence=0.5",
    "subgenre_source=other:doom metal",
)


def run() -> Iterator[Result]:
    return at_each_size(measure)


def measure(library: Library, size: int) -> Iterator[Result]:
    seconds, band = library.seconds, "artist:=Band 7"
    modify = seconds(*NO_PLUGIN, "modify", "-yMW", band, *SAME_FIELDS)
    for words in (("set", "doom"), ("unset",)):
        ours = seconds("metalgenre", *words, "-yMW", band)
        yield Result(f"{words[0]}, one band", ours, modify, "`beet modify -W`")
    ours = seconds("metalgenre", "taxonomy")
    yield Result("taxonomy", ours, seconds("version"), "`beet version`")

    # All three select the same tracks, since printing them is much of the cost.
    flexible = seconds(*NO_PLUGIN, "ls", "subgenre_source:death")
    for query in ("subgenre:death", "sounds_like:death"):
        yield Result(query, seconds("ls", query), flexible, "a flexible field", 1)
    flexible = seconds("ls", "-a", "album_subgenre_record:death")
    ours = seconds("ls", "-a", "subgenre:death")
    yield Result("-a subgenre:death", ours, flexible, "an album's flexible field")

    peak, stats = (
        library.peak_megabytes(*w) for w in (["metalgenre", "-W"], ["stats"])
    )
    yield Result("memory", peak, stats, "`beet stats`", unit="MB")

    other = library.folder / "other.mgmodel"
    model_file.save(replace(load_model(), name="other"), other)
    ours = seconds("metalgenre", "-W", "--model", other)
    modify = seconds(*NO_PLUGIN, "modify", "-yMW", *SAME_FIELDS)
    yield Result("a new model", ours, modify, "`beet modify -W`", 1)
