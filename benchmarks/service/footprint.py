"""A gateway with 1,000 channels and a 2,000-row window: start-up time and resident memory."""

import threading
import time

import psutil

from benchmarks.memory import peak
from benchmarks.report import table
from benchmarks.rig import Rig
from foglasso.grid import MICRO, Grid
from foglasso_simulator.plant import Plant
from foglasso_simulator.swarm import Swarm

WINDOW, WINDOWS = 2000, 50
PIECE, PAUSE = 20, 0.1  # rows and seconds: 200,000 readings a second


def resident(process: psutil.Process) -> tuple[str, ...]:
    """Megabytes now, and at the peak."""
    return tuple(f"{size / 1e6:.0f}" for size in (process.memory_info().rss, peak(process.pid)))


def started(rig: Rig) -> tuple[psutil.Process, float]:
    before = time.monotonic()
    return rig.gateway("east", "east/#"), time.monotonic() - before


def swarm_for(rig: Rig, period: float, **settings: object) -> Swarm:
    plant = Plant(1000, 1, 10)
    rig.coordinator(target=plant.target, k=10, period=f"{period}s", window=WINDOW, **settings)
    return Swarm(plant, Grid(period=round(period * MICRO), window=WINDOW), {"east": rig.client})


def one_window(pause: float) -> tuple[str, ...]:
    with Rig() as rig:
        swarm = swarm_for(rig, 1)
        gateway, empty = started(rig)
        time.sleep(1)
        for rows in range(PIECE, WINDOW + 1, PIECE) if pause else [WINDOW]:
            swarm.run(threading.Event(), rows)
            time.sleep(pause)
        for _ in range(5):
            result = rig.cli.json("reselect", "--broker", rig.url)
        assert result["certified"]
        assert result["window"]["rows"] > 0.95 * WINDOW
        memory = resident(gateway)
        gateway.terminate()
        gateway.wait(20)
        rig.client.expect("foglasso/status/east", lambda status: status["state"] == "offline")
        return *memory, f"{empty:.2f}", f"{started(rig)[1]:.2f}"


def main() -> None:
    header = ["One-second rows", "Resident, MB", "Peak, MB", "Start, s", "With a snapshot, s"]
    ways = {"The window arrives steadily": PAUSE, "It arrives in one burst": 0}
    table(header, ([name, *one_window(pause)] for name, pause in ways.items()))


def long_run() -> None:
    with Rig() as rig:
        swarm = swarm_for(rig, 0.004, every=WINDOW, flush="1s")
        gateway, _ = started(rig)
        swarm.first_row += WINDOW  # no backlog

        def after(windows: int) -> list[object]:
            swarm.run(threading.Event(), windows * WINDOW)
            return [windows, *resident(gateway), rig.selections()]

        header = ["Windows of 4 ms rows", "Resident, MB", "Peak, MB", "Selections"]
        table(header, map(after, range(10, WINDOWS + 1, 10)))
        print(f"Skipped: {rig.status('east').get('skipped', 'nothing')}")
