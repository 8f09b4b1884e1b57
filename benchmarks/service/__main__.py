"""Prints every figure, or those named: ingest, footprint, latency, growth."""

import sys

from benchmarks.service import fleet, footprint, ingest

PARTS = {
    "ingest": ingest.main,
    "footprint": footprint.main,
    "latency": fleet.latency,
    "growth": fleet.growth,
}

for name in sys.argv[1:] or PARTS:
    print(f"\n## {name}\n", flush=True)
    PARTS[name]()
