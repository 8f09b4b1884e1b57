"""The recent cells that the coordinator has of forwarded channels, so that none is sent twice."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foglasso.grid import Grid

Floats = NDArray[np.float64]


class Channel(NamedTuple):
    gateway: str
    name: str


class Trace:
    """A ring in which each place notes the row that it holds."""

    def __init__(self, length: int) -> None:
        self._cells = np.full(length, np.nan)
        self._rows = np.full(length, -1)
        self.until = 0  # the row after the newest one
        self.first: int | None = None  # the earliest row that ever had a value
        self.last: int | None = None  # and the latest

    def write(self, start: int, cells: Floats) -> None:
        rows = np.arange(start, start + len(cells))
        if len(present := rows[~np.isnan(cells)]):
            self.first = min(int(present[0]), self.first or int(present[0]))
            self.last = max(int(present[-1]), self.last or 0)
        self.until = max(self.until, start + len(cells))
        recent = rows >= self.until - len(self._rows)
        places = rows[recent] % len(self._rows)
        self._cells[places], self._rows[places] = cells[recent], rows[recent]

    def read(self, start: int, stop: int) -> tuple[Floats, NDArray[np.bool_]]:
        """The cells, and which of them are known. A known cell may be missing; others are NaN."""
        rows = np.arange(start, stop)
        known = self._rows[rows % len(self._rows)] == rows
        return np.where(known, self._cells[rows % len(self._rows)], np.nan), known

    def prefix(self, start: int, stop: int) -> Floats:
        """The cells from `start` up to the first unknown one."""
        cells, known = self.read(start, stop)
        return cells if known.all() else cells[: known.argmin()]


class History(dict[Channel, Trace]):
    def __init__(self, grid: Grid) -> None:
        self.length = 2 * grid.window + grid.slack

    def __missing__(self, channel: Channel) -> Trace:
        trace = self[channel] = Trace(self.length)
        return trace

    def follow(self, channels: set[Channel]) -> None:
        """Have a trace for each of these channels, and for no other."""
        for channel in self.keys() ^ channels:
            if self.pop(channel, None) is None:
                self.__missing__(channel)
