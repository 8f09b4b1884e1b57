"""Some closed rows of a ring as they were, without the memory of a copy."""

import numpy as np

from foglasso.solver.arrays import Indices
from foglasso_gateway.rhythm import Floats, Slots
from foglasso_gateway.ring import Ring


class Still:
    """Reads from the ring, which warns it to save a channel or a row that is about to change."""

    def __init__(self, ring: Ring, slots: Slots, start: int, stop: int) -> None:
        self.shape = (stop - start, len(slots))
        self._ring, self._slots, self._start, self._stop = ring, slots, start, stop
        # Memory that is never written to costs nothing.
        self._rows, self._rows_saved = np.empty(self.shape), 0
        self._columns, self._saved = np.empty(self.shape[::-1]), np.zeros(len(slots), bool)
        ring.stills.add(self)

    def columns(self, which: Indices | slice) -> Floats:
        """A (channels, rows) copy."""
        cells = self._ring.read(self._slots[which], self._start, self._stop)
        cells[:, : self._rows_saved] = self._rows[: self._rows_saved, which].T
        if (saved := self._saved[which]).any():
            cells[saved] = self._columns[np.arange(len(self._slots))[which][saved]]
        return cells

    def save_channels(self, slots: Slots, rows: Slots | int) -> None:
        """These slots are about to change, each from its row on."""
        changing = np.isin(self._slots, slots[np.broadcast_to(rows, slots.shape) < self._stop])
        for column in np.flatnonzero(changing & ~self._saved).tolist():
            self._columns[column] = self.columns(slice(column, column + 1))
            self._saved[column] = True

    def save_rows(self, oldest: int) -> None:
        """The rows before `oldest` are about to leave the ring."""
        first, last = self._rows_saved, min(oldest, self._stop) - self._start
        if last > first:
            cells = self._ring.read(self._slots, self._start + first, self._start + last)
            self._rows[first:last], self._rows_saved = cells.T, last
