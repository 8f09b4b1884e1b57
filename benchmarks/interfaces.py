"""Time and peak memory of the ways to call a selection, on small, usual and ten-fold tables.

python -m benchmarks.interfaces
"""

import json
import os
import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

import foglasso
from benchmarks.report import table
from benchmarks.selection_tables import generated
from benchmarks.selection_timing import best_time
from foglasso.sklearn import LassoSelector

SHAPES = {
    "Small": (200, 50),
    "Usual": (1440, 1000),
    "10x rows": (14_400, 1000),
    "10x columns": (1440, 10_000),
}
K, GROUP = 20, 5
# Linux charges a process with its parent's peak memory, so a slim parent stands in between.
LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
sys.exit(status > 0)
"""


class Cost(NamedTuple):
    seconds: float
    peak: float
    """In bytes."""

    def __str__(self) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{1000 * self.seconds:.1f} ms"
        return f"{time}, {self.peak / 1e6:,.{int(self.peak < 1e7)}f} MB"


def command_cost(*arguments: object, runs: int = 3) -> Cost:
    """The least CPU time of a `foglasso` command on one thread, and its resident memory."""
    line = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, "-m", "foglasso", *arguments]
    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"], "1")
    costs = []
    for _ in range(runs):
        said = subprocess.check_output(list(map(str, line)), env=os.environ | threads, text=True)
        *output, figures = said.splitlines()
        assert "--json" not in arguments or json.loads(output[0])["certified"]
        costs.append(Cost(*map(float, figures.split())))
    return min(costs)


def call_cost(call: Callable[[], object]) -> Cost:
    """The least CPU time of a call, and the most memory that it allocates beside the table."""
    seconds = best_time(call)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(seconds, peak)


def costs(X: Any, y: Any, folder: Path) -> Iterator[tuple[str, Cost]]:
    select = partial(foglasso.select, X, y)
    labels = np.array(list("abcd"))[np.digitize(y, np.quantile(y, [0.25, 0.5, 0.75]))]
    calls = {
        f"`select(k={K})`": partial(select, k=K),
        f"`LassoSelector(k={K}).fit`": partial(LassoSelector(k=K).fit, X, y),
        "Automatic k": select,
        "Elastic net, `l1_ratio=0.5`": partial(select, k=K, l1_ratio=0.5),
        f"Group Lasso, {K // GROUP} groups of {GROUP}": partial(
            select, k=K // GROUP, groups=np.arange(X.shape[1]) // GROUP
        ),
        "Four classes": partial(foglasso.select, X, labels, k=K),
        "`pruned`": partial(select, k=K, mode="pruned"),
    }
    for name, call in calls.items():
        yield name, call_cost(call)
    frame = pl.DataFrame(X.round(3)).with_columns(kw=y)
    frame.write_csv(folder / "CSV.csv")
    frame.write_parquet(folder / "Parquet.parquet")
    for file in sorted(folder.iterdir()):
        cost = command_cost("select", file, "--target", "kw", "-k", K, "--json")
        yield f"`foglasso select`, {file.stem}", cost


def main() -> None:
    with threadpool_limits(1), TemporaryDirectory() as folder:
        columns = [dict(costs(*generated(*s, 0.5, 1), Path(folder))) for s in SHAPES.values()]
    titles = [f"{name}, {rows:,} x {width:,}" for name, (rows, width) in SHAPES.items()]
    table(["Call", *titles], ([name, *(cost[name] for cost in columns)] for name in columns[0]))
    helps = ["--help"], ["select", "--help"]
    rows = ([f"`foglasso {' '.join(flags)}`", command_cost(*flags, runs=10)] for flags in helps)
    table(["Command", "Cost"], rows)


if __name__ == "__main__":
    main()
