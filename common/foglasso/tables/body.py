"""The rows below a header, without the blank rows, totals, remarks and repeated headers."""

from collections.abc import Callable

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables.layout import Layout
from foglasso.tables.names import counted, listing
from foglasso.tables.spellings import is_value, is_word, spelled
from foglasso.tables.table import Ints, Mask, Sheet

_SUMMARY = (
    r"(?i)^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|median"
    r"|min(?:imum)?|max(?:imum)?|count|std\.? ?dev\.?)\s*:?\s*$"
)
_FOOTER_ROWS = 20
# Enough rows that no sum is a coincidence, and enough columns to be sure.
_SUMMED_ROWS, _SUMMED_COLUMNS = 6, 12


def body_sheet(
    cells: pl.DataFrame, layout: Layout, place: Callable[[int], str], separator: str | None = None
) -> tuple[Sheet, Ints]:
    """A sheet of the rows of `cells` that are data, and which rows those are."""
    blank = _blank(cells)
    others = (_repeated_headers(cells, layout) | _asides(cells)) & ~blank
    others[_footer(cells, len(layout.names), np.flatnonzero(~blank & ~others))] = True
    kept = np.flatnonzero(~blank & ~others)
    if _ends_in_sums(cells, kept):
        others[kept[-1]], kept = True, kept[:-1]
    if not kept.size:
        raise InputError("the table has no rows of data")
    notes = layout.notes
    if others.any():
        first = int(others.argmax())
        text = " ".join(filter(None, spelled(cells.row(first))))
        count = counted(int(others.sum()), "row")
        notes += (f"Skipped {count} of totals or text, from {place(first)}: {listing([text])}.",)
    frame = cells if kept.size == cells.height else cells.filter(pl.Series(~blank & ~others))
    return Sheet(frame, lambda row: place(int(kept[row])), notes, separator), kept


def _is_text(column: pl.Series) -> bool:
    return column.dtype == pl.String


def _blank(cells: pl.DataFrame) -> Mask:
    blank = np.ones(cells.height, dtype=bool)
    for column in sorted(cells, key=_is_text):
        if not blank.any():
            break
        if not _is_text(column):
            blank &= column.is_null().to_numpy()
        elif column.null_count() < cells.height:
            blank &= (column.str.strip_chars().fill_null("") == "").to_numpy()
    return blank


def _repeated_headers(cells: pl.DataFrame, layout: Layout) -> Mask:
    """Loggers write their header again at each restart, and so do files joined end to end."""
    same = np.full(cells.height, any(map(is_word, layout.header[:8])))
    pairs = list(zip(cells[:, :8], layout.header, strict=False))
    if any(is_word(name) and not _is_text(column) for column, name in pairs):
        return np.zeros_like(same)  # That column holds numbers alone.
    for column, name in pairs:
        if same.any() and _is_text(column):
            same &= (column.str.strip_chars(" \ufeff").fill_null("") == name).to_numpy()
    return same


def _asides(cells: pl.DataFrame) -> Mask:
    """Comments and subtotals, where the first column otherwise holds times or numbers."""
    if not (_is_text(cells.to_series(0)) and _leads_with_values(cells)):
        return np.zeros(cells.height, dtype=bool)
    return cells.to_series(0).str.contains(rf"^#(?:\s|$)|{_SUMMARY}").fill_null(False).to_numpy()


def _leads_with_values(cells: pl.DataFrame) -> bool:
    sample = [cell.strip() for cell in spelled(cells.to_series(0).head(50).drop_nulls())]
    return sum(map(is_value, sample)) > sum(map(is_word, sample))


def _footer(cells: pl.DataFrame, width: int, rows: Ints) -> list[int]:
    """The last rows, while each is a remark or a summary whose label is used nowhere else."""
    footer = []
    for at in map(int, rows[:0:-1][:_FOOTER_ROWS]):
        row = [cell.strip() for cell in spelled(cells.row(at))]
        column, label = next((column, cell) for column, cell in enumerate(row) if cell)
        if not is_word(label):
            break
        pair = width > 3 and not any(row[2:]) and _leads_with_values(cells)
        remark = column == 0 and (pair or not any(row[1:]))
        summary = pl.Series([label]).str.contains(_SUMMARY).item()
        if not (remark or summary) or (cells.to_series(column) == label).sum() > 1:
            break
        footer.append(at)
    return footer


def _ends_in_sums(cells: pl.DataFrame, rows: Ints) -> bool:
    """Whether the last row adds up the columns above it, as a spreadsheet's AutoSum leaves it."""
    if rows.size < _SUMMED_ROWS:
        return False
    sums = 0
    for column in cells[:, :_SUMMED_COLUMNS]:
        total = column.gather(rows[-1:]).cast(pl.Float64, strict=False).item()
        if total:
            parts = column.cast(pl.Float64, strict=False).to_numpy()[rows[:-1]]
            parts = parts[np.isfinite(parts) & (parts != 0)]
            if parts.size < 2 or not np.isclose(parts.sum(), total, rtol=1e-4, atol=0):
                return False
            sums += 1
    return sums >= 2
