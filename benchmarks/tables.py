"""Time and memory of reading tables, beside Polars told the format and asked only for an array.

python -m benchmarks.tables
"""

import multiprocessing
import os
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.interfaces import Cost
from benchmarks.memory import peak
from benchmarks.report import table
from foglasso.tables import read_table
from foglasso.text import size

Case = tuple[str, Path, Callable[[Path], object] | None]


def sensors(rows: int, channels: int) -> pl.DataFrame:
    """Readings with three decimals, beside a column of stamps."""
    values = np.random.default_rng(rows).normal(20, 5, (rows, channels)).round(3)
    stamps = pl.Series("time", 1_700_000_000_000 + 1000 * np.arange(rows)).cast(pl.Datetime("ms"))
    return pl.DataFrame(values, [f"s{n}" for n in range(channels)]).insert_column(0, stamps)


def cases(folder: Path) -> Iterator[Case]:
    """Each file in turn, with the plain reading to compare it with."""
    csv, parquet, book = folder / "a.csv", folder / "a.parquet", folder / "a.xlsx"

    for rows, channels in [(1000, 20), (200, 10_000), (100_000, 10), (1_000_000, 10)]:
        frame, shape = sensors(rows, channels), f"{rows:,} x {channels:,}"
        frame.write_csv(csv)
        yield f"CSV, {shape}", csv, plain
        frame.write_parquet(parquet)
        yield f"Parquet, {shape}", parquet, plain
    frame = sensors(100_000, 10)
    frame.write_csv(csv, separator=";", decimal_comma=True)
    options = {"separator": ";", "decimal_comma": True}
    yield "Decimal commas, 100,000 x 10", csv, partial(plain, **options)
    frame.write_csv(csv, quote_style="always")
    yield "All quoted, 100,000 x 10", csv, plain
    frame.write_csv(csv, separator=" ")
    yield "Spaces, 100,000 x 10", csv, None
    frame.head(10_000).write_excel(book)
    yield "xlsx, 10,000 x 10", book, None
    long = frame.unpivot(index="time", variable_name="entity_id", value_name="state")
    jitter = pl.duration(milliseconds=pl.int_range(pl.len()).hash() % 900)
    long.select("entity_id", "state", last_changed=pl.col("time") + jitter).write_csv(csv)
    yield "Home Assistant, 1,000,000 readings", csv, None


def plain(path: Path, **options: object) -> object:
    read = pl.read_parquet if path.suffix == ".parquet" else pl.read_csv
    return read(path, **options).drop("time").to_numpy()


def measure(read: Callable[[Path], object], path: Path) -> Cost:
    """The least CPU time, and how far the first reading raises the peak of resident memory."""
    before = peak()
    read(path)
    rise = peak() - before
    # Polars works in a thread of its own, so the clock is the whole process's.
    times = timeit.repeat(partial(read, path), timer=time.process_time, repeat=3, number=1)
    return Cost(min(times), rise)


def apart(read: Callable[[Path], object], path: Path) -> Cost:
    """Measure in a new process, in which Polars has one thread."""
    with (
        patch.dict(os.environ, POLARS_MAX_THREADS="1"),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        return pool.submit(measure, read, path).result()


def main() -> None:
    with TemporaryDirectory() as folder:
        rows = (
            [
                name,
                size(path.stat().st_size),
                apart(read_table, path),
                apart(bare, path) if bare else "",
            ]
            for name, path, bare in cases(Path(folder))
        )
        table(["File", "Size", "`read_table`", "Polars alone"], rows)


if __name__ == "__main__":
    main()
