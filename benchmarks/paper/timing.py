"""Times on generated tables: the paper's four algorithms, and tables of very many rows."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

import foglasso
from benchmarks.interfaces import call_cost, command_cost
from benchmarks.paper.poker import deal
from benchmarks.paper.sets import LARGE
from benchmarks.report import table
from benchmarks.selection_tables import generated
from benchmarks.shards import WORKERS, local_client, race

POKER_ROWS = 1_025_010
ROW_GROUP, ROW_GROUPS = 1_000_000, 50
SHAPES = {"Sonar's shape": (208, 60, 10, (3, 5, 7)), "Gisette's shape": (7000, 5000, 50, LARGE)}


def _algorithm_times(client: Any) -> Iterator[tuple[str, dict[str, str]]]:
    for name, (rows, width, k, counts) in SHAPES.items():
        X, y = generated(rows, width, 0.3)
        select = partial(foglasso.select, X, y > np.median(y), k=k)
        whole = {
            "1. Plain": partial(select, shards=1),
            "3. Distributed": partial(select, shards=WORKERS, split="products", client=client),
        }
        split = {
            "2. Equal-split": partial(select, mode="one-shot"),
            "4. Distributed equal-split": partial(select, mode="one-shot", client=client),
            "`exact`": select,
            "`exact`, on Dask": partial(select, client=client),
        }
        runs = {(way, 0): run for way, run in whole.items()}
        runs |= {(way, K): partial(run, shards=K) for way, run in split.items() for K in counts}
        times: dict[str, list[str]] = {}
        for (way, _), seconds in sorted(race(runs, 2, client).items()):
            times.setdefault(way, []).append(f"{1000 * seconds:,.0f}")
        title = f"{name}, {rows:,} x {width:,}, K = {' / '.join(map(str, counts))}"
        yield title, {way: " / ".join(cells) for way, cells in times.items()}


def algorithms() -> None:
    with local_client() as client:
        columns = dict(_algorithm_times(client))
    ways = next(iter(columns.values()))
    table(["Milliseconds", *columns], ([way, *(c[way] for c in columns.values())] for way in ways))


def _tall_rows() -> Iterator[list[Any]]:
    X, y = deal(POKER_ROWS)
    for kind, classes in ("ten classes", True), ("the class as a number", False):
        cost = call_cost(partial(foglasso.select, X, y, k=5, classes=classes))
        yield [f"Poker, {POKER_ROWS:,} x 10, from memory, {kind}", cost]
    X, y = generated(ROW_GROUP, 10, 0.5)
    block = pl.DataFrame(X).with_columns(kw=y).lazy()
    with TemporaryDirectory() as folder:
        file, output = Path(folder, "tall.parquet"), Path(folder, "reduced.parquet")
        pl.concat([block] * ROW_GROUPS).sink_parquet(file, row_group_size=ROW_GROUP)
        about = f"Parquet, {ROW_GROUP * ROW_GROUPS:,} x 10, {file.stat().st_size / 1e9:.1f} GB"
        ways = {"`-k 5`": ["-k", 5], "automatic k": [], "`--output`": ["-k", 2, "--output", output]}
        for name, flags in ways.items():
            cost = command_cost("select", file, "--target", "kw", "--json", *flags, runs=1)
            yield [f"{about}, {name}", cost]


def tall() -> None:
    table(["Selection", "Time and memory"], _tall_rows())
