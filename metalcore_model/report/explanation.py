"""Why a track gets its verdict, in the words that the page and the terminal share.

Everything here retells what the verdict recorded. Nothing is worked out again.
"""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.formats import clock, percent, time_marks
from metalcore_model.report import colours
from metalcore_model.report.rendering import render
from metalcore_model.verdicts import Basis, Status
from metalcore_model.vocabulary import NO_SUBGENRE, NOT_METAL

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.report.tracks import ShownTrack
    from metalcore_model.verdicts import Policy, Timeline, Verdict

GUESSES_PER_STEP = 2
SCORES_PER_COLUMN = 4
DYNAMIC_RANGE_DB = 60

_DECIDERS = {
    Basis.SOUND: "the sound",
    Basis.GENRE_TAG: "genre tags",
    Basis.BAND_TABLE: "the band table",
    Basis.LABELS: "your labels",
}
# From quiet to loud. It brightens all the way, so it reads in grey too.
_HEAT = np.array(
    [(8, 6, 20), (52, 18, 96), (148, 42, 118), (236, 98, 70), (253, 236, 170)]
)


class KnownMatch(NamedTuple):
    """A track whose subgenre is known, by what, and how like another it sounds."""

    track: ShownTrack
    label: str
    basis: Basis
    similarity: float


class ShownStep(NamedTuple):
    """A source of evidence, what it says, and where things stood after it."""

    title: str
    fact: str
    guesses: Sequence[tuple[str, float]]
    metal: float


@dataclass(frozen=True)
class Explanation:
    track: ShownTrack
    stored: str  # its subgenre or else its status; empty if it was never judged
    verdict: Verdict
    policy: Policy
    nearest: Sequence[KnownMatch] = ()
    timeline: Timeline | None = None

    @cached_property
    def codes(self) -> dict[str, str]:
        verdict = self.verdict
        names = {self.label, *verdict.candidates, *verdict.alternatives}
        names |= {match.label for match in self.nearest}
        if self.timeline:
            names |= {*self.timeline.labels, *self.timeline.lanes}
        return colours.codes(names)

    @property
    def label(self) -> str:
        """The name whose colour stands for the verdict."""
        if self.verdict.status in (Status.UNSURE, Status.FAILED):
            return NO_SUBGENRE
        return self.verdict.subgenre or NOT_METAL

    @property
    def headline(self) -> str:
        return self.verdict.subgenre or self.verdict.status.value

    @property
    def summary(self) -> str:
        """One sentence: what is stored, what a run would say, and what decided it."""
        verdict = self.verdict
        if verdict.status is Status.KEPT:
            stored = verdict.subgenre or "never to be tagged"
            return (
                f"Stored as {stored}; a run now would keep that, as it is your label."
            )
        stored = f"Stored as {self.stored}" if self.stored else "Nothing is stored yet"
        if verdict.status is Status.FAILED:
            return f"{stored}; a run now would fail: {verdict.reason}."
        also = "also " if self.stored == self.headline else ""
        said = f"{stored}; a run now would {also}say {self.headline}"
        if verdict.status is Status.TAGGED and verdict.confidence:
            return f"{said} ({percent(verdict.confidence)} sure), {self._grounds}."
        return f"{said}: {verdict.reason}."

    @property
    def steps(self) -> list[ShownStep]:
        shown = GUESSES_PER_STEP if self._may_be_metal else 0
        return [
            ShownStep(s.source.value.capitalize(), s.fact, s.leading[:shown], s.metal)
            for s in self.verdict.steps
        ]

    @property
    def conclusion(self) -> str:
        """How the last step leads to the verdict."""
        verdict, policy = self.verdict, self.policy
        if verdict.status is Status.KEPT:
            return "Your own label on the track outranks all of this."
        if verdict.basis is Basis.LABELS and verdict.reason and not verdict.doubt:
            return "What you said about the album or the band outranks all of this."
        last = verdict.steps[-1]
        if verdict.status is Status.NOT_METAL:
            return f"It is only {percent(last.metal)} likely to be metal."
        if not verdict.is_metal:
            metal, needed = _apart(last.metal, policy.min_metal)
            return f"It is {metal} likely to be metal, and tagging needs {needed}."
        confidence, name = verdict.confidence or 0, verdict.subgenre
        if not name and confidence >= policy.min_confidence:
            return "The evidence is in conflict, so no subgenre is given."
        sure, needed = _apart(confidence, policy.min_confidence)
        if name and confidence < policy.min_confidence:
            return (
                f"It is {sure} sure, which is near enough to {needed} to stay stored."
            )
        return (
            f"Counting the chance that it is not metal, and names that are true "
            f"together, {name or 'the best guess'} is {sure} sure. It needs "
            f"{needed}."
        )

    @property
    def scores(self) -> dict[str, Mapping[str, float]]:
        """The subgenres' chances before and after the other evidence, by title."""
        verdict = self.verdict
        if not (self._may_be_metal and verdict.scores):
            return {}
        return {"Its own sound": verdict.scores, "All the evidence": verdict.candidates}

    @property
    def scored(self) -> list[str]:
        """The subgenres that lead in either column, as the last one ranks them."""
        rankings = [
            sorted(column, key=column.__getitem__, reverse=True)
            for column in self.scores.values()
        ]
        leading = {name for names in rankings for name in names[:SCORES_PER_COLUMN]}
        return [name for name in rankings[-1] if name in leading] if rankings else []

    @property
    def alternatives(self) -> dict[str, str]:
        """Each alternative, and how it is related to the subgenre."""
        return {name: self._relation(name) for name in self.verdict.alternatives}

    @property
    def timeline_note(self) -> str:
        if not self.timeline:
            return ""
        step = self.timeline.segment_seconds
        segments = self.timeline.segments
        duration, heard = segments.duration, segments.heard_seconds
        sampled = f", each judged by {heard:.0f} s" if step - heard >= 1 else ""
        return (
            f"{clock(duration)} in parts of {step:.0f} s{sampled}. Each "
            "goes by its own sound alone, so it can differ from the verdict."
        )

    @property
    def _grounds(self) -> str:
        """The sources that speak for the subgenre."""
        verdict, decider = self.verdict, _DECIDERS[self.verdict.basis]
        by_sound = verdict.heard.leading[0][0] if verdict.heard else ""
        if not self.policy.taxonomy.are_kin(by_sound, verdict.subgenre or ""):
            by_library = verdict.basis is Basis.SOUND
            return f"going by {decider}{' and the rest of your library' * by_library}"
        if verdict.basis is Basis.SOUND:
            return "going by the sound"
        if by_sound != verdict.subgenre:
            return f"going by {decider}, while the sound says the related {by_sound}"
        return f"on which the sound and {decider} agree"

    @property
    def _may_be_metal(self) -> bool:
        """The model scores subgenres for any sound, but only metal has one."""
        return self.verdict.is_metal or self.verdict.status is Status.UNSURE

    def _relation(self, name: str) -> str:
        chosen, taxonomy = self.verdict.subgenre, self.policy.taxonomy
        if chosen is None:
            return "among the likeliest"
        if taxonomy.is_within(name, chosen):
            return f"a kind of {chosen}"
        if taxonomy.is_within(chosen, name):
            return f"{chosen} is a kind of it"
        if taxonomy.acceptable(chosen, name):
            return f"a neighbour of {chosen}"
        return f"not a neighbour of {chosen}"


