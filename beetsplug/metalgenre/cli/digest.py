"""What a run has done that a collector may want to check before trusting it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from metalcore_model.formats import counted
from metalcore_model.verdicts import Doubt, Source, Status
from metalcore_model.vocabulary import Taxonomy, is_filler_genre, read_genres

if TYPE_CHECKING:
    from beetsplug.metalgenre.storage.plan import Update
    from beetsplug.metalgenre.tagging.discography import Release
    from metalcore_model.verdicts import Verdict

MAX_LISTED = 5
DISPUTED = "beet ls -a subgenre_doubt:disputed"


class Digest:
    """Collects the albums that a run changes."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._overruled: list[str] = []
        self._not_metal: list[str] = []
        self._leaving: Counter[str] = Counter()

    def add(
        self, release: Release, verdicts: Sequence[Verdict], updates: Sequence[Update]
    ) -> None:
        changed = [update for update in updates if update.is_changed]
        if not changed:
            return
        title = release.title or release.tracks[0].title
        name = " - ".join(filter(None, (release.band.name, title)))
        lists = {(each.old.genre_values, each.new.genre_values) for each in changed}
        self._leaving.update(
            {word for old, new in lists for word in old if word not in new}
        )
        disputed = [each for each in verdicts if each.doubt is Doubt.DISPUTED]
        if disputed and all(each.status is Status.NOT_METAL for each in verdicts):
            self._not_metal.append(name)
        elif overruled := next(filter(None, map(_overruled_tag, disputed)), ""):
            self._overruled.append(f"{name}: {overruled}")

    def lines(self) -> Iterator[str]:
        words = [
            f"{word} ({counted(albums, 'album')})"
            for word, albums in self._leaving.most_common()
            if not (is_filler_genre(word) or read_genres([word], self._taxonomy).metal)
        ]
        yield from _listing("Genre tags that were overruled", self._overruled, DISPUTED)
        yield from _listing(
            "Words that leave the genre tag, until `undo`",
            words,
            "beet ls subgenre_genre_edit:WORD",
        )
        yield from _listing(
            "Judged not metal, though listed or tagged as metal",
            self._not_metal,
            f"{DISPUTED} ^album_subgenre_status::.",
        )


def _overruled_tag(verdict: Verdict) -> str:
    tags = (s for s in verdict.steps if s.source is Source.GENRE_TAG and not s.counts)
    changes = (f"{tag.fact} -> {verdict.subgenre}" for tag in tags if verdict.subgenre)
    return next(changes, "")


def _listing(heading: str, entries: Sequence[str], query: str) -> Iterator[str]:
    if entries:
        yield f"{heading} ({len(entries):,}):"
        yield from (f"  {entry}" for entry in entries[:MAX_LISTED])
    if len(entries) > MAX_LISTED:
        yield f"  For the rest, once they are stored: {query}"
