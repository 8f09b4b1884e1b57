"""The rows below a header, without the blank rows, totals, remarks and repeated headers."""

from collections.abc import Callable

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables.layout import Layout
from foglasso.tables.names import counted, listing
from foglasso.tables.spellings import is_value, is_word
from foglasso.tables.table import Ints, Mask, Sheet

_SUMMARY = (
    r"(?i)^\s*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt|average|avg|mean|median"
    r"|min(?:imum)?|max(?:imum)?|count|std\.? ?dev\.?)\s*:?\s*$"
)
_FOOTER_ROWS = 20


def body_sheet(
    cells: pl.DataFrame, layout: Layout, place: Callable[[int], str], separator: str | None = None
) -> Sheet:
    """A sheet of the rows of `cells` that are data. Its columns already bear the layout's names."""
    blank = _blank(cells)
    others = (_repeated_headers(cells, layout) | _asides(cells)) & ~blank
    others[_footer(cells, np.flatnonzero(~blank & ~others))] = True
    kept = np.flatnonzero(~blank & ~others)
    if not kept.size:
        raise InputError("the table has no rows of data")
    notes = layout.notes
    if others.any():
        first = int(others.argmax())
        text = " ".join(filter(None, cells.row(first)))
        count = counted(int(others.sum()), "row")
        notes += (f"Skipped {count} of totals or text, from {place(first)}: {listing([text])}.",)
    frame = cells if kept.size == cells.height else cells.filter(pl.Series(~blank & ~others))
    return Sheet(frame, lambda row: place(int(kept[row])), notes, separator)


def _blank(cells: pl.DataFrame) -> Mask:
    blank = np.ones(cells.height, dtype=bool)
    for column in cells.iter_columns():
        if not blank.any():
            break
        if column.null_count() < cells.height:
            blank &= (column.str.strip_chars().fill_null("") == "").to_numpy()
    return blank


def _repeated_headers(cells: pl.DataFrame, layout: Layout) -> Mask:
    """Loggers write their header again at each restart, and so do files joined end to end."""
    same = np.full(cells.height, any(map(is_word, layout.header[:8])))
    for column, name in zip(cells.iter_columns(), layout.header[:8], strict=False):
        if same.any():
            same &= (column.str.strip_chars(" \ufeff").fill_null("") == name).to_numpy()
    return same


def _asides(cells: pl.DataFrame) -> Mask:
    """Comments and subtotals, where the first column otherwise holds times or numbers."""
    first = cells.to_series(0).fill_null("")
    sample = [cell.strip() for cell in first.head(50)]
    if sum(map(is_value, sample)) <= sum(map(is_word, sample)):
        return np.zeros(cells.height, dtype=bool)
    return first.str.contains(rf"^#(?:\s|$)|{_SUMMARY}").to_numpy()


def _footer(cells: pl.DataFrame, rows: Ints) -> list[int]:
    """The last rows, while each is a remark or a summary whose label is used nowhere else."""
    footer = []
    for at in map(int, rows[:0:-1][:_FOOTER_ROWS]):
        row = [(cell or "").strip() for cell in cells.row(at)]
        column, label = next((column, cell) for column, cell in enumerate(row) if cell)
        if not is_word(label):
            break
        remark = column == 0 and not any(row[2:]) and (len(row) > 3 or not any(row[1:]))
        summary = pl.Series([label]).str.contains(_SUMMARY).item()
        if not (remark or summary) or (cells.to_series(column) == label).sum() > 1:
            break
        footer.append(at)
    return footer
