"""Seeded fault schedules on the virtual clock: `python -m benchmarks.faults [COUNT [FIRST]]`."""

import logging
import sys
import tempfile
import traceback
from pathlib import Path

from tests.faults.schedules import run_schedule


def main(count: int = 1000, first: int = 0) -> int:
    logging.disable(logging.CRITICAL)
    checked, failed = 0, []
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as state:
            try:
                checked += run_schedule(seed, Path(state))
            except Exception as error:
                failed.append(seed)
                where = traceback.extract_tb(error.__traceback__)[-1]
                print(f"seed {seed}: {error!r:.200} at {where.name}: {where.line}")
    print(f"{count} schedules, {checked} certified results checked, failed seeds: {failed}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
