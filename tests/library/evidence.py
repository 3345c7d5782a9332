"""Made-up evidence for a model of six subgenres."""

import numpy as np

from metalcore_model.model import Scores
from metalcore_model.verdicts import (
    AlbumEvidence,
    Policy,
    TrackEvidence,
)
from metalcore_model.vocabulary import (
    Listing,
    Reading,
    TableRows,
    Taxonomy,
    read_genres,
)
from rebuild.libraries import judge

TAXONOMY = Taxonomy.load()
NAMES = ("black", "death", "melodic death", "thrash", "power", "doom")
LABELS = tuple(f"{name} metal" for name in NAMES)
POLICY = Policy(TAXONOMY, 0.4, 0.78, dict.fromkeys(LABELS, 1 / 6))

DEATH = (0.05, 0.8, 0.05, 0.08, 0.01, 0.01)
LEANS_DEATH = (0.15, 0.3, 0.07, 0.22, 0.13, 0.13)
LEANS_THRASH = (0.05, 0.33, 0.02, 0.5, 0.05, 0.05)
MELODIC = (0.1, 0.2, 0.5, 0.1, 0.05, 0.05)
DOOM = (0.02, 0.04, 0.02, 0.01, 0.01, 0.9)
FLAT = (0.21, 0.19, 0.1, 0.18, 0.17, 0.15)
NEVER = Reading(metal=False)


def label(*names, metal=True):
    return Reading(metal, names, names)


def row(*subgenres, shared=False, album="", years=""):
    return Listing(subgenres, bool(subgenres), shared, None, 1, "Band", album, years)


def listed(*rows, **options):
    """Each row is a `Listing`, or the one subgenre that it gives."""
    rows = tuple(row(each) if isinstance(each, str) else each for each in rows)
    return TableRows(rows, rows, table_bands=10_000)._replace(**options)


def album(*rows, metal=0.99, music=0.99, year=0, table=None, **facts):
    """Each fact is one value for all tracks, or a list with one for each."""

    def each(value):
        return value if isinstance(value, list) else [value] * len(rows)

    facts = {"seconds": 240, "genre": "", "label": None, "stored": None} | facts
    tracks = [
        TrackEvidence(seconds, read_genres(genre.split(";"), TAXONOMY), *rest)
        for seconds, genre, *rest in zip(*map(each, facts.values()), strict=True)
    ]
    scores = Scores(LABELS, *map(np.array, (rows, each(metal), each(music))))
    return AlbumEvidence(tracks, scores, year, table or TableRows())


def among(*bands):
    """The policy in a library of these albums, each by a band of its own."""
    return POLICY.in_library([it] for it in bands)


def verdict(own, *others, policy=POLICY):
    """On the album's first track, given the band's other albums."""
    return judge(own, others, policy)[0]


def subgenres(own, *others):
    return [each.subgenre for each in judge(own, others, POLICY)]
