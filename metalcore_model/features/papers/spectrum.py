"""Short-time spectra, and the descriptors of their shape that the papers use.

Every descriptor gives one value per frame, and 0 for a silent frame.
"""

from dataclasses import dataclass
from functools import cache

import librosa
import numpy as np

# librosa compiles parts of itself when they are first imported, and two processes that
# do so at once can damage numba's cache for good. `import librosa` alone is lazy; this
# line makes the main process do the compiling, before any worker starts.
from librosa.feature import spectral_bandwidth, spectral_rolloff

from metalcore_model.arrays import Floats

FLOOR_POWER = 1e-10  # -100 dB
# Above the Hamming window's side lobes (0.7%), so that a pure tone has one peak.
PEAK_SHARE = 0.01

_BINS_AT_ONCE = 32
# A ten-thousandth of the curve's top. Pairs further apart are left out, for speed.
_NEGLIGIBLE_DISSONANCE = 2e-5


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 0 where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def decibels(power: Floats) -> Floats:
    return librosa.power_to_db(power, amin=FLOOR_POWER, top_db=None)


def frames(samples: Floats, length: int, hop: int) -> Floats:
    """A view [..., length, frames] of every whole frame; nothing is padded."""
    return librosa.util.frame(samples, frame_length=length, hop_length=hop)


def rms(samples: Floats, length: int, hop: int) -> Floats:
    """The root mean square of every whole frame."""
    return librosa.feature.rms(
        y=samples, frame_length=length, hop_length=hop, center=False
    )[0]


@dataclass(frozen=True)
class Spectrum:
    """Magnitudes [bins, frames], where a full-scale sine reads 1, and the bins' Hz."""

    magnitudes: Floats
    frequencies: Floats

    @classmethod
    def of(cls, samples: Floats, rate: int, window: Floats, hop: int) -> "Spectrum":
        """Transform every whole frame, padded with zeros to a power of two."""
        size = 1 << (len(window) - 1).bit_length()
        transform = librosa.stft(
            np.pad(samples, (size - len(window)) // 2),
            n_fft=size,
            hop_length=hop,
            win_length=len(window),
            window=(2 * window / window.sum()).astype(np.float32),
            center=False,
        )
        hertz = librosa.fft_frequencies(sr=rate, n_fft=size).astype(np.float32)
        return cls(np.abs(transform), hertz)

    def _average(self, values: Floats) -> Floats:
        """The mean of one value per bin, weighted by each frame's magnitudes."""
        return ratio(values @ self.magnitudes, self.magnitudes.sum(axis=0))

    def centroid(self) -> Floats:
        """The centre of gravity, in Hz. librosa's takes many times as long."""
        return self._average(self.frequencies)

    def bandwidth(self) -> Floats:
        """The standard deviation around the centroid, in Hz."""
        return spectral_bandwidth(S=self.magnitudes, freq=self.frequencies)[0]

    def rolloff(self) -> Floats:
        """The frequency up to which 85% of the magnitude lies, in Hz."""
        return spectral_rolloff(S=self.magnitudes, freq=self.frequencies)[0]

    def brightness(self, cutoff: float) -> Floats:
        """The share of the magnitude above `cutoff` Hz."""
        return self._average((self.frequencies > cutoff).astype(np.float32))

    def flux(self) -> Floats:
        """The Euclidean distance from each frame to the next: one value fewer."""
        return np.linalg.norm(np.diff(self.magnitudes), axis=0)

    def band_power(self, low: float, high: float) -> Floats:
        """The mean power of the bins from `low` to `high` Hz."""
        inside = (low <= self.frequencies) & (self.frequencies <= high)
        return np.square(self.magnitudes[inside]).mean(axis=0)


def dissonance(low: Floats, high: Floats) -> Floats:
    """How much partials at two frequencies (Hz) beat against each other.

    This is Sethares's fit to the curve that Plomp and Levelt measured.
    """
    distance = 0.24 * np.maximum(high - low, 0) / (0.0207 * low + 18.96)
    return np.exp(-3.51 * distance) - np.exp(-5.75 * distance)


class Partials:
    """Each frame's local maxima that reach 1% of its highest bin."""

    def __init__(self, spectrum: Spectrum) -> None:
        magnitudes = np.ascontiguousarray(spectrum.magnitudes.T)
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
