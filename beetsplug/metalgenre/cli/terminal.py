"""Results on stdout; progress and warnings on stderr."""

from __future__ import annotations

import errno
import json
import os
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
    """Pass `settings` to stdout's `reconfigure`, if it has one."""
    # On Windows, beets puts a proxy in the stream's place, so its type says nothing.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(**settings)


configure_stdout(errors="backslashreplace")  # "Mgła" in an ASCII pipe


@contextmanager
def ending_at_closed_pipe() -> Iterator[None]:
    """Exit quietly, with status 1, if the output's reader leaves."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        # Windows says EINVAL, which beets does not take for a closed pipe.
        if error.errno not in (errno.EPIPE, errno.EINVAL) or error.filename:
            raise
        # Python flushes once more as it exits, and would complain of what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None


def plain(text: object) -> str:
    """Put users' text on one line, spelling out whatever a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def track_name(track: Track) -> str:
    """Name a track as beets' default format does, without the cost of a template."""
    title = track.title or Path(track.path).name
    return plain(" - ".join(filter(None, (track.artist, track.album, title))))


def say(line: str) -> None:
    """Print a result that is already plain: unwrapped, and far quicker than rich."""
    print(line)


def warn(message: str) -> None:
    """Print one line on stderr."""
    err.print(f"metalgenre: {plain(message)}", soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


@contextmanager
def progress(total: int, description: str) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal. Yields `advance(steps=1)`."""
    if not err.is_terminal:
        yield lambda steps=1: None
        return
    from rich import progress as bars  # only a terminal pays for the import

    class Rate(bars.ProgressColumn):
        def render(self, task: bars.Task) -> str:
            return f"{task.speed or 0:.1f}/s"

    counts = bars.MofNCompleteColumn(), Rate(), bars.TimeRemainingColumn(), "left"
    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        *counts,
        console=err,
        transient=True,
        refresh_per_second=4,
        # Results that are piped must not end up above the bar, on stderr.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps=1: bar.advance(task, steps)


def save_text(path: Path, text: str) -> None:
    """Replace the file at `path` atomically, and say so."""
    try:
        with replacing(link_target(Path(path).expanduser().absolute())) as draft:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise MetalgenreError(f"cannot save {path}: {error.strerror}") from error
    warn(f"saved {path}")
