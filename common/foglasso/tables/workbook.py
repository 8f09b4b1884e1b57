"""Excel and OpenDocument workbooks."""

from collections.abc import Iterable

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from foglasso.errors import InputError
from foglasso.tables.body import body_sheet
from foglasso.tables.layout import HEAD_ROWS, Row, find_layout
from foglasso.tables.names import find, listing, matches, tidy
from foglasso.tables.table import Request, Sheet

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def read_workbook(request: Request) -> Sheet:
    """One sheet's table, as text cells: a column may mix numbers, dates and text."""
    try:
        with CalamineWorkbook.from_path(request.path) as book:
            name = _choose_sheet(book, request)
            page = book.get_sheet_by_name(name)
            others = [other for other in book.sheet_names if other != name]
            rows = page.to_python()
    except CalamineError as error:
        raise InputError(f"this workbook cannot be opened ({error})") from None
    head = [_texts(row) for row in rows[:HEAD_ROWS]]
    layout = find_layout(head, request.target)
    columns = zip(*rows[layout.start :], strict=True)
    cells = pl.DataFrame(
        dict(zip(layout.names, map(_texts, columns), strict=False)),
        schema=dict.fromkeys(layout.names, pl.String),
    )
    first = (page.start or (0, 0))[0] + layout.start + 1
    sheet = body_sheet(cells, layout, lambda row: f"row {first + row}")
    if not others or request.sheet is not None:
        return sheet
    note = f"Read sheet {name!r}; --sheet chooses another: {listing(others)}."
    return Sheet(sheet.frame, sheet.place, (note, *sheet.notes))


def _choose_sheet(book: CalamineWorkbook, request: Request) -> str:
    """The sheet asked for, or else the largest visible one of those that mention the target."""
    if request.sheet is not None:
        return find(request.sheet, book.sheet_names, "sheet")

    def merit(name: str) -> tuple[bool, int]:
        page = book.get_sheet_by_name(name)
        head = [tidy(cell) for row in page.to_python(nrows=20) for cell in _texts(row)]
        return bool(request.target and matches(request.target, head)), page.height * page.width

    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if not shown:
        raise InputError("the workbook has no visible sheet")
    return shown[0] if len(shown) == 1 else max(shown, key=merit)


def _texts(cells: Iterable[object]) -> Row:
    """Cells as text that keeps every digit, and whole numbers without a fraction."""
    return [repr(cell).removesuffix(".0") if type(cell) is float else str(cell) for cell in cells]
