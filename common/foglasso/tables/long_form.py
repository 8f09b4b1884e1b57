"""A sheet with a row for each reading, spread out into a column for each series."""

from itertools import pairwise

import numpy as np
import polars as pl

from foglasso.tables.align import choose_rows, latest, spread
from foglasso.tables.labels import labels, names_classes
from foglasso.tables.long_columns import LongColumns
from foglasso.tables.names import counted, find, unique
from foglasso.tables.numbers import parse_numbers, stray_notes
from foglasso.tables.roles import TIME_ROLE
from foglasso.tables.sentinels import blank_out, sentinel_notes
from foglasso.tables.series import sorted_readings
from foglasso.tables.table import Request, Sheet, Table
from foglasso.tables.wide_form import EMPTY


def read_long(sheet: Sheet, columns: LongColumns, request: Request) -> Table:
    """The table of a sheet in long form, in order of time."""
    readings = sorted_readings(sheet, columns)
    names, stamps = readings.names, readings.stamps
    target_name = None if request.target is None else find(request.target, names, "series")
    target_at = None if target_name is None else names.index(target_name)

    def place(at: int) -> str:
        return sheet.place(int(readings.order[at]))

    # 1. Read the cells, and lay each series on the common rows.
    numbers = parse_numbers(readings.cells, readings.starts, request, sheet.separator, place)
    gaps = blank_out(numbers.values, request.missing)
    spans = [slice(*ends) for ends in pairwise(readings.starts)]
    rows = choose_rows([stamps[span] for span in spans], target_at)
    values = np.empty((len(names), rows.times.size))
    for at, span in enumerate(spans):
        values[at] = spread(rows, stamps[span], numbers.values[span], on_change=columns.on_change)
    gaps += sentinel_notes(values, names)

    # 2. Labels have no mean, so each row takes the latest.
    target = None
    if target_at is not None:
        target, span = values[target_at].copy(), spans[target_at]
        if numbers.is_text[target_at] or names_classes(readings.cells[span], request.missing):
            classes = np.append(labels(readings.cells[span], request.missing), np.array([None]))
            target = classes[latest(rows, stamps[span], on_change=columns.on_change)]

    # 3. Account for everything that is no channel.
    reasons = np.where(numbers.is_text, "text", np.where(np.isnan(values).all(axis=1), EMPTY, ""))
    numeric = {at: name for at, name in enumerate(names) if not reasons[at]}
    channels = [at for at in numeric if at != target_at]
    left_out = _unused(sheet, columns)
    left_out |= {n: str(r) for n, r in zip(names, reasons, strict=True) if r and n != target_name}
    summary = f"Read {counted(stamps.size, 'reading')} as {len(names):,} series, {rows.describe()}."
    times = pl.Series(unique([*names, "time"])[-1], rows.times).cast(pl.Datetime("us", "UTC"))
    return Table(
        source=request.path,
        names=tuple(names[at] for at in channels),
        values=values[channels].T,
        target_name=target_name,
        target=target,
        index=times.to_frame(),
        left_out=left_out,
        notes=(*sheet.notes, summary, *gaps, *stray_notes(numbers.strays, numeric, place)),
    )


def _unused(sheet: Sheet, columns: LongColumns) -> dict[str, str]:
    used = (*columns.keys, *columns.fields)
    reasons = {name: "not a series" for name in sheet.frame.columns if name not in used}
    return reasons | dict.fromkeys(columns.time, TIME_ROLE)
