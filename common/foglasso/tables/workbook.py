"""Excel and OpenDocument workbooks."""

import re
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from foglasso.errors import InputError
from foglasso.tables.body import body_sheet
from foglasso.tables.layout import HEAD_ROWS, find_layout
from foglasso.tables.names import counted, find, listing, matches, tidy
from foglasso.tables.spellings import spelled
from foglasso.tables.table import Request, Sheet

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# A sheet is held whole, blank cells too, at about 100 bytes each.
MAX_CELLS = 30_000_000
MAX_UNPACKED_BYTES = 1_500_000_000
_EXTENT = re.compile(rb'<dimension ref="[A-Z0-9]+:([A-Z]+)([0-9]+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"[^<>/]*>')


def read_workbook(request: Request) -> Sheet:
    """One sheet's table, as text cells: a column may mix numbers, dates and text."""
    try:
        _check_size(request.path)
        with CalamineWorkbook.from_path(request.path) as book:
            name = _choose_sheet(book, request)
            page = book.get_sheet_by_name(name, load_merged_cells=False)
            others = [other for other in book.sheet_names if other != name]
            rows = page.to_python()
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"this workbook cannot be opened ({error})") from None
    head = [spelled(row) for row in rows[:HEAD_ROWS]]
    layout = find_layout(head, request.target)
    columns = zip(*rows[layout.start :], strict=True)
    cells = pl.DataFrame(
        dict(zip(layout.names, map(spelled, columns), strict=False)),
        schema=dict.fromkeys(layout.names, pl.String),
    )
    first = (page.start or (0, 0))[0] + layout.start + 1
    sheet, _ = body_sheet(cells, layout, lambda row: f"row {first + row}")
    notes = []
    if others and request.sheet is None:
        notes.append(f"Read sheet {name!r}; --sheet chooses another: {listing(others)}.")
    # The reader gives a cell that holds an error as a blank one.
    gaps = sheet.frame.select((pl.all() == "").sum()).row(0)
    if count := sum(gap for gap in gaps if gap < sheet.frame.height):
        notes.append(f"Read {counted(count, 'cell')} as missing: blank, or an error like #DIV/0!.")
    return replace(sheet, notes=(*notes, *sheet.notes))


def _check_size(path: Path) -> None:
    """A small file can unpack to gigabytes, or have one stray cell in the far corner."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("this workbook unpacks to more than 1.5 GB; save it as CSV")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                with archive.open(name) as part:
                    stated = _area(_EXTENT.findall(part.read(4096)))
                # The stated extent counts cells that only have a colour, so it may be too large.
                is_small = 0 < stated <= MAX_CELLS
                if not is_small and _area(_FILLED_CELL.findall(archive.read(name))) > MAX_CELLS:
                    raise InputError(
                        f"a sheet spans more than {MAX_CELLS:,} cells; delete any stray cell "
                        "far from the table, or save it as CSV"
                    )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """Rows times columns, from A1 to the furthest of these (letters, number) addresses."""
    letters = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
    width = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in cells), default=0)


def _choose_sheet(book: CalamineWorkbook, request: Request) -> str:
    """The sheet asked for, or else the largest visible one of those that mention the target."""
    if request.sheet is not None:
        return find(request.sheet, book.sheet_names, "sheet")

    def merit(name: str) -> tuple[bool, int]:
        page = book.get_sheet_by_name(name, load_merged_cells=False)
        head = [tidy(cell) for row in page.to_python(nrows=20) for cell in spelled(row)]
        return bool(request.target and matches(request.target, head)), page.height * page.width

    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if not shown:
        raise InputError("the workbook has no visible sheet")
    return shown[0] if len(shown) == 1 else max(shown, key=merit)
