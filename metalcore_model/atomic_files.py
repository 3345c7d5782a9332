"""Replacing a file so that a crash leaves either the old one or the new one."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# beets ignores a name that ends with a tilde. One that starts with a dot would get the
# "hidden" attribute from Samba, and keep it after the rename.
DRAFT_PATTERN = "metalgenre-*.part~"

# How FAT, GVFS and network shares say that they lack a feature.
_UNSUPPORTED = (
    errno.EACCES,
    errno.EINVAL,
    errno.ENOSYS,
    errno.ENOTSUP,
    errno.EOPNOTSUPP,
    errno.EPERM,
)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a sibling to fill; it becomes `path` if the block succeeds."""
    draft = path.with_name(DRAFT_PATTERN.replace("*", secrets.token_hex(8)))
    try:
        yield draft
        with draft.open("rb+") as written:
            flush_to_disk(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def link_target(path: Path) -> Path:
    """The file to replace so that a symbolic link stays one.

    Only a link is resolved, which fails on some of Windows' virtual drives.
    """
    return path.resolve() if path.is_symlink() else path


def flush_to_disk(descriptor: int) -> None:
    with if_supported():
        os.fsync(descriptor)


@contextmanager
def if_supported() -> Iterator[None]:
    """Skip a step that the file system does not offer. A full disk still raises."""
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
