"""How far two sets of labels agree, as Mitri et al. (2004) measure it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sklearn.metrics import cohen_kappa_score

from metalcore_model.vocabulary import Taxonomy

Pair = tuple[str, str]


@dataclass(frozen=True)
class Category:
    """`total` counts the tracks given this label by either side, `agreed` by both."""

    name: str
    agreed: int
    total: int

    @property
    def agreement(self) -> float:
        return self.agreed / self.total


@dataclass(frozen=True)
class Agreement:
    """Two labellings of the same tracks, compared.

    `kappa` is Cohen's: 1 is perfect and 0 is chance. It is None where both sides use
    one label for everything.
    `acceptable` is the share of disagreements between close subgenres, if any.
    `confusions` are unordered pairs with their counts, commonest first.
    """

    tracks: int
    disagreement: float
    kappa: float | None
    acceptable: float | None
    categories: tuple[Category, ...]
    confusions: tuple[tuple[Pair, int], ...]


def pair_up(
    first: Iterable[Sequence[str]], second: Iterable[Sequence[str]]
) -> list[Pair]:
    """One pair of names for each track that both sides label.

    Each side lists its names for a track, best first. Sharing any is agreeing.
    """
    pairs = []
    for ours, theirs in zip(first, second, strict=True):
        if shared := set(ours) & set(theirs):
            name = min(shared, key=lambda n: (ours.index(n) + theirs.index(n), n))
            pairs.append((name, name))
        elif ours and theirs:
            pairs.append((ours[0], theirs[0]))
    return pairs


def measure_agreement(pairs: Sequence[Pair], taxonomy: Taxonomy) -> Agreement:
    """Compare the two labels of each track. There must be at least one."""
    confusions = Counter((min(a, b), max(a, b)) for a, b in pairs if a != b)
    close = sum(n for pair, n in confusions.items() if taxonomy.acceptable(*pair))
    disagreed, agreed = confusions.total(), Counter(a for a, b in pairs if a == b)
    totals = Counter(name for pair in pairs for name in set(pair))
    largest_first = sorted(totals, key=lambda name: (-totals[name], name))
    sides = zip(*pairs, strict=True)
    return Agreement(
        tracks=len(pairs),
        disagreement=disagreed / len(pairs),
        kappa=float(cohen_kappa_score(*sides)) if len(totals) > 1 else None,
        acceptable=close / disagreed if disagreed else None,
        categories=tuple(Category(n, agreed[n], totals[n]) for n in largest_first),
        confusions=tuple(confusions.most_common()),
    )
