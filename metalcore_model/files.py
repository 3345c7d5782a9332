"""Replacing a file so that a crash leaves either the old one or the new one."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DRAFT_PATTERN = ".metalgenre-*.part"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden sibling to fill; it becomes `path` if the block succeeds."""
    draft = path.with_name(DRAFT_PATTERN.replace("*", secrets.token_hex(8)))
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