def _apart(share: float, needed: float) -> tuple[str, str]:
    """Two percentages, with enough decimals to show that the first falls short."""
    decimals = 0
    while share < needed and percent(share, decimals) == percent(needed, decimals):
        decimals += 1
    return percent(share, decimals), percent(needed, decimals)


def explain_page(
    explanations: Sequence[Explanation], model: str, notes: Sequence[str] = ()
) -> str:
    """Render a section for each track. `notes` are sentences that hold for them all."""
    return render(
        "explain.html",
        styles=["explain.css"],
        explanations=explanations,
        model=model,
        notes=notes,
        spectrogram_url=_spectrogram_url,
        time_marks=time_marks,
    )


def _spectrogram_url(decibels: Floats) -> str:
    """A PNG of [..., mel bands] as a data URL, with the low bands at the bottom."""
    import av  # Only the page needs it.

    picture = decibels.reshape(-1, decibels.shape[-1]).T[::-1]
    loudest = max(float(np.percentile(picture, 99.5)), -DYNAMIC_RANGE_DB / 2)
    level = (picture - loudest).round() / DYNAMIC_RANGE_DB + 1
    stops = np.linspace(0, 1, len(_HEAT))
    pixels = np.stack([np.interp(level, stops, channel) for channel in _HEAT.T], -1)
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels, np.uint8), "rgb24")
    encoder = av.CodecContext.create("png", "w")
    encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, "rgb24"
    (packet,) = [*encoder.encode(frame), *encoder.encode(None)]
    return f"data:image/png;base64,{base64.b64encode(bytes(packet)).decode()}"
