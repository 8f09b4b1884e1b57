"""One fleet for eight windows on the virtual clock, with its promises checked."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from foglasso.result import Result
from foglasso.uplink.documents import Prediction, Readings
from foglasso_simulator.messages import Source
from foglasso_simulator.plant import Floats
from foglasso_simulator.virtual import VirtualFleet

WINDOW, WINDOWS, FLUSH = 1000, 8, 60  # rows, each of one second


@dataclass(frozen=True)
class Run:
    cells: Floats
    predicted: Floats
    results: list[Result]
    bytes: Counter[str]


def fleet_for(source: Source, **settings: Any) -> VirtualFleet:
    return VirtualFleet(
        source.sites, target=source.target, period=1, window=WINDOW, flush=FLUSH, **settings
    )


def run(source: Source, **settings: Any) -> Run:
    fleet = fleet_for(source, **settings)
    first = fleet.grid.row(fleet.time)
    cells = fleet.play(source, WINDOW * WINDOWS)
    fleet.run(FLUSH)  # for the last batch

    if settings.get("mode", "exact") == "exact":
        assert all(result.certified for result in fleet.results()), "a selection is uncertified"
    place = {name: j for j, name in enumerate(source.channels)}
    for message in fleet.published["readings"]:
        batch = Readings.read(message.payload)
        rows = np.array([fleet.grid.row(time.timestamp()) - first for time in batch.times])
        inside = (rows >= 0) & (rows < len(cells))
        for name, values in batch.values.items():
            sent, got = cells[rows[inside], place[name]], np.array(values, float)[inside]
            assert (got == sent)[~np.isnan(sent)].all(), f"a cell of {name} arrived changed"

    predicted = np.full(len(cells) + 2 * FLUSH, np.nan)
    for message in fleet.published["predictions"]:
        prediction = Prediction.read(message.payload)
        predicted[fleet.grid.row(prediction.time.timestamp()) - first] = prediction.predicted
    return Run(cells, predicted[: len(cells)], fleet.results(), fleet.uplink_bytes())
