from benchmarks.report import run_parts
from benchmarks.service import fleet, footprint, ingest, snapshots

run_parts(
    {
        "ingest": ingest.main,
        "latency": fleet.latency,
        "growth": fleet.growth,
        "footprint": footprint.main,
        "long-run": footprint.long_run,
        "snapshots": snapshots.main,
    }
)
