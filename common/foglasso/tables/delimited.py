"""CSV, TSV and tables aligned with spaces."""

import codecs
import io
import re
from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables import dialect
from foglasso.tables.body import body_sheet
from foglasso.tables.layout import find_layout
from foglasso.tables.names import counted, listing, unique
from foglasso.tables.table import Ints, Request, Sheet

# For a file with no byte-order mark, the first that fits. Every byte is a letter of the last.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]
# InfluxDB starts a new table, with its own columns, whenever the tags or the type change.
_NEXT_RESULT = re.compile(r"\n\n(?=#group,|#datatype,|,result,table,)")
_SPARE_COLUMNS = 2


def read_delimited(request: Request) -> Sheet:
    """The file's table, as text cells."""
    text = _text(request.path)
    separator = dialect.find_separator(dialect.head_of(text))
    if separator == dialect.SPACES:
        text = dialect.spaces_to_tabs(text)
    parts = _NEXT_RESULT.split(text) if ",result,table," in dialect.head_of(text) else [text]
    lines = accumulate((part.count("\n") + 2 for part in parts[:-1]), initial=1)
    sheets = [
        _read_part(part, separator, line, request.target)
        for part, line in zip(parts, lines, strict=True)
    ]
    return sheets[0] if len(sheets) == 1 else _stacked(sheets)


def _text(path: Path) -> str:
    from bs4 import UnicodeDammit  # Slow to import, and needed by no other format.

    data = path.read_bytes()
    if data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16):
        raise InputError("the file is empty")
    text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if len(re.findall(r"[\x01-\x08\x0e-\x1a]", text[:1000])) > 10:
        raise InputError("this is not a text table; save it as CSV, Parquet or xlsx")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "")


def _read_part(text: str, separator: str, first_line: int, target: str | None) -> Sheet:
    aligned = separator == dialect.SPACES
    mark = "\t" if aligned else separator
    head, lines = dialect.split(dialect.head_of(text), mark)
    layout = find_layout(head, target, aligned=aligned)
    skipped, width = lines[layout.start], len(layout.names)
    first_line += skipped
    body = dialect.mend_quotes("".join(text.split("\n", skipped)[skipped:]), mark, first_line)
    # Columns past the last name show whether a row has too many fields.
    names = unique([*layout.names, *[""] * _SPARE_COLUMNS])
    cells = _cells(body, mark, names)

    def place(row: int) -> str:
        before = pl.concat(cells.head(row).get_columns())
        breaks = int(before.str.count_matches("\n", literal=True).sum())
        return f"line {first_line + row + breaks}"

    sheet, kept = body_sheet(cells, layout, place, separator)
    _check_widths(sheet, width, aligned)
    sheet = replace(sheet, frame=sheet.frame[:, :width])
    return _mind_short_rows(sheet, kept, body, mark, cells.height)


def _cells(body: str, separator: str, names: list[str]) -> pl.DataFrame:
    # A first row of full width tells Polars how many columns there are.
    source = io.BytesIO((separator * (len(names) - 1) + "\n" + body).encode())
    schema = dict.fromkeys(names, pl.String)
    cells = pl.read_csv(
        source, has_header=False, separator=separator, schema=schema, truncate_ragged_lines=True
    )
    return cells.slice(1)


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
