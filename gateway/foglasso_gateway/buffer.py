"""Named channels in a ring: gives each a slot, gathers readings, and lets idle channels go."""

import bisect
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foglasso.grid import Grid
from foglasso_gateway.payloads import Offline
from foglasso_gateway.rhythm import Floats
from foglasso_gateway.ring import CELL_BYTES, Contents, Ring, ring_rows

NO_SLOT = 0xFFFF
SPARE = 16  # slots past the limit, so that a full table still takes a target
MAX_STAGED = 30_000  # readings gathered before they are stored together
MAX_SHAPES = 20_000  # remembered shapes of message; forgetting them costs only time
LARGEST = 1e100  # beyond it squares overflow; it is some device's word for "no reading"
CROWDED = 0.9  # of the table; from then on, passers-by expire early
PASSING = 1 / 24  # of a window: that is an hour by default


class _Shape(NamedTuple):
    slots: bytes
    unplaced: list[int]  # positions of the names that have no slot


class Buffer:
    def __init__(
        self,
        grid: Grid,
        time: float,
        max_channels: int,
        max_bytes: int,
        skip: Callable[[str, int], None],
    ) -> None:
        self.capacity = max(min(max_channels, max_bytes // (CELL_BYTES * ring_rows(grid))), 1)
        self.ring = Ring(grid, self.capacity + SPARE, time)
        self.slots: dict[str, int] = {}
        self._skip = skip
        self._watched: Collection[str] = ()
        self._wanted: Collection[str] = ()
        self._free: list[int] = []
        self._sorted: list[str] | None = None
        self._shapes: dict[tuple[str, ...], _Shape] = {}
        self._staged: list[tuple[float, bytes, tuple[float, ...]]] = []
        self._staged_readings = 0

    def watch(self, forwarded: Collection[str], targets: Collection[str]) -> None:
        """Note changes to the forwarded channels. These, and the targets, never expire."""
        self._watched, self._wanted = forwarded, {*forwarded, *targets}
        self.ring.watched[:] = False
        self.ring.watched[[self.slots[name] for name in forwarded if name in self.slots]] = True

    def adopt(self, slots: Mapping[str, int], old: Contents) -> None:
        """Take over the channels of an earlier buffer with the same period."""
        self.ring.closed = old.closed
        for name, old_slot in slots.items():
            if (slot := self.slot(name)) != NO_SLOT:
                self.ring.copy(slot, old, old_slot)

    def stage(self, time: float, names: tuple[str, ...], values: tuple[float, ...]) -> bool:
        """Gather one message's readings. True means that it is time to `commit`."""
        shape = self._shapes.get(names)
        if shape is None or (
            shape.unplaced and any(values[i] == values[i] for i in shape.unplaced)
        ):
            shape = self._place(names, values)
        self._staged.append((time, shape.slots, values))
        self._staged_readings += len(values)
        return self._staged_readings > MAX_STAGED

    def cut(self, offline: Offline, time: float) -> None:
        """A device is gone: stop repeating the last values of its channels."""
        if self._sorted is None:
            self._sorted = sorted(self.slots)
        for prefix in offline.prefixes:
            first = bisect.bisect_left(self._sorted, prefix[:-1])
            last = bisect.bisect_left(self._sorted, prefix + "\U0010ffff")
            if names := tuple(filter(offline.covers, self._sorted[first:last])):
                self.stage(time, names, (math.nan,) * len(names))

    def commit(self, time: float) -> None:
        """Store what was gathered, and move the ring on to `time`."""
        ring, grid = self.ring, self.ring.grid
        if self._staged:
            self._staged.sort(key=lambda message: message[0])
            stamps, shapes, readings = zip(*self._staged, strict=True)
            slots = np.frombuffer(b"".join(shapes), np.uint16)
            values = np.fromiter(chain.from_iterable(readings), float, len(slots))
            times = np.repeat(stamps, np.fromiter(map(len, readings), np.intp, len(readings)))
            self._staged, self._staged_readings = [], 0
            if grid.row(stamps[-1]) >= ring.end:
                ring.advance(time)
            oldest = max(ring.oldest, grid.closed(time) - grid.window - grid.slack)
            order = np.argsort(slots, kind="stable")
            order = order[self._usable(slots, times, values, oldest)[order]]
            if len(order):
                ring.add(slots[order].astype(np.intp), times[order], values[order])
        ring.advance(time)

    def read(self, names: Iterable[str], start: int, stop: int) -> Floats:
        slots = np.array([self.slots.get(name, NO_SLOT) for name in names], np.intp)
        cells = np.full((len(slots), stop - start), np.nan)
        cells[slots != NO_SLOT] = self.ring.read(slots[slots != NO_SLOT], start, stop)
        return cells

    def expire(self, time: float) -> None:
        """Free the slots of channels that have nothing left in the ring, or only passed by."""
        ring, grid = self.ring, self.ring.grid
        slots = np.fromiter(self.slots.values(), np.intp, len(self.slots))
        traits, window = ring.rhythms.traits[slots], grid.window * grid.seconds
        idle = time - traits["time"]
        gone = idle > ring.length * grid.seconds
        gone &= idle > np.where(
            (traits["longest"] > PASSING * window) & ~np.isnan(ring.last_value[slots]),
            ring.rhythms.limits(slots, window),
            0,
        )
        if len(self.slots) > CROWDED * self.capacity:
            passing = traits["gaps"] * traits["longest"] < PASSING * window / 4
            gone |= passing & (idle > PASSING * window)
        for name, expired in zip(list(self.slots), gone.tolist(), strict=True):
            if expired and name not in self._wanted:
                self._free.append(self.slots.pop(name))
                ring.clear(self._free[-1])
                self._shapes.clear()
                self._sorted = None

    def slot(self, name: str) -> int:
        """The channel's slot, which is made if there is room, and is otherwise NO_SLOT."""
        if name in self.slots:
            return self.slots[name]
        if len(self.slots) >= self.capacity + (SPARE if name in self._wanted else 0):
            return NO_SLOT
        slot = self.slots[name] = self._free.pop() if self._free else self.ring.used
        self.ring.clear(slot)
        self.ring.watched[slot] = name in self._watched
        self._sorted = None
        return slot

    def _place(self, names: tuple[str, ...], values: tuple[float, ...]) -> _Shape:
        """Only a real reading makes a channel."""
        slots = [
            self.slot(name) if abs(value) <= LARGEST else self.slots.get(name, NO_SLOT)
            for name, value in zip(names, values, strict=True)
        ]
        unplaced = [i for i, slot in enumerate(slots) if slot == NO_SLOT]
        if refused := sum(abs(values[i]) <= LARGEST for i in unplaced):
            self._skip("channel limit", refused)
        if len(self._shapes) >= MAX_SHAPES:
            self._shapes.clear()
        shape = self._shapes[names] = _Shape(np.array(slots, np.uint16).tobytes(), unplaced)
        return shape

    def _usable(
        self, slots: NDArray[np.uint16], times: Floats, values: Floats, oldest: int
    ) -> NDArray[np.bool_]:
        period = self.ring.grid.seconds
        old, huge = times < oldest * period + 1e-6, np.abs(values) > LARGEST
        values[huge] = np.nan
        for reason, skipped in (("older than the window", old), ("out of range", huge)):
            if skipped.any():
                self._skip(reason, int(skipped.sum()))
        placed: NDArray[np.bool_] = slots != NO_SLOT
        return placed & ~old & (times < self.ring.end * period - 1e-6)
