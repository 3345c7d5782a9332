"""The peaks of a spectrum, and how rough and how irregular they are."""

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.features.spectrum import Spectrum, ratio

# Above the Hamming window's side lobes (0.7%), so that a pure tone has one peak.
PEAK_SHARE = 0.01

_BINS_AT_ONCE = 64
# A millionth of the curve's top. Pairs further apart are left out, for speed.
_NEGLIGIBLE_DISSONANCE = 2e-7


def dissonance(low: Floats, high: Floats) -> Floats:
    """How much partials at two frequencies (Hz) beat against each other.

    This is Sethares's fit to the curve that Plomp and Levelt measured.
    """
    distance = 0.24 * np.maximum(high - low, 0) / (0.0207 * low + 18.96)
    return np.exp(-3.51 * distance) - np.exp(-5.75 * distance)


class Partials:
    """Each frame's local maxima that reach 1% of its highest bin."""

    def __init__(self, spectrum: Spectrum) -> None:
        magnitudes = spectrum.magnitudes
        inner = magnitudes[:, 1:-1]
        self._is_peak = (inner > magnitudes[:, :-2]) & (inner >= magnitudes[:, 2:])
        self._is_peak &= inner >= PEAK_SHARE * magnitudes.max(axis=1, keepdims=True)
        self._heights = inner * self._is_peak
        self._counts = np.count_nonzero(self._is_peak, axis=1)
        self._frequencies = spectrum.frequencies[1:-1]

    def roughness(self) -> Floats:
        """The mean, over all pairs of peaks, of dissonance times both heights."""
        # Peaks lie on bins, so the sum over pairs is a banded quadratic form.
        total = np.zeros(len(self._heights))
        for start in range(0, len(self._frequencies), _BINS_AT_ONCE):
            lower = slice(start, start + _BINS_AT_ONCE)
            table = dissonance(
                self._frequencies[lower], self._frequencies[start:, None]
            )
            reach = np.flatnonzero(table.max(axis=1) > _NEGLIGIBLE_DISSONANCE)[-1] + 1
            beating = self._heights[:, start : start + reach] @ table[:reach]
            total += np.vecdot(beating, self._heights[:, lower])
        return ratio(total, self._counts * (self._counts - 1) / 2)

    def irregularity(self) -> Floats:
        """The squared steps between successive peaks over their squared heights."""
        heights = self._heights.ravel()[np.flatnonzero(self._is_peak)]
        frame = np.repeat(np.arange(len(self._counts)), self._counts)
        steps = np.diff(heights) ** 2 * (frame[1:] == frame[:-1])
        variation = np.bincount(frame[1:], steps, minlength=len(self._counts))
        return ratio(variation, np.vecdot(self._heights, self._heights))
