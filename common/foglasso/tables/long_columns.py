"""Whether a sheet is in long form, and which columns hold its times, series and values."""

from dataclasses import dataclass

import polars as pl

from foglasso.tables.names import matches, words
from foglasso.tables.roles import TIME_ROLE, text_role
from foglasso.tables.spellings import is_value, is_word
from foglasso.tables.table import Request

_VALUES = ("value", "val", "reading", "state", "measurement", "wert")
_KEYS = {"sensor", "entity", "tag", "tagname", "name", "metric", "variable", "channel", "topic"}
_KEYS |= {"series", "field", "signal", "parameter", "point", "key", "device", "tags", "node"}
_KEYS |= {"room", "location", "station", "host"}
# These describe a reading, and may change within a series.
_REMARKS = {"unit", "units", "uom", "quality", "status", "flag", "flags", "comment", "index"}
_REMARKS |= {"id", "description", "state"}
_INFLUX_OWN = ("index", "result", "table", "_start", "_stop")
_MOST_COLUMNS = 60
_SAMPLE_ROWS = 1_000_000


@dataclass(frozen=True)
class LongColumns:
    """The parts that the columns of a long sheet play."""

    time: list[str]
    """One column, or a date and a time of day."""
    keys: list[str]
    fields: list[str]
    """The value, or several that a device reports together."""
    on_change: bool = False
    """Whether a series is written only when it changes, so that each value holds until the next."""


def find_long_columns(frame: pl.DataFrame, request: Request) -> LongColumns | None:
    """The columns' parts, or None if the sheet is wide."""
    names = frame.columns
    lower = {name.casefold(): name for name in names}
    if {"entity_id", "state", "last_changed"} <= lower.keys():  # Home Assistant
        time, key, state = lower["last_changed"], lower["entity_id"], lower["state"]
        others = [name for name in names if name not in (time, key, state)]
        attributes = [name for name in others if not _holds_times(frame[name])]
        return LongColumns([time], [key], [state, *attributes], on_change=True)
    if {"_time", "_value"} <= set(names):  # InfluxDB
        tags = [name for name in names if name not in (*_INFLUX_OWN, "_time", "_value")]
        if tags:
            return LongColumns(["_time"], sorted(tags, key="_field".__eq__), ["_value"])
    # Any other table is wide if the target is one of its columns.
    if len(names) > _MOST_COLUMNS or (request.target and matches(request.target, names)):
        return None
    return _plain_long_columns(frame)


def _plain_long_columns(frame: pl.DataFrame) -> LongColumns | None:
    """A time, keys that name a sensor or a device, and its value or its fields."""
    filled = [column for column in frame if _sample(column).len()]
    time = [column.name for column in filled if _holds_times(column)]
    rest = [column.name for column in filled if column.name not in (*time, *_INFLUX_OWN)]
    value = next((name for word in _VALUES for name in rest if name.casefold() == word), None)
    rest = [name for name in rest if name != value and name.casefold() not in _REMARKS]
    keys = sorted((name for name in rest if _names_series(frame[name])), key=_is_key_name)
    fields = [name for name in rest if name not in keys] + ([value] if value else [])
    if not (time and keys and fields):
        return None
    is_split = [words(name) for name in time[:2]] == [["date"], ["time"]]
    time = time[: 1 + is_split]
    if fields == [value] and _is_key_name(keys[-1]):
        return LongColumns(time, keys, fields)
    # With less to go by, the keys must come round again and again, as devices do.
    sample = frame.head(_SAMPLE_ROWS)
    several = 1 < sample[keys].n_unique() <= sample.height / 2
    shared = len(fields) == 1 and sample[time].n_unique() < sample.height * 0.6
    is_long = several and (_is_key_name(keys[-1]) or fields == [value] or shared)
    return LongColumns(time, keys, fields) if is_long else None


def describes_series(name: str) -> bool:
    """Whether a long file would call the column of its keys or its values so."""
    return name.casefold() in _VALUES or _is_key_name(name)


def _is_key_name(name: str) -> bool:
    said = set(words(name))
    return bool(said & _KEYS) and said <= _KEYS | {"id", "no", "number"}


def _sample(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        return pl.Series(cells.name, [], pl.String)
    return cells.drop_nulls().head(30).cast(pl.String).str.strip_chars()


def _holds_times(cells: pl.Series) -> bool:
    return cells.dtype in (pl.Datetime, pl.Date) or text_role(_sample(cells)) == TIME_ROLE


def _names_series(cells: pl.Series) -> bool:
    """Whether a column holds text, or is called something like `sensor_id`."""
    sample = _sample(cells)
    if _is_key_name(cells.name) and words(cells.name)[-1] in ("id", "no", "number", "node"):
        return True
    return sum(map(is_word, sample)) > sum(map(is_value, sample))
