"""The kinds of array that the mathematics passes around, and small things done to them."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


@contextmanager
def sweeping() -> Iterator[None]:
    """Settings for arithmetic on raw columns, whose overflows and NaNs are looked for afterwards.

    NumPy's default buffer doubles the time to combine each column with a number of its own.
    """
    with np.errstate(all="ignore"):
        usual = np.setbufsize(128)
        try:
            yield
        finally:
            np.setbufsize(usual)


def rms(vectors: Floats) -> float:
    """The root mean square over rows of a (targets, rows) array, with the targets summed."""
    flat = vectors.reshape(-1)
    return math.sqrt(flat @ flat / vectors.shape[-1])


def largest(values: Floats, count: int, above: float) -> Indices:
    """The positions of at most `count` of the values that exceed `above`, largest first."""
    positions = (values > above).nonzero()[0]
    if 0 < 8 * count < len(positions):
        cut = np.partition(values[positions], -count)[-count]
        positions = positions[values[positions] >= cut]
    return positions[np.argsort(-values[positions], kind="stable")[:count]]
