"""Centre and scale columns, at any offset or magnitude, with missing cells taking the mean."""

import math
from typing import NamedTuple

import numpy as np

from foglasso.errors import InputError
from foglasso.solver.arrays import Floats, sweeping

SAFE = 1e100  # Sums of squares of numbers between 1 / SAFE and SAFE neither overflow nor vanish.


class InfiniteColumn(InputError):
    """A column holds an infinity."""


class Standardised(NamedTuple):
    """`values = (raw - means) / scales`. A constant column has zeros, and a scale of infinity."""

    values: Floats
    means: Floats
    scales: Floats


class Shifted(NamedTuple):
    """Columns moved near to zero, with no missing cell. A constant one is all zeros."""

    values: Floats
    shifts: Floats
    means: Floats
    scales: Floats
    units: Floats
    """`values = raw / units - shifts`. A unit is 1, or a power of two for extreme numbers."""


def standardise(raw: Floats) -> Standardised:
    """Give each of the (columns, rows) mean 0 and standard deviation 1."""
    with sweeping():
        values, shifts, means, scales, units = shift(raw)
        values -= means[:, None]
        values *= (1 / scales)[:, None]
    return Standardised(values, (shifts + means) * units, scales * units)


def shift(raw: Floats) -> Shifted:
    """The half of standardising that a product with a centred vector needs. Call it `sweeping`."""
    values, shifts, means, scales = _subtract_first(raw)
    units = np.ones(len(raw))
    (odd,) = (~((scales > 1 / SAFE) & (scales < SAFE))).nonzero()
    if len(odd):
        extreme = odd[values[odd].any(axis=1)]
        if len(extreme):
            peaks = np.fmax.reduce(np.abs(raw[extreme]), axis=1)
            if np.isinf(peaks).any():
                raise InfiniteColumn("a column holds an infinity; use NaN for a missing value")
            units[extreme] = np.ldexp(0.5, np.frexp(peaks)[1])
            again = _subtract_first(raw[extreme] / units[extreme, None])
            values[extreme], shifts[extreme], means[extreme], scales[extreme] = again
        scales[scales == 0] = np.inf
    return Shifted(values, shifts, means, scales, units)


def squares(values: Floats) -> Floats:
    """The sum of squares of each of the (columns, rows)."""
    if values.strides[1] == values.itemsize:  # A stack of dot products is twice as fast.
        return (values[:, None, :] @ values[:, :, None])[:, 0, 0]
    sums: Floats = np.einsum("ij,ij->i", values, values)
    return sums


def _subtract_first(raw: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Subtract each column's first value. That is exact on a large offset, as a mean is not."""
    rows = raw.shape[1]
    ones, shifts = np.ones(rows), raw[:, 0].copy()
    (late,) = np.isnan(shifts).nonzero()
    if len(late):
        firsts = raw[late, np.isnan(raw[late]).argmin(axis=1)]
        shifts[late] = np.where(np.isnan(firsts), 0.0, firsts)
    values = np.subtract(raw, shifts[:, None], order="C")
    means = values @ ones / rows
    if math.isnan(means @ means):
        cells = values.reshape(-1)
        (missing,) = np.isnan(raw).reshape(-1).nonzero()
        edges = missing.searchsorted(np.arange(0, cells.size + 1, rows))
        gaps = edges[1:] - edges[:-1]
        cells[missing] = 0.0
        means = values @ ones / np.maximum(rows - gaps, 1)
        cells[missing] = means.repeat(gaps)
    return values, shifts, means, np.sqrt(squares(values) / rows - means * means)
