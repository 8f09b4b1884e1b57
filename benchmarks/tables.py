"""Time and memory of reading tables, beside Polars told the format and asked only for an array.

    python -m benchmarks.tables [--huge]

`--huge` adds a Parquet file of 50 million rows, which needs a few GB of disk.
"""

import os

os.environ["POLARS_MAX_THREADS"] = "1"

import argparse
import multiprocessing
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from foglasso.tables import read_chunks, read_table, write_reduced

Case = tuple[str, Path, Callable[[Path], object] | None]


def sensors(rows: int, channels: int) -> pl.DataFrame:
    """Readings with three decimals, beside a column of stamps."""
    values = np.random.default_rng(rows).normal(20, 5, (rows, channels)).round(3)
    stamps = pl.Series("time", 1_700_000_000_000 + 1000 * np.arange(rows)).cast(pl.Datetime("ms"))
    return pl.DataFrame(values, [f"s{n}" for n in range(channels)]).insert_column(0, stamps)


def cases(folder: Path) -> Iterator[Case]:
    """Each file in turn, with the plain reading to compare it with."""
    csv, parquet, book = folder / "a.csv", folder / "a.parquet", folder / "a.xlsx"

    def plain(path: Path, **options: object) -> object:
        read = pl.read_parquet if path == parquet else pl.read_csv
        return read(path, **options).drop("time").to_numpy()

    for rows, channels in [(1000, 20), (200, 10_000), (100_000, 10), (1_000_000, 10)]:
        frame, shape = sensors(rows, channels), f"{rows:,} x {channels:,}"
        frame.write_csv(csv)
        yield f"CSV, {shape}", csv, plain
        frame.write_parquet(parquet)
        yield f"Parquet, {shape}", parquet, plain
    frame = sensors(100_000, 10)
    frame.write_csv(csv, separator=";", decimal_comma=True)
    options = {"separator": ";", "decimal_comma": True}
    yield "Decimal commas, 100,000 x 10", csv, lambda path: plain(path, **options)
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


def seconds(read: Callable[[Path], object], path: Path) -> float:
    """The least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        read(path)
        times.append(time.process_time() - start)
    return min(times)


def stream(path: Path) -> None:
    """Pass over a huge file and write three of its channels. Run in a process of its own."""
    start = time.process_time()
    chunks = read_chunks(path, target="s0")
    rows = sum(len(chunk.values) for chunk in chunks)
    print(f"Read {rows:,} rows in chunks: {time.process_time() - start:.1f} s, {peak()}")
    start = time.process_time()
    write_reduced(path.with_name("reduced.parquet"), chunks, chunks.head.names[:3])
    print(f"Wrote three channels: {time.process_time() - start:.1f} s, {peak()}")


def peak() -> str:
    """This process's greatest resident memory so far, on Linux."""
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return f"peak {int(kilobytes) / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--huge", action="store_true")
    huge = parser.parse_args().huge
    with TemporaryDirectory() as folder:
        print("| File | `read_table` | Polars alone |\n|---|---|---|")
        for name, path, plain in cases(Path(folder)):
            floor = f"{seconds(plain, path):.3f} s" if plain else ""
            print(f"| {name} | {seconds(read_table, path):.3f} s | {floor} |", flush=True)
        if huge:
            path = Path(folder, "huge.parquet")
            block = sensors(1_000_000, 10).lazy()
            pl.concat([block] * 50).sink_parquet(path, row_group_size=1_000_000)
            process = multiprocessing.get_context("spawn").Process(target=stream, args=(path,))
            process.start()
            process.join()


if __name__ == "__main__":
    main()
