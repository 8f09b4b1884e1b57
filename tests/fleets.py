"""A small virtual fleet that remembers every number its sensors sent."""

import json
from collections import defaultdict

import numpy as np

from foglasso.uplink.documents import Prediction, Readings
from foglasso_simulator.messages import messages
from foglasso_simulator.plant import Plant
from foglasso_simulator.virtual import VirtualFleet
from tests.oracle import assert_is_the_lasso


class SteadyPlant(Plant):
    """Its devices never drop out, unless they are put in `broken`."""

    def __init__(self, *arguments, **keywords):
        super().__init__(*arguments, **keywords)
        self.broken = set()

    def _drop_out(self):
        return np.array([device.topic in self.broken for device in self.devices])


class Rig(VirtualFleet):
    def __init__(self, channels=60, sites=3, drivers=4, seed=0, **settings):
        self.plant = SteadyPlant(channels, sites, drivers, seed)
        defaults = {"target": self.plant.target, "period": 1, "window": 80, "k": 5, "flush": 5}
        super().__init__(self.plant.sites, seed=seed, **defaults | settings)
        self.truth = {}
        self.run(0.5)

    def sense(self, rows):
        first = self.grid.row(self.time)
        self.truth |= dict(enumerate(self.play(self.plant, rows, step=self.grid.seconds), first))

    def sense_until(self, condition, rows=400):
        for _ in range(rows):
            if condition():
                return
            self.sense(1)
        raise AssertionError(f"not so after {rows} rows; waiting for: {self.waiting}")

    def resend(self, site):
        """The site's devices send again what they have stored."""
        rows = sorted(self.truth)[-self.grid.window - self.grid.slack :]
        cells = np.array([self.truth[row] for row in rows])
        for message in messages(self.plant, cells, rows[0], self.grid, len(rows)) if rows else ():
            if message.site == site:
                self.hear(*message)

    @property
    def waiting(self):
        return self.coordinator.jobs["default"].waiting

    @property
    def result(self):
        return (self.results() or [None])[-1]

    def status(self, site):
        return json.loads(self.network.retained[self.topics("status", site)].payload)

    def predictions(self):
        return [Prediction.read(message.payload) for message in self.published["predictions"]]

    def batches(self):
        return [Readings.read(message.payload) for message in self.published["readings"]]

    def forwarded(self):
        """{channel: {row: value}}, where a repeated time replaces the earlier one."""
        cells = defaultdict(dict)
        for batch in self.batches():
            rows = [self.grid.row(time.timestamp()) for time in batch.times]
            for name, values in batch.values.items():
                if not batch.kept:
                    cells[name].update(zip(rows, values, strict=True))
        return cells

    def assert_forwarded(self, channel, rows):
        column, got = self.plant.channels.index(channel), self.forwarded()[channel]
        assert {row: got.get(row) for row in rows} == {row: self.truth[row][column] for row in rows}

    def assert_is_the_lasso(self, result):
        """Of the rows that it names, on the gateways that it says answered."""
        start, end = (
            self.grid.row(t.timestamp()) for t in (result.window.start, result.window.end)
        )
        table, names = np.array([self.truth[row] for row in range(start, end)]), self.plant.channels
        columns = [
            j
            for j, name in enumerate(names)
            if name != result.target and name.split("/")[0] in result.gateways.answered
        ]
        y = table[:, names.index(result.target)]
        assert_is_the_lasso(result.model_dump(), table[:, columns], y, [names[j] for j in columns])
