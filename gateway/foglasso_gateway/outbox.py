"""What must outlive a power cut: unacknowledged batches, and the plan. One SQLite file."""

import json
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from foglasso import storage
from foglasso.errors import InputError, NameTakenError
from foglasso.grid import MICRO

VERSION = 1
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS batches (
        serial INTEGER PRIMARY KEY, start INTEGER, span INTEGER, period INTEGER,
        names TEXT, cells BLOB);
    CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT);
    PRAGMA user_version = {VERSION};
"""
SIZE = "coalesce(sum(span), 0), coalesce(sum(length(names) + length(cells) + 32), 0)"


class Stored(NamedTuple):
    serial: int
    start: int  # microseconds, like the next two
    span: int
    period: int  # zero for the readings of kept channels
    names: tuple[str, ...]
    cells: bytes


class Outbox:
    """Changes reach the disk only on `commit`, which is called once a flush."""

    def __init__(self, path: Path | None, max_seconds: float, max_bytes: int) -> None:
        self._limits = (max_seconds * MICRO, max_bytes)
        self._db = _open(path)
        self._held: tuple[int, int] = self._db.execute(f"SELECT {SIZE} FROM batches").fetchone()
        low, high = self._db.execute("SELECT min(serial), max(serial) FROM batches").fetchone()
        self.first: int = low or 1  # the batches here are numbered first, ..., end - 1
        self.end: int = (high or 0) + 1

    def note(self, key: str) -> Any:
        row = self._db.execute("SELECT value FROM notes WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def set_note(self, key: str, value: Any) -> None:
        self._db.execute("REPLACE INTO notes VALUES (?, ?)", [key, json.dumps(value)])

    def add(self, start: int, span: int, period: int, names: tuple[str, ...], cells: bytes) -> int:
        """Append a batch. Returns how many old ones were dropped to make room."""
        text = json.dumps(names)
        row = (self.end, start, span, period, text, cells)
        self._db.execute("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?)", row)
        self._held = (self._held[0] + span, self._held[1] + len(text) + len(cells) + 32)
        self.end += 1
        first = self.first
        while self.first < self.end - 1 and (
            self._held[0] > self._limits[0] or self._held[1] > self._limits[1]
        ):
            lost = self.get(self.first)
            since, until = self.note("gap") or (lost.start, lost.start)
            self.set_note("gap", (min(since, lost.start), max(until, lost.start + lost.span)))
            self.remove(self.first + 1)
        return self.first - first

    def get(self, serial: int) -> Stored:
        row = self._db.execute("SELECT * FROM batches WHERE serial = ?", [serial]).fetchone()
        return Stored(serial, row[1], row[2], row[3], tuple(json.loads(row[4])), row[5])

    def remove(self, before: int) -> None:
        self._delete(self.first, before)
        self.first = before

    def take_back(self, first: int) -> None:
        """Remove the newest batches, which must never have been sent."""
        self._delete(first, self.end)
        self.end = max(first, self.first)

    def shift(self, first: int, microseconds: int) -> None:
        """Move batches in time, each by whole rows, once we know how wrong our clock was."""
        step = "max(period, 1) * CAST(round(1.0 * ? / max(period, 1)) AS INTEGER)"
        query = f"UPDATE batches SET start = start + {step} WHERE serial >= ?"
        self._db.execute(query, [microseconds, first])

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def _delete(self, first: int, end: int) -> None:
        these = "FROM batches WHERE serial >= ? AND serial < ?"
        span, size = self._db.execute(f"SELECT {SIZE} {these}", [first, end]).fetchone()
        self._db.execute(f"DELETE {these}", [first, end])
        self._held = (self._held[0] - span, self._held[1] - size)


def _open(path: Path | None) -> sqlite3.Connection:
    db = sqlite3.connect(path or ":memory:", timeout=0, check_same_thread=False)
    try:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL")
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict)
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if path and version > VERSION:
            raise storage.too_new(path, version)
        db.executescript(SCHEMA)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise NameTakenError(f"a gateway is already running with the state {path}") from None
        raise InputError(f"--state: cannot use {path}: {error}") from error
    except sqlite3.DatabaseError as error:
        db.close()
        assert path
        storage.set_aside(path, error)
        return _open(path)
    return db
