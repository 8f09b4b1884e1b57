"""From a request to the published result, on Mosquitto; and how that grows with the fleet."""

import logging
import statistics
import threading
import time
import tracemalloc
from collections.abc import Iterator

from benchmarks.report import table
from benchmarks.rig import Rig
from foglasso.grid import Grid
from foglasso.uplink.documents import Reselect
from foglasso.uplink.messages import KINDS, Open
from foglasso_simulator.messages import messages
from foglasso_simulator.plant import Plant
from foglasso_simulator.swarm import Swarm
from foglasso_simulator.virtual import VirtualFleet
from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.brokers import Client, wait_for

WINDOW, K, REPEATS = 1000, 20, 5
RESULTS = "foglasso/results/default"


def latency() -> None:
    """A cold selection has no earlier result to start from, so each needs a new coordinator."""
    plant = Plant(10_000, 16, K)
    cold, warm = [], []
    with Rig() as rig:
        for site in plant.sites:
            rig.gateway(site, f"{site}/#")
        settings = {"target": plant.target, "window": WINDOW, "k": K}
        coordinator = rig.coordinator(**settings)
        links = dict.fromkeys(plant.sites, rig.client)
        Swarm(plant, Grid(window=WINDOW), links).run(threading.Event(), WINDOW)
        wait_for(lambda: _is_whole(rig.cli.json("reselect", "--broker", rig.url)), seconds=120)
        for repeat in range(REPEATS):
            coordinator.terminate()
            coordinator.wait(20)
            with Client(rig.url, "foglasso/down/+", RESULTS) as watcher:
                coordinator = rig.coordinator(**settings, state=rig.directory / str(repeat))
                cold.append(_until_result(watcher, None))
                watcher.publish(Reselect(id="again").to("foglasso/reselect"))
                warm.append(_until_result(watcher, time.monotonic()))
        result = rig.client.expect(RESULTS)
    assert _is_whole(result)
    for name, times in (("Cold", cold), ("Asked again", warm)):
        print(f"{name}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


def _is_whole(result: dict) -> bool:
    return result["certified"] and result["window"]["rows"] > 990 and result["channels"] == 9999


def _until_result(watcher: Client, started: float | None) -> float:
    """Seconds from `started`, or from the request that freezes the window."""
    for message in watcher.messages(120):
        if message.topic == RESULTS:
            if started and not message.retain:
                return time.monotonic() - started
        elif started is None and KINDS[message.payload[0]] is Open:
            started = time.monotonic()
    raise TimeoutError("no result")


def growth() -> None:
    logging.disable(logging.WARNING)
    header = ["Gateways", "Channels", "Rounds", "Selection, kB", "Coordinator's peak, MB"]
    table(header, _fleets())


def _fleets() -> Iterator[list[object]]:
    for sites in (2, 10, 100):
        plant = Plant(1000 * sites, sites, K)
        fleet = VirtualFleet(plant.sites, target=plant.target, window=WINDOW, k=K)
        fleet.run(2)
        fleet.stop(COORDINATOR)
        first = fleet.grid.closed(fleet.time) - WINDOW
        for at in range(0, WINDOW, 100):
            for message in messages(plant, plant.rows(100), first + at, fleet.grid, 100):
                fleet.hear(*message)
            fleet.run(0.1)
        fleet.run(2)
        result, peak = _first_result(fleet)
        assert result.certified
        assert result.window.rows == WINDOW
        spent = fleet.uplink_bytes()["selecting"] / 1000
        yield [sites, f"{1000 * sites:,}", result.rounds, f"{spent:.0f}", f"{peak / 1e6:.1f}"]


def _first_result(fleet: VirtualFleet):
    """The coordinator's memory: what its own calls allocate and keep, plus their largest burst."""
    fleet.start(COORDINATOR)
    node, kept, peak = fleet.coordinator, 0, 0

    def traced(call):
        def run(*arguments):
            nonlocal kept, peak
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            answer = call(*arguments)
            after, most = tracemalloc.get_traced_memory()
            kept, peak = kept + after - before, max(peak, kept + most - before)
            return answer

        return run

    node.tick, node.receive = traced(node.tick), traced(node.receive)
    tracemalloc.start()
    while not fleet.results():
        fleet.run(0.5)
    tracemalloc.stop()
    return fleet.results()[0], peak
