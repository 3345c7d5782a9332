"""Features of 32 one-second segments, for Barbedo and Lopes's segment voting.

The thesis gives the segments and says that four features were kept, but not which.
"""

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.audio import AudioFile
from metalcore_model.features.feature_sets import FeatureSet
from metalcore_model.features.papers.passage import centred_start, read_passage
from metalcore_model.features.papers.spectrum import Spectrum, decibels, frames, rms
from metalcore_model.features.papers.tsatsishvili import FRAME, HOP, RATE

SEGMENTS = 32


class Barbedo(FeatureSet):
    """The mean and SD of four series in each segment, one segment after another."""

    name = "barbedo"
    key = "barbedo-1"
    segments = SEGMENTS
    columns = tuple(
        f"segment{number}_{series}_{statistic}"
        for number in range(1, SEGMENTS + 1)
        for series in ("rolloff", "bandwidth", "flux", "loudness")
        for statistic in ("mean", "sd")
    )

    def extract(self, audio: AudioFile) -> Floats:
        start = centred_start(audio.duration, SEGMENTS)
        seconds = frames(read_passage(audio, start, SEGMENTS, RATE), RATE, RATE).T
        blocks = [_describe_segment(second) for second in seconds]
        # A short track's segments repeat, so every track casts as many votes.
        return np.resize(np.array(blocks, np.float32), len(self.columns))


FEATURES = Barbedo()


def _describe_segment(samples: Floats) -> list[tuple[float, float]]:
    spectrum = Spectrum.of(samples, RATE, np.hamming(FRAME), HOP)
    loudness = decibels(rms(samples, FRAME, HOP) ** 2)
    series = (spectrum.rolloff(), spectrum.bandwidth(), spectrum.flux(), loudness)
    return [(values.mean(), values.std()) for values in series]
