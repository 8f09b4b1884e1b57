"""The cells of every channel, in a ring of rows that moves along the fleet's time grid."""

from typing import NamedTuple, Protocol
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from foglasso.grid import MICRO, Grid
from foglasso_gateway.rhythm import Floats, Rhythms, Slots

CELL_BYTES = 10
# A cell's mark counts its readings. Its top bit says that the last news in it was a failure.
COUNT, CUT = 0x7FFF, 0x8000
BLOCK = 1 << 16  # cells worked on at once, which bounds the temporary arrays

Rows = NDArray[np.int64]


def ring_rows(grid: Grid) -> int:
    """The window, its slack, and the open rows on both sides of the present."""
    return grid.window + grid.slack + 2 * min(grid.rows(grid.grace), 5000) + 1


class Contents(NamedTuple):
    """All that a ring holds. Row r is in column r % width, from row `oldest` on."""

    oldest: int
    closed: int
    values: Floats
    marks: NDArray[np.uint16]
    last_value: Floats
    last_row: Rows
    traits: NDArray[np.void]


class Keeper(Protocol):
    """Is warned before closed rows change or leave."""

    def save_channels(self, slots: Slots, rows: Slots | int) -> None: ...

    def save_rows(self, oldest: int) -> None: ...


class Ring:
    """Rows before `closed` are complete: an empty cell there repeats the last value, or is NaN.

    The repeats are written down as rows close, so a cell reads the same when it is forwarded
    and when it is selected from. Only a late reading changes it, and `changed` then says so.
    """

    def __init__(self, grid: Grid, capacity: int, time: float) -> None:
        self.grid, self.length = grid, ring_rows(grid)
        self.closed = grid.closed(time)
        self.used = 0
        # Zeroed memory costs nothing until a channel is given its slot.
        self.values = np.zeros((capacity, self.length))
        self.marks = np.zeros((capacity, self.length), np.uint16)
        self.rhythms = Rhythms(capacity)
        self.last_value = np.zeros(capacity)  # of the closed rows, even if it has left the ring
        self.last_row = np.zeros(capacity, np.int64)
        self.watched = np.zeros(capacity, bool)
        self.changed: set[int] = set()  # closed rows in which a watched channel's cell changed
        self.stills: WeakSet[Keeper] = WeakSet()

    @property
    def oldest(self) -> int:
        return self.closed - self.grid.window - self.grid.slack

    @property
    def end(self) -> int:
        return self.oldest + self.length

    def clear(self, slot: int) -> None:
        for still in self.stills if slot < self.used else ():
            still.save_channels(np.array([slot]), 0)
        self.used = max(self.used, slot + 1)
        self.values[slot], self.marks[slot], self.last_value[slot] = np.nan, 0, np.nan
        self.rhythms.traits[slot] = 0

    def contents(self) -> Contents:
        arrays = (self.values, self.marks, self.last_value, self.last_row, self.rhythms.traits)
        return Contents(self.oldest, self.closed, *(array[: self.used] for array in arrays))  # type: ignore[arg-type]

    def copy(self, slot: int, old: Contents, old_slot: int) -> None:
        """Fill a slot from another ring, which may be longer or shorter."""
        width = old.values.shape[1]
        rows = np.arange(max(self.oldest, old.oldest), min(self.end, old.oldest + width))
        self.values[slot, rows % self.length] = old.values[old_slot, rows % width]
        self.marks[slot, rows % self.length] = old.marks[old_slot, rows % width]
        self.last_value[slot] = old.last_value[old_slot]
        self.last_row[slot] = old.last_row[old_slot]
        self.rhythms.traits[slot] = old.traits[old_slot]

    def read(self, slots: Slots, start: int, stop: int) -> Floats:
        """A (slots, rows) copy. Rows that are not closed, or are gone, are NaN."""
        cells = np.full((len(slots), stop - start), np.nan)
        first, last = max(start, self.oldest), min(stop, self.closed)
        for part in blocks(len(slots), last - first):
            cells[part, first - start : last - start] = self.values[
                self._at(slots[part], first, last)
            ]
        return cells

    def heard_until(self, slot: int, start: int, stop: int) -> int:
        """The row after the last one in which the channel really had a reading."""
        rows = np.arange(max(start, self.oldest), stop)
        heard = rows[self.marks[slot, rows % self.length] & COUNT > 0]
        return int(heard[-1]) + 1 if len(heard) else start

    def advance(self, time: float) -> None:
        """Close the rows whose time is up, and reuse the oldest ones."""
        closed = self.grid.closed(time)
        if closed <= self.closed:
            return
        for still in self.stills:
            still.save_rows(self.oldest + closed - self.closed)
        slots = np.arange(self.used)
        closing = min(closed, self.end)
        self._repeat(slots, self.closed, closing)
        self._blank(self.end, closed - self.closed)
        self.closed = closed
        self._repeat(slots, max(closing, self.oldest), closed)

    def add(self, slots: Slots, times: Floats, values: Floats) -> None:
        """Store readings that are sorted by slot, then time. NaN says that a sensor failed."""
        rows = np.rint(times * MICRO).astype(np.int64) // self.grid.period
        real = ~np.isnan(values)
        self.rhythms.learn(slots[real], times[real], values[real])
        # 1. Find each cell's run of readings.
        flat = slots * self.length + rows % self.length
        firsts = np.flatnonzero(np.diff(flat, prepend=-1))
        sizes = np.diff(firsts, append=len(flat))
        flat, slots, rows = flat[firsts], slots[firsts], rows[firsts]
        if (late := rows < self.closed).any():
            for still in self.stills:
                still.save_channels(slots, rows)
        was, count = self.values.ravel()[flat], self.marks.ravel()[flat] & COUNT
        # 2. Average the differences from a value in the cell, so that equal readings stay exact.
        base = np.where(count > 0, was, np.fmax.reduceat(values, firsts))
        total = count + np.add.reduceat(real, firsts, dtype=np.int64)
        moved = np.add.reduceat(np.where(real, values - np.repeat(base, sizes), 0), firsts)
        means = base + moved / np.maximum(total, 1)
        self.values.ravel()[flat] = means
        self.marks.ravel()[flat] = np.minimum(total, COUNT) | ~real[firsts + sizes - 1] * CUT
        # 3. A late reading also changes the repeats that follow it.
        if late.any():
            self.changed.update(rows[late & self.watched[slots] & _differ(was, means)].tolist())
            touched, at = np.unique(slots[late], return_index=True)
            self._repeat(touched, int(rows[late].min()), self.closed, rows[late][at])

    def _repeat(self, slots: Slots, start: int, stop: int, since: Rows | None = None) -> None:
        """Fill empty cells. With `since`, do so again, from a new reading in each channel."""
        rows, grid = np.arange(start, stop), self.grid
        for part in blocks(len(slots), stop - start):
            some = slots[part]
            at = self._at(some, start, stop)
            values, marks = self.values[at], self.marks[at]
            # Column 0 holds what came before these rows.
            news = np.column_stack([self.last_value[some], np.where(marks & CUT, np.nan, values)])
            latest = np.maximum.accumulate(np.where(marks, rows - start + 1, 0), axis=1)
            value = np.take_along_axis(news, latest, axis=1)
            row = np.where(latest, latest + start - 1, self.last_row[some, None])
            seconds = self.rhythms.limits(some, grid.window * grid.seconds)
            limit = np.maximum(np.ceil(seconds / grid.seconds - 0.01), 2)[:, None]
            cells = np.where(marks & COUNT, values, np.where(rows - row <= limit, value, np.nan))
            if since is not None:
                cells = np.where(rows >= since[part, None], cells, values)
                changed = _differ(cells, values)[self.watched[some]].any(axis=0)
                self.changed.update(rows[changed].tolist())
            self.values[at] = cells
            self.last_value[some], self.last_row[some] = value[:, -1], row[:, -1]

    def _blank(self, start: int, count: int) -> None:
        columns = np.arange(start, start + min(count, self.length)) % self.length
        self.values[: self.used, columns] = np.nan
        self.marks[: self.used, columns] = 0

    def _at(self, slots: Slots, start: int, stop: int) -> tuple[Slots, Rows | slice]:
        first = start % self.length
        if first + stop - start <= self.length:
            return slots, slice(first, first + stop - start)
        return slots[:, None], np.arange(start, stop) % self.length


def blocks(count: int, rows: int) -> list[slice]:
    step = max(BLOCK // max(rows, 1), 1)
    return [slice(at, at + step) for at in range(0, count if rows > 0 else 0, step)]


def _differ(a: Floats, b: Floats) -> NDArray[np.bool_]:
    differ: NDArray[np.bool_] = (a != b) & ~(np.isnan(a) & np.isnan(b))
    return differ
