"""Changes to a sound that leave its subgenre alone. All sound is mono, at `RATE`."""

import numpy as np
import soxr
from numpy.random import Generator
from scipy import fft, signal

from metalcore_model.arrays import Floats
from metalcore_model.features import RATE


def unit(sound: Floats) -> Floats:
    return sound / (sound.std() + 1e-12)


def _filter(sound: Floats, hertz: Floats, decibels: Floats) -> Floats:
    size = fft.next_fast_len(len(sound), real=True)
    gains = np.interp(fft.rfftfreq(size, 1 / RATE), hertz, 10 ** (decibels / 20))
    spectrum = fft.rfft(sound, size) * gains.astype(sound.dtype)
    return fft.irfft(spectrum, size)[: len(sound)]


def equalise(sound: Floats, rng: Generator, decibels: float) -> Floats:
    """Move each octave by a random gain, with a standard deviation of `decibels`."""
    hertz = np.geomspace(RATE / 256, RATE / 2, 8)
    return _filter(sound, hertz, rng.normal(0, decibels, len(hertz)))


def low_pass(sound: Floats, hertz: float) -> Floats:
    """Cut the treble as abruptly as a low bit rate does."""
    return _filter(sound, np.array([hertz, 1.05 * hertz]), np.array([0.0, -70.0]))


def transpose(sound: Floats, semitones: float) -> Floats:
    """Play faster or slower, which moves pitch and tempo together."""
    return soxr.resample(sound, round(RATE * 2 ** (semitones / 12), -1), RATE, "MQ")


def reverberate(sound: Floats, rng: Generator) -> Floats:
    time = np.arange(RATE) / RATE
    tail = rng.standard_normal(RATE) * np.exp(-time / rng.uniform(0.03, 0.25))
    response = tail / np.linalg.norm(tail) * rng.uniform(0.15, 0.6)
    response[0] = 1
    return signal.oaconvolve(sound, response.astype(sound.dtype))[: len(sound)]


def vary(sound: Floats, rng: Generator) -> Floats:
    """Another tuning and mastering, and sometimes a low bit rate."""
    sound = equalise(transpose(sound, rng.uniform(-1.5, 1.5)), rng, 2.5)
    return low_pass(sound, rng.uniform(5000, 7500)) if rng.random() < 0.3 else sound


def roughen(sound: Floats, rng: Generator) -> Floats:
    """A rehearsal tape: a poor microphone in a bare room, overdriven and hissing."""
    sound = unit(equalise(reverberate(sound, rng), rng, 6))
    hiss = unit(equalise(rng.standard_normal(len(sound), np.float32), rng, 6))
    overdriven = unit(np.tanh(sound * rng.uniform(0.3, 2)))
    return 0.1 * (overdriven + rng.uniform(0.03, 0.25) * hiss)


def shift(sound: Floats, rng: Generator) -> Floats:
    """Further from the recording than anything that the encoder was trained on."""
    return reverberate(transpose(sound, rng.choice([-3, 3])), rng)
