"""Series with stamps of their own, brought onto common rows."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from foglasso.errors import InputError
from foglasso.tables.table import Floats, Ints

_SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 20, 30)
_MINUTES = (1, 2, 5, 10, 15, 20, 30, 60, 120, 180, 360, 720, 1440, 10_080)
_PERIODS = np.array([round(s * 1e6) for s in (*_SECONDS, *(60 * m for m in _MINUTES))])
# A burst of readings must not set the period for a month of silence.
_ROWS_PER_READING = 10
_YEAR = 365 * 86_400e6
# 1.6 GB of float64. A small file of many series with few readings each can ask for far more.
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Rows:
    """The times at which rows start: the file's own stamps, or cells of one period."""

    times: Ints
    period: int | None

    def describe(self) -> str:
        """What a row is, for a note."""
        if self.period is None:
            return "a row for each stamp"
        first, last = np.datetime_as_string(self.times[[0, -1]].astype("datetime64[us]"), "s")
        return f"a row every {timedelta(microseconds=self.period)} from {first} to {last}"

    def of(self, stamps: Ints) -> Ints:
        """The row that holds each stamp."""
        return np.searchsorted(self.times, stamps, "right") - 1


def choose_rows(series: list[Ints], target: int | None) -> Rows:
    """Rows for series of sorted stamps: their own if they share them, else at the target's pace."""
    longest = max(series, key=len)
    if all(_share_among(stamps, longest) >= 0.5 for stamps in series):
        rows = Rows(np.unique(np.concatenate(series)), None)
    else:
        rows = _grid(series, target)
    if rows.times.size * len(series) > MAX_CELLS:
        raise InputError(
            f"{len(series):,} series over {rows.times.size:,} rows make more than {MAX_CELLS:,} "
            "cells; export fewer series or a shorter time"
        )
    return rows


def _share_among(stamps: Ints, others: Ints) -> float:
    nearest = others[np.searchsorted(others, stamps).clip(max=others.size - 1)]
    return float(np.mean(nearest == stamps))


def _grid(series: list[Ints], target: int | None) -> Rows:
    paced = series if target is None or not _gaps(series[target]).size else [series[target]]
    paces = [np.median(gaps) for gaps in map(_gaps, paced) if gaps.size]
    pace = np.median(paces) if paces else _PERIODS[-1]
    # The rows start with the target, and go on past its last change for as long again at most.
    first, last = _span(paced)
    last = max(last, min(_span(series)[1], 2 * last - first))
    finest = (last - first) / (_ROWS_PER_READING * max(map(len, series)))
    period = int(_PERIODS[np.abs(np.log(_PERIODS / max(pace, finest))).argmin()])
    return Rows(np.arange(first // period, last // period + 1) * period, period)


def _span(series: list[Ints]) -> tuple[int, int]:
    """The first and last stamps, but for those of a device whose clock was years out."""
    stamps = np.concatenate(series)
    early, middle, late = np.quantile(stamps, [0.25, 0.5, 0.75], method="nearest")
    sane = stamps[np.abs(stamps - middle) <= max(_YEAR, 20.0 * (late - early))]
    return int(sane.min()), int(sane.max())


def _gaps(stamps: Ints) -> Ints:
    gaps = np.diff(stamps)
    return gaps[gaps > 0]


def latest(rows: Rows, stamps: Ints, *, on_change: bool) -> Ints:
    """For each row, the series' last reading that still holds there, or -1."""
    last = np.searchsorted(stamps, rows.times + (rows.period or 1)) - 1
    gaps = _gaps(stamps)
    pace = np.quantile(gaps, 0.5, method="lower") if gaps.size else 0
    uneven = not gaps.size or np.mean(np.abs(gaps - pace) > pace / 2) > 0.25
    if on_change or (rows.period and uneven):
        return last
    # A series with a steady pace has a gap where it fell silent. Off the grid, allow for jitter.
    limit = 2 * pace if rows.period else max(pace, 1)
    return np.where(rows.times - stamps[last] < limit, last, -1)


def spread(rows: Rows, stamps: Ints, values: Floats, *, on_change: bool) -> Floats:
    """One series on the rows: the mean of a row's readings, or else the reading that holds."""
    held = latest(rows, stamps, on_change=on_change)
    column = np.where(held >= 0, values[held], np.nan)
    inside = (stamps >= rows.times[0]) & (stamps < rows.times[-1] + (rows.period or 1))
    inside &= ~np.isnan(values)
    row = rows.of(stamps[inside])
    counts = np.bincount(row, minlength=column.size)
    sums = np.bincount(row, values[inside], minlength=column.size)
    return np.divide(sums, counts, out=column, where=counts > 0)
