"""What automatic k costs on a fleet's uplink, beside being told the size that it ends on."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.report import table
from benchmarks.selection_tables import DATA
from benchmarks.sizing_cases import FIRST_SEED
from benchmarks.traffic.runs import WINDOW, fleet_for
from foglasso.solver.arrays import Floats
from foglasso.tables import read_table
from foglasso_simulator.messages import Source
from foglasso_simulator.plant import Plant
from foglasso_simulator.replay import Replay

TOGETHER = 20  # Rows in a sensor's message, which only shortens the run.
EVERY_NTH = 22  # column of the building is a target in turn, which cycles through its five kinds


class Unrelated(Plant):
    """A plant whose meter is white noise."""

    def rows(self, n: int) -> Floats:
        cells = super().rows(n)
        cells[:, 0] = np.random.default_rng(FIRST_SEED).normal(480, 45, n).round(1)
        return cells


def spent(source: Source, **settings: Any) -> tuple[int, int, float, float]:
    """Over two windows: the last size, the selections, and kB for selecting and forwarding."""
    fleet = fleet_for(source, grace=TOGETHER + 1, **settings)
    fleet.play(source, 2 * WINDOW, TOGETHER)
    results, kinds = fleet.results(), fleet.uplink_bytes()
    size = len(results[-1].selected) if results else 0
    return size, len(results), kinds["selecting"] / 1000, kinds["forwarding"] / 1000


def compare(name: str, sources: list[Callable[[], Source]]) -> Iterator[list[str]]:
    automatic = [spent(source()) for source in sources]
    told = [spent(s(), k=size) for s, (size, *_) in zip(sources, automatic, strict=True) if size]
    for how, runs in (("automatic", automatic), ("told", told)):
        if runs:
            yield [f"{name}, {how}", *(f"{x:.0f}" for x in np.median(runs, axis=0))]


def rows() -> Iterator[list[str]]:
    for channels, sites, drivers in ((1000, 4, 8), (2000, 8, 20)):
        name = f"{channels:,} channels, {sites} gateways, {drivers} drivers"
        yield from compare(name, [partial(Plant, channels, sites, drivers, FIRST_SEED)])
    unrelated = partial(Unrelated, 1000, 4, 8, FIRST_SEED)
    yield from compare("1,000 channels, 4 gateways, unrelated target", [unrelated])
    if (path := DATA / "keti_building.parquet").exists():
        targets = read_table(path).names[1::EVERY_NTH]
        replays = [partial(Replay, read_table(path, target=name), 5) for name in targets]
        yield from compare(f"keti_building, 5 gateways, median of {len(targets)} targets", replays)


def main() -> None:
    table(["Two windows", "Last k", "Selections", "Selecting, kB", "Forwarding, kB"], rows())
