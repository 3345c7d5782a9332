"""A throwaway beets library, driven through the real `beet` command."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import beets
import yaml
from beets.library import Item, Library
from mediafile import MediaFile

from tests import sounds

beets.config.read(user=False)
beets.config["create_backup_before_migrations"] = False

FILE_FIELDS = frozenset(MediaFile.fields())


class Beet:
    def __init__(self, folder):
        self.folder = folder
        self.music = folder / "music"
        self.database = folder / "library.db"
        self.music.mkdir(parents=True)
        self.env = {
            **os.environ,
            "BEETSDIR": str(folder),
            "COLUMNS": "80",
            "PYTHONIOENCODING": "utf-8",
            "PYTHONDONTWRITEBYTECODE": "",  # else every command compiles the plugin
        }
        self.config = {
            "directory": str(self.music),
            "library": str(self.database),
            "plugins": ["metalgenre"],
            "create_backup_before_migrations": False,
            "import": {"resume": False},
            "ui": {"color": False},
            "metalgenre": {"jobs": 1},
        }
        self._files = 0
        self.configure()

    def configure(self, beets=None, **options):
        """Set options under `metalgenre:`, and beets' own through `beets={...}`."""
        self.config["metalgenre"].update(options)
        self.config.update(beets or {})
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config))

    def command(self, *words):
        return [sys.executable, "-m", "beets", *map(str, words)]

    def __call__(self, *words, check=True, input="", env=None, **options):
        """Run `beet`. With `check`, it must succeed; it may never show a traceback."""
        result = subprocess.run(
            self.command(*words),
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=300,
            **{"cwd": self.folder, **options},
        )
        assert "Traceback" not in result.stderr, result.stderr
        if check:
            assert result.returncode == 0, result.stdout + result.stderr
        return result

    def tag(self, *words, check=True):
        """Run `tag --json`, and return its objects by file name without suffix."""
        lines = self("metalgenre", "--json", *words, check=check).stdout.splitlines()
        return {Path(each["path"]).stem: each for each in map(json.loads, lines)}

    def titles(self, *query):
        return sorted(self("ls", "-f", "$title", *query).stdout.splitlines())

    def add(self, source, name=None, **fields):
        """Put a sound, or a copy of a file, into the library; return its item.

        Standard fields also go into the file. Tracks with one `album` share it.
        """
        self._files += 1
        is_file = isinstance(source, Path)
        suffix = source.suffix if is_file else ".flac"
        path = self.music / (name or f"track{self._files}{suffix}")
        if is_file:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, path)
        else:
            sounds.write(path, source)
        fields = {"title": path.stem, **fields}
        tag(path, **{key: fields[key] for key in fields.keys() & FILE_FIELDS})
        with self.library() as lib:
            item = Item.from_path(os.fsencode(path))
            item.update({**fields, "mtime": item.mtime})
            _add_to_album(lib, item)
            return _detached(item)

    def items(self, query=""):
        """The tracks in the order they were added; the plugin's fields as stored."""
        with self.library() as lib:
            return [_detached(i) for i in sorted(lib.items(query), key=lambda i: i.id)]

    def item(self, title):
        (item,) = (item for item in self.items() if item.title == title)
        return item

    @contextmanager
    def library(self):
        lib = Library(str(self.database), str(self.music))
        try:
            yield lib
        finally:
            lib._close()


def tag(path, **fields):
    media = MediaFile(path)
    media.update(fields)
    media.save()


def _add_to_album(lib, item):
    if not item.album:
        lib.add(item)
        return
    key = (item.album, item.albumartist)
    albums = [each for each in lib.albums() if (each.album, each.albumartist) == key]
    if albums:
        item.album_id = albums[0].id
        lib.add(item)
    else:
        lib.add_album([item])


def _detached(item):
    """beets makes a path absolute on first use, by the library opened last."""
    assert item.path
    return item
