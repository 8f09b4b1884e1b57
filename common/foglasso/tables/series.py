"""The rows of a long sheet, sorted into named series."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables.long_columns import LongColumns
from foglasso.tables.names import tidy, unique
from foglasso.tables.table import Ints, Sheet
from foglasso.tables.times import parse_times


@dataclass(frozen=True)
class Readings:
    """Readings sorted by series and then by time."""

    names: list[str]
    starts: Ints
    stamps: Ints
    cells: pl.Series
    order: Ints
    """The row of the sheet that each came from."""


def sorted_readings(sheet: Sheet, columns: LongColumns) -> Readings:
    """Every field of every source as a series."""
    frame = sheet.frame
    when = frame[columns.time[0]]
    if len(columns.time) > 1:
        when = frame.select(pl.concat_str(frame[columns.time], separator=" ")).to_series()
    stamps = parse_times(when, sheet.place)
    source, names = _sources(frame[columns.keys])
    order, counts = np.lexsort((stamps, source)), np.bincount(source)
    if len(columns.fields) > 1:
        endings = ["" if field.casefold() == "state" else f":{field}" for field in columns.fields]
        names = [name + ending for ending in endings for name in names]
    cells = pl.concat([_exact_text(frame[field]).gather(order) for field in columns.fields])
    order, counts = (np.tile(part, len(columns.fields)) for part in (order, counts))
    if len(columns.fields) > 1:  # Not every device has every field.
        filled = (cells.fill_null("") != "").to_numpy()
        exists = np.logical_or.reduceat(filled, counts.cumsum() - counts)
        wanted = np.repeat(exists, counts)
        names, counts = list(compress(names, exists)), counts[exists]
        cells, order = cells.filter(pl.Series(wanted)), order[wanted]
    if not names:
        raise InputError("no series has any values")
    return Readings(unique(names), np.append(0, counts.cumsum()), stamps[order], cells, order)


def _sources(keys: pl.DataFrame) -> tuple[Ints, list[str]]:
    """The number of each row's sensor or device, and the name that goes with each number."""
    keys = keys.select(pl.all().cast(pl.String).fill_null(""))
    keys.columns = [f"key{at}" for at in range(keys.width)]
    spellings = keys.unique(maintain_order=True)
    tidied = [tuple(map(tidy, row)) for row in spellings.iter_rows()]
    number = {key: at for at, key in enumerate(dict.fromkeys(tidied))}
    numbered = spellings.with_columns(source=pl.Series([number[key] for key in tidied]))
    source = keys.join(numbered, on=keys.columns, maintain_order="left")["source"].to_numpy()
    return source, _source_names(pl.DataFrame(list(number), orient="row"))


def _exact_text(cells: pl.Series) -> pl.Series:
    return (cells.cast(pl.Float64) if cells.dtype.is_float() else cells).cast(pl.String)


def _source_names(keys: pl.DataFrame) -> list[str]:
    """Names from as few keys as tell the series apart. The last key is the last to go."""
    for name in keys.columns[:-1]:
        if keys.drop(name).n_unique() == keys.height:
            keys = keys.drop(name)
    if keys.width > 1 and keys.to_series(-1).n_unique() == 1:
        keys = keys[:, :-1]
    return [":".join(filter(None, row)) for row in keys.iter_rows()]
