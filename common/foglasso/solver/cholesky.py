"""The Cholesky factor of the active columns' Gram matrix, which can add and drop a column."""

import math

import numpy as np

from foglasso.solver.arrays import EPSILON, Floats

# A smaller pivot, relative to its diagonal entry, is round-off: the column depends on the others.
SMALLEST_PIVOT = 64 * EPSILON


class Cholesky:
    """The inverse `F` of a Cholesky factor of `G`, so that `F G F' = I`.

    Keeping the inverse turns each triangular solve into one product, which NumPy has.
    """

    def __init__(self) -> None:
        self._room = np.zeros((32, 32))
        self._inverse = self._room[:0, :0]

    def solve(self, right: Floats) -> Floats:
        """The `x` for which `G x = right`."""
        return (self._inverse @ right) @ self._inverse

    def add(self, products: Floats, diagonal: float) -> bool:
        """Append a column, given its products with the others and with itself.

        Returns whether it is independent of them. If not, it gets the smallest pivot.
        """
        size = len(products)
        if size == len(self._room):
            self._room = np.pad(self._inverse, (0, size))
        projection = self._inverse @ products
        pivot = float(diagonal - projection @ projection)
        smallest = SMALLEST_PIVOT * float(diagonal)
        scale = 1 / math.sqrt(max(pivot, smallest))
        self._room[size, :size] = (projection @ self._inverse) * -scale
        self._room[:size, size] = 0.0
        self._room[size, size] = scale
        self._inverse = self._room[: size + 1, : size + 1]
        return pivot > smallest

    def drop(self, position: int) -> None:
        """Remove a column. The last column takes its position."""
        inverse, last = self._inverse, len(self._inverse) - 1
        # Reflect the rows so that only the last one involves the column, then cut that row off.
        normal = inverse[:, position].copy()
        normal[last] += math.copysign(math.sqrt(normal @ normal), normal[last])
        inverse -= np.outer(normal, (normal @ inverse) * (2 / (normal @ normal)))
        inverse[:, position] = inverse[:, last]
        self._inverse = self._room[:last, :last]
