"""The mel spectrogram that encoders listen to, as Essentia computes it for MusiCNN."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from metalcore_model.arrays import Floats

RATE = 16_000
FRAME = 512
HOP = 256
BANDS = 96

# Slaney's scale is linear up to 1 kHz, which is 15 mel, and logarithmic above.
_KNEE_HZ = 1000.0
_KNEE_MEL = 15.0
_LOG_STEP = np.log(6.4) / 27

_WINDOW = np.hanning(FRAME).astype(np.float32) * FRAME  # undoes the normalising


def mel_power(samples: Floats) -> Floats:
    """Mel power [frames, 96] of 16 kHz mono samples; frame i is centred on 256 i."""
    padded = np.pad(samples.astype(np.float32, copy=False), FRAME // 2)
    frames = sliding_window_view(padded, FRAME)[: len(samples) : HOP]
    # Only a normalised transform stays in single precision, at four times the speed.
    spectrum = np.fft.rfft(frames * _WINDOW, norm="forward")
    return (spectrum.real**2 + spectrum.imag**2) @ mel_filters(RATE, FRAME, BANDS).T


@cache
def mel_filters(rate: int, fft_size: int, bands: int) -> Floats:
    """Triangles of equal area on Slaney's scale, up to rate / 2: [bands, bins]."""
    top = _KNEE_MEL + np.log(rate / 2 / _KNEE_HZ) / _LOG_STEP
    mels = np.linspace(0, top, bands + 2)[:, None]
    edges = _KNEE_HZ * np.where(
        mels < _KNEE_MEL, mels / _KNEE_MEL, np.exp((mels - _KNEE_MEL) * _LOG_STEP)
    )
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(fft_size, 1 / rate)
    rising, falling = (hertz - low) / (centre - low), (high - hertz) / (high - centre)
    triangles = np.minimum(rising, falling).clip(min=0)
    return (triangles * 2 / (high - low)).astype(np.float32)
