"""Looking into audio files with mutagen, past beets and the plugin."""

import hashlib
import os
import shlex
import sys
from pathlib import Path

import av
import mutagen
from mutagen.id3 import ID3, TXXX

from tests import sounds

DEATH, OTHER_DEATH = sounds.SAMPLES[:2]


def all_tags(path):
    """Every tag as a list of texts, under a plain upper-case name."""
    audio = mutagen.File(path)
    found = {}
    for key in audio.tags.keys() if audio.tags else ():
        value = audio.tags[key]
        values = getattr(value, "text", value)
        name = key.removeprefix("TXXX:").removeprefix("----:com.apple.iTunes:").upper()
        name = {"TCON": "GENRE", "©GEN": "GENRE", "WM/GENRE": "GENRE"}.get(name, name)
        found[name] = [_text(each) for each in _listed(values)]
    return found


def our_tags(path):
    return {k: v for k, v in all_tags(path).items() if k.startswith("SUBGENRE")}


def other_tags(path):
    return {k: v for k, v in all_tags(path).items() if not k.startswith("SUBGENRE")}


def edit_elsewhere(path, **tags):
    """Change Vorbis comments or TXXX frames as another program would. None deletes."""
    audio = mutagen.File(path)
    for name, value in tags.items():
        is_id3 = isinstance(audio.tags, ID3)
        if value is None:
            del audio[f"TXXX:{name}" if is_id3 else name]
        elif is_id3:
            audio.tags.add(TXXX(desc=name, text=value))
        else:
            audio[name] = value
    later = Path(path).stat().st_mtime + 5  # beets compares whole seconds
    audio.save()
    os.utime(path, (later, later))


def audio_digest(path):
    digest = hashlib.sha256()
    with av.open(str(path)) as container:
        for frame in container.decode(audio=0):
            digest.update(frame.to_ndarray().tobytes())
    return digest.hexdigest()


def snapshot(folder):
    """Enough to tell whether any file was added, removed or rewritten."""
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
        if path.is_file()
    }


def _listed(values):
    try:
        return list(values)
    except TypeError:
        return [values]


def _text(value):
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def editor_replacing(old, new):
    """A value for EDITOR, with which `beet edit` gets one text replaced."""
    script = (
        "import sys, pathlib; path = pathlib.Path(sys.argv[-1]);"
        "path.write_text(path.read_text().replace(*sys.argv[1:3]))"
    )
    return shlex.join([sys.executable, "-S", "-c", script, old, new])
