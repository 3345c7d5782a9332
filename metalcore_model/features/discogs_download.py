"""Fetching, checking and storing the Discogs network. Nothing else goes online."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import requests

from metalcore_model.atomic_files import replacing
from metalcore_model.errors import ModelError
from metalcore_model.features import MEL_BANDS, discogs, session
from metalcore_model.features.discogs import (
    ANY_METAL,
    ANY_OTHER,
    LABELS_FILE,
    NAME,
    NETWORK_FILE,
    PATCH_FRAMES,
    Network,
    group_styles,
    record_path,
    sha256,
)

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

    from metalcore_model.arrays import Floats

TIMEOUT_SECONDS = 30.0  # to connect, and then between any two packets
MAX_BYTES = {LABELS_FILE: 1 << 20, NETWORK_FILE: 100 << 20}  # the real one has 18 MB
_TRIAL_PATCHES = 3
_CHUNK_BYTES = 1 << 16

# Takes a total and a description, and yields a function that advances by some steps.
Progress = Callable[[int, str], AbstractContextManager[Callable[[int], None]]]


def download(address: str, target: Path, max_bytes: int, progress: Progress) -> None:
    """Fill `target`, or raise ModelError and leave the caller to discard it."""
    try:
        with requests.get(address, stream=True, timeout=TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            if "html" in response.headers.get("Content-Type", ""):
                raise ValueError("the server sent a web page instead")
            _save(response, target, max_bytes, progress)
    except requests.exceptions.ChunkedEncodingError as error:
        raise ModelError(f"cannot download {address}: it was cut short") from error
    except (requests.RequestException, ValueError) as error:
        raise ModelError(f"cannot download {address}: {error}") from error


def _save(
    response: requests.Response, target: Path, max_bytes: int, progress: Progress
) -> None:
    too_large = ValueError(f"it is larger than {max_bytes >> 20} MB")
    announced = int(response.headers.get("Content-Length", 0))
    if announced > max_bytes:
        raise too_large
    with (
        target.open("wb") as file,
        progress(announced or max_bytes, f"{target.suffix} file") as advance,
    ):
        for chunk in response.iter_content(_CHUNK_BYTES):
            if file.tell() + len(chunk) > max_bytes:
                raise too_large
            advance(file.write(chunk))


@contextmanager
def downloaded(address: str, progress: Progress) -> Iterator[Path]:
    """A temporary folder with both files from `address`, the network verified."""
    try:
        with TemporaryDirectory(prefix="metalgenre-") as scratch:
            for name, limit in MAX_BYTES.items():
                file = f"{address.rstrip('/')}/{name}"
                download(file, Path(scratch, name), limit, progress)
            found = sha256(Path(scratch, NETWORK_FILE))
            if found != discogs.PUBLISHED_SHA256:
                raise ModelError(
                    f"the {NETWORK_FILE} from {address} is not the published file: "
                    f"its SHA-256 is {found}, not {discogs.PUBLISHED_SHA256}. "
                    "Nothing was added"
                )
            yield Path(scratch)
    except OSError as error:
        raise ModelError(f"cannot keep the download: {error.strerror}") from error


def install(source: Path, folder: Path, needed_by: Sequence[str] = ()) -> Network:
    """Copy the network into `folder`. Any fault leaves what was there in use.

    `needed_by` names the models that were trained on the network that is there.
    """
    try:
        for name, limit in MAX_BYTES.items():
            if not (source / name).is_file():
                raise ModelError(f"{source} is not a folder that holds {name}")
            if (source / name).stat().st_size > limit:
                raise ModelError(f"{name} is larger than {limit >> 20} MB")
        network = _inspect(source / NETWORK_FILE, _read_styles(source / LABELS_FILE))
        if needed_by and network.encoder(folder).key != discogs.load(folder).key:
            raise ModelError(
                "this is not the Discogs network that is in use; first remove the "
                f"models that were trained on that one: {', '.join(needed_by)}"
            )
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(network.file(folder)) as draft:
            copyfile(source / NETWORK_FILE, draft)
        with replacing(record_path(folder)) as draft:
            draft.write_text(network.to_json(), "utf-8")
        _delete_networks(folder, keep=network.file(folder))
    except OSError as error:
        raise ModelError(f"{error.filename or folder}: {error.strerror}") from error
    return network


def uninstall(folder: Path) -> None:
    try:
        record_path(folder).unlink(missing_ok=True)
        _delete_networks(folder, keep=None)
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error


def _delete_networks(folder: Path, keep: Path | None) -> None:
    for file in set(folder.glob(f"{NAME}-{'[0-9a-f]' * 16}.onnx")) - {keep}:
        file.unlink()


def _read_styles(file: Path) -> list[str]:
    try:
        styles = json.loads(file.read_bytes())["classes"]
        if not isinstance(styles, list) or not all(isinstance(s, str) for s in styles):
            raise ValueError("not a list of names")
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError(f'{file.name} is not JSON that lists "classes"') from error
    return styles


def _inspect(file: Path, styles: list[str]) -> Network:
    """The JSON names TensorFlow's tensors, so the real names come from the network."""
    groups = group_styles(styles)
    if ANY_METAL not in groups or ANY_OTHER not in groups:
        raise ModelError(f"{LABELS_FILE} does not list Discogs' styles")
    network = session(file)
    mel_input = _mel_input(network)
    outputs = _trial(network, mel_input)
    scores = [name for name, out in outputs.items() if out.shape[1] == len(styles)]
    embeddings = [name for name in outputs if name not in scores]
    if len(scores) != 1 or len(embeddings) != 1:
        raise ModelError(
            f"{file.name} must give an embedding and the {len(styles)} styles of "
            f"{LABELS_FILE}, not {[out.shape[1] for out in outputs.values()]} values"
        )
    if not np.all((outputs[scores[0]] >= 0) & (outputs[scores[0]] <= 1)):
        raise ModelError(f"{file.name} gives style scores that are not probabilities")
    width = outputs[embeddings[0]].shape[1]
    return Network(sha256(file), mel_input, embeddings[0], scores[0], width, groups)


def _mel_input(network: InferenceSession) -> str:
    shapes = [each.shape for each in network.get_inputs()]
    fits = len(shapes) == 1 and shapes[0][1:] == [PATCH_FRAMES, MEL_BANDS]
    if not fits or isinstance(shapes[0][0], int):
        raise ModelError(
            f"{NETWORK_FILE} must take any number of patches, as "
            f"[n, {PATCH_FRAMES}, {MEL_BANDS}], but it takes {shapes}"
        )
    return str(network.get_inputs()[0].name)


def _trial(network: InferenceSession, mel_input: str) -> dict[str, Floats]:
    """Each output for a few patches, by name."""
    patches = np.ones((_TRIAL_PATCHES, PATCH_FRAMES, MEL_BANDS), np.float32)
    try:
        outputs = [
            np.asarray(out, float) for out in network.run([], {mel_input: patches})
        ]
    except Exception as error:  # onnxruntime's errors have no common base
        raise ModelError(f"{NETWORK_FILE} does not run: {error}") from error
    for out in outputs:
        if out.shape[:-1] != (_TRIAL_PATCHES,) or not np.isfinite(out).all():
            raise ModelError(f"{NETWORK_FILE} does not give a row of numbers per patch")
    return dict(zip((out.name for out in network.get_outputs()), outputs, strict=True))
