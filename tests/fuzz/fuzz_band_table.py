"""Fuzz band tables and label files. It needs atheris; CORPUS is an empty folder.

python -m tests.fuzz.fuzz_band_table CORPUS -max_total_time=120 -timeout=5 \\
    -rss_limit_mb=1000
"""

import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["metalcore_model"]):
    from metalcore_model.errors import LabelError
    from metalcore_model.vocabulary import Taxonomy, load_band_table, read_label_file

TAXONOMY = Taxonomy.load()
TRACKS = [("A", "", "B (Remastered)", 1990, ""), ("Aö", "A", "", 0, "")]
# The first byte picks a start, since chance would hardly find a header.
STARTS = [
    b"",
    b"sep=;\n",
    b"artist,mbid,source,subgenre\nA,,user,",
    b"artist,subgenre\nA,",
    b"artist,album,subgenre\nA,B,death\nA,",
    b"artist,subgenre,years,other names,shared name\nA,doom,-1985\nA,death,1986",
]


def check(path, data):
    path.write_bytes(STARTS[sum(data[:1]) % len(STARTS)] + data[1:])
    with suppress(LabelError):
        assert len(read_label_file(path, TAXONOMY, TRACKS)[0]) == len(TRACKS)
    try:
        table = load_band_table(path, TAXONOMY)
    except LabelError:
        return
    table.warnings(["Aö"])
    # A table that has loaded raises nothing in the middle of a run.
    for artist, _, album, year, _ in TRACKS:
        for listing in table.find(artist, album, year):
            assert listing.metal or not listing.subgenres
            assert all(name == TAXONOMY.normalise(name) for name in listing.subgenres)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, partial(check, Path(folder, "table.csv")))
        atheris.Fuzz()
