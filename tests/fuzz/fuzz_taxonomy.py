"""Fuzz a user's taxonomy file. It needs atheris; CORPUS is an empty folder.

python -m tests.fuzz.fuzz_taxonomy CORPUS -max_total_time=120 -timeout=5 \\
    -rss_limit_mb=1000
"""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["metalcore_model", "yaml"]):
    from metalcore_model.errors import TaxonomyError
    from metalcore_model.vocabulary import Taxonomy, read_labels
    from metalcore_model.vocabulary.taxonomy_file import LIST_KEYS, TEXT_KEYS

# Control characters stand for whole words, which chance would hardly spell.
WORDS = [
    *(f"\n  {key}: " for key in TEXT_KEYS + LIST_KEYS),
    *["doom", "hardcore", " metal", "!!str ", "!!null ", "<<: ", "&a ", "*a", '"\\U'],
]


def check(path, data):
    for code, word in enumerate(WORDS, start=14):
        data = data.replace(bytes([code]), word.encode())
    path.write_bytes(data)
    try:
        taxonomy = Taxonomy.load(path)
    except TaxonomyError:
        return
    for name in taxonomy.names:
        assert taxonomy.resolve(name) == name
        assert taxonomy.family(name) in taxonomy.names
        taxonomy.title(name).encode()
    read_labels(["raw doom; hardcore"], taxonomy)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, partial(check, Path(folder, "taxonomy.yaml")))
        atheris.Fuzz()
