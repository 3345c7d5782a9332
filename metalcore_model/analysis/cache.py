"""Feature vectors on disk, so that audio is analysed once.

Vectors are filed under a fingerprint of the audio. A second table remembers which
fingerprint each path had, so that an untouched file need not even be opened. A third,
made when it is first needed, says since when a path or fingerprint has been unused.
"""

from __future__ import annotations

import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from metalcore_model.arrays import Floats
from metalcore_model.errors import TooLittleSoundError

Outcome = Floats | TooLittleSoundError
"""What one feature set makes of some audio, this time and every time."""

Entry = tuple[bytes, Outcome | None]
"""A file's stamp, and the outcome for its audio if that is known."""

_Row = tuple[Any, ...]

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY, stamp BLOB, fingerprint BLOB
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS features (
    fingerprint BLOB, key TEXT, outcome BLOB, PRIMARY KEY (fingerprint, key)
);
"""
_UNUSED_TABLE = "CREATE TABLE IF NOT EXISTS unused (name BLOB PRIMARY KEY, since REAL)"
_VECTOR, _REASON = b"vec:", b"why:"

KEEP_UNUSED_SECONDS = 90 * 24 * 3600

_COMMIT_SECONDS = 1.0  # a commit waits for the disk, so results share one
_MAX_UNSAVED = 4000
_MAX_VALUES = 900  # in one statement
_BUSY_SECONDS = 1.0  # SQLite cannot be interrupted while it waits for a lock
_PAUSE_SECONDS = 5.0

log = logging.getLogger(__name__)


class FeatureCache:
    """A store that threads and processes can share. On any fault it only forgets.

    With no path, it lasts until it is closed.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.RLock()
        self._unsaved: dict[_Row, _Row] = {}  # by the table's name and the row's key
        self._next_commit = self._paused_until = 0.0
        self._warned = False

    def by_path(self, paths: Sequence[bytes], key: str) -> Iterator[Entry]:
        """Look up what each path had when it was last analysed, in order."""
        self.commit()
        for first in range(0, len(paths), _MAX_VALUES):
            batch = paths[first : first + _MAX_VALUES]
            rows = self._select(
                "SELECT path, stamp, fingerprint, outcome"
                " FROM files JOIN features USING (fingerprint)"
                f" WHERE key = ? AND path IN ({','.join('?' * len(batch))})",
                (key, *batch),
            )
            found = {
                path: (stamp, _unpack(packed, fingerprint, key))
                for path, stamp, fingerprint, packed in rows
            }
            yield from (found.get(path, (b"", None)) for path in batch)

    def fingerprint_of(self, path: bytes, stamp: bytes) -> bytes | None:
        query = "SELECT stamp, fingerprint FROM files WHERE path = ?"
        row = self._row(query, "files", path)
        return row[1] if row and row[0] == stamp else None

    def by_fingerprint(self, fingerprint: bytes, key: str) -> Outcome | None:
        query = "SELECT outcome FROM features WHERE fingerprint = ? AND key = ?"
        row = self._row(query, "features", fingerprint, key)
        return _unpack(row[0], fingerprint, key) if row else None

    def add_path(self, path: bytes, stamp: bytes, fingerprint: bytes) -> None:
        with self._lock:
            self._unsaved["files", path] = stamp, fingerprint
            if time.monotonic() >= self._next_commit:
                self.commit()

    def add_outcome(self, fingerprint: bytes, key: str, outcome: Outcome) -> None:
        packed = _pack(outcome, fingerprint, key)
        with self._lock:
            self._unsaved["features", fingerprint, key] = (packed,)

    def commit(self) -> None:
        """Save what was added. `add_path` does so too, at most once a second."""
        with self._lock:
            if self._unsaved:
                self._attempt(self._save)
                self._next_commit = time.monotonic() + _COMMIT_SECONDS
            if len(self._unsaved) > _MAX_UNSAVED:
                self._unsaved.clear()

    def rename(self, moves: Sequence[tuple[bytes, bytes]]) -> None:
        """Give each old path's entry to its new path, in order."""
        self.commit()
        self._attempt(lambda connection: _rename(connection, moves))

    def prune(self, present: Collection[bytes]) -> None:
        """Drop what has been unused for 90 days. `present` holds the paths in use."""
        self.commit()
        self._attempt(lambda connection: _prune(connection, present, time.time()))

    def close(self) -> None:
        with self._lock:
            self._paused_until = 0.0
            self.commit()
            self._disconnect()

    def _save(self, db: sqlite3.Connection) -> None:
        with db:
            for (table, *key), values in self._unsaved.items():
                db.execute(f"REPLACE INTO {table} VALUES (?, ?, ?)", (*key, *values))
        self._unsaved.clear()

    def _row(self, query: str, table: str, *key: object) -> _Row | None:
        with self._lock:
            unsaved = self._unsaved.get((table, *key))
            return unsaved or next(iter(self._select(query, key)), None)

    def _select(self, query: str, values: Sequence[object]) -> list[_Row]:
        return self._attempt(lambda db: db.execute(query, values).fetchall()) or []

    def _attempt(self, action: Callable[[sqlite3.Connection], Any]) -> Any:
        """Act on the database. After a fault, try once more, and then do without."""
        with self._lock:
            for is_last in (False, True):
                started = time.monotonic()
                if started < self._paused_until:
                    break
                try:
                    return action(self._connect())
                except (sqlite3.OperationalError, OSError) as error:
                    # The file is locked, or the disk is full, read-only or absent.
                    self._disconnect()
                    has_waited = time.monotonic() - started > _BUSY_SECONDS / 2
                    if has_waited:
                        self._paused_until = time.monotonic() + _PAUSE_SECONDS
                    if has_waited or is_last:
                        self._warn(
                            f"cannot update the feature cache {self._path}", error
                        )
                except (sqlite3.DatabaseError, UnicodeError) as error:
                    self._disconnect()
                    self._warn(f"rebuilding the feature cache {self._path}", error)
                    for suffix in ("-journal", "") if self._path else ():
                        with suppress(OSError):
                            Path(f"{self._path}{suffix}").unlink()
            return None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            # The journal stays the default one, because WAL does not work on network
            # drives.
            self._connection = sqlite3.connect(
                self._path or ":memory:",
                timeout=_BUSY_SECONDS,
                isolation_level="IMMEDIATE",
                check_same_thread=False,
            )
            self._connection.text_factory = bytes  # damage can turn a blob into text
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            elif version != FORMAT_VERSION:
                raise sqlite3.DatabaseError(f"unknown format version {version}")
            self._connection.executescript(_SCHEMA)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _warn(self, message: str, cause: Exception) -> None:
        if not self._warned:
            self._warned = True
            log.warning("%s: %s", message, cause)


