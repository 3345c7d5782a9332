"""Downloading one file. Nothing else in the product uses the network."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

import requests

from metalcore_model.errors import ModelError

TIMEOUT_SECONDS = 30.0  # to connect, and then between any two packets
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
