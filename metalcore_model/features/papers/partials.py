"""The peaks of a spectrum, and how rough and how irregular they are."""

from functools import cache

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.features.papers.spectrum import Spectrum, ratio

# Above the Hamming window's side lobes (0.7%), so that a pure tone has one peak.
PEAK_SHARE = 0.01

_BINS_AT_ONCE = 32
# A ten-thousandth of the curve's top. Pairs further apart are left out, for speed.
_NEGLIGIBLE_DISSONANCE = 2e-5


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
        is_peak = magnitudes >= PEAK_SHARE * magnitudes.max(axis=1, keepdims=True)
        # Comparing all frames as one row is quicker; their edges are then dropped.
        flat = magnitudes.ravel()
        rises = flat[1:] > flat[:-1]
        is_peak.ravel()[1:-1] &= rises[:-1] & ~rises[1:]
        is_peak[:, [0, -1]] = False
        places = np.flatnonzero(is_peak)
        self._peaks = flat[places]
        # Frame i owns the peaks from bounds[i] up to bounds[i + 1].
        self._bounds = places.searchsorted(
            np.arange(0, flat.size + 1, is_peak.shape[1])
        )
        self._heights = magnitudes * is_peak
        self._bin_width = float(spectrum.frequencies[1])

    def roughness(self) -> Floats:
        """The mean, over all pairs of peaks, of dissonance times both heights."""
        # Peaks lie on bins, so the sum over pairs is a banded quadratic form.
        heights, counts = self._heights, np.diff(self._bounds)
        total = np.zeros(len(heights))
        for upper, lower, table in _dissonances(heights.shape[1], self._bin_width):
            total += np.vecdot(heights[:, upper] @ table, heights[:, lower])
        return ratio(total, counts * (counts - 1) / 2)

    def irregularity(self) -> Floats:
        """The squared steps between successive peaks over their squared heights."""
        starts = self._bounds[:-1]
        steps = np.diff(self._peaks, prepend=np.float32(0), append=np.float32(0)) ** 2
        steps[self._bounds] = 0  # the steps into each frame
        variation = np.add.reduceat(steps, starts)
        return ratio(variation, np.vecdot(self._heights, self._heights))


@cache
def _dissonances(bins: int, bin_width: float) -> list[tuple[slice, slice, Floats]]:
    """Blocks (upper bins, lower bins, dissonances) that cover all close pairs."""
    hertz = np.arange(bins, dtype=np.float32) * bin_width
    blocks = []
    for start in range(0, bins - 1, _BINS_AT_ONCE):
        lower = slice(start, start + _BINS_AT_ONCE)
        table = dissonance(hertz[lower], hertz[start:, None])
        table[table < _NEGLIGIBLE_DISSONANCE] = 0
        reach = np.flatnonzero(table.any(axis=1))[-1] + 1
        blocks.append((slice(start, start + reach), lower, table[:reach]))
    return blocks
