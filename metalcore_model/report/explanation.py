"""Why a track gets its verdict, in the words that the page and the terminal share.

Everything here retells what the verdict recorded. Nothing is worked out again.
"""

from __future__ import annotations

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metalcore_model.formats import clock, percent, time_marks
from metalcore_model.report import colours
from metalcore_model.report.rendering import render
from metalcore_model.verdicts import NOT_MUSIC, Basis, Status
from metalcore_model.vocabulary import NO_SUBGENRE, NOT_METAL

if TYPE_CHECKING:
    from metalcore_model.arrays import Floats
    from metalcore_model.report.tracks import ShownTrack
    from metalcore_model.verdicts import Step, Timeline, Verdict

GUESSES_PER_STEP = 2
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


class ShownStep(NamedTuple):
    """A source of evidence, what it says, and whether the verdict goes by it."""

    title: str
    says: str
    counts: bool


@dataclass(frozen=True)
class Explanation:
    track: ShownTrack
    stored: str  # its subgenre or else its status; empty if it was never judged
    verdict: Verdict
    timeline: Timeline | None = None

    @cached_property
    def codes(self) -> dict[str, str]:
        names = {self.label}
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
            sure = percent(verdict.confidence)
            return f"{said} ({sure} sure), going by {_DECIDERS[verdict.basis]}."
        return f"{said}: {verdict.reason}."

    @property
    def steps(self) -> list[ShownStep]:
        return [
            ShownStep(step.source.value.capitalize(), self._says(step), step.counts)
            for step in self.verdict.steps
        ]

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

    def _says(self, step: Step) -> str:
        if not step.chances or step.fact == NOT_MUSIC:
            return step.fact
        says = f"{percent(step.metal)} metal"
        # The model scores subgenres for any sound, but only metal has one.
        if self.verdict.status is not Status.NOT_METAL:
            leading = step.leading[:GUESSES_PER_STEP]
            says += "; " + ", ".join(f"{name} {percent(p)}" for name, p in leading)
        return f"{says} ({step.fact})" if step.fact else says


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
