"""Floats as small whole numbers, exactly.

A sensor rounds to a few decimals, and a cell is the mean of a few such readings. So most cells
are a whole number over one scale, give or take the last bits, which are kept as *fixes*.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

SAMPLE = 12  # distinct values on which the scales are tried
FITTING = 0.6  # the share of them that must fit; a cell with a reading fewer does not

_DECIMAL = 10 ** np.arange(10)
_MEANS = np.unique(np.outer(np.arange(1, 301), _DECIMAL[:4]))  # of up to 300 readings


class Whole(NamedTuple):
    narrow: bool  # every value is a float32
    scale: int  # zero when there is none, and `numbers` are the floats' own bits
    numbers: Integers
    fixes: Integers


def to_whole(values: NDArray[np.float64]) -> Whole:
    with np.errstate(all="ignore"):
        sample = np.unique(values)
        sample = sample[:: len(sample) // SAMPLE + 1]
        narrow, scale = False, _scale(sample, _DECIMAL, 0, 1)
        if not scale:
            narrow = np.array_equal(values.astype(np.float32), values)
            error = 2.0**-23 if narrow else 2.0**-48
            scale = _scale(sample, _MEANS, error, FITTING)
        numbers = np.rint(values * scale).astype(np.int64) if scale else _bits(values, narrow)
        whole = Whole(narrow, scale, numbers, np.zeros_like(numbers))
        return whole._replace(fixes=_bits(values, narrow) - _bits(from_whole(whole), narrow))


def from_whole(whole: Whole) -> NDArray[np.float64]:
    narrow, scale, numbers, fixes = whole
    with np.errstate(all="ignore"):
        bits = (_bits(numbers / float(scale), narrow) if scale else numbers) + fixes
        floats = bits.astype(np.int32).view(np.float32) if narrow else bits.view(np.float64)
        return floats.astype(np.float64)


def _bits(values: NDArray[Any], narrow: bool) -> Integers:
    if narrow:
        return values.astype(np.float32).view(np.int32).astype(np.int64)
    return values.astype(np.float64).view(np.int64)


def _scale(sample: NDArray[np.float64], scales: Integers, error: float, share: float) -> int:
    """The cheapest scale that fits a share of the sample, too closely for that to be chance."""
    products = sample * scales[:, None]
    misfit = np.abs(np.rint(products) / scales[:, None] - sample)
    fits = (misfit <= error * np.abs(sample)) & (np.abs(products) * max(error, 2.0**-48) < 0.1)
    fitted = fits.sum(axis=1) / len(sample) if len(sample) else np.ones(len(scales))
    bits = np.log2(scales) - (1 - fitted) * np.log2(error or 1)  # a misfit needs a long fix
    best = np.where(fitted >= share, bits, np.inf).argmin()
    return int(scales[best]) if fitted[best] >= share else 0
