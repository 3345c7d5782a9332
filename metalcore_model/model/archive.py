"""The container of a model file: an uncompressed zip of one JSON text and arrays."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from metalcore_model.arrays import Arrays
from metalcore_model.files import replacing

# Room for nearest neighbours on 200,000 tracks of every feature set.
MAX_BYTES = 1 << 30
MAX_HEADER_BYTES = 16 << 20
MAX_MEMBERS = 10_000

_HEADER = "model.json"
_ARRAY_SUFFIX = ".npy"


def write(path: Path, header: dict[str, Any], arrays: Arrays) -> None:
    """Write atomically. Members carry no date, so equal models give equal files."""
    text = json.dumps(header, allow_nan=False, indent=1)
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(name + _ARRAY_SUFFIX), "w") as member:
                np.save(member, array, allow_pickle=False)


def read_header(archive: zipfile.ZipFile) -> Any:
    member = archive.getinfo(_HEADER)
    if member.file_size > MAX_HEADER_BYTES:
        raise ValueError(f"its description is over {MAX_HEADER_BYTES >> 20} MB")
    _refuse_compressed(member)
    return json.loads(archive.read(member))


def read_arrays(archive: zipfile.ZipFile) -> Arrays:
    members = [m for m in archive.infolist() if m.filename.endswith(_ARRAY_SUFFIX)]
    if len(members) > MAX_MEMBERS or sum(m.file_size for m in members) > MAX_BYTES:
        raise ValueError(f"it holds over {MAX_MEMBERS} arrays or {MAX_BYTES >> 20} MB")
    arrays = {}
    for member in members:
        _refuse_compressed(member)
        with archive.open(member) as stream:
            array = np.lib.format.read_array(stream, allow_pickle=False)
        # Items of no size would let a few bytes claim any number of them.
        if array.dtype.kind not in "biufU" or array.size > member.file_size:
            raise ValueError(f"{member.filename} is not an array of numbers or text")
        arrays[member.filename.removesuffix(_ARRAY_SUFFIX)] = array
    return arrays


def _refuse_compressed(member: zipfile.ZipInfo) -> None:
    if member.compress_type != zipfile.ZIP_STORED:
        raise ValueError("it is compressed, which a model file never is")
