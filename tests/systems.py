"""Marks for tests that need what some operating systems lack."""

import os
import signal
import sys

import pytest

WINDOWS = sys.platform == "win32"
KILL = signal.SIGTERM if WINDOWS else signal.SIGKILL  # for `os.kill`


def no_such_file():
    """The system's own words for it."""
    try:
        os.lstat("no such file")
    except FileNotFoundError as error:
        return error.strerror


def needs_posix(feature):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows lacks {feature}")


def needs_linux(feature):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"needs {feature}")


needs_symlinks = needs_posix("symbolic links for ordinary users")
