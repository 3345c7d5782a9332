"""Fuzz fingerprints, on real files. It needs atheris; CORPUS is an empty folder.

python -m tests.fuzz.fuzz_fingerprint CORPUS tests/fixtures/release_1/cached_tracks \\
    -max_total_time=120 -timeout=5 -rss_limit_mb=1000
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["metalcore_model"]):
    from metalcore_model.audio.payload import audio_spans, fingerprint

ID3V2 = b"ID3\4\0\0\0\0\0\x20" + bytes(32)


def spans_of(data):
    return audio_spans(lambda offset, count: data[offset : offset + count], len(data))


def check(path, data):
    def fingerprint_of(content):
        path.write_bytes(content)
        return fingerprint(path)

    if not data:  # an empty file is refused before it is read
        return
    original, spans = fingerprint_of(data), spans_of(data)
    # A layout that is not understood is hashed whole, so a tag counts in it.
    if spans_of(ID3V2 + data) != [range(len(ID3V2 + data))]:
        assert fingerprint_of(ID3V2 + data) == original
    # One more byte of audio is always noticed.
    if spans[-1].stop == len(data) and spans_of(data + b"x")[-1].stop > len(data):
        assert fingerprint_of(data + b"x") != original


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, partial(check, Path(folder, "track")))
        atheris.Fuzz()