def _rename(db: sqlite3.Connection, moves: Sequence[tuple[bytes, bytes]]) -> None:
    with db:
        for old, new in moves:
            if old != new:
                db.execute("DELETE FROM files WHERE path = ?", (new,))
                db.execute("UPDATE files SET path = ? WHERE path = ?", (new, old))


def _prune(db: sqlite3.Connection, present: Collection[bytes], now: float) -> None:
    unused = {name for (name,) in db.execute("SELECT fingerprint FROM features")}
    count = len(unused)
    for path, fingerprint in db.execute("SELECT path, fingerprint FROM files"):
        if path in present:
            unused.discard(fingerprint)
        else:
            unused.add(path)
    with db:
        db.execute(_UNUSED_TABLE)
        back = {name for (name,) in db.execute("SELECT name FROM unused")} - unused
        db.executemany("DELETE FROM unused WHERE name = ?", zip(back))
        db.executemany(f"INSERT OR IGNORE INTO unused VALUES (?, {now})", zip(unused))
        old = f"(SELECT name FROM unused WHERE since < {now - KEEP_UNUSED_SECONDS})"
        db.execute(f"DELETE FROM files WHERE path IN {old}")
        gone = db.execute(f"DELETE FROM features WHERE fingerprint IN {old}").rowcount
    # SQLite reuses the space, so copying the file to shrink it is rarely worthwhile.
    if gone > count / 4:
        db.execute("VACUUM")


def _pack(outcome: Outcome, fingerprint: bytes, key: str) -> bytes:
    if isinstance(outcome, TooLittleSoundError):
        body = _REASON + str(outcome).encode()
    else:
        body = _VECTOR + outcome.astype("<f4").tobytes()
    return _checksum(body, fingerprint, key) + body


def _unpack(packed: object, fingerprint: object, key: str) -> Outcome | None:
    """None for a damaged entry: SQLite checks its own structure, not our bytes."""
    if not isinstance(packed, bytes) or not isinstance(fingerprint, bytes):
        return None
    checksum, body = packed[:4], packed[4:]
    if checksum != _checksum(body, fingerprint, key):
        return None
    if body.startswith(_REASON):
        return TooLittleSoundError(body[len(_REASON) :].decode())
    return np.frombuffer(body, "<f4", offset=len(_VECTOR))


def _checksum(body: bytes, fingerprint: bytes, key: str) -> bytes:
    return zlib.crc32(fingerprint + key.encode() + body).to_bytes(4, "little")
