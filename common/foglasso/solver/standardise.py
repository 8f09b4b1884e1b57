"""Centre and scale columns, at any offset or magnitude, with missing cells taking the mean."""

from typing import NamedTuple

import numpy as np

from foglasso.errors import InputError
from foglasso.solver.arrays import Floats

SAFE = 1e100  # Sums of squares of numbers between 1 / SAFE and SAFE neither overflow nor vanish.


class InfiniteColumn(InputError):
    """A column holds an infinity."""


class Standardised(NamedTuple):
    """`values = (raw - means) / scales`. A constant column has zeros, and a scale of infinity."""

    values: Floats
    means: Floats
    scales: Floats


def standardise(raw: Floats) -> Standardised:
    """Give each of the (columns, rows) mean 0 and standard deviation 1."""
    with np.errstate(all="ignore"):
        values, means, scales = _centre(raw)
        extreme = np.flatnonzero(~((scales > 1 / SAFE) & (scales < SAFE)))
        units = np.ones(len(raw))
        if len(extreme):
            peaks = np.fmax.reduce(np.abs(raw[extreme]), axis=1, initial=0.0)
            if np.isinf(peaks).any():
                raise InfiniteColumn("a column holds an infinity; use NaN for a missing value")
            units[extreme] = np.ldexp(0.5, np.frexp(peaks)[1])  # A power of two loses no digits.
            again = _centre(raw[extreme] / units[extreme, None])
            values[extreme], means[extreme], scales[extreme] = again
            scales[scales == 0] = np.inf
        values *= (1 / scales)[:, None]
        return Standardised(values, means * units, scales * units)


def _centre(raw: Floats) -> Standardised:
    """Subtract a value of each column, which is exact on a large offset, and then the mean."""
    rows = raw.shape[1]
    ones = np.ones(rows)
    shifts = raw[:, 0]
    values = raw - shifts[:, None]
    means = values @ ones / rows
    if np.isfinite(means).all():
        values -= means[:, None]
    else:
        missing = np.isnan(raw)
        shifts = np.nan_to_num(raw[np.arange(len(raw)), missing.argmin(axis=1)])
        np.subtract(raw, shifts[:, None], out=values)
        np.copyto(values, 0.0, where=missing)
        means = values @ ones / np.maximum(rows - np.count_nonzero(missing, axis=1), 1)
        values -= means[:, None]
        np.copyto(values, 0.0, where=missing)
    return Standardised(
        values, shifts + means, np.sqrt(np.einsum("ij,ij->i", values, values) / rows)
    )
