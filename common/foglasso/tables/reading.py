"""From a path to a `Table`, whole or in chunks of rows."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foglasso.errors import InputError
from foglasso.tables import parquet, workbook
from foglasso.tables.delimited import read_delimited
from foglasso.tables.long_columns import find_long_columns
from foglasso.tables.long_form import read_long
from foglasso.tables.table import Request, Sheet, Table
from foglasso.tables.wide_form import Plan, build, make_plan, measure, read_wide, sample_rows

# A file of so few chunks fits in memory, and a caller who needs it whole would read it twice.
_WHOLE = 4


def read_table(
    path: str | os.PathLike[str],
    *,
    target: str | None = None,
    missing: Sequence[str] = (),
    keep: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a text table, a Parquet file or a workbook, in wide or long form.

    Args:
        target: The column, or the series of a long file, to hold apart from the channels.
        missing: Numbers or words that stand for a missing cell, such as "-200".
        keep: Numeric columns that are channels though they look like times or ids.
        decimal: "." or ",", for a file whose numbers do not show which it uses.
        sheet: The sheet of a workbook. By default, the largest that mentions the target.

    Raises:
        InputError: The file cannot be read, or could be read in two ways.
    """
    return _read(_request(path, target, missing, keep, decimal, sheet))


@dataclass(frozen=True)
class Chunks:
    """A table's rows in order, as `Table`s with the same columns. Each loop reads them afresh."""

    shape: tuple[int, int]
    """Rows and channels of the whole table."""
    head: Table
    """The first rows, for their names, the kind of target and the columns left out."""
    rows: int
    read: Callable[[int, int], Table]
    """`read(start, count)` gives any range of rows. For a streamed file it holds no data."""
    _read_target: Callable[[int, int], Table]

    def __iter__(self) -> Iterator[Table]:
        for start in range(0, self.shape[0], self.rows):
            yield self.read(start, self.rows)

    def targets(self) -> Iterator[NDArray[Any]]:
        """Each chunk's target, without the cost of reading its channels."""
        for start in range(0, self.shape[0], self.rows):
            target = self._read_target(start, self.rows).target
            if target is None:
                raise InputError("no target was named")
            yield target


def read_chunks(
    path: str | os.PathLike[str],
    *,
    target: str | None = None,
    missing: Sequence[str] = (),
    keep: Sequence[str] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    rows: int | None = None,
) -> Chunks:
    """Like `read_table`, but `rows` at a time: by default, about four million cells.

    Only a large Parquet file in wide form is streamed. Any other is read once, and sliced.
    """
    if rows is not None and rows < 1:
        raise InputError(f"a chunk needs at least one row, not {rows}")
    request = _request(path, target, missing, keep, decimal, sheet)
    if request.path.suffix.lower() in parquet.SUFFIXES and (chunks := _stream(request, rows)):
        return chunks
    table = _read(request)
    rows = rows or sample_rows(len(table.names) + 1)
    shape = (len(table.values), len(table.names))
    return Chunks(shape, table, rows, partial(_slice, table), partial(_slice, table))


def _request(
    path: str | os.PathLike[str],
    target: str | None,
    missing: Sequence[str],
    keep: Sequence[str],
    decimal: str | None,
    sheet: str | None,
) -> Request:
    def texts(given: Sequence[str]) -> tuple[str, ...]:
        return tuple(str(text).strip() for text in ([given] if isinstance(given, str) else given))

    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
    return Request(Path(path), target, texts(missing), texts(keep), decimal, sheet)


def _read(request: Request) -> Table:
    with _about(request.path):
        sheet = _open(request)
        columns = find_long_columns(sheet.frame, request)
        table = read_long(sheet, columns, request) if columns else read_wide(sheet, request)
        if table.target is not None and _is_empty(table.target):
            raise InputError(f"the target {table.target_name!r} has no values")
        return table


def _open(request: Request) -> Sheet:
    suffix = request.path.suffix.lower()
    if suffix in workbook.SUFFIXES:
        return workbook.read_workbook(request)
    if request.sheet is not None:
        raise InputError("only a workbook has sheets to choose from")
    if suffix in parquet.SUFFIXES:
        file = parquet.ParquetFile(request.path)
        return file.rows(0, file.height)
    return read_delimited(request)


def _stream(request: Request, rows: int | None) -> Chunks | None:
    """Chunks that are read on demand, unless the file is small or must be read whole."""
    with _about(request.path):
        file = parquet.ParquetFile(request.path)
        count = sample_rows(len(file.names))
        if file.height <= sample_rows(len(file.names), _WHOLE):
            return None
        first = file.rows(0, count)
        if find_long_columns(first.frame, request):
            return None
        numbers = measure(first, request)
        plan = make_plan(first, numbers, request, whole=False)

    target_only = replace(plan, channels=(), left_out={})
    return Chunks(
        shape=(file.height, len(plan.channels)),
        head=build(first, numbers, plan, request),
        rows=rows or count,
        read=partial(_chunk, file, None, plan, request),
        _read_target=partial(_chunk, file, plan.target, target_only, request),
    )


def _chunk(
    file: parquet.ParquetFile,
    only: str | None,
    plan: Plan,
    request: Request,
    start: int,
    count: int,
) -> Table:
    with _about(request.path):
        sheet = file.rows(start, count, only)
        return build(sheet, measure(sheet, request), plan, request)


def _slice(table: Table, start: int, count: int) -> Table:
    rows = slice(start, start + count)
    target = None if table.target is None else table.target[rows]
    return replace(table, values=table.values[rows], target=target, index=table.index[rows])


def _is_empty(target: NDArray[Any]) -> bool:
    return not any(target) if target.dtype == object else bool(np.isnan(target).all())


@contextmanager
def _about(path: Path) -> Iterator[None]:
    """Put the file's name before whatever goes wrong with it."""
    try:
        if path.is_dir():
            raise InputError("this is a folder, not a file")
        path.stat()
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
