"""Sensor messages in, cells out, on a gateway whose time the test controls."""

import json

import numpy as np
import pytest

from foglasso.grid import MICRO, Grid
from foglasso.uplink.messages import Plan
from foglasso.uplink.node import Now
from foglasso_gateway.settings import GatewaySettings
from foglasso_gateway.site import Site

START = 1_800_000_000
nan = np.nan


class Bench:
    def __init__(self, period=60, window=100, **settings):
        given = {"name": "g", "sensors": "mqtt://unused", "uplink": "mqtt://unused", **settings}
        self.grid, self.time = Grid(period=period * MICRO, window=window), 0
        self.site = Site(GatewaySettings(**given), None, self.now)
        self.plan()

    @property
    def now(self):
        return Now(START + self.time, self.time)

    def plan(self, **fields):
        self.site.follow(Plan(session=1, serial=1, **{"grid": self.grid} | fields), self.now)

    def send(self, time, topic, payload):
        self.time = time
        text = json.dumps(payload) if isinstance(payload, dict) else str(payload)
        self.site.mailbox.put(topic, text.encode(), False, time)
        self.site.tick(self.now)

    def cells(self, name, rows):
        """The first rows since the start."""
        self.time = max(self.time, rows * self.grid.seconds + 3)
        self.site.tick(self.now)
        self.site.buffer.commit(self.now.wall)
        first = self.grid.row(START)
        return self.site.buffer.read([name], first, first + rows)[0]


def same(cells, expected):
    np.testing.assert_array_equal(cells, expected)


def test_a_cell_is_the_mean_of_its_readings_and_equal_readings_stay_exact():
    bench = Bench()
    for time, value in [(1, 1), (20, 2), (59.9, 6), (60, 0.1), (70, 0.1), (80, 0.1)]:
        bench.send(time, "t", value)
    same(bench.cells("t", 2), [3, 0.1])


@pytest.mark.parametrize("seed", range(5))
def test_stamped_readings_give_the_same_cells_in_any_order_and_with_repeats(seed):
    rng, bench = np.random.default_rng(seed), Bench()
    stamps, values = rng.permutation(1200) + 0.5, rng.integers(0, 50, 1200)
    for n, i in enumerate(rng.permutation([*range(1200), *range(0, 1200, 7)])):
        bench.send(1200 + n / 10, "d", {"ts": START + stamps[i], "v": int(values[i])})
    expected = [values[stamps // 60 == row].mean() for row in range(20)]
    np.testing.assert_allclose(bench.cells("d:v", 20), expected, rtol=1e-13)
    assert bench.site.skips.counts == {"redelivered": 172}


@pytest.mark.parametrize(("rhythm", "held"), [(1, 2), (60, 3), (300, 15)])
def test_a_sensor_on_a_timer_is_repeated_between_turns_and_dead_after_three(rhythm, held):
    bench = Bench()
    for time in range(0, 1801, rhythm):
        bench.send(time, "t", 7)
    same(bench.cells("t", 60), [7] * (31 + held) + [nan] * (29 - held))


def test_a_sensor_that_reports_only_changes_is_repeated_through_a_long_silence():
    bench = Bench(window=1440)
    times = np.random.default_rng(0).exponential(400, 41).cumsum()
    for i, time in enumerate(times):
        bench.send(time, "door", ["ON", "OFF"][i % 2])
    assert (bench.cells("door", 1200)[int(times[-1] // 60) + 1 :] == 1).all()


@pytest.mark.parametrize(
    ("topic", "payload"), [("shed/status", "offline"), ("shed/sensor/t/state", "unavailable")]
)
def test_a_will_or_a_failed_read_ends_the_repeats_until_the_next_reading(topic, payload):
    bench = Bench()
    bench.send(10, "shed/sensor/t/state", 5)
    bench.send(10, "shed2/sensor/t/state", 6)
    bench.send(130, topic, payload)
    bench.send(250, "shed/sensor/t/state", 8)
    same(bench.cells("shed/sensor/t/state", 6), [5, 5, nan, nan, 8, 8])
    same(bench.cells("shed2/sensor/t/state", 6), [6] * 6)


def test_a_failed_read_makes_no_channel():
    bench = Bench()
    bench.send(1, "d", {"a": None, "b": 1, "c": 1e300})
    assert list(bench.site.buffer.slots) == ["d:b"]
    bench.send(2, "d", {"a": 3, "b": 1, "c": 1e300})
    same(bench.cells("d:a", 1), [3])


@pytest.mark.parametrize(
    "stamp", [START + 86_400, 5123, "2027-01-15 03:00:00", "2106-02-07T06:28:15Z"]
)
def test_a_future_unset_or_zoneless_stamp_gives_way_to_the_arrival(stamp):
    bench = Bench()
    bench.send(70, "d", {"ts": stamp, "v": 4})
    same(bench.cells("d:v", 2), [nan, 4])


def test_a_reading_older_than_the_window_is_counted_and_moves_nothing():
    bench = Bench()
    bench.send(5, "good", 1)
    bench.send(6, "d", {"ts": START - 86_400, "v": 4})
    same(bench.cells("good", 1), [1])
    assert np.isnan(bench.cells("d:v", 1)).all()
    assert bench.site.skips.counts == {"older than the window": 1}


@pytest.mark.parametrize("limit", [{"max_channels": 9}, {"max_buffer": "100kB"}])
def test_past_a_limit_new_channels_are_refused_and_the_others_carry_on(limit):
    bench = Bench(window=1100, **limit)
    bench.plan(targets=("target",))
    for i in range(12):
        bench.send(1, f"t{i}", i)
    bench.send(2, "target", 1)
    bench.send(61, "t3", 30)
    assert set(bench.site.buffer.slots) == {"target", *(f"t{i}" for i in range(9))}
    assert bench.site.skips.counts == {"channel limit": 3}
    same(bench.cells("t3", 2), [3, 30])


def test_passing_cars_expire_but_residents_the_target_and_the_chosen_stay():
    bench = Bench(window=240, max_channels=40)
    bench.plan(targets=("target",), forward={"chosen": 0})
    bench.send(0, "target", 1)
    bench.send(0, "chosen", 1)
    for minute in range(600):
        bench.send(60 * minute, f"car{minute}", 2)
        bench.send(60 * minute, "resident", minute)
    assert {"target", "chosen", "resident", "car599"} <= set(bench.site.buffer.slots)
    assert not bench.site.skips.counts
    assert np.isnan(bench.cells("car599", 600)[:599]).all()  # nothing is left of its slot's past


@pytest.mark.parametrize("window", [20, 500])
def test_a_new_window_length_keeps_the_rows(window):
    bench = Bench()
    for row in range(10):
        bench.send(60 * row, "t", row)
    bench.plan(grid=bench.grid.model_copy(update={"window": window}))
    same(bench.cells("t", 10), range(10))


def test_what_was_heard_before_any_coordinator_lands_on_its_grid():
    bench = Bench()
    for second in range(5):
        bench.send(second, "t", second)
    bench.grid = Grid(period=MICRO, window=100)
    bench.plan()
    same(bench.cells("t", 5), range(5))
