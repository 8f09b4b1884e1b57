"""Saving and loading a gateway's buffer, at the usual size and at ten times that."""

import tempfile
import time
import timeit
from pathlib import Path

from benchmarks.report import table
from foglasso.grid import Grid
from foglasso_gateway import snapshot
from foglasso_gateway.buffer import Buffer
from foglasso_simulator.plant import Plant

GRID, FIRST_ROW = Grid(), 30_000_000


def measure(channels: int) -> list[object]:
    plant, end = Plant(channels, 1, 2), (FIRST_ROW + GRID.window) * GRID.seconds

    def empty() -> Buffer:
        return Buffer(GRID, end, channels, 10**9, print)

    buffer, names = empty(), tuple(plant.channels)
    for row, cells in enumerate(plant.rows(GRID.window).tolist(), FIRST_ROW):
        buffer.stage(row * GRID.seconds, names, tuple(cells))
    buffer.commit(end)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "buffer.npz")
        works = (lambda: snapshot.save(buffer, path), lambda: snapshot.restore(empty(), path))
        times = [min(timeit.repeat(w, timer=time.process_time, number=1, repeat=3)) for w in works]
        return [f"{channels:,}", *(f"{t:.3f}" for t in times), f"{path.stat().st_size / 1e6:.1f}"]


def main() -> None:
    table(["Channels", "Save, s", "Load, s", "File, MB"], map(measure, (100, 1000, 10_000)))
