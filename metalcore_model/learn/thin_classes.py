"""What to do about subgenres that have too few artists to be learnt."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from metalcore_model.errors import LabelError
from metalcore_model.evaluation import Examples
from metalcore_model.formats import counted, listed
from metalcore_model.vocabulary import Taxonomy

# From a single artist, a classifier would learn that artist and not the subgenre, and
# no other would be left to test it on.
MIN_ARTISTS = 2
MAX_CLASSES = 250
# A large library can afford more: one in so many of its artists, up to five.
ARTISTS_PER_CLASS, ENOUGH_ARTISTS = 20, 5


def artists_by_subgenre(
    subgenres: Iterable[str | None], artists: Iterable[str]
) -> dict[str, set[str]]:
    """Group the artists under their tracks' subgenres."""
    found = defaultdict(set)
    for subgenre, artist in zip(subgenres, artists, strict=True):
        if subgenre:
            found[str(subgenre)].add(artist)
    return dict(found)


def fold_thin_classes(
    examples: Examples, known: Collection[str], taxonomy: Taxonomy
) -> tuple[Examples, dict[str, str]]:
    """Relabel each thin class as its nearest ancestor that is not thin, or as "".

    The classes that are `known` to the base model need no examples at all. Also
    returns each thin class's new label.
    """
    labels = examples.subgenres.tolist()
    artists = artists_by_subgenre(labels, examples.artists.tolist())
    kept = _learnable(artists, known, taxonomy)
    renamed = {
        name: next((each for each in taxonomy.lineage(name) if each in kept), "")
        for name in sorted(artists.keys() - kept.keys())
    }
    subgenres = np.array([renamed.get(label, label) for label in labels], str)
    return replace(examples, subgenres=subgenres), renamed


def require_enough(
    artists: Mapping[str, set[str]], known: Collection[str], taxonomy: Taxonomy
) -> None:
    """Raise a LabelError that says what there is, unless two classes can be tested."""
    kept = _learnable(artists, known, taxonomy)
    if len(kept) > MAX_CLASSES:
        raise LabelError(
            f"the labels name {len(kept):,} subgenres, and a model learns at most "
            f"{MAX_CLASSES}; is this the right field?"
        )
    if sum(count >= MIN_ARTISTS for count in kept.values()) < 2:
        found = [f"{n} ({counted(len(artists[n]), 'artist')})" for n in sorted(artists)]
        raise LabelError(
            f"too little to learn from: it takes 2 subgenres with {MIN_ARTISTS} artists"
            f" each (5 is much better), and the labels have {listed(found) or 'none'}."
            " Label more with `beet metalgenre review`, or name your labels' place with"
            " --field or --labels."
        )


def _learnable(
    artists: Mapping[str, set[str]], known: Collection[str], taxonomy: Taxonomy
) -> dict[str, int]:
    """The classes that remain, each with its number of artists after folding."""
    pooled = {each: set[str]() for name in artists for each in taxonomy.lineage(name)}
    kept, total = {}, len(set().union(*artists.values()))
    enough = min(max(total // ARTISTS_PER_CLASS, MIN_ARTISTS), ENOUGH_ARTISTS)
    # The deepest go first, so that thin siblings together can be enough for their
    # parent.
    for name in sorted(pooled, key=lambda name: -len(taxonomy.lineage(name))):
        own = pooled[name].union(artists.get(name, ()))
        needed = enough if taxonomy.resolve(name) else MIN_ARTISTS  # the user's coining
        if name in known or len(own) >= needed:
            kept[name] = len(own)
        elif parent := taxonomy.parent(name):
            pooled[parent] |= own
    return kept
