"""CPU per message, of a gateway and of a bare subscriber that hear the same messages at once."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks.report import table
from benchmarks.rig import Rig

RATE, SECONDS, DEVICES = 4000, 15, 100  # messages a second
RUNS = 5


def measure(fields: int) -> tuple[float, float, int, int]:
    """Microseconds for the bare subscriber and the gateway; selections made; messages lost."""
    values = np.random.default_rng(fields).normal(50, 9, (997, fields)).round(2).tolist()
    bodies = [json.dumps({f"field{j}": v for j, v in enumerate(row)})[1:] for row in values]
    with Rig() as rig:
        rig.coordinator(target="plant/d0:field0", k=3, period="1s", window=16, every=5)
        gateway = rig.gateway("g", "plant/#")
        script = [sys.executable, Path(__file__).with_name("bare.py"), str(rig.broker.port)]
        bare = rig.enter_context(subprocess.Popen(script))
        rig.callback(bare.kill)
        rig.client.expect("bare/ready", seconds=20)
        sender = Client(CallbackAPIVersion.VERSION2)
        sender.connect("127.0.0.1", rig.broker.port)

        def cpu() -> np.ndarray:
            return np.array([sum(p.cpu_times()[:2]) for p in (psutil.Process(bare.pid), gateway)])

        before, started = cpu(), time.monotonic()
        for n in range(RATE * SECONDS):
            if n % DEVICES == 0:
                time.sleep(max(started + n / RATE - time.monotonic(), 0))
            sender.publish(f"plant/d{n % DEVICES}", f'{{"ts": {time.time():.3f}, {bodies[n % 997]}')
        time.sleep(1.5)
        spent = (cpu() - before) / (RATE * SECONDS) * 1e6
        lost = RATE * SECONDS - rig.status("g")["messages"]
        return spent[0], spent[1], rig.selections(), lost


def row(fields: int) -> list[object]:
    bare, ours, selections, lost = np.array([measure(fields) for _ in range(RUNS)]).T
    ratio = "{1:.2f}x ({0:.2f} to {2:.2f})".format(*np.quantile(ours / bare, [0, 0.5, 1]))
    times = (f"{np.median(spent):.1f}" for spent in (bare, ours))
    return [fields, *times, ratio, int(selections.sum()), int(lost.sum())]


def main() -> None:
    header = ["Fields", "Bare paho, µs", "Gateway, µs", "Ratio", "Selections meanwhile", "Lost"]
    table(header, map(row, (1, 10, 50)))
