"""Why a track got its verdict, in the words that the page and the terminal share."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from metalcore_model.formats import clock, percent
from metalcore_model.report import colours
from metalcore_model.verdicts import Status
from metalcore_model.vocabulary import Reading

if TYPE_CHECKING:
    from metalcore_model.report.tracks import Track
    from metalcore_model.verdicts import Policy, Timeline, Verdict

SCORES_SHOWN = 5
_NO_CHANGE = 0.005


def label_for(verdict: Verdict) -> str:
    """The name whose colour stands for a verdict."""
    if verdict.status in (Status.UNSURE, Status.FAILED):
        return colours.NO_SUBGENRE
    return verdict.subgenre or colours.NOT_METAL


class Neighbour(NamedTuple):
    track: Track
    label: str
    similarity: float


@dataclass(frozen=True)
class Explanation:
    track: Track
    verdict: Verdict
    policy: Policy
    genres: Reading | None  # None if genre tags do not count
    without_album: str  # why no album counted, if none did
    neighbours: list[Neighbour]
    timeline: Timeline | None

    @cached_property
    def codes(self) -> dict[str, str]:
        verdict = self.verdict
        names = {self.label, *verdict.scores, *verdict.alternatives}
        names |= {neighbour.label for neighbour in self.neighbours}
        if self.timeline:
            names |= {*self.timeline.labels, *self.timeline.lanes}
        return colours.codes(names)

    @property
    def label(self) -> str:
        return label_for(self.verdict)

    @property
    def headline(self) -> str:
        return self.verdict.subgenre or self.verdict.status.value

    @property
    def grounds(self) -> str:
        """What follows the headline."""
        verdict = self.verdict
        parts = [verdict.status.value if verdict.subgenre else "", verdict.reason]
        if verdict.confidence is not None:
            needed = self.policy.min_confidence
            parts.append(f"confidence {verdict.confidence:.2f} (needs {needed:.2f})")
        return ", ".join(filter(None, parts))

    @property
    def leading_scores(self) -> list[str]:
        """The likeliest subgenres, and any other that the verdict names."""
        verdict = self.verdict
        ranked = sorted(verdict.scores, key=verdict.scores.__getitem__, reverse=True)
        named = {*ranked[:SCORES_SHOWN], verdict.subgenre, *verdict.alternatives}
        return [name for name in ranked if name in named]

    @property
    def steps(self) -> dict[str, str]:
        """What each kind of evidence did, by its title."""
        if not self.verdict.scores:
            return {}
        return {"Gate": self._gate(), "Album": self._album(), "Genres": self._genres()}

    @property
    def alternatives(self) -> dict[str, str]:
        """Each alternative, and why it is one."""
        return {name: self._why(name) for name in self.verdict.alternatives}

    @property
    def timeline_note(self) -> str:
        if not self.timeline:
            return ""
        step, heard = (
            self.timeline.segment_seconds,
            self.timeline.segments.heard_seconds,
        )
        sampled = f", each judged by {heard:.0f} s" if step - heard >= 1 else ""
        return (
            f"{clock(self.timeline.duration)} in segments of {step:.0f} s{sampled}; "
            "the audio alone"
        )

    def _gate(self) -> str:
        metal, needed = self.verdict.metal or 0, self.policy.min_metal
        said = f"{percent(metal)} metal"
        if not needed:
            return f"{said}; with metal_only off, only what is not music is stopped."
        said += f", where {percent(needed)} passes"
        if self.verdict.status is Status.NOT_METAL:
            by_album = metal >= needed and self.verdict.album_scores
            return f"{said}: stopped{' with its album' if by_album else ''}."
        if metal >= needed:
            return f"{said}: passed."
        if self.verdict.status is Status.KEPT:
            return f"{said}, but your word decides."
        rescuer = "genre tag" if self.genres and self.genres.metal else "album"
        return f"{said}: passed because of its {rescuer}."

    def _album(self) -> str:
        own, blended = self.verdict.scores, self.verdict.album_scores
        if not blended:
            return f"Does not count: {self.without_album}."
        if all(abs(blended[name] - own[name]) < _NO_CHANGE for name in own):
            return "Changes no score: the track is just like it, or clearly differs."
        before = max(own, key=own.__getitem__)
        after = max(blended, key=blended.__getitem__)
        name = self.label if self.label in own else after
        moved = f"Moves {name} from {percent(own[name])} to {percent(blended[name])}"
        return (
            f"{moved}, ahead of {before}." if name == after != before else f"{moved}."
        )

    def _genres(self) -> str:
        if self.genres is None:
            return "Do not count: use_genres is off."
        if not self.genres.metal:
            return "Name no metal, so the audio decides."
        if named := self.genres.specific:
            return f"Say {', '.join(named)}, which narrows the choice."
        return "Say metal, which passes the gate but narrows nothing."

    def _why(self, name: str) -> str:
        chosen, taxonomy = self.verdict.subgenre, self.policy.taxonomy
        if chosen is None:
            return "among the likeliest"
        if taxonomy.is_within(name, chosen):
            return f"acceptable: a kind of {chosen}"
        if taxonomy.is_within(chosen, name):
            return f"acceptable: {chosen} is a kind of it"
        if taxonomy.acceptable(chosen, name):
            return f"acceptable: a neighbour of {chosen}"
        if self.verdict.status is Status.KEPT:
            return "stored with your label"
        return "no neighbour, but strongly heard: perhaps a crossover"
