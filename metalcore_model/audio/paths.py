"""What must be true of a path before anything opens it."""

import os
import stat

from metalcore_model.errors import AudioError

StrPath = str | os.PathLike[str]


def stat_track(path: StrPath | bytes) -> os.stat_result:
    """Stat a track, refusing anything that cannot be audio or could block a reader."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more than the stat)
    except OSError as error:
        raise unreadable(error) from error
    except ValueError as error:
        raise AudioError("not a valid path") from error
    if stat.S_ISDIR(status.st_mode):
        raise AudioError("a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError("not a regular file")
    if not status.st_size:
        raise AudioError("the file is empty")
    return status


def unreadable(error: OSError) -> AudioError:
    """The system's reason, without the path that it would repeat."""
    return AudioError((error.strerror or "unreadable").lower())
