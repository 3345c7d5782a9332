"""Fuzz the reader of model files. It needs atheris.

    python -m tests.fuzz.fuzz_model_file -max_total_time=180 -timeout=10 \
        -rss_limit_mb=1500

An input picks one of the frozen models and some edits to it. The zip is packed after
the edits, so that its checksums are right.
"""

import io
import json
import sys
import tarfile
import tempfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["metalcore_model.model"]):
    from metalcore_model.errors import ModelError
    from metalcore_model.model import model_file

FROZEN = Path(__file__).parents[1] / "fixtures/release_1/models/folder.tar.xz"
HEADER = "model.json"
NUMBERS = [0, 1, -1, 2, 3, 32, 255, 2**31, 2**63 - 1, 1e-320, 1e30, 1e300, np.nan]
JSON_VALUES = [*NUMBERS, 10**400, None, True, "", "knn", "c45", "\ud800", [], {}, [[]]]
TYPES = ["?", "i1", "u1", "u8", ">i4", "f2", "f4", ">f8", "g", "c8", "U1", "S4", "m8"]


def frozen_models():
    with tarfile.open(FROZEN) as folder:
        for entry in folder:
            if entry.name.endswith(model_file.SUFFIX):
                archive = zipfile.ZipFile(io.BytesIO(folder.extractfile(entry).read()))
                yield {name: archive.read(name) for name in archive.namelist()}


def edit_bytes(data, content):
    """Near either end, where the headers of arrays and of the zip are."""
    at = data.ConsumeIntInRange(-min(len(content), 2000), 160)
    new = data.ConsumeBytes(data.ConsumeIntInRange(0, 8))
    return content[:at] + new + content[at:][data.PickValueInList([0, len(new)]) :]


def edit_json(data, node):
    if not node or not isinstance(node, dict | list):
        return data.PickValueInList(JSON_VALUES)
    key = data.PickValueInList(list(node) if isinstance(node, dict) else [0, -1])
    node[key] = edit_json(data, node[key] if data.ConsumeBool() else None)
    return node


def edit_array(data, array):
    match data.ConsumeIntInRange(0, 4):
        case 0:
            at = data.ConsumeIntInRange(0, array.size)
            array.flat[at] = data.PickValueInList(NUMBERS)
        case 1:
            array[...] = data.PickValueInList(NUMBERS)
        case 2:
            array = array.astype(data.PickValueInList(TYPES))
        case 3:
            array = data.PickValueInList([array.T, array[None], array.ravel()])
        case 4:
            array = array[: data.ConsumeIntInRange(-1, 3)]
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def edited(data, members):
    for _ in range(data.ConsumeIntInRange(1, 4)):
        name = data.PickValueInList(list(members))
        how = data.ConsumeIntInRange(0, 7)
        # An edit that numpy or json cannot make is left out.
        with suppress(Exception), np.errstate(all="ignore"):
            if how == 0:
                members[name] = edit_bytes(data, members[name])
            elif how == 1:
                members[name] = members[data.PickValueInList(list(members))]
            elif how == 2:
                header = edit_json(data, json.loads(members[HEADER]))
                members[HEADER] = json.dumps(header).encode()
            else:
                members[name] = edit_array(data, np.load(io.BytesIO(members[name])))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    packed = stream.getvalue()
    return edit_bytes(data, packed) if data.ConsumeIntInRange(0, 7) == 7 else packed


def check(file):
    """A file is refused, or it gives probabilities and can be shown and saved."""
    try:
        model = model_file.load(file)
    except ModelError:
        return
    tracks = np.random.default_rng(0).normal(size=(3, model.width)) * [[0], [1], [1e4]]
    scores = model.predict(tracks.astype(np.float32))
    assert np.allclose(scores.subgenres.sum(axis=1), 1, atol=0.01)
    assert ((scores.metal >= 0) & (scores.metal <= 1)).all()
    if describe := getattr(model.subgenres.classifier, "describe", None):
        describe(["column"] * len(model.subgenres.columns))
    model_file.save(model, file)


def main():
    models = list(frozen_models())
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "fuzzed.mgmodel")

        def one_input(content):
            data = atheris.FuzzedDataProvider(content)
            file.write_bytes(edited(data, dict(data.PickValueInList(models))))
            check(file)

        atheris.Setup([*sys.argv, "-max_len=200", "-len_control=0"], one_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
