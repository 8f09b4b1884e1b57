"""CSV, TSV and tables aligned with spaces."""

import re
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables import dialect
from foglasso.tables.body import body_sheet
from foglasso.tables.cells import plain_columns, read_cells
from foglasso.tables.layout import Layout, Row, find_layout
from foglasso.tables.names import counted, listing, unique
from foglasso.tables.spellings import spelled
from foglasso.tables.table import Ints, Request, Sheet

# A table has too few letters to tell one eight-bit code page from another.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
# InfluxDB starts a new table, with its own columns, whenever the tags or the type change.
_NEXT_RESULT = re.compile(r"\n\n(?=#group,|#datatype,|,result,table,)")
_SPARE_COLUMNS = 2


def read_delimited(request: Request) -> Sheet:
    """The file's table, as cells of text or of plain numbers."""
    text, notes = _text(request.path)
    separator = dialect.find_separator(dialect.head_of(text))
    if separator == dialect.SPACES:
        text = dialect.spaces_to_tabs(text)
    if ",result,table," in dialect.head_of(text):
        parts = _NEXT_RESULT.split(text)
        lines = accumulate((part.count("\n") + 2 for part in parts[:-1]), initial=1)
        cuts = map(partial(_cut, separator, request.target), parts, lines)
        sheet = _stacked([_read_part(part, typed=False) for part in cuts])
    else:
        part = _cut(separator, request.target, text, 1)
        del text  # Or a large file would be held once more.
        sheet = _read_part(part, typed=separator != ";" and request.decimal != ",")
    return replace(sheet, notes=notes + sheet.notes)


def _text(path: Path) -> tuple[str, tuple[str, ...]]:
    """The file with Unix line ends, and a note if its letters may be wrong."""
    import chardet  # Slow to import, and needed by no other format.

    data = path.read_bytes()
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    text = data.decode(found or "utf-8", "replace")
    if len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:1000])) > 10:
        raise InputError("this is not a text table; save it as CSV, Parquet or xlsx")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    sure = text.isascii() or (found or "").lower().startswith("utf")
    note = f"Read the text as {found or 'UTF-8'}; if names look wrong, save the file as UTF-8."
    return text.replace("\0", ""), () if sure else (note,)


class _Part(NamedTuple):
    """One table's text, cut below its header."""

    layout: Layout
    first_rows: list[Row]
    body: str
    first_line: int
    separator: str
    mark: str
    """What stands between the fields of `body`."""


def _cut(separator: str, target: str | None, text: str, first_line: int) -> _Part:
    aligned = separator == dialect.SPACES
    mark = "\t" if aligned else separator
    head, lines = dialect.split(dialect.head_of(text), mark)
    layout = find_layout(head, target, aligned=aligned)
    skipped = lines[layout.start]
    first_line += skipped
    body = dialect.mend_quotes("".join(text.split("\n", skipped)[skipped:]), mark, first_line)
    return _Part(layout, head[layout.start :], body, first_line, separator, mark)


def _read_part(part: _Part, *, typed: bool) -> Sheet:
    layout, first_rows, body, first_line, separator, mark = part
    width = len(layout.names)
    # Columns past the last name show whether a row has too many fields.
    names = unique([*layout.names, *[""] * _SPARE_COLUMNS])
    cells = read_cells(body, mark, names, plain_columns(layout.names, first_rows) if typed else [])

    def place(row: int) -> str:
        before = pl.concat([column for column in cells.head(row) if column.dtype == pl.String])
        breaks = int(before.str.count_matches("\n", literal=True).sum())
        return f"line {first_line + row + breaks}"

    sheet, kept = body_sheet(cells, layout, place, separator)
    _check_widths(sheet, width, separator == dialect.SPACES)
    sheet = replace(sheet, frame=sheet.frame[:, :width])
    return _mind_short_rows(sheet, kept, body, mark, cells.height)


def _mind_short_rows(sheet: Sheet, kept: Ints, body: str, separator: str, rows: int) -> Sheet:
    """Report rows that end early, and drop one that ends the file: it may stop in mid-number."""
    frame, notes = sheet.frame, sheet.notes
    if not frame.to_series(-1).null_count():
        return sheet
    lines = pl.Series([body.removesuffix("\n")]).str.split("\n").explode()
    if lines.len() != rows:  # Cells with line breaks are quoted, so a careful program wrote this.
        return sheet
    fields = lines.str.count_matches(separator, literal=True).to_numpy()[kept] + 1
    short = np.flatnonzero(fields < min(frame.width, fields.max()))
    if short.size == 1 and kept[short[0]] == rows - 1 and not body.endswith("\n"):
        frame = frame.head(-1)
        notes += (f"Skipped {sheet.place(short[0])}, the last, which is cut short.",)
    elif short.size:
        count, first = counted(short.size, "short row"), sheet.place(short[0])
        notes += (f"Read the last cells of {count} as missing, first at {first}.",)
    return replace(sheet, frame=frame, notes=notes)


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
    text = listing([(sheet.separator or "").join(filter(None, spelled(frame.row(row))))])
    raise InputError(f"{sheet.place(row)} has {amount} than {width} fields ({text}); {fix}")


def _stacked(sheets: list[Sheet]) -> Sheet:
    starts = list(accumulate((sheet.frame.height for sheet in sheets), initial=0))

    def place(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return sheets[part].place(row - starts[part])

    frame = pl.concat([sheet.frame for sheet in sheets], how="diagonal")
    notes = tuple(note for sheet in sheets for note in sheet.notes)
    return Sheet(frame, place, notes, sheets[0].separator)
