"""CSV, TSV and tables aligned with spaces."""

import io
import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path

import polars as pl
from charset_normalizer import from_bytes

from foglasso.errors import InputError
from foglasso.tables.body import body_sheet
from foglasso.tables.dialect import SPACES, find_separator, head_of, spaces_to_tabs, split
from foglasso.tables.layout import find_layout
from foglasso.tables.names import listing, unique
from foglasso.tables.table import Request, Sheet

# What Excel and other programs offer: UTF-8, "Unicode text", and Western European Windows.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# InfluxDB starts a new table, with its own columns, whenever the tags or the type change.
_NEXT_RESULT = re.compile(r"\n\n(?=#group,|#datatype,|,result,table,)")
_SPARE_COLUMNS = 8


def read_delimited(request: Request) -> Sheet:
    """The file's table, as text cells."""
    text = _text(request.path)
    separator = find_separator(head_of(text))
    if separator == SPACES:
        text = spaces_to_tabs(text)
    parts = _NEXT_RESULT.split(text) if ",result,table," in head_of(text) else [text]
    lines = accumulate((part.count("\n") + 2 for part in parts[:-1]), initial=1)
    sheets = [
        _read_part(part, separator, line, request.target)
        for part, line in zip(parts, lines, strict=True)
    ]
    return sheets[0] if len(sheets) == 1 else _stacked(sheets)


def _text(path: Path) -> str:
    decoded = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10).best()
    if decoded is None:
        raise InputError("this is not a text table; save it as CSV in UTF-8, Parquet or xlsx")
    text = str(decoded)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "")


def _read_part(text: str, separator: str, first_line: int, target: str | None) -> Sheet:
    aligned = separator == SPACES
    mark = "\t" if aligned else separator
    head, lines = split(head_of(text), mark)
    layout = find_layout(head, target, aligned=aligned)
    # Columns past the last name show whether a row has too many fields.
    names = unique([*layout.names, *[""] * _SPARE_COLUMNS])
    cells = _cells(text, mark, lines[layout.start], names)

    def place(row: int) -> str:
        before = pl.concat(cells.head(row).get_columns())
        breaks = int(before.str.count_matches("\n", literal=True).sum())
        return f"line {first_line + lines[layout.start] + row + breaks}"

    sheet = body_sheet(cells, layout, place, separator)
    _check_widths(sheet, len(layout.names), aligned)
    frame = sheet.frame.drop(names[-_SPARE_COLUMNS:])
    return Sheet(frame, sheet.place, sheet.notes, separator)


def _cells(text: str, separator: str, skip_lines: int, names: list[str]) -> pl.DataFrame:
    schema = dict.fromkeys(names, pl.String)
    *_, body = [""] if skip_lines > text.count("\n") else text.split("\n", skip_lines)
    # A first row of full width tells Polars how many columns there are.
    source = io.BytesIO((separator * (len(names) - 1) + "\n" + body).encode())
    try:
        cells = pl.read_csv(
            source, has_header=False, separator=separator, schema=schema, truncate_ragged_lines=True
        )
    except pl.exceptions.ComputeError:
        raise InputError("a quote is not closed") from None
    return cells.slice(1)


def _check_widths(sheet: Sheet, width: int, aligned: bool) -> None:
    """Refuse a row whose cells may have slipped into the wrong columns."""
    frame = sheet.frame
    spare = frame[:, width:].select(pl.any_horizontal(pl.all().str.strip_chars() != ""))
    if (too_long := spare.to_series().arg_true()).len():
        row, amount = too_long[0], "more"
        fix = "put quotes around a cell that holds the separator, or name every column"
    elif aligned and (too_short := frame.to_series(width - 1).is_null().arg_true()).len():
        row, amount = too_short[0], "fewer"
        fix = "write NaN for a missing cell"
    else:
        return
    text = listing([(sheet.separator or "").join(filter(None, frame.row(row)))])
    raise InputError(f"{sheet.place(row)} has {amount} than {width} fields ({text}); {fix}")


def _stacked(sheets: list[Sheet]) -> Sheet:
    starts = list(accumulate((sheet.frame.height for sheet in sheets), initial=0))

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return sheets[part].place(row - starts[part])

    frame = pl.concat([sheet.frame for sheet in sheets], how="diagonal")
    notes = tuple(note for sheet in sheets for note in sheet.notes)
    return Sheet(frame, place, notes, sheets[0].separator)
