"""Fuzz the search for a file's audio. It needs atheris; CORPUS is an empty folder.

python -m tests.fuzz.fuzz_payload CORPUS tests/fixtures/release_1/cached_tracks \\
    -max_total_time=120 -timeout=5 -rss_limit_mb=1000
"""

import sys
from itertools import pairwise

import atheris

with atheris.instrument_imports(include=["metalcore_model"]):
    from metalcore_model.audio.payload import audio_spans, is_chained_ogg, stream_start


def check(data):
    def read(offset, count):
        assert 0 <= offset < 2**63
        assert 0 <= count <= 2**20
        return data[offset : offset + count]

    if not data:  # an empty file is refused before it is read
        return
    spans = sorted(audio_spans(read, len(data)), key=lambda span: span.start)
    assert spans
    assert all(0 <= span.start < span.stop <= len(data) for span in spans)
    assert all(one.stop <= other.start for one, other in pairwise(spans))
    is_chained_ogg(read, range(stream_start(read, len(data)), len(data)))


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
