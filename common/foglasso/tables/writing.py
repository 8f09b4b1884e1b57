"""The reduced table: time and id columns, the chosen channels, and the target."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import polars.selectors as cs

from foglasso.errors import InputError
from foglasso.tables.names import find
from foglasso.tables.reading import Chunks
from foglasso.tables.spellings import FORMULA, NUMBER
from foglasso.tables.table import Table

_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384  # Excel's limits, less the header.
_ISO = "%Y-%m-%dT%H:%M:%S%.f"


def check_output(output: str | os.PathLike[str], source: str | os.PathLike[str]) -> None:
    """Refuse an output that `write_reduced` would, before any long work is done."""
    path = Path(output)
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path}: the output's name must end in one of {', '.join(_SUFFIXES)}")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.exists() and Path(source).exists() and path.samefile(source):
        raise InputError(f"{path}: this is the input; give the output another name")


def write_reduced(
    output: str | os.PathLike[str], table: Table | Chunks, channels: Sequence[str]
) -> None:
    """Write the table with only these channels, in the format that the extension names.

    One chunk is in memory at a time, and the output appears only once it is complete.
    """
    head, chunks = (table, [table]) if isinstance(table, Table) else (table.head, table)
    path = Path(output)
    check_output(path, head.source)
    position = {name: at for at, name in enumerate(head.names)}
    names = [name if name in position else find(name, head.names, "channel") for name in channels]
    wanted = {name: position[name] for name in names}
    if not wanted and head.target is None and not head.index.width:
        raise InputError(f"{path}: there are no columns to write")
    try:
        with TemporaryDirectory(prefix=".foglasso-", dir=path.resolve().parent) as folder:
            parts: list[Path] = []
            fractional: set[str] = set()
            for chunk in chunks:
                frame = _reduced(chunk, wanted)
                fractional |= {column.name for column in frame if not _is_whole(column)}
                parts.append(Path(folder, f"{len(parts)}.part"))
                frame.write_parquet(parts[-1], compression="lz4", statistics=False)
            whole = cs.by_name(set(frame.columns) - fractional)
            rows = pl.scan_parquet(parts, glob=False).cast({whole: pl.Int64})
            draft = Path(folder, "draft" + path.suffix.lower())
            _write(rows, draft)
            draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _reduced(table: Table, wanted: dict[str, int]) -> pl.DataFrame:
    columns = table.index.get_columns()
    columns += [pl.Series(n, table.values[:, at], nan_to_null=True) for n, at in wanted.items()]
    if table.target is not None and table.target.dtype == object:
        columns.append(pl.Series(table.target_name, table.target.tolist(), pl.String))
    elif table.target is not None:
        columns.append(pl.Series(table.target_name, table.target, nan_to_null=True))
    return pl.DataFrame(columns)


def _is_whole(column: pl.Series) -> bool:
    """Whether a column of floats holds only integers, such as counts or classes."""
    if column.dtype != pl.Float64:
        return False
    return ((column.floor() == column) & (column.abs() < 2**53)).all()


def _write(rows: pl.LazyFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        rows.sink_parquet(path)
        return
    rows = rows.with_columns(cs.duration().dt.to_string(), cs.categorical().cast(pl.String))
    if path.suffix == ".xlsx":
        _write_workbook(rows, path)
        return
    names = pl.Series(rows.collect_schema().names())
    guarded = names.to_frame("name").select(_as_text(pl.col("name"))).to_series()
    rows = rows.with_columns(_as_text(cs.string())).rename(dict(zip(names, guarded, strict=True)))
    rows.sink_csv(path, separator="\t" if path.suffix == ".tsv" else ",")


def _as_text(cells: pl.Expr) -> pl.Expr:
    """Cells that no spreadsheet will run as formulas. Reading takes the apostrophe off again."""
    is_number = cells.str.contains(f"^{NUMBER}$")
    return pl.when(is_number).then(cells).otherwise(cells.str.replace(FORMULA, "'$1"))


def _write_workbook(rows: pl.LazyFrame, path: Path) -> None:
    from xlsxwriter import Workbook  # Slow to import, and seldom needed.

    # A workbook has no zones, so a stamp with one is written as text.
    zoned = cs.datetime(time_zone="*").dt.to_string(_ISO + "%:z")
    frame = rows.head(_SHEET_ROWS + 1).with_columns(zoned).collect()
    if frame.height > _SHEET_ROWS or frame.width > _SHEET_COLUMNS:
        raise InputError(
            f"a sheet holds {_SHEET_ROWS:,} rows of {_SHEET_COLUMNS:,} columns at most; "
            "write .csv or .parquet instead"
        )
    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with Workbook(path, options) as book:
        page = book.add_worksheet()
        # Left alone, the writer makes formulas and links of text that looks like them.
        page.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        page.set_column(0, frame.width - 1, 19)
        page.freeze_panes(1, 0)
        page.write_row(0, 0, frame.columns)
        for at, row in enumerate(frame.iter_rows(), 1):
            page.write_row(at, 0, row)
