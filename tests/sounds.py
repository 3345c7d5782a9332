"""Sounds for tests, and files of them in every format that PyAV can encode.

Sounds are mono float32 at `RATE`, unless a rate is given.
"""

import shutil
import struct
from functools import cache
from pathlib import Path

import av
import numpy as np
import soxr

from metalcore_model.audio.file import AudioFile

RATE = 44_100

# 0 and 1 are Muldjord (death metal), 2 and 3 Sectoid; 30 s each.
SAMPLES = tuple(sorted((Path(__file__).parents[1] / "samples").glob("*.ogg")))

# suffix: (container, encoder)
_ENCODINGS = {
    ".mp3": ("mp3", "libmp3lame"),
    ".flac": ("flac", "flac"),
    ".ogg": ("ogg", "vorbis"),
    ".opus": ("opus", "libopus"),
    ".m4a": ("ipod", "aac"),
    ".alac.m4a": ("ipod", "alac"),
    ".wma": ("asf", "wmav2"),
    ".wv": ("wv", "wavpack"),
    ".aiff": ("aiff", "pcm_s16be"),
    ".wav": ("wav", "pcm_s16le"),
}
FORMATS = tuple(_ENCODINGS)
ALL_FORMATS = (*FORMATS, ".ape", ".mpc", ".dsf")  # for `example`
FIXTURES = Path(__file__).parent / "fixtures"

# The encoders' quickest settings.
_OPTIONS = {
    "libmp3lame": {"compression_level": "9"},
    "libopus": {"compression_level": "0"},
    "aac": {"aac_coder": "fast"},
    "vorbis": {"strict": "experimental"},
}
_MP3_LOOK_AHEAD = 64 * 1152  # samples


@cache
def _sample(index, rate):
    with AudioFile(SAMPLES[index]) as audio:
        return audio.read(0, audio.duration, rate)


def metal(index=0, seconds=12.0, rate=RATE):
    """The start of one of the samples, looped if it is too short."""
    return np.resize(_sample(index, rate), round(seconds * rate))


def noise(seconds=12.0, rate=RATE, seed=0):
    generator = np.random.default_rng(seed)
    return 0.1 * generator.standard_normal(round(seconds * rate), np.float32)


def tone(seconds=12.0, hertz=440.0, rate=RATE):
    phase = 2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate
    return (0.3 * np.sin(phase)).astype(np.float32)


def silence(seconds=12.0, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def write(
    path, samples, rate=RATE, *, codec=None, container=None, bit_rate=128_000, **options
):
    """Encode [samples] or [channels, samples] as the path's suffix says; return it.

    `options` go to the container, as in `write_xing=0` or `id3v2_version=3`.
    """
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    suffix = max((s for s in FORMATS if path.name.lower().endswith(s)), key=len)
    usual_container, usual_codec = _ENCODINGS[suffix]
    container, codec = container or usual_container, codec or usual_codec
    channels = np.atleast_2d(samples).astype(np.float32)
    if codec == "vorbis" and len(channels) == 1:  # it encodes only stereo
        channels = channels.repeat(2, axis=0)
    if codec == "libopus":
        channels, rate = soxr.resample(channels.T, rate, 48_000).T, 48_000
    layout = {1: "mono", 2: "stereo", 6: "5.1", 8: "7.1"}[len(channels)]
    options = {name: str(value) for name, value in options.items()}
    with (
        path.open("wb") as file,
        av.open(file, "w", container, container_options=options) as output,
    ):
        stream = output.add_stream(codec, rate, _OPTIONS.get(codec), layout=layout)
        stream.codec_context.bit_rate = bit_rate
        encode = _mp3_packets if codec == "libmp3lame" else _packets
        output.mux(encode(stream, channels, rate, layout))
    return path


def _packets(stream, channels, rate, layout):
    frames = [*_frames(channels, rate, layout), None]
    return [packet for frame in frames for packet in stream.encode(frame)]


def _mp3_packets(stream, channels, rate, layout):
    """Silence pushes the last frames out, as PyAV 19.2 fails to flush this encoder."""
    length = channels.shape[1]
    padded = np.pad(channels, ((0, 0), (0, _MP3_LOOK_AHEAD)))
    packets = [p for f in _frames(padded, rate, layout) for p in stream.encode(f)]
    starts = [round(packet.pts * packet.time_base * rate) for packet in packets]
    last = next(i for i, start in enumerate(starts) if start >= length) - 1
    # The header is to say how much of the last frame is silence.
    trim = packets[0].get_sidedata("skip_samples")
    trim.update(struct.pack("<2I2x", 0, starts[last + 1] - length))
    packets[last].set_sidedata(trim)
    return packets[: last + 1]


def example(path):
    """Write the same 7 s of music in any of `ALL_FORMATS`; return the path."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix in (".ape", ".mpc"):
        return shutil.copyfile(FIXTURES / f"sectoid{path.suffix}", path)
    if path.suffix == ".dsf":
        return _write_dsf(path, metal(3, 7))
    return write(path, metal(3, 7))


def _write_dsf(path, samples):
    """Mono DSD64 from a first-order sigma-delta modulator."""
    block, rate = 4096, 64 * RATE
    density = 0.5 + samples.astype(np.float64) / (2.5 * np.abs(samples).max())
    seconds = np.array_split(density, len(density) // RATE)
    pulses = np.concatenate(
        [np.diff(np.floor(s.repeat(64).cumsum()), prepend=0) > 0 for s in seconds]
    )
    data = np.packbits(pulses, bitorder="little").tobytes()
    data += bytes(-len(data) % block)
    layout = (1, 0, 1, 1, rate, 1, len(pulses), block, 0)
    path.write_bytes(
        struct.pack("<4sQQQ", b"DSD ", 28, 92 + len(data), 0)
        + struct.pack("<4sQ6IQ2I", b"fmt ", 52, *layout)
        + struct.pack("<4sQ", b"data", 12 + len(data))
        + data
    )
    return path


def _frames(channels, rate, layout):
    for start in range(0, channels.shape[1], rate):
        interleaved = channels[:, start : start + rate].T.reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(interleaved, "flt", layout)
        frame.sample_rate, frame.pts = rate, start
        yield frame
