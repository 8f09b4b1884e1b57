"""Delimited text as columns. One that holds only plain numbers is never held as text."""

import io
import math
import re

import polars as pl
import polars.selectors as cs

from foglasso.tables.layout import Row
from foglasso.tables.long_columns import describes_series
from foglasso.tables.roles import hints_at_role

# A float would lose the zeros of 007, and the end of a number with 16 digits before its point.
_PLAIN = r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"
_PLAIN_COLUMN = re.compile(rf"(?: *(?:{_PLAIN})?\n)*")
_SAMPLE_ROWS = 30
# After 1,5 or 1.234.567 anywhere in a file, a plain 1.234 may mean over a thousand.
_OTHER_NOTATION = r",[0-9]|\.[0-9]{3}\."


def plain_columns(names: list[str], rows: list[Row]) -> list[str]:
    """The columns that start with plain numbers, and whose names do not make labels of those."""
    full = [row for row in rows[:_SAMPLE_ROWS] if len(row) >= len(names)]
    return [
        name
        for name, cells in zip(names, zip(*full, strict=False), strict=False)
        if any(cells)
        and _PLAIN_COLUMN.fullmatch("\n".join([*cells, ""]))
        and not (hints_at_role(name) or describes_series(name))
    ]


def read_cells(body: str, separator: str, names: list[str], plain: list[str]) -> pl.DataFrame:
    """The `plain` columns as floats, unless some cell needs a closer look. All else as text."""
    # A first row of full width tells Polars how many columns there are.
    source = (separator * (len(names) - 1) + "\n" + body).encode()

    def read(floats: list[str]) -> pl.DataFrame:
        return pl.read_csv(
            io.BytesIO(source),
            has_header=False,
            separator=separator,
            schema=dict.fromkeys(names, pl.String) | dict.fromkeys(floats, pl.Float64),
            truncate_ragged_lines=True,
        ).slice(1)

    try:
        if plain and _is_settled(cells := read(plain)):
            return cells
    except pl.exceptions.ComputeError:
        pass
    return read([])


def _is_settled(cells: pl.DataFrame) -> bool:
    """Whether reading every cell as text would give the same numbers, and no remark on them."""
    sums = cells.select(cs.float()).sum().row(0)
    texts = cells.select(cs.string().str.contains(_OTHER_NOTATION).any()).row(0)
    return all(map(math.isfinite, sums)) and not any(texts)
