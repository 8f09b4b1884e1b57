"""The stamps of a long file, as microseconds since 1970. A stamp with no zone counts as UTC."""

from collections.abc import Callable

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables.roles import epoch_unit
from foglasso.tables.table import Ints

_ISO = [f"%Y-%m-%d{gap}%H:%M:%S%.f{zone}" for gap in "T " for zone in ("Z", "", "%#z")]
_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d %B %Y", "%d-%B-%Y", "%B %d %Y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"),
)
_SHORT_DATES = ("%d.%m.%y", "%d-%B-%y", "%d/%m/%y", "%m/%d/%y")
_CLOCKS = ("%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H.%M.%S")
_ZONE = r"(?:Z|UTC|GMT)?(?:([+-])([0-9]{2}):?([0-9]{2})?)?"
_STAMP = rf"^(.+?)(?:[T ]+([0-9]{{1,2}}[:.][0-9:.]+(?: ?[APap][Mm])?) ?{_ZONE}(?: UTC)?)?$"
_SPREADSHEET_DAYS = (30_000, 60_000)  # 1982 to 2064, counted from 1900.
_SPREADSHEET_1970 = 25_569
_FIX = "write stamps like 2024-01-31T18:00:00Z"


def parse_times(cells: pl.Series, place: Callable[[int], str]) -> Ints:
    """Every cell's time. A date that could be read two ways is refused."""
    if cells.dtype in (pl.Datetime, pl.Date):
        times = cells.dt.epoch("us")
    else:
        texts = cells.cast(pl.String).str.strip_chars()
        times = _from_iso(texts)
        if times.null_count():
            numbers = texts.str.replace(",", ".").cast(pl.Float64, strict=False)
            is_count = 2 * numbers.null_count() < numbers.len()
            times = _from_numbers(numbers) if is_count else _from_text(texts, place)
    if times.null_count():
        row = times.is_null().arg_true()[0]
        raise InputError(f"{place(row)}: {cells[row] or ''!r} is not a time; {_FIX}")
    return times.to_numpy()


def _from_iso(texts: pl.Series) -> pl.Series:
    """The stamps of nearly every export, read in one quick pass. Null for any other."""

    def read(some: pl.Series, form: str) -> pl.Series:
        return some.str.to_datetime(form, time_unit="us", strict=False).dt.epoch("us")

    form = next((form for form in _ISO if not read(texts.head(1), form).null_count()), None)
    if form is None or not texts.str.contains("^[0-9]{4}-").all():
        return texts.clear(texts.len())
    return read(texts, form)


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Unix times in any unit, a spreadsheet's days, or else seconds from some start."""
    present = numbers.drop_nulls().to_numpy()
    low, high = _SPREADSHEET_DAYS
    if unit := epoch_unit(np.median(present, keepdims=True)):
        micros = numbers * (1e6 / unit)
    elif low < present.min() and present.max() < high:
        micros = ((numbers - _SPREADSHEET_1970) * 86_400e3).round() * 1e3
    else:
        micros = numbers * 1e6
    return micros.round().cast(pl.Int64, strict=False)


def _from_text(texts: pl.Series, place: Callable[[int], str]) -> pl.Series:
    plain = texts.str.replace_all(", ", " ", literal=True).str.replace(",", ".", literal=True)
    date, clock, sign, hours, minutes = plain.str.extract_groups(_STAMP).struct.unnest()
    clock = clock.fill_null("0:00")
    since_midnight = pl.select(
        pl.coalesce(pl.lit(clock).str.to_time(form, strict=False) for form in _CLOCKS)
    ).to_series()
    ahead = hours.cast(pl.Int64).fill_null(0) * 60 + minutes.cast(pl.Int64).fill_null(0)
    ahead *= 1 - 2 * (sign == "-").fill_null(False).cast(pl.Int64)
    return _days(date, place) + since_midnight.cast(pl.Int64) // 1000 - ahead * 60_000_000


def _days(dates: pl.Series, place: Callable[[int], str]) -> pl.Series:
    """The dates in the one format that fits most of them."""
    forms = _DATES if dates.str.contains("[0-9]{4}").any() else _SHORT_DATES
    readings = [dates.str.to_date(form, strict=False) for form in forms]
    best, second, *_ = sorted(readings, key=pl.Series.null_count)
    if not second.null_count() and (differ := (best != second).arg_true()).len():
        at = differ[0]
        raise InputError(f"{place(at)}: {dates[at]!r} could be {best[at]} or {second[at]}; {_FIX}")
    return best.dt.epoch("us")
