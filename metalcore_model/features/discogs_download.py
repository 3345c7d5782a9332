"""Fetching, checking and storing the Discogs network. Nothing else goes online."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory

import numpy as np
import requests

from metalcore_model.atomic_files import replacing
from metalcore_model.errors import ModelError
from metalcore_model.features import MEL_BANDS, discogs, session
from metalcore_model.features.discogs import (
    ANY_METAL,
    ANY_OTHER,
    LABELS_FILE,
    NETWORK_FILE,
    PATCH_FRAMES,
    Network,
    group_styles,
    record_path,
    sha256,
)

TIMEOUT_SECONDS = 30.0  # to connect, and then between any two packets
MAX_BYTES = {LABELS_FILE: 1 << 20, NETWORK_FILE: 100 << 20}  # the real one has 18 MB
_TRIAL_PATCHES = 3
_CHUNK_BYTES = 1 << 16

# Takes a total and a description, and yields a function that advances by some steps.
Progress = Callable[[int, str], AbstractContextManager[Callable[[int], None]]]


@contextmanager
def downloaded(address: str, progress: Progress) -> Iterator[Path]:
    """Yield a temporary folder with both files from `address`, the network verified."""
    with TemporaryDirectory(prefix="metalgenre-") as scratch:
        for name in MAX_BYTES:
            url = f"{address.rstrip('/')}/{name}"
            try:
                _download(url, Path(scratch, name), progress)
            except (OSError, ValueError) as error:  # as are all the errors of requests
                raise ModelError(f"cannot download {url}: {error}") from error
        found = sha256(Path(scratch, NETWORK_FILE))
        if found != discogs.PUBLISHED_SHA256:
            raise ModelError(
                f"the {NETWORK_FILE} from {address} is not the published file: "
                f"its SHA-256 is {found}, not {discogs.PUBLISHED_SHA256}. "
                "Nothing was added"
            )
        yield Path(scratch)


def _download(url: str, target: Path, progress: Progress) -> None:
    limit = MAX_BYTES[target.name]
    with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", limit))
        with target.open("wb") as file, progress(size, "Downloading") as advance:
            for chunk in response.iter_content(_CHUNK_BYTES):
                if max(size, file.tell() + len(chunk)) > limit:
                    raise ValueError(f"it is larger than {limit >> 20} MB")
                advance(file.write(chunk))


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
        discogs.delete(folder, keep=(network.file(folder), record_path(folder)))
    except OSError as error:
        raise ModelError(f"{error.filename or folder}: {error.strerror}") from error
    return network


def _read_styles(file: Path) -> list[str]:
    try:
        return [str(style) for style in json.loads(file.read_bytes())["classes"]]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ModelError(f'{file.name} is not JSON that lists "classes"') from error


def _inspect(file: Path, styles: list[str]) -> Network:
    """Try the network, and note its tensors' names: the JSON has TensorFlow's."""
    groups = group_styles(styles)
    if ANY_METAL not in groups or ANY_OTHER not in groups:
        raise ModelError(f"{LABELS_FILE} does not list Discogs' styles")
    network = session(file)
    patches = np.ones((_TRIAL_PATCHES, PATCH_FRAMES, MEL_BANDS), np.float32)
    try:
        mel_input = network.get_inputs()[0].name
        names = [out.name for out in network.get_outputs()]
        results = zip(names, network.run(names, {mel_input: patches}), strict=True)
        outputs = {name: np.asarray(out, float) for name, out in results}
    except Exception as error:  # onnxruntime's errors have no common base
        raise ModelError(
            f"{file.name} must take any number of patches, as "
            f"[n, {PATCH_FRAMES}, {MEL_BANDS}]: {error}"
        ) from error
    for out in outputs.values():
        if out.shape[:-1] != (_TRIAL_PATCHES,) or not np.isfinite(out).all():
            raise ModelError(f"{file.name} does not give a row of numbers per patch")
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
