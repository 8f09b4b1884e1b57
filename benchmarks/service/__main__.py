from benchmarks.report import run_parts
from benchmarks.service import fleet, footprint, ingest

run_parts(
    {
        "ingest": ingest.main,
        "footprint": footprint.main,
        "latency": fleet.latency,
        "growth": fleet.growth,
    }
)
