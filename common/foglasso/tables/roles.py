"""Which columns tell when or which, and so are no channels however numeric they look."""

import re

import numpy as np
import polars as pl

from foglasso.tables.names import words
from foglasso.tables.spellings import TIME
from foglasso.tables.table import Floats

TIME_ROLE, ID_ROLE, COUNTER_ROLE = "time", "id", "row counter"
INDEX_ROLES = (TIME_ROLE, ID_ROLE, COUNTER_ROLE)

_TIME_WORDS = {"time", "timestamp", "datetime", "date", "epoch", "unix", "unixtime", "ts", "utc"}
_TIME_WORDS |= {"stamp", "zeit", "zeitstempel", "datum", "uhrzeit", "fecha", "hora", "heure"}
# These say nothing more about what a time column holds.
_TIME_FILLERS = {"s", "sec", "secs", "seconds", "ms", "us", "ns", "min", "h", "local", "in", "of"}
_CLOCK_WORDS = {"t", "at", "elapsed", "uptime", "millis", "created", "updated", "changed", "seen"}
_CLOCK_WORDS |= {"seconds", "minutes"}
_CALENDAR = {"year": 2200, "month": 12, "week": 53, "day": 366, "hour": 24, "minute": 59}
_CALENDAR |= {"second": 60}
_ID_WORDS = {"id", "uid", "uuid", "guid", "eui", "imei", "serial"}
_ID_NAMES = (["serial", "no"], ["serial", "number"], ["table"], ["index"])
_COUNTER_WORDS = {"#", "n", "no", "nr", "num", "number", "row", "index", "idx", "seq", "sequence"}
_COUNTER_WORDS |= {"record", "sample", "step", "line", "obs"}
_FRAME_INDEX = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__|level_0")
_HINTS = _TIME_WORDS | _CLOCK_WORDS | _ID_WORDS | _COUNTER_WORDS | set(_CALENDAR)
_HINTS |= {"unnamed", "level", "table"}
# Fewer rows than this can count up by chance.
_COUNTER_ROWS = 10


def numeric_roles(names: list[str], columns: Floats) -> dict[str, str]:
    """The role of each row of `columns` that has one. Most are ruled out at a glance."""
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(columns[:, :_COUNTER_ROWS])
    ordered = np.asarray(~(steps < 0).any(axis=1) | ~(steps > 0).any(axis=1))
    roles = {}
    for name, values, in_order in zip(names, columns, ordered, strict=True):
        if in_order or hints_at_role(name):
            present = values[np.isfinite(values)]
            if present.size and (role := _numeric_role(name, present)):
                roles[name] = role
    return roles


def hints_at_role(name: str) -> bool:
    """Whether a column of this name may hold times, ids or a count of the rows."""
    return not _HINTS.isdisjoint(words(name))


def _numeric_role(name: str, values: Floats) -> str | None:
    said = words(name) or [""]
    steps = np.diff(values)
    whole = bool((values == np.round(values)).all())
    if _is_time(name, values, steps, whole):
        return TIME_ROLE
    if _FRAME_INDEX.fullmatch(name) or (whole and _names_an_id(said)):
        return ID_ROLE
    if not whole or not steps.size:
        return None
    if (steps == 1).all() and values.size >= _COUNTER_ROWS:
        return COUNTER_ROLE
    # "NO" is a gas and "n" a shaft's speed, so a name alone proves nothing.
    if set(said) <= _COUNTER_WORDS or said[-1] in {"no", "nr", "number", "seq"}:
        shuffled = said[-1] in {"idx", "row"} and np.unique(values).size == values.size
        if shuffled or (steps > 0).all() or np.mean(steps == 1) > 0.8:
            return COUNTER_ROLE
    return None


def _is_time(name: str, values: Floats, steps: Floats, whole: bool) -> bool:
    said = set(words(name))
    ordered = bool(steps.any() and ((steps >= 0).all() or (steps <= 0).all()))
    dated = epoch_unit(values) is not None
    if name.casefold() in _CALENDAR:
        return whole and values.min() >= 0 and values.max() <= _CALENDAR[name.casefold()]
    if said & _TIME_WORDS:
        # A "cycle time" goes up and down like any other reading, and so does "TS" for solids.
        plain = _names_a_time(said) and said - _TIME_FILLERS != {"ts"}
        return plain or dated or (ordered and not any(map(str.isdigit, said)))
    even = ordered and np.mean(np.isclose(steps, np.median(steps), rtol=0.01)) > 0.8
    if said & _CLOCK_WORDS:
        timer = said & {"elapsed", "uptime", "millis"} and np.sum(steps > 0) > 0.9 * steps.size
        # A small t is a time, and a capital one a temperature.
        clock = even and said <= _CLOCK_WORDS | _TIME_FILLERS and name.split()[0] != "T"
        return dated or bool(timer or clock)
    # A meter may stand at 1.7 billion too, but it has a name and does not tick like a clock.
    return dated and ordered and bool(even or re.fullmatch(r"column\d+|index", name))


def _names_a_time(said: set[str]) -> bool:
    return bool(said & _TIME_WORDS) and said <= _TIME_WORDS | _TIME_FILLERS


def _names_an_id(said: list[str]) -> bool:
    # A boiler's "ID fan" is the one for induced draught. InfluxDB numbers each series' "table".
    leads = said[0] == "id" and len(said) == 2 and said[1] != "fan"
    return leads or said[-1] in _ID_WORDS or said in _ID_NAMES


def epoch_unit(values: Floats) -> float | None:
    """Ticks per second, if the values are Unix times of the years 1998 to 2049."""
    low, high = values.min(), values.max()
    return next((u for u in (1.0, 1e3, 1e6, 1e9) if 0.9e9 * u <= low and high <= 2.5e9 * u), None)


def text_role(cells: pl.Series) -> str:
    """What a column that holds no numbers does hold: times, ids, or some other text."""
    if cells.dtype.is_temporal():
        return TIME_ROLE
    if cells.dtype != pl.String:
        return "not numbers"
    sample = cells.drop_nulls().head(200).str.strip_chars()
    said = words(cells.name) or [""]
    if 2 * sample.str.contains(f"^{TIME}$").sum() > sample.len() or _names_a_time(set(said)):
        return TIME_ROLE
    return ID_ROLE if _FRAME_INDEX.fullmatch(cells.name) or _names_an_id(said) else "text"
