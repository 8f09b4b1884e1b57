"""A gateway with 1,000 channels and a 2,000-row window: start-up, memory and disk writes."""

import re
import threading
import time
from pathlib import Path

from benchmarks.rig import Rig
from foglasso.grid import Grid
from foglasso_simulator.plant import Plant
from foglasso_simulator.swarm import Swarm

GRID, WINDOWS = Grid(period=4000, window=2000), 50


def main() -> None:
    plant = Plant(1000, 1, 10)
    with Rig() as rig:
        rig.coordinator(
            target=plant.target, k=10, period="4ms", window=2000, every=2000, flush="1s"
        )
        started = time.monotonic()
        gateway = rig.gateway("east", "east/#")
        first = time.monotonic() - started
        swarm, stop = Swarm(plant, GRID, {"east": rig.client}), threading.Event()
        threading.Thread(target=swarm.run, args=(stop,), daemon=True).start()
        rig.callback(stop.set)
        resident = []
        while swarm.sent < WINDOWS * GRID.window:
            time.sleep(0.5)
            resident.append((swarm.sent // GRID.window, gateway.memory_info().rss / 1e6))
        status = Path(f"/proc/{gateway.pid}/status").read_text()
        peak = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6
        heard = rig.status("east")
        selections = rig.selections()
        gateway.terminate()
        rig.client.expect("foglasso/status/east", lambda status: status["state"] == "offline")
        gateway.wait(20)
        started = time.monotonic()
        rig.gateway("east", "east/#")
        again = time.monotonic() - started

    def most(windows: range) -> float:
        return max(rss for window, rss in resident if window in windows)

    print(f"Buffering after {first:.2f} s, and after {again:.2f} s with a snapshot to load.")
    print(
        f"Resident: {most(range(5, 10)):.0f} MB in windows 6 to 10, {most(range(45, 50)):.0f} MB "
        f"in 46 to 50, and {peak:.0f} MB at the peak; {selections} selections, "
        f"{heard['messages']:,} messages, skipped {heard.get('skipped', {})}."
    )
