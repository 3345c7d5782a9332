"""Playing tracks, so that the user can hear what they are asked about."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from beets import config, util

from beetsplug.metalgenre.cli.terminal import warn

# The play plugin's markers for extra arguments and for the playlist's place.
_ARGS = "$args"
_PLAYLIST = "$playlist"


def play(paths: Sequence[str], folder: Path) -> None:
    """Use the play plugin's command, or else open one track with the system.

    No shell is involved, so a file's name is never taken for a command.
    """
    settings = config["play"]
    settings.add({"command": None, "raw": False})
    try:
        if command := settings["command"].get():
            raw = settings["raw"].get(bool)
            targets = list(paths) if raw else [_write_playlist(paths, folder)]
            _run(_arguments(str(command), targets))
        else:
            # An album's first track is often an intro.
            _open(paths[len(paths) // 2])
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        cause = getattr(error, "returncode", None)
        problem = f"the player ended with status {cause}" if cause else error
        warn(f"cannot play: {problem}; check `command` under `play:` in your config")


def _write_playlist(paths: Sequence[str], folder: Path) -> str:
    playlist = folder / "review.m3u"
    # A line break in a file's name would add an entry of its own.
    lines = [os.fsencode(path) for path in paths if len(path.splitlines()) == 1]
    playlist.write_bytes(b"".join(line + b"\n" for line in lines))
    return str(playlist)


def _arguments(command: str, targets: list[str]) -> list[str]:
    words = [word for word in shlex.split(command) if word != _ARGS]
    if _PLAYLIST in words:
        at = words.index(_PLAYLIST)
        return words[:at] + targets + words[at + 1 :]
    filled = [word.replace(_PLAYLIST, targets[0]) for word in words]
    return words + targets if filled == words else filled


def _open(path: str) -> None:
    if sys.platform == "win32":
        os.startfile(path)  # beets' opener there goes through cmd.exe
    else:
        _run([util.open_anything(), path])


def _run(arguments: list[str]) -> None:
    # A terminal player needs the keyboard, but must not swallow piped answers.
    keyboard = None if sys.stdin.isatty() else subprocess.DEVNULL
    with suppress(KeyboardInterrupt):  # Ctrl-C stops the music, not the review
        subprocess.run(arguments, stdin=keyboard, check=True)
