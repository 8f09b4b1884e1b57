"""The same short run, counted three ways: on TCP, on the virtual network, and live."""

import threading
import time

from benchmarks.report import table
from benchmarks.rig import Rig
from foglasso.grid import Grid
from foglasso_simulator.plant import Plant
from foglasso_simulator.swarm import Swarm
from foglasso_simulator.virtual import VirtualFleet
from tests.relay import Relay

GRID, WINDOWS = Grid(period=20_000, window=400), 6


def main() -> None:
    plant = Plant(400, 4, 8)
    settings = {"target": plant.target, "period": f"{GRID.seconds}s", "window": GRID.window}
    settings |= {"k": 8, "every": GRID.window}
    with Rig() as rig, Relay(rig.broker.port) as relay:
        rig.coordinator(**settings)
        for site in plant.sites:
            rig.gateway(site, f"{site}/#", uplink=relay.url)
        swarm = Swarm(plant, GRID, dict.fromkeys(plant.sites, rig.client))
        swarm.first_row = GRID.row(time.time())
        swarm.run(threading.Event(), GRID.window * WINDOWS)
        live = rig.cli.json("reselect", "--broker", rig.url)["traffic"]["uplink_bytes"]
        real, selections = relay.bytes, rig.selections()

    fleet = VirtualFleet(plant.sites, **settings)
    fleet.run(2)
    fleet.play(Plant(400, 4, 8), GRID.window * WINDOWS, together=12, step=0.05)
    fleet.run(0.5)
    fleet.reselect()
    counts = [
        ("A TCP relay in front of Mosquitto", real, selections),
        ("The result's live count, in that run", live, selections),
        ("The virtual network", fleet.uplink_bytes().total(), len(fleet.results())),
    ]
    table(
        ["Counted by", "Bytes", "Of the relay's", "Selections"],
        ([name, f"{size:,}", f"{size / real:.1%}", made] for name, size, made in counts),
    )
