"""Results on stdout; progress and warnings on stderr."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console

from metalcore_model.atomic_files import link_target, replacing
from metalcore_model.errors import MetalgenreError

if TYPE_CHECKING:
    from beetsplug.metalgenre.database import Track

# Control codes, line breaks, direction overrides, and bytes that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def configure_stdout(**settings: object) -> None:
    # On Windows, beets puts a proxy in the stream's place, so its type says nothing.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(**settings)


configure_stdout(errors="backslashreplace")  # "Mgła" in an ASCII pipe


def plain(text: object) -> str:
    """Users' text on one line, with anything that a terminal would obey spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def track_name(track: Track) -> str:
    """Like beets' default format, at a fraction of the cost of a template."""
    title = track.title or Path(track.path).name
    return plain(" - ".join(filter(None, (track.artist, track.album, title))))


def say(line: str) -> None:
    """Print a result that is already plain: unwrapped, and far quicker than rich."""
    print(line)


def warn(message: str) -> None:
    err.print(f"metalgenre: {plain(message)}", soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


@contextmanager
def progress(total: int, description: str) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal. Yields `advance(steps=1)`."""
    if not err.is_terminal:
        yield lambda steps=1: None
        return
    from beetsplug.metalgenre.cli.progress_bar import progress_bar

    with progress_bar(err) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def save_text(path: Path, text: str) -> None:
    try:
        with replacing(link_target(Path(path).expanduser().absolute())) as draft:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise MetalgenreError(f"cannot save {path}: {error.strerror}") from error
    warn(f"saved {path}")
