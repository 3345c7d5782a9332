"""Changing an audio file through a copy, so that no crash can damage it."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from metalcore_model.files import DRAFT_PATTERN, replacing

OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def rewriting(path: Path, seen: os.stat_result) -> Iterator[BinaryIO]:
    """Yield a copy of the file, which takes its place if the block succeeds.

    It does not if the file has changed since it was `seen`.
    """
    path = path.resolve()
    _remove_stale_drafts(path.parent)
    with replacing(path) as draft:
        with _named_when_complete(draft) as target:
            shutil.copyfile(path, target)
            with target.open("rb+") as copy:
                yield copy
        _copy_attributes(path, draft, seen)
        if _identity(path.stat()) != _identity(seen):
            raise OSError(errno.EBUSY, "another program changed the file meanwhile")


@lru_cache(maxsize=1024)
def _remove_stale_drafts(folder: Path) -> None:
    for draft in folder.glob(DRAFT_PATTERN):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _named_when_complete(draft: Path) -> Iterator[Path]:
    """Where to write `draft`: with no name if possible, so a kill leaves nothing."""
    unnamed = _open_unnamed(draft.parent)
    if unnamed is None:
        draft.touch(0o600, exist_ok=False)
        yield draft
        return
    try:
        target = OPEN_FILES / str(unnamed)
        yield target
        os.fsync(unnamed)
        # Only with a folder descriptor does Python follow the link in /proc.
        os.link(target, draft, src_dir_fd=unnamed)
    finally:
        os.close(unnamed)


def _open_unnamed(folder: Path) -> int | None:
    if hasattr(os, "O_TMPFILE") and OPEN_FILES.is_dir():
        with suppress(OSError):  # network file systems lack it
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
    return None


def _copy_attributes(path: Path, draft: Path, seen: os.stat_result) -> None:
    """Owner, permissions and extended attributes, as far as we may set them."""
    if hasattr(os, "chown"):
        for user in (-1, seen.st_uid):  # only root may give a file away
            with suppress(OSError):
                os.chown(draft, user, seen.st_gid)
    with suppress(PermissionError):  # FAT and some shares fix the permissions
        shutil.copystat(path, draft)
        os.utime(draft)  # players rescan a file by its date


def _identity(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns
