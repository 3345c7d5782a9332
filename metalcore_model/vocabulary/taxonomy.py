"""The subgenres of metal: their spellings, their hierarchy and their neighbours."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from metalcore_model.errors import TaxonomyError
from metalcore_model.vocabulary.spelling import clean_name, compact
from metalcore_model.vocabulary.taxonomy_file import (
    MAX_NAME_LENGTH,
    Entry,
    read_user,
)

# What stands in place of a subgenre.
NOT_METAL = "not metal"
NO_SUBGENRE = "no subgenre"
SILENCE = "silence"

DATA = Path(__file__).parents[1] / "data"
MAX_DEPTH = 20
_LINKS = ("parent", "family", "blend", "filed under")
_DISCOGS_PREFIX = "Rock---"


def read_shipped(name: str = "taxonomy.yaml") -> dict[str, Any]:
    """Parse one of the package's own files, which the tests check, at C speed."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return yaml.load((DATA / name).read_bytes(), loader)


def _stem(text: str) -> str:
    return compact(text.removeprefix(_DISCOGS_PREFIX)).removesuffix("metal")


class Taxonomy:
    """What is known about each subgenre.

    Methods take names as `resolve` gives them. A name that the taxonomy lacks, such
    as a user's own class, has no parent and no neighbours, and is its own family.
    """

    def __init__(self) -> None:
        self._by_stem: dict[str, str] = {}
        self._spelled_out: set[str] = set()
        self._borders: dict[str, str] = {}
        self._links: dict[str, dict[str, str | None]] = {key: {} for key in _LINKS}
        self._neighbours: dict[str, set[str]] = {}
        self._titles: dict[str, str | None] = {}
        self._aliases: dict[str, list[str]] = {}
        self._lineages: dict[str, tuple[str, ...]] = {}  # filled once it is loaded

    @classmethod
    def load(cls, user_file: Path | None = None) -> "Taxonomy":
        """The shipped taxonomy, extended and overridden by the user's file."""
        taxonomy = cls()
        taxonomy._extend(read_shipped())
        if user_file is not None:
            try:
                taxonomy._extend(read_user(Path(user_file)))
                taxonomy._check_hierarchy()
            except TaxonomyError as error:
                raise TaxonomyError(f"taxonomy {user_file}: {error}") from error
        taxonomy._lineages = {name: taxonomy.lineage(name) for name in taxonomy.names}
        return taxonomy

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._neighbours))

    def resolve(self, text: str) -> str | None:
        """The subgenre that a spelling, an alias or a short form ("folk") names."""
        stem = _stem(text)
        # "Hardcore metal" is an alias, yet "hardcore" is no short form of it.
        if stem in self._borders and compact(text).endswith(stem):
            return None
        return self._by_stem.get(stem)

    def normalise(self, text: str) -> str:
        """The subgenre that a text names, or else the text as a storable name."""
        cleaned = clean_name(text)
        return self.resolve(text) or self.resolve(cleaned) or cleaned

    def is_spelled_out(self, text: str) -> bool:
        """Whether a text is listed as it stands: true of "doom", but not of "folk"."""
        return compact(text) in self._spelled_out

    def bordered_by(self, text: str) -> str | None:
        """The subgenre next to a style on the edge of metal, such as hard rock."""
        return self._borders.get(_stem(text))

    def suggest(self, text: str) -> str | None:
        """The subgenre that a misspelt text probably means."""
        text = text[:MAX_NAME_LENGTH]
        spellings = dict(self._by_stem)
        # Then it may be "metal" that is misspelt.
        if not compact(text).endswith("metal"):
            spellings |= {compact(name): name for name in self._neighbours}
        close = get_close_matches(_stem(text), spellings, n=1, cutoff=0.8)
        return spellings[close[0]] if close else None

    def aliases(self, name: str) -> tuple[str, ...]:
        """The other spellings that are listed for a subgenre."""
        return tuple(dict.fromkeys(self._aliases.get(name, ())))

    def children(self, name: str | None) -> tuple[str, ...]:
        """The kinds of a subgenre, or for None the subgenres that have no parent."""
        return tuple(each for each in self.names if self.parent(each) == name)

    def title(self, name: str) -> str:
        """The name as a genre tag spells it."""
        return self._titles.get(name) or " ".join(
            "-".join(part.capitalize() for part in word.split("-"))
            for word in name.split()
        )

    def parent(self, name: str) -> str | None:
        return self._links["parent"].get(name)

    def blend(self, name: str) -> str | None:
        """A fusion's other half: black metal, for blackened death metal."""
        return self._links["blend"].get(name)

    def lineage(self, name: str) -> tuple[str, ...]:
        """The name, then its ancestors."""
        if known := self._lineages.get(name):
            return known
        line = [name]
        while (parent := self.parent(line[-1])) and len(line) <= MAX_DEPTH:
            line.append(parent)
        return tuple(line)

    def filed_under(self, name: str) -> tuple[str, ...]:
        """The name, then those of its ancestors that a genre tag should have too."""
        line, exceptions = self.lineage(name), self._links["filed under"]
        for place, each in enumerate(line):
            if each in exceptions:
                return (*line[: place + 1], *filter(None, [exceptions[each]]))
        return line

    def is_within(self, name: str, ancestor: str) -> bool:
        return ancestor in self.lineage(name)

    def family(self, name: str) -> str:
        """The subgenre that heads the name's broad group: doom metal, for sludge."""
        line = self.lineage(name)
        return next(filter(None, map(self._links["family"].get, line)), line[-1])

    def in_family(self, name: str, head: str) -> bool:
        """Whether the name descends from `head`, or is in the family that it heads."""
        return self.is_within(name, head) or self.family(name) == head

    def neighbours(self, name: str) -> frozenset[str]:
        """The subgenres listed as close to this one. The relation is mutual."""
        return frozenset(self._neighbours.get(name, ()))

    def acceptable(self, truth: str, guess: str) -> bool:
        """Whether a guess is right, or wrong in a way that a listener would forgive."""
        if self.is_within(truth, guess) or self.is_within(guess, truth):
            return True
        if self.blend(truth) == guess or self.blend(guess) == truth:
            return True
        first, second = self._stand_in(truth), self._stand_in(guess)
        return first == second or second in self.neighbours(first)

    def is_kind_of(self, name: str, ancestor: str) -> bool:
        """Whether a name is within an ancestor by either half, if it is a blend."""
        return any(ancestor in line for line in self._lines(name))

    def are_related(self, first: str, second: str) -> bool:
        """Whether one name is the other, or a kind of it by either half of a blend."""
        return self.is_kind_of(first, second) or self.is_kind_of(second, first)

    def are_kin(self, first: str, second: str) -> bool:
        """Whether two names have a common ancestor, counting both halves of a blend."""
        return any(self.is_kind_of(first, line[-1]) for line in self._lines(second))

    def heard_as(self, name: str, classes: Collection[str]) -> tuple[str, ...]:
        """A model's classes for a name: each half's nearest ancestor, or neighbours."""
        if name in classes:
            return (name,)
        known = (
            [each for each in line if each in classes] for line in self._lines(name)
        )
        heard = tuple(dict.fromkeys(line[0] for line in known if line))
        return heard or tuple(each for each in classes if self.acceptable(name, each))

    def _lines(self, name: str) -> list[tuple[str, ...]]:
        halves = (name, *filter(None, map(self.blend, self.lineage(name))))
        return [self.lineage(half) for half in halves]

    def _stand_in(self, name: str) -> str:
        """A subgenre without neighbours of its own is judged as its parent is."""
        line = self.lineage(name)
        return next(filter(self._neighbours.get, line), line[-1])

    def _extend(self, entries: Mapping[str, Entry]) -> None:
        # Names come first, so that an entry can refer to one further down the file.
        named = [(self._add_name(text), entry) for text, entry in entries.items()]
        for name, entry in named:
            for alias in entry.get("aliases", ()):
                self._add_spelling(alias, name)
                self._aliases.setdefault(name, []).append(alias)
            if "neighbours" in entry:
                self._forget_neighbours(name)
        for name, entry in named:
            self._describe(name, entry)

    def _add_name(self, text: str) -> str:
        name = self.normalise(text)
        self._add_spelling(name, name)
        self._neighbours.setdefault(name, set())
        return name

    def _add_spelling(self, text: str, name: str) -> None:
        spelling = compact(text)
        stem = spelling.removesuffix("metal")
        if not stem:
            raise TaxonomyError(f"{text!r} is the whole genre, not a subgenre")
        if self._borders.pop(spelling, None):
            self._by_stem.pop(stem, None)
        if (owner := self._by_stem.setdefault(stem, name)) != name:
            raise TaxonomyError(f"{name!r}: {text!r} already means {owner!r}")
        self._spelled_out.add(spelling)

    def _forget_neighbours(self, name: str) -> None:
        for other in self._neighbours[name]:
            self._neighbours[other].discard(name)
        self._neighbours[name].clear()

    def _describe(self, name: str, entry: Entry) -> None:
        for key in _LINKS:
            if key in entry:
                target = entry[key] and self._require(entry[key], name, key)
                self._links[key][name] = target
        for text in entry.get("neighbours", ()):
            other = self._require(text, name, "neighbour")
            if other == name:
                raise TaxonomyError(f"{name!r} cannot be its own neighbour")
            self._neighbours[name].add(other)
            self._neighbours[other].add(name)
        for style in entry.get("borders", ()):
            if self.is_spelled_out(style):
                raise TaxonomyError(f"{name!r}: its border {style!r} is a subgenre")
            self._borders[_stem(style)] = name
        if "title" in entry:
            self._titles[name] = entry["title"]

    def _require(self, text: str, name: str, role: str) -> str:
        if found := self.resolve(text):
            return found
        close = self.suggest(text)
        hint = f"did you mean {close!r}?" if close else "give it an entry of its own"
        raise TaxonomyError(f"{name!r}: unknown {role} {text!r}; {hint}")

    def _check_hierarchy(self) -> None:
        for name in self._neighbours:
            line = self.lineage(name)
            if name in line[1:]:
                cycle = " > ".join(line[: line.index(name, 1) + 1])
                raise TaxonomyError(f"parents form a cycle: {cycle}")
            if len(set(line)) > MAX_DEPTH:
                raise TaxonomyError(f"{name!r} is over {MAX_DEPTH} levels deep")
