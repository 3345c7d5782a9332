"""Made-up sounds that the gate must stop, since the corpus holds only music."""

import io
import subprocess
import wave
from collections.abc import Callable

import numpy as np
import soxr
from numpy.random import Generator
from scipy import signal

from metalcore_model.arrays import Floats
from metalcore_model.errors import MetalgenreError
from metalcore_model.features import RATE
from rebuild.effects import equalise, low_pass, reverberate, unit

SECONDS = 10
_TIME = np.arange(SECONDS * RATE) / RATE

_VOICES = ("en-us", "en-gb", "de", "fr", "es", "fi", "sv", "pl", "it", "pt")
_SPEAKERS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt", "whisper")
_SENTENCES = (
    "Good evening, and welcome to the second part of our programme.",
    "We recorded these songs in a barn, during the coldest week of the year.",
    "Chapter seven. Nobody in the village remembered who had built the bridge.",
    "Could you turn that down a little? I am trying to read.",
    "The next train leaves from platform 4 at 17:35, and stops everywhere.",
    "Well, yes, I suppose so; but then the drummer left, and we started again.",
    "Tomorrow will be cloudy, with showers spreading from the west by noon.",
    "Thank you all for coming. Please remember to take your coats.",
)


def _between(rng: Generator, low: float, high: float) -> float:
    """A random value, every octave of the range being as likely."""
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _coloured(rng: Generator, slope: float) -> Floats:
    """Noise whose power goes as frequency ** slope: 0 is white, -1 pink, -2 brown."""
    frequencies = np.fft.rfftfreq(len(_TIME), 1 / RATE).clip(_between(rng, 5, 100))
    spectrum = np.fft.rfft(rng.standard_normal(len(_TIME)))
    return unit(np.fft.irfft(spectrum * frequencies ** (slope / 2)))


def _wander(rng: Generator, turns_per_second: float) -> Floats:
    """A random curve between 0 and 1."""
    knots = rng.random(2 + int(turns_per_second * SECONDS))
    return np.interp(_TIME, np.linspace(0, SECONDS, len(knots)), knots)


def _waveform(rng: Generator) -> Floats:
    """One cycle of a sine, a square, a sawtooth or a random set of harmonics."""
    phase = np.linspace(0, 2 * np.pi, 4096, endpoint=False)
    harmonics = np.arange(1, rng.integers(3, 40))
    levels = rng.random(len(harmonics)) / harmonics ** rng.uniform(0, 2)
    random = levels @ np.sin(np.outer(harmonics, phase))
    sine = np.sin(phase)
    shapes = (sine, sine, signal.square(phase), signal.sawtooth(phase), random)
    return unit(shapes[rng.integers(len(shapes))])


def _oscillate(cycle: Floats, hertz: Floats | float) -> Floats:
    turns = np.cumsum(np.broadcast_to(hertz, _TIME.shape)) / RATE
    return np.interp(turns % 1 * len(cycle), range(len(cycle) + 1), [*cycle, cycle[0]])


def noise(rng: Generator) -> Floats:
    slope = rng.choice([0, 0, -1, -2, 1, 2, rng.uniform(-3, 1)])
    sound = _coloured(rng, slope)
    return equalise(sound, rng, 9) if rng.random() < 0.4 else sound


def weather(rng: Generator) -> Floats:
    """Noise that swells or pulses, like wind, surf or an engine."""
    swell = _wander(rng, _between(rng, 0.2, 8)) ** 2
    pulse = 1 + np.sin(2 * np.pi * _between(rng, 0.2, 20) * _TIME)
    envelope = swell if rng.random() < 0.6 else pulse
    return unit(noise(rng) * envelope) + _between(rng, 0.01, 1) * noise(rng)


def tone(rng: Generator) -> Floats:
    return _oscillate(_waveform(rng), _between(rng, 30, 7000))


def beeps(rng: Generator) -> Floats:
    beat = _TIME * _between(rng, 0.5, 8)
    pitches = _between(rng, 100, 2000) * 2 ** rng.uniform(0, 1.5, rng.integers(1, 8))
    hertz = rng.choice(pitches, int(beat[-1]) + 1)[beat.astype(int)]
    return _oscillate(_waveform(rng), hertz) * (beat % 1 < rng.uniform(0.2, 1.2))


def sweep(rng: Generator) -> Floats:
    low = _between(rng, 20, 1000)
    high = _between(rng, 1.2 * low, 7900)
    turn = 2 * np.pi * _TIME / _between(rng, 0.3, 20)
    place = (1 + signal.sawtooth(turn, rng.choice([0, 0.5, 1]))) / 2
    return _oscillate(_waveform(rng), low * (high / low) ** place)


