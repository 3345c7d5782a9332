"""A track's subgenres from start to end, after Tsatsishvili (2011), chapter 6."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from metalcore_model import audio, features
from metalcore_model.arrays import Floats, Ints
from metalcore_model.features import EXCERPT_SECONDS, MEL_BANDS, RATE
from metalcore_model.model import Model
from metalcore_model.verdicts.constants import EVEN, LANE_PEAK, LANES, SWITCH_COST
from metalcore_model.vocabulary import NOT_METAL, SILENCE

# This bounds time and memory. Beyond 18 minutes, each segment is judged by an excerpt.
MAX_SEGMENTS = 120
SPECTROGRAM_COLUMNS = 960


class Segments(NamedTuple):
    """What was heard in equal segments that together span a track."""

    duration: float
    heard_seconds: float  # of each segment
    sounding: Ints  # the segments that are not mostly silence
    features: Floats  # [sounding, columns]
    spectrogram: Floats  # [segments, columns of a segment, mel bands], in dB


class Passage(NamedTuple):
    start: float
    end: float
    label: str
    probability: float | None  # of the subgenre, on average


class Timeline(NamedTuple):
    segments: Segments
    labels: tuple[str, ...]  # of each segment: a subgenre, NOT_METAL or SILENCE
    probabilities: Mapping[str, Floats]  # [segments]; 0 where there is no metal

    @property
    def segment_seconds(self) -> float:
        return self.segments.duration / len(self.labels)

    @property
    def passages(self) -> list[Passage]:
        """The runs of segments with one label."""
        passages, start, seconds = [], 0, self.segment_seconds
        for label, run in groupby(self.labels):
            end = start + len(list(run))
            own = self.probabilities.get(label)
            mean = None if own is None else float(own[start:end].mean())
            passages.append(Passage(start * seconds, end * seconds, label, mean))
            start = end
        return passages

    @property
    def shares(self) -> list[tuple[str, float]]:
        """Each label's share of the track, the largest first."""
        counts = Counter(self.labels).most_common()
        return [(label, count / len(self.labels)) for label, count in counts]

    @property
    def lanes(self) -> dict[str, Floats]:
        """The probabilities of the few subgenres that matter to this track."""
        lanes = [it for it in self.probabilities.items() if it[1].max() >= LANE_PEAK]
        lanes.sort(key=lambda it: (self.labels.count(it[0]), it[1].sum()), reverse=True)
        return dict(lanes[:LANES])


def hear_segments(path: str, encoders: Sequence[features.Encoder]) -> Segments:
    """Decode and encode a track segment by segment. Run it in a guarded worker."""
    with audio.AudioFile(path) as file:
        duration = file.duration
        count = max(1, int(duration / EXCERPT_SECONDS))
        heard = duration / count if count <= MAX_SEGMENTS else EXCERPT_SECONDS
        count = min(count, MAX_SEGMENTS)
        starts = (np.arange(count) + 0.5) * duration / count - heard / 2
        pieces = [file.read(float(start), heard, RATE) for start in starts]
    sounds = audio.without_silence(pieces, RATE)
    sounding = np.flatnonzero([len(sound) >= heard * RATE / 2 for sound in sounds])
    vectors = [
        np.concatenate([encoder.describe([sounds[index]]) for encoder in encoders])
        for index in sounding
    ]
    columns = SPECTROGRAM_COLUMNS // count
    spectrogram = np.array([_decibels(piece, columns) for piece in pieces])
    return Segments(duration, heard, sounding, np.array(vectors), spectrogram)


def label_segments(segments: Segments, model: Model) -> Timeline:
    """Label each segment by its audio alone."""
    scores = model.predict(segments.features)
    is_metal = scores.pass_gate(EVEN)
    metal = segments.sounding[is_metal]
    probabilities = np.zeros((len(segments.spectrogram), len(scores.labels)))
    probabilities[metal] = scores.subgenres[is_metal]

    labels = np.full(len(probabilities), SILENCE, object)
    labels[segments.sounding] = NOT_METAL
    labels[metal] = np.array(scores.labels, object)[steadiest(probabilities)[metal]]
    by_name = dict(zip(scores.labels, probabilities.T, strict=True))
    return Timeline(segments, tuple(labels), by_name)


def steadiest(probabilities: Floats) -> Ints:
    """Choose the likeliest class at each step [steps, classes], if changing costs.

    This is Viterbi's algorithm. Importing librosa's would cost `explain` over a second.
    A row of zeros favours no class.
    """
    totals = np.log(np.maximum(probabilities, 1e-6))
    for step in range(1, len(totals)):
        before = totals[step - 1]
        totals[step] += np.maximum(before, before.max() - SWITCH_COST)
    path = totals.argmax(axis=1)
    for step in reversed(range(len(totals) - 1)):
        if totals[step, path[step + 1]] >= totals[step].max() - SWITCH_COST:
            path[step] = path[step + 1]
    return path


def _decibels(samples: Floats, columns: int) -> Floats:
    """The mel spectrogram, averaged down (or stretched) to [columns, bands]."""
    power = features.mel_power(samples) if len(samples) else np.zeros((1, MEL_BANDS))
    starts = np.arange(columns) * len(power) // columns
    frames = np.maximum(np.diff(starts, append=len(power)), 1)
    return 10 * np.log10(np.add.reduceat(power, starts) / frames[:, None] + 1e-10)
