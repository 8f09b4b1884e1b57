"""Whether a sheet is in long form, and which columns hold its times, series and values."""

from dataclasses import dataclass

import polars as pl

from foglasso.tables.names import matches, words
from foglasso.tables.roles import TIME_ROLE, text_role
from foglasso.tables.spellings import is_value, is_word
from foglasso.tables.table import Request

_VALUES = ("value", "val", "reading", "state", "measurement", "wert")
_KEYS = {"sensor", "entity", "tag", "tagname", "name", "metric", "variable", "channel", "topic"}
_KEYS |= {"series", "field", "signal", "parameter", "point", "key", "device"}
# These describe a reading, and may change within a series.
_REMARKS = {"unit", "units", "uom", "quality", "status", "flag", "flags", "comment", "index"}
_REMARKS |= {"id", "description"}
_INFLUX_OWN = ("index", "result", "table", "_start", "_stop")
_UNUSED = "not a series or its value"


@dataclass(frozen=True)
class LongColumns:
    """The parts that the columns of a long sheet play."""

    time: list[str]
    """One column, or a date and a time of day."""
    keys: list[str]
    value: str
    unused: dict[str, str]
    on_change: bool = False
    """Whether a series is written only when it changes, so that each value holds until the next."""


def find_long_columns(frame: pl.DataFrame, request: Request) -> LongColumns | None:
    """The columns' parts, or None if the sheet is wide."""
    names = frame.columns
    lower = {name.casefold(): name for name in names}

    def parts(time: list[str], keys: list[str], value: str, on_change: bool = False) -> LongColumns:
        unused = [name for name in names if name not in (*time, *keys, value)]
        return LongColumns(time, keys, value, dict.fromkeys(unused, _UNUSED), on_change)

    if {"entity_id", "state", "last_changed"} <= lower.keys():  # Home Assistant
        return parts([lower["last_changed"]], [lower["entity_id"]], lower["state"], on_change=True)
    if {"_time", "_value"} <= set(names):  # InfluxDB
        tags = [name for name in names if name not in (*_INFLUX_OWN, "_time", "_value", "_field")]
        keys = [*tags, *(["_field"] if "_field" in names else [])]
        if keys:
            return parts(["_time"], keys, "_value")
    # Any other long file has a time, a value, and nothing else but what names or describes them.
    if len(names) > 12:
        return None
    time = [name for name in names if _holds_times(frame[name])]
    rest = [name for name in names if name not in time and name.casefold() not in _REMARKS]
    value = next((lower[word] for word in _VALUES if word in lower), None)
    value = value or next((name for name in rest if not _names_series(frame[name])), None)
    keys = [name for name in rest if name != value]
    if not (time and keys and value) or not all(_names_series(frame[name]) for name in keys):
        return None
    if request.target is not None and matches(request.target, names):
        return None
    keys.sort(key=lambda name: not _KEYS.isdisjoint(words(name)))
    is_split = [words(name) for name in time[:2]] == [["date"], ["time"]]
    return parts(time[: 1 + is_split], keys, value)


def _sample(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
        return pl.Series(cells.name, [], pl.String)
    return cells.head(1000).drop_nulls().head(100).cast(pl.String).str.strip_chars()


def _holds_times(cells: pl.Series) -> bool:
    return cells.dtype in (pl.Datetime, pl.Date) or text_role(_sample(cells)) == TIME_ROLE


def _names_series(cells: pl.Series) -> bool:
    """Whether a column holds text, or is called something like `sensor_id`."""
    sample, said = _sample(cells), set(words(cells.name))
    if said & _KEYS and said <= _KEYS | {"id", "no", "number"}:
        return not sample.str.contains(r"^-?[0-9]*[.,][0-9]+$").any()
    return sum(map(is_word, sample)) > sum(map(is_value, sample))
