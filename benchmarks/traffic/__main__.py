from benchmarks.report import run_parts
from benchmarks.traffic import bill, cross_check, drift, fleets

run_parts(
    {"fleets": fleets.main, "drift": drift.main, "bill": bill.main, "relay": cross_check.main}
)
