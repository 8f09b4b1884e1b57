"""Numbers that stand for a missing cell, such as -200."""

from collections import defaultdict

import numpy as np

from foglasso.tables.names import counted, listing
from foglasso.tables.table import Floats

_HIGH = (999, 9999, 99_999, 999_999, 32_767, 65_535)
_LOW = -99  # Any whole number from here down: -127, -200, -999 and -32768 are all in use.


def blank_out(values: Floats, missing: tuple[str, ...]) -> tuple[str, ...]:
    """Turn infinities and the user's numeric sentinels into NaN, in place, and say how many."""
    gaps = {"an infinity": np.isinf(values)}
    for text in missing:
        try:
            sentinel = float(text.replace(",", "."))
        except ValueError:
            continue
        with np.errstate(over="ignore"):
            gaps[text] = (values == sentinel) | (values == float(np.float32(sentinel)))
    notes = []
    for text, mask in gaps.items():
        if count := int(np.count_nonzero(mask)):
            values[mask] = np.nan
            notes.append(f"Read {counted(count, 'cell')} holding {text} as missing.")
    return tuple(notes)


def sentinel_notes(columns: Floats, names: list[str]) -> tuple[str, ...]:
    """A warning of each value that looks like a sentinel. Only the user can tell if it is one."""
    lows, highs = np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)
    low = (lows <= _LOW) & (lows == np.round(lows))
    suspects = defaultdict(list)
    for ends, likely in (lows, low), (highs, np.isin(highs, _HIGH)):
        for at in np.flatnonzero(likely).tolist():
            if _stands_apart(ends[at], columns[at]):
                suspects[ends[at]].append(names[at])
    return tuple(
        f"{value:.15g} lies far from the other values of {listing(holders)}; "
        f"if it means no reading, give --missing {value:.15g}."
        for value, holders in list(suspects.items())[:3]
    )


def _stands_apart(value: float, column: Floats) -> bool:
    """Whether a value recurs among varying others, none of which gets halfway from zero to it."""
    shares = column / value
    others = shares[shares < 1]
    return bool(np.sum(shares == 1) > 1 and others.size and others.min() < others.max() < 0.5)
