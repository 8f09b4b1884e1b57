"""What the order of the rows says about a series. Arrays are (series, rows)."""

import numpy as np

from foglasso.solver.arrays import Floats

STRETCHES = 16  # Long enough to outlast short memory, and enough of them to count.
ROUND_OFF = 1e-7  # Of a standardised series. A root would blow it up to the size of a real change.


def quick_memory(series: Floats) -> Floats:
    """For each centred series, how many rows are worth one independent row, by their neighbours."""
    lagged = _dot(series[:, 1:], series[:, :-1]) / _power(series)
    return np.maximum((1 + lagged) / (1 - lagged), 1.0)


def slow_memory(series: Floats) -> Floats:
    """The same by the means of long stretches, which reveal a drift under noise."""
    sums = stretches(series, min(STRETCHES, series.shape[1])).sum(axis=2)
    return np.maximum(_dot(sums, sums) / _power(series), 1.0)


def stretches(series: Floats, count: int) -> Floats:
    """(series, count, rows in each), without the few rows that are left over."""
    length = series.shape[1] // count
    return series[:, : count * length].reshape(len(series), count, length)


def totals(series: Floats) -> Floats:
    """Running sums that start at zero, from which `changes` takes any span's mean."""
    sums = np.zeros((len(series), series.shape[1] + 1))
    np.cumsum(series, axis=1, out=sums[:, 1:])
    return sums


def changes(sums: Floats, span: int, stride: int = 1) -> Floats:
    """How far the mean of `span` rows lies above that of the `span` before, as a signed root.

    Changes forget quickly even where the series wanders, and the root keeps one spike from
    outweighing the rest.
    """
    after, middle = sums[:, 2 * span :: stride], sums[:, span:-span:stride]
    rise = (after - middle) - (middle - sums[:, : -2 * span : stride])
    size = np.abs(rise)
    size *= size > span * ROUND_OFF
    roots: Floats = np.copysign(np.sqrt(size, out=size), rise, out=size)
    return roots


def is_sorted(target: Floats) -> bool:
    """Whether the target only rises, only falls, or goes through its classes one by one."""
    steps = np.diff(target)
    if len(target) == 1:
        return bool((steps >= 0).all() or (steps <= 0).all())
    return int(np.count_nonzero(steps.any(axis=0))) < len(target)


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->i", left, right)
    return products


def _power(series: Floats) -> Floats:
    power: Floats = _dot(series, series) + series.shape[1] * ROUND_OFF**2
    return power
