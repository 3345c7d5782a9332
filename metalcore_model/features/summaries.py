"""The thesis's six statistics of a series of frame values."""

import numpy as np
import scipy.fft

from metalcore_model.arrays import Floats
from metalcore_model.features.spectrum import ratio

STATISTICS = ("mean", "sd", "slope", "period_freq", "period_amp", "period_entropy")


def autocorrelation(series: Floats) -> Floats:
    """Of a series about its mean, at lags from 0 frames on.

    It is 1 at lag 0, except that a constant series gives 0 throughout.
    """
    size = scipy.fft.next_fast_len(2 * len(series), real=True)
    centred = series - series.mean(dtype=np.float64)
    power = np.abs(scipy.fft.rfft(centred, size)) ** 2
    products = scipy.fft.irfft(power, size)[: len(series)]
    return ratio(products, products[0])


def summarise(series: Floats, frame_rate: float) -> tuple[float, ...]:
    """The STATISTICS of one value per frame, at `frame_rate` frames a second."""
    series = series.astype(np.float64)
    correlation = autocorrelation(series)
    return (
        series.mean(),
        series.std(),
        _slope(series) * frame_rate,
        *_strongest_period(correlation, frame_rate),
        _entropy(correlation),
    )


def _slope(series: Floats) -> float:
    """The least-squares change per frame."""
    time = np.arange(len(series)) - (len(series) - 1) / 2
    return series @ time / (time @ time)


def _strongest_period(correlation: Floats, frame_rate: float) -> tuple[float, float]:
    """The frequency (Hz) and height of the highest peak; both 0 without one."""
    # The plain maximum would nearly always be at lag 1, as frames overlap.
    inner = correlation[1:-1]
    peaks = inner * ((inner > correlation[:-2]) & (inner >= correlation[2:]))
    best = int(peaks.argmax())
    return (frame_rate / (best + 1), peaks[best]) if peaks[best] > 0 else (0, 0)


def _entropy(correlation: Floats) -> float:
    """From 0, for one lone peak, to 1, for a flat curve."""
    positive = correlation[correlation > 0]
    if not len(positive):
        return 1
    shares = positive / positive.sum()
    return -(shares @ np.log(shares)) / np.log(len(correlation))
