"""Each fault once, with real processes, real brokers and real time."""

import contextlib
import signal
import threading
import time
from datetime import datetime

import numpy as np
import pytest

from foglasso.grid import Grid
from foglasso_simulator.swarm import Swarm
from tests.brokers import Client, Mosquitto, wait_for
from tests.fleets import SteadyPlant
from tests.oracle import assert_is_the_lasso
from tests.relay import Relay

GRID = Grid(period=100_000, window=100)
RESULTS = "foglasso/results/default"


class Fleet(contextlib.ExitStack):
    """Gateways east and west, each behind a relay, on a plant that runs all the time."""

    def __init__(self, uplink, cli, directory, **link):
        super().__init__()
        self.uplink, self.cli = uplink, cli
        self.sensors = self.enter_context(Mosquitto(directory))
        self.plant, self.table = SteadyPlant(40, 2, 3), SteadyPlant(40, 2, 3).rows(3000)
        self.relays = {
            site: self.enter_context(Relay(uplink.port, **link)) for site in ("east", "west")
        }
        self.processes = {}

    def begin(self):
        self.client = self.enter_context(Client(self.uplink.url, "foglasso/#"))
        for site in self.relays:
            self.client.expect(f"foglasso/status/{site}")
        self.client.expect("foglasso/coordinator")
        feeder, stop = self.enter_context(Client(self.sensors.url)), threading.Event()
        self.swarm = Swarm(self.plant, GRID, dict.fromkeys(self.relays, feeder))
        thread = threading.Thread(target=self.swarm.run, args=(stop, len(self.table)))
        thread.start()
        self.callback(thread.join)
        self.callback(stop.set)
        return self.client.expect(RESULTS, lambda result: result["window"]["rows"] > 90)

    def start(self, *names):
        for name in names:
            self.processes[name] = self.launch(name)

    def launch(self, name, *more):
        if name == "coordinator":
            grid = ["--period", "100ms", "--window", 100, "--flush", "500ms", "--grace", "500ms"]
            job = ["--target", self.plant.target, "-k", 3, "--deadline", "20s"]
            return self.cli.start(name, "--broker", self.uplink.url, *grid, *job, *more)
        brokers = ["--sensors", self.sensors.url, "--uplink", self.relays[name].url]
        return self.cli.start("gateway", "--name", name, *brokers, "--topic", f"{name}/#", *more)

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()

    def row(self, stamp=None):
        seconds = datetime.fromisoformat(stamp).timestamp() if stamp else time.time()
        return GRID.row(seconds) - self.swarm.first_row

    def pass_rows(self, count):
        until = self.swarm.sent + count
        wait_for(lambda: self.swarm.sent >= until)

    def reselect(self):
        return self.cli.json("reselect", "--broker", self.uplink.url)

    def assert_is_the_lasso(self, result):
        rows = self.table[self.row(result["window"]["start"]) : self.row(result["window"]["end"])]
        answered, names = result["gateways"]["answered"], self.plant.channels
        columns = [j for j in range(1, len(names)) if names[j].split("/")[0] in answered]
        assert_is_the_lasso(result, rows[:, columns], rows[:, 0], [names[j] for j in columns])

    def assert_forwarded(self, rows):
        def forwarded():
            cells = {
                self.row(stamp): value
                for batch in self.client.documents("foglasso/readings")
                for stamp, value in zip(
                    batch["times"], batch["values"].get(self.plant.target, ()), strict=False
                )
            }
            return np.array_equal([cells.get(row) for row in rows], self.table[rows, 0])

        wait_for(forwarded, f"the target's cells in {rows}")


@pytest.fixture
def fleet(mosquitto, cli, tmp_path):
    with Fleet(mosquitto, cli, tmp_path) as made:
        yield made


def test_slow_dead_and_restarted_gateways(fleet):
    fleet.start("coordinator", "east", "west")
    fleet.assert_is_the_lasso(fleet.begin())

    fleet.processes["west"].send_signal(signal.SIGSTOP)
    partial = fleet.reselect()
    assert partial["gateways"] == {"answered": ["east"], "missing": ["west"]}
    fleet.assert_is_the_lasso(partial)
    fleet.processes["west"].send_signal(signal.SIGCONT)
    fleet.assert_is_the_lasso(fleet.client.expect(RESULTS, lambda r: not r["gateways"]["missing"]))

    fleet.processes["east"].terminate()
    assert fleet.processes["east"].wait(20) == 0
    why = "gateway east, which has the target, is offline"
    fleet.client.expect("foglasso/coordinator", lambda status: status["waiting"]["default"] == why)
    stopped = fleet.row()
    fleet.start("east")
    fleet.client.expect("foglasso/status/east", lambda status: status["state"] == "online")
    resumed = fleet.reselect()
    assert resumed["certified"]
    assert fleet.row(resumed["window"]["start"]) < stopped - 10  # rows from its saved buffer


def test_no_row_is_lost_to_a_cut_uplink_a_power_cut_or_a_killed_coordinator(fleet):
    fleet.start("coordinator", "east", "west")
    fleet.begin()
    first = fleet.row()
    fleet.relays["east"].cut()
    fleet.pass_rows(45)
    fleet.kill("east")
    fleet.start("east")
    wait_for(lambda: "trying again" in fleet.processes["east"].log())
    restarted = fleet.row()
    fleet.pass_rows(15)
    fleet.relays["east"].mend()
    fleet.assert_forwarded(range(first, first + 20))
    fleet.assert_forwarded(range(restarted + 3, restarted + 15))  # by its saved plan

    first = fleet.row()
    fleet.kill("coordinator")
    fleet.pass_rows(10)
    fleet.start("coordinator")
    fleet.assert_forwarded(range(first, first + 30))
    assert "the first selection" not in fleet.processes["coordinator"].log()


def test_a_broker_that_is_late_or_restarts_and_processes_that_share_a_name(fleet, tmp_path):
    fleet.uplink.stop()
    fleet.start("coordinator", "east", "west")
    wait_for(lambda: "cannot reach" in fleet.processes["coordinator"].log())
    fleet.uplink.start()
    fleet.begin()

    fleet.uplink.stop()
    fleet.uplink.start()
    with Client(fleet.uplink.url, "foglasso/#") as newcomer:
        for topic in (
            RESULTS,
            "foglasso/coordinator",
            "foglasso/status/east",
            "foglasso/status/west",
        ):
            newcomer.expect(topic)

    first = fleet.row()
    twins = [fleet.launch(name, "--state", tmp_path / name) for name in ("east", "coordinator")]
    for twin in [*twins, fleet.launch("west")]:
        assert twin.wait(30) == 78
        assert "already running" in twin.log().splitlines()[-1]
    assert all(process.poll() is None for process in fleet.processes.values())
    fleet.assert_is_the_lasso(fleet.reselect())
    fleet.assert_forwarded(range(first + 20, first + 30))


def test_a_selection_completes_over_a_slow_link(mosquitto, cli, tmp_path):
    with Fleet(mosquitto, cli, tmp_path, delay=0.15, loss=0.05) as fleet:
        fleet.start("coordinator", "east", "west")
        fleet.begin()
        result = fleet.client.expect(RESULTS, lambda r: not r["gateways"]["missing"])
        fleet.assert_is_the_lasso(result)
