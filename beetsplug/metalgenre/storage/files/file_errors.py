"""Why a file cannot be read or written, in words for the user."""

from __future__ import annotations

import errno
from collections.abc import Iterator
from contextlib import contextmanager


class FileError(Exception):
    """A file's tags cannot be read or written. The message is the cause."""


class UnsafeWriteError(FileError):
    """A file cannot be written safely, and that will last until its bytes change."""


@contextmanager
def as_file_error(action: str, otherwise: str) -> Iterator[None]:
    """Turn any error into a `FileError`, or an `UnsafeWriteError` if it will last.

    What the system refuses may pass, and the user is told the cause. On a damaged file,
    a parser raises errors that would mean nothing to the user, who is told `otherwise`.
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
        # EINVAL is not the system's fault: it comes from a wrong size in the file,
        # which leads to a seek before its start.
        if isinstance(error, OSError) and (
            error.filename or error.errno not in (None, errno.EINVAL)
        ):
            return error.strerror
        error = error.__cause__ or error.__context__
    return None
