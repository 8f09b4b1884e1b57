from benchmarks.report import run_parts
from benchmarks.service import fleet, footprint, ingest, snapshots

run_parts(
    {
        "ingest": ingest.main,
        "latency": fleet.latency,
        "growth": fleet.growth,
        "footprint": footprint.main,
        "snapshots": snapshots.main,
    }
)
