"""A sheet with a column for each channel, turned into a `Table`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from foglasso.errors import InputError
from foglasso.tables.labels import labels, names_classes
from foglasso.tables.names import find
from foglasso.tables.numbers import NO_STRAYS, Numbers, parse_numbers, stray_notes
from foglasso.tables.roles import INDEX_ROLES, TIME_ROLE, numeric_roles, text_role
from foglasso.tables.sentinels import blank_out, sentinel_notes
from foglasso.tables.spellings import is_time
from foglasso.tables.table import Floats, Request, Sheet, Table

# Columns are judged by this many cells at most, so that a huge file needs no pass of its own.
SAMPLE_CELLS = 4_000_000
EMPTY = "no values"


@dataclass(frozen=True)
class Plan:
    """What each column is for. Every chunk of a file follows one plan."""

    channels: tuple[str, ...]
    target: str | None
    has_labels: bool
    left_out: dict[str, str]


def sample_rows(width: int, samples: int = 1) -> int:
    """How many of its first rows a table's columns are judged by, or so many times that."""
    return max(1000, samples * SAMPLE_CELLS // width)


def read_wide(sheet: Sheet, request: Request) -> Table:
    """The table of a whole sheet."""
    numbers = measure(sheet, request)
    return build(sheet, numbers, make_plan(sheet, numbers, request, whole=True), request)


def measure(sheet: Sheet, request: Request) -> Numbers:
    """Every cell as a number, a column to each row of `values`."""
    columns, height = sheet.frame.get_columns(), sheet.frame.height
    types = sheet.frame.dtypes
    texts = np.flatnonzero([_may_hold_numbers(column) for column in columns])
    is_text = np.array([not (kind.is_numeric() or kind in (pl.Boolean, pl.Null)) for kind in types])
    strays = NO_STRAYS
    if texts.size:
        parsed = parse_numbers(
            pl.concat([_as_text(columns[at]) for at in texts], rechunk=False),
            np.arange(texts.size + 1) * height,
            request,
            sheet.separator,
            lambda at: f"{sheet.place(at % height)}, column {columns[texts[at // height]].name!r}",
        )
        strays = parsed.strays.with_columns(column=texts[parsed.strays["column"].to_numpy()])
        if texts.size == len(columns):
            return Numbers(parsed.values.reshape(-1, height), parsed.is_text, strays)
    values = np.empty((len(columns), height))
    for at, column in enumerate(columns):
        values[at] = np.nan if is_text[at] else _as_array(column)
    if texts.size:
        values[texts], is_text[texts] = parsed.values.reshape(-1, height), parsed.is_text
    return Numbers(values, is_text, strays)


def make_plan(sheet: Sheet, numbers: Numbers, request: Request, *, whole: bool) -> Plan:
    """Choose the channels, from the `whole` table or from its first rows."""
    frame, names = sheet.frame, sheet.frame.columns
    target = None if request.target is None else find(request.target, names)
    roles = numeric_roles(names, numbers.values[:, : sample_rows(len(names))])
    for name in request.keep:
        roles.pop(find(name, names), None)
    empty = np.isnan(np.fmax.reduce(numbers.values, axis=1))
    for at in np.flatnonzero(numbers.is_text | empty).tolist():
        if numbers.is_text[at]:
            cells = frame.to_series(at)
            roles[names[at]] = text_role(_as_text(cells) if _is_coded(cells) else cells)
        elif whole:
            roles[names[at]] = EMPTY
    has_labels = False
    if target is not None:
        at, role = names.index(target), roles.pop(target, None)
        has_labels = bool(numbers.is_text[at]) or names_classes(frame[target], request.missing)
        if has_labels and role in (TIME_ROLE, "not numbers"):
            raise InputError(f"the target {target!r} holds neither numbers nor class labels")
    channels = tuple(name for name in names if name not in roles and name != target)
    return Plan(channels, target, has_labels, {n: roles[n] for n in names if n in roles})


def build(sheet: Sheet, numbers: Numbers, plan: Plan, request: Request) -> Table:
    """The table that the plan makes of these rows."""
    frame = sheet.frame
    position = {name: at for at, name in enumerate(frame.columns)}
    used = list(plan.channels)
    if plan.target is not None and not plan.has_labels:
        used.append(plan.target)
    values = _rows(numbers.values, [position[name] for name in used])
    named = {position[name]: name for name in used}
    notes = sheet.notes + blank_out(values, request.missing) + sentinel_notes(values, used)
    notes += stray_notes(numbers.strays, named, lambda at: sheet.place(at % frame.height))
    target = None
    if plan.target is not None:
        target = labels(frame[plan.target], request.missing) if plan.has_labels else values[-1]
    index = pl.DataFrame(
        [frame[name] for name, role in plan.left_out.items() if role in INDEX_ROLES]
    )
    channels = values[: len(plan.channels)].T
    return Table(
        request.path, plan.channels, channels, plan.target, target, index, plan.left_out, notes
    )


def _rows(values: Floats, wanted: list[int]) -> Floats:
    """These rows of `values`, without a copy when they lie side by side."""
    if wanted and wanted == list(range(wanted[0], wanted[0] + len(wanted))):
        return values[wanted[0] : wanted[-1] + 1]
    return values[wanted]


def _may_hold_numbers(cells: pl.Series) -> bool:
    """Whether a column holds text other than stamps, which are slow to rule out one by one."""
    if not isinstance(cells.dtype, pl.String):
        return _is_coded(cells)
    return not (is_time(cells[0] or "") and text_role(cells.rename("")) == TIME_ROLE)


def _is_coded(cells: pl.Series) -> bool:
    return isinstance(cells.dtype, pl.Categorical | pl.Enum)


def _as_text(cells: pl.Series) -> pl.Series:
    return cells if cells.dtype == pl.String else cells.cast(pl.String)


def _as_array(cells: pl.Series) -> NDArray[Any]:
    native = cells.dtype.is_float() or cells.dtype.is_integer()
    return (cells if native else cells.cast(pl.Float64)).to_numpy()