def chord(rng: Generator) -> Floats:
    cycle, root = _waveform(rng), _between(rng, 50, 900)
    steps = rng.choice([0, 3, 4, 5, 7, 10, 12, 16, 19], rng.integers(2, 6), False)
    return np.sum([_oscillate(cycle, root * 2 ** (s / 12)) for s in steps], axis=0)


def drone(rng: Generator) -> Floats:
    cycle, root = _waveform(rng), _between(rng, 30, 220)
    detuned = root * rng.choice([1, 1, 1.5, 2], 3) * rng.normal(1, 0.006, 3)
    sound = np.sum([_oscillate(cycle, hertz) for hertz in detuned], axis=0)
    return low_pass(sound, _between(rng, 300, 8000)) * (1 + _wander(rng, 0.4))


def hum(rng: Generator) -> Floats:
    mains = _oscillate(_waveform(rng), rng.choice([50, 60, 100, 120]))
    return mains + _between(rng, 0.003, 1) * noise(rng)


def clicks(rng: Generator) -> Floats:
    """A metronome, or the crackle of a record."""
    gap = int(RATE / _between(rng, 0.7, 30))
    impulses = np.zeros(len(_TIME))
    if rng.random() < 0.6:
        impulses[rng.integers(gap) :: gap] = 1
    else:
        count = 4 * len(_TIME) // gap
        impulses[rng.integers(len(_TIME), size=count)] = rng.laplace(size=count)
    ring = np.exp(-_TIME[: RATE // 4] / _between(rng, 2e-5, 0.03))
    body = tone(rng) if rng.random() < 0.4 else noise(rng)
    return signal.fftconvolve(impulses, ring * body[9 : 9 + len(ring)])[: len(_TIME)]


def speech(rng: Generator) -> Floats:
    command = [
        *("espeak-ng", "--stdout"),
        *("-v", f"{rng.choice(_VOICES)}+{rng.choice(_SPEAKERS)}"),
        *("-s", str(rng.integers(120, 220)), "-p", str(rng.integers(15, 85))),
        " ".join(rng.permutation(_SENTENCES)[:5]),
    ]
    try:
        spoken = subprocess.run(command, capture_output=True, check=True).stdout
    except FileNotFoundError as error:
        raise MetalgenreError("install espeak-ng, which makes the speech") from error
    with wave.open(io.BytesIO(spoken)) as file:
        rate = file.getframerate()
        samples = np.frombuffer(file.readframes(SECONDS * rate), np.int16)
    return equalise(soxr.resample(samples.astype(np.float32), rate, RATE), rng, 4)


def notes(rng: Generator) -> Floats:
    """Struck strings, somewhat like a piano."""
    sound = np.zeros(len(_TIME) + 2 * RATE)
    time, root = _TIME[: 2 * RATE], _between(rng, 55, 260)
    harmonics = np.arange(1, rng.integers(3, 12))[:, None]
    decay = np.exp(-time * _between(rng, 1, 5) * harmonics**0.5)
    envelopes = decay / harmonics ** rng.uniform(0.7, 2)
    keys = [
        (envelopes * np.sin(2 * np.pi * root * 2 ** (s / 12) * harmonics * time)).sum(0)
        for s in (0, 3, 5, 7, 10, 12, 15, 19, 24)
    ]
    for start in range(0, len(_TIME), int(RATE / _between(rng, 1, 8))):
        for key in rng.integers(len(keys), size=rng.integers(1, 4)):
            sound[start : start + len(time)] += rng.uniform(0.3, 1) * keys[key]
    return sound[: len(_TIME)]


KINDS: dict[str, Callable[[Generator], Floats]] = {
    make.__name__: make
    for make in (
        *(noise, weather, tone, beeps, sweep, chord),
        *(drone, hum, clicks, speech, notes),
    )
}
# Not metal, but music: a piano intro may take its album's subgenre.
MUSICAL_KINDS = frozenset({"notes"})


def make(kind: str, seed: int) -> Floats:
    """Ten seconds of one kind of sound: clean, in a room, or over some noise."""
    rng = np.random.default_rng([seed, *kind.encode()])
    sound = unit(KINDS[kind](rng))
    if rng.random() < 0.3:
        sound = unit(reverberate(sound, rng))
    if rng.random() < 0.4:
        sound = sound + _between(rng, 0.003, 0.5) * np.resize(noise(rng), len(sound))
    if rng.random() < 0.2:
        sound = low_pass(sound, _between(rng, 3000, 7500))
    return (0.1 * unit(sound)).astype(np.float32)
