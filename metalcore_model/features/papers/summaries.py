"""The thesis's six statistics of a series of frame values."""

import numpy as np
import scipy.fft

from metalcore_model.arrays import Floats
from metalcore_model.features.papers.spectrum import ratio

STATISTICS = ("mean", "sd", "slope", "period_freq", "period_amp", "period_entropy")

# Below this, a correlation is the rounding error of single precision.
_LEAST_CORRELATION = 1e-6


def autocorrelation(series: Floats) -> Floats:
    """Of each series [..., frames] about its mean, at lags from 0 frames on.

    It is 1 at lag 0, except that a constant series gives 0 throughout.
    """
    length = series.shape[-1]
    size = scipy.fft.next_fast_len(2 * length, real=True)
    centred = series - series.mean(axis=-1, keepdims=True, dtype=np.float64)
    unit = ratio(centred, np.sqrt(np.vecdot(centred, centred))[..., None])
    power = np.abs(scipy.fft.rfft(unit.astype(np.float32), size)) ** 2
    return scipy.fft.irfft(power, size)[..., :length]


def summarise(series: Floats, frame_rate: float) -> Floats:
    """The STATISTICS [..., 6] of series [..., frames], at so many frames a second."""
    series = series.astype(np.float64)
    correlation = autocorrelation(series)
    correlation *= correlation > _LEAST_CORRELATION
    statistics = (
        series.mean(axis=-1),
        series.std(axis=-1),
        _slope(series) * frame_rate,
        *_strongest_period(correlation, frame_rate),
        _entropy(correlation),
    )
    return np.stack(statistics, axis=-1)


def _slope(series: Floats) -> Floats:
    """The least-squares change per frame."""
    time = np.arange(series.shape[-1]) - (series.shape[-1] - 1) / 2
    return series @ time / (time @ time)


def _strongest_period(correlation: Floats, frame_rate: float) -> tuple[Floats, Floats]:
    """The frequency (Hz) and height of the highest peak; both 0 without one."""
    # The plain maximum would nearly always be at lag 1, as frames overlap.
    rises = np.diff(correlation) > 0
    peaks = correlation[..., 1:-1] * (rises[..., :-1] & ~rises[..., 1:])
    height = peaks.max(axis=-1)
    return np.where(height > 0, frame_rate / (peaks.argmax(axis=-1) + 1), 0), height


def _entropy(correlation: Floats) -> Floats:
    """From 0, for one lone peak, to 1, for a flat curve."""
    shares = ratio(correlation, correlation.sum(axis=-1, keepdims=True))
    nats = -np.vecdot(shares, np.log(shares + (shares == 0)))
    return np.where(shares.any(axis=-1), nats / np.log(shares.shape[-1]), 1)
