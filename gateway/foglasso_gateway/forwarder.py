"""Puts what the plan asks for into the outbox: closed rows, corrections and kept channels."""

import functools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from foglasso.grid import MICRO
from foglasso.patterns import matcher
from foglasso.uplink.messages import Plan
from foglasso.uplink.packing import pack
from foglasso.uplink.skips import Skips
from foglasso_gateway.buffer import LARGEST, Buffer
from foglasso_gateway.outbox import Outbox
from foglasso_gateway.rhythm import Floats

BATCH_CELLS = 2000  # counting a time as a cell, so that the batch's JSON stays under 64 KB
COMMIT_KEPT = 300.0  # seconds that a kept reading, already sent, may wait to reach the disk


class Forwarder:
    def __init__(self, gateway: str, outbox: Outbox, skips: Skips, plan: Plan) -> None:
        self._gateway, self._outbox, self._skips = gateway, outbox, skips
        self._next: int = outbox.note("next row") or 0
        self._started = (outbox.end, self._next)
        self._kept_values: dict[str, float] = {}
        self._committed = -math.inf
        self._steady = 0.0
        self._adopt(plan)

    def follow(self, plan: Plan, buffer: Buffer) -> None:
        """Change plan. The old channels are forwarded up to the row where the new ones begin."""
        old, ring = self._plan, buffer.ring
        added = [row for name, row in plan.forward.items() if old.forward.get(name) != row]
        since = min([*added, ring.closed])
        if plan.grid.period != old.grid.period or not old.forward:
            self._next = since
        elif plan.forward != old.forward:
            self._rows(buffer, self._next, since)
            self._next = since
        self._adopt(plan)
        self._save()

    def due(self, buffer: Buffer, time: float, *, settled: bool) -> bool:
        """Every gateway flushes at the same rows. A backlog is passed on once it is all in."""
        grid = self._plan.grid
        backlog = settled and len(buffer.ring.changed) >= max(grid.flush, grid.window // 8)
        boundary = grid.closed(time) // grid.flush * grid.flush
        return bool(self._plan.forward) and (backlog or boundary > self._next)

    def flush(self, buffer: Buffer, stop: int | None = None) -> None:
        ring = buffer.ring
        first = min(self._plan.forward.values(), default=self._next)
        for start, end in _runs(row for row in ring.changed if first <= row < self._next):
            self._rows(buffer, start, end)
        ring.changed.clear()
        stop = ring.closed // ring.grid.flush * ring.grid.flush if stop is None else stop
        self._rows(buffer, self._next, stop)
        self._next = max(self._next, stop)
        self._save()

    def keep(self, time: float, names: tuple[str, ...], values: tuple[float, ...]) -> None:
        """Pass on each change of a kept channel, as it is."""
        changes = {}
        for i in self._kept_in(names):
            value = values[i] if abs(values[i]) <= LARGEST else math.inf
            if self._kept_values.get(names[i], math.inf) != value:
                self._kept_values[names[i]] = value
                changes[names[i]] = value if value != math.inf else math.nan
        if changes:
            self._add(round(time * MICRO), 0, tuple(changes), np.array([[*changes.values()]]).T)

    def tick(self, steady: float) -> None:
        self._steady = steady
        if steady > self._committed + COMMIT_KEPT:
            self._outbox.commit()
            self._committed = steady

    def start_again(self, seconds: float | None) -> None:
        """Our clock has been wrong since we started. Move what we made by `seconds`; or with
        None take it all back, to make it again from the messages themselves."""
        batch, row = self._started
        self._kept_values.clear()
        if seconds is None:
            self._outbox.take_back(batch)
            self._next = row
        else:
            self._outbox.shift(batch, round(seconds * MICRO))
            self._next += round(seconds / self._plan.grid.seconds)

    def resume(self, closed: int, known: int) -> None:
        """If a wrong clock has left us ahead of the `closed` row, go back to the last known one."""
        if self._next > closed:
            self._next = known
        self._save()

    def _adopt(self, plan: Plan) -> None:
        self._plan = plan
        kept = matcher(plan.keep, self._gateway)
        self._kept_in = functools.lru_cache(maxsize=20_000)(
            lambda names: [i for i, name in enumerate(names) if kept(name)]
        )

    def _rows(self, buffer: Buffer, start: int, stop: int) -> None:
        names, grid = tuple(self._plan.forward), buffer.ring.grid
        start = max(start, buffer.ring.oldest)
        if not names or stop <= start:
            return
        cells = buffer.read(names, start, stop)
        # Of a long stretch, such as the time before we started, leave out the empty beginning.
        heard = np.flatnonzero(~np.isnan(cells).all(axis=0))
        empty = 0 if stop - start <= 2 * grid.flush else min(heard, default=stop - start)
        step = max(BATCH_CELLS // (len(names) + 1), 1)
        for at in range(empty, stop - start, step):
            self._add((start + at) * grid.period, grid.period, names, cells[:, at : at + step])

    def _add(self, start: int, period: int, names: tuple[str, ...], cells: Floats) -> None:
        if dropped := self._outbox.add(start, cells.shape[1] * period, period, names, pack(cells)):
            self._skips.add("outbox full", self._steady, dropped)

    def _save(self) -> None:
        self._outbox.set_note("next row", self._next)
        self._outbox.commit()
        self._committed = self._steady


def _runs(rows: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Stretches that cover the rows. A short hole is cheaper to send again than to skip."""
    ordered = np.sort(np.fromiter(rows, np.int64))
    for run in np.split(ordered, np.flatnonzero(np.diff(ordered) > 8) + 1):
        if len(run):
            yield int(run[0]), int(run[-1]) + 1
