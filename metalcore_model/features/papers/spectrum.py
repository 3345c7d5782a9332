"""Short-time spectra, and the descriptors of their shape that the papers share.

Every descriptor gives one value per frame, and 0 for a silent frame.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from metalcore_model.arrays import Floats

ROLLOFF_SHARE = 0.85
FLOOR_POWER = 1e-10  # -100 dB

_ROLLOFF_STRIDE = 16


def frames(samples: Floats, length: int, hop: int) -> Floats:
    """A view [frames, length] of every whole frame; nothing is padded."""
    return sliding_window_view(samples, length)[::hop]


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """The quotient, or 0 where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, FLOOR_POWER))


def rms(framed: Floats) -> Floats:
    """The root mean square of each of [frames, length]."""
    return np.sqrt(np.vecdot(framed, framed) / framed.shape[1])


@dataclass(frozen=True)
class Spectrum:
    """Magnitudes [frames, bins], where a full-scale sine reads 1, and the bins' Hz."""

    magnitudes: Floats
    frequencies: Floats

    @classmethod
    def of(cls, samples: Floats, rate: int, window: Floats, hop: int) -> "Spectrum":
        """Transform windowed frames, each padded with zeros to a power of two."""
        framed = frames(samples, len(window), hop)
        size = 1 << (len(window) - 1).bit_length()
        padded = np.zeros((len(framed), size), np.float32)
        scaled = (2 * window / window.sum()).astype(np.float32)
        np.multiply(framed, scaled, out=padded[:, : len(window)])
        magnitudes = np.abs(scipy.fft.rfft(padded))
        return cls(magnitudes, np.fft.rfftfreq(size, 1 / rate).astype(np.float32))

    @cached_property
    def _totals(self) -> Floats:
        return self.magnitudes @ np.ones_like(self.frequencies)

    def _average(self, values: Floats) -> Floats:
        """The mean of one value per bin, weighted by each frame's magnitudes."""
        return ratio(self.magnitudes @ values, self._totals)

    def centroid(self) -> Floats:
        """The centre of gravity, in Hz."""
        return self._average(self.frequencies)

    def bandwidth(self) -> Floats:
        """The standard deviation around the centroid, in Hz."""
        offsets = self.frequencies - self.centroid()[:, None]
        return np.sqrt(ratio(np.vecdot(self.magnitudes, offsets**2), self._totals))

    def brightness(self, cutoff: float) -> Floats:
        """The share of the magnitude above `cutoff` Hz."""
        return self._average((self.frequencies > cutoff).astype(np.float32))

    def rolloff(self) -> Floats:
        """The frequency up to which 85% of the magnitude lies, in Hz."""
        # A running sum is slow, so first find the stride of bins that holds it.
        bins = np.arange(len(self.frequencies))
        starts = bins[::_ROLLOFF_STRIDE]
        below = self.magnitudes @ (bins[:, None] < starts).astype(np.float32)
        missing = ROLLOFF_SHARE * self._totals[:, None] - below
        stride = np.count_nonzero(missing[:, 1:] > 0, axis=1, keepdims=True)
        near = np.minimum(starts[stride] + np.arange(_ROLLOFF_STRIDE), bins[-1])
        added = np.take_along_axis(self.magnitudes, near, axis=1).cumsum(axis=1)
        short = added[:, :-1] < np.take_along_axis(missing, stride, axis=1)
        return self.frequencies[near[:, 0] + np.count_nonzero(short, axis=1)]

    def flux(self) -> Floats:
        """The Euclidean distance from each frame to the next: one value fewer."""
        change = np.diff(self.magnitudes, axis=0)
        return np.sqrt(np.vecdot(change, change))

    def band_power(self, low: float, high: float) -> Floats:
        """The mean power of the bins from `low` to `high` Hz."""
        inside = (low <= self.frequencies) & (self.frequencies <= high)
        return np.square(self.magnitudes[:, inside]).mean(axis=1)
