"""Every table of docs/speed.md, or those named: `python -m benchmarks [PART]...`."""

import os
import subprocess
import sys
from functools import partial

from benchmarks.report import run_parts

PARTS = ("selection", "selection_relatives", "service", "interfaces", "payloads")


def run(part: str) -> None:
    """In a process of its own, on one thread."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    subprocess.run(
        [sys.executable, "-m", f"benchmarks.{part}"], env=os.environ | threads, check=True
    )


run_parts({part: partial(run, part) for part in PARTS})
