"""Why a file cannot be read or written, in words for the user."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class FileError(Exception):
    """A file's tags cannot be read or written. The message is the cause."""


class UnsafeWriteError(FileError):
    """A file cannot be written provably for as long as its bytes stay the same."""


@contextmanager
def as_file_error(action: str, otherwise: str) -> Iterator[None]:
    """Tell what the system refused, which may pass, from what the file's bytes cause.

    On a damaged file a parser raises whatever it trips over, and that means nothing
    to the user, who is told `otherwise`.
    """
    try:
        yield
    except FileError:
        raise
    except Exception as error:
        if cause := _system_cause(error):
            raise FileError(f"{action}: {cause}") from error
        raise UnsafeWriteError(otherwise) from error


def _system_cause(error: BaseException | None) -> str | None:
    """mutagen and mediafile wrap the system's errors in their own."""
    while error:
        if isinstance(error, MemoryError):
            return "out of memory"
        # A wrong size in a file leads to a seek before its start, hence EINVAL.
        if isinstance(error, OSError) and (
            error.filename or error.errno not in (None, errno.EINVAL)
        ):
            return error.strerror
        error = error.__cause__ or error.__context__
    return None
