"""Parquet files, a range of rows at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from foglasso.errors import InputError
from foglasso.tables.names import tidy, unique
from foglasso.tables.table import Sheet

SUFFIXES = (".parquet", ".parq", ".pq")


class ParquetFile:
    """A file whose shape is known from its footer, and whose rows are read when asked for."""

    def __init__(self, path: Path) -> None:
        # An absolute path is never taken for a URL.
        self._scan = pl.scan_parquet(path.absolute(), glob=False)
        with _explained():
            self.names = unique([tidy(name) for name in self._scan.collect_schema()])
            self.height = int(self._scan.select(pl.len()).collect().item())
        if not self.height:
            raise InputError("the table has no rows of data")

    def rows(self, start: int, count: int, only: str | None = None) -> Sheet:
        """Up to `count` rows, from row `start`, of every column or `only` one."""
        scan = self._scan if only is None else self._scan.select(pl.nth(self.names.index(only)))
        with _explained():
            frame = scan.slice(start, count).collect()
        frame.columns = self.names if only is None else [only]
        return Sheet(frame, lambda row: f"row {start + row + 1}")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"this is not a readable Parquet file ({cause})") from None
