"""Changing an audio file through a copy, so that no crash can damage it."""

from __future__ import annotations

import ctypes
import errno
import io
import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from metalcore_model.atomic_files import (
    DRAFT_PATTERN,
    flush_to_disk,
    if_supported,
    link_target,
    replacing,
)

OPEN_FILES = Path("/proc/self/fd")
BLOCK_BYTES = 4096
# Linux copies faster to an offset that is a multiple of this.
KERNEL_STEP_BYTES = 1 << 16
BUFFER_BYTES = 1 << 18
COPYFILE_ACL, COPYFILE_XATTR = 1, 4  # from macOS's copyfile.h


class Edit(NamedTuple):
    """How to make a file's copy."""

    # New bytes and ranges of the original, in order.
    pieces: Sequence[bytes | range]
    # Lets a tag library change the copy once the pieces are written.
    finish: Callable[[BinaryIO], None] | None = None
    # Whether names from an older tag are copied into ours, or such copies removed.
    adds_names: bool = False
    drops_names: bool = False
    # Whether an older tag's genre is replaced, and kept for `undo`, or put back.
    changes_genre: bool = False

    def write(self, original: BinaryIO, copy: BinaryIO) -> None:
        for piece in self.pieces:
            if isinstance(piece, range):
                _copy_range(original, copy, piece)
            else:
                copy.write(piece)
        if self.finish:
            copy.seek(0)
            self.finish(copy)
        copy.flush()

    @property
    def kept_tail(self) -> range:
        """The bytes of the original with which the copy ends, untouched."""
        last = self.pieces[-1]
        return last if isinstance(last, range) and not self.finish else range(0)


def read_at(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)


def size_of(file: BinaryIO) -> int:
    return file.seek(0, os.SEEK_END)


def padding_for(needed: int, available: int) -> int:
    """The padding that leaves the audio in place, or moves it by whole blocks.

    Btrfs, XFS and ZFS can then share those blocks instead of copying them.
    """
    spare = available - needed
    return spare if spare >= 0 else spare % BLOCK_BYTES


@contextmanager
def rewriting(
    path: Path, seen: os.stat_result, mtime: float | None = None
) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """Yield the file and an empty copy, which takes its place if the block succeeds.

    A file that has changed since it was `seen` is not replaced. Players rescan a file
    by its date, so the copy is dated `mtime` or now, and never as the original was.
    """
    target = link_target(path)
    _check_unchanged(target, seen)
    _remove_stale_drafts(target.parent)
    with replacing(target) as draft:
        with path.open("rb") as original, _drafting(draft, path, seen) as copy:
            try:
                yield original, copy
            except Exception:
                # If another program changed the file, that is the real cause.
                _check_unchanged(target, seen)
                raise
        if mtime is not None:
            with if_supported():
                os.utime(draft, (mtime, mtime))
        _copy_attributes(target, draft, seen)
        _check_unchanged(target, seen)


def _check_unchanged(path: Path, seen: os.stat_result) -> None:
    if _identity(path.stat()) != _identity(seen):
        raise OSError(errno.EBUSY, "another program changed the file meanwhile")


def _identity(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


@lru_cache(maxsize=1024)
def _remove_stale_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFT_PATTERN):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _drafting(draft: Path, path: Path, seen: os.stat_result) -> Iterator[BinaryIO]:
    """Write `draft`. If possible it has no name until done, so a kill leaves none."""

    def create(_: object, flags: int) -> int:
        # The mode is given now, as some file systems refuse to change it later.
        return os.open(draft, flags, seen.st_mode & 0o777)

    unnamed = _open_unnamed(draft.parent, seen.st_mode & 0o777)
    if unnamed is None:
        raw = io.FileIO(draft, "x+", opener=create)
    else:
        raw = io.FileIO(unnamed, "r+")
    raw.name = str(path)  # readers take the suffix as a hint at the format
    with io.BufferedRandom(raw) as copy:
        yield copy
        if unnamed is not None:
            copy.flush()
            flush_to_disk(unnamed)
            try:
                # Only with a folder descriptor does Python follow the link in /proc.
                os.link(OPEN_FILES / str(unnamed), draft, src_dir_fd=unnamed)
            except OSError:
                copy.seek(0)
                with open(draft, "xb", opener=create) as named:
                    shutil.copyfileobj(copy, named)


def _open_unnamed(folder: Path, mode: int) -> int | None:
    if hasattr(os, "O_TMPFILE") and hasattr(os, "link") and OPEN_FILES.is_dir():
        with suppress(OSError):  # network file systems lack it
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
    return None


def _copy_range(original: BinaryIO, copy: BinaryIO, span: range) -> None:
    unaligned = -copy.tell() % KERNEL_STEP_BYTES
    _copy_plainly(original, copy, span[:unaligned])
    if span := span[unaligned:]:
        _copy_plainly(original, copy, span[_copy_in_kernel(original, copy, span) :])


def _copy_plainly(original: BinaryIO, copy: BinaryIO, span: range) -> None:
    while span:
        data = read_at(original, span.start, min(len(span), BUFFER_BYTES))
        if not data:
            raise EOFError
        copy.write(data)
        span = span[len(data) :]


def _copy_in_kernel(original: BinaryIO, copy: BinaryIO, span: range) -> int:
    """Let Linux, or a network drive's server, copy what it will; return how much."""
    if not hasattr(os, "copy_file_range"):
        return 0
    copy.flush()
    files, start, done = (original.fileno(), copy.fileno()), copy.tell(), 0
    with suppress(OSError):  # an error that matters comes again in the plain copy
        while (rest := span[done:]) and (
            count := os.copy_file_range(*files, len(rest), rest.start, start + done)
        ):
            done += count
    copy.seek(start + done)
    return done


def _copy_attributes(path: Path, draft: Path, seen: os.stat_result) -> None:
    """Owner, extended attributes and permissions, as far as we may set them."""
    if hasattr(os, "chown"):
        for user in (-1, seen.st_uid):  # only root may give a file away
            with suppress(OSError):
                os.chown(draft, user, seen.st_gid)
    with if_supported():
        if sys.platform == "darwin":
            _copy_macos_attributes(path, draft)
        elif hasattr(os, "listxattr"):
            for name in os.listxattr(path):
                with if_supported():
                    os.setxattr(draft, name, os.getxattr(path, name))
    with if_supported():
        draft.chmod(stat.S_IMODE(seen.st_mode))


def _copy_macos_attributes(path: Path, draft: Path) -> None:
    """Finder tags, comments and access lists, for which Python has no call."""
    system = ctypes.CDLL(None, use_errno=True)
    for part in (COPYFILE_XATTR, COPYFILE_ACL):
        if system.copyfile(bytes(path), bytes(draft), None, part) < 0:
            number = ctypes.get_errno()
            raise OSError(number, os.strerror(number))
