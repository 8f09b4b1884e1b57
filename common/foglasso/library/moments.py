"""Centred sums of products over rows. They merge, so the rows may come in any number of chunks.

This is the pairwise update of Chan, Golub and LeVeque (1983), extended to missing cells: a pair
of columns counts only the rows that have both, which is what imputing each column's mean comes to.
"""

from dataclasses import dataclass

import numpy as np

from foglasso.solver.arrays import Floats, Indices, sweeping
from foglasso.solver.standardise import SAFE, InfiniteColumn

SMALLEST = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True)
class Moments:
    """With `d = value / unit - centre`, and sums over the rows that have both columns i and j.

    Where no cell is missing, `sums` has one column and `counts` one entry, and they broadcast.
    """

    rows: int
    units: Floats
    """Powers of two, which keep the squares of extreme values within float64."""
    centres: Floats
    products: Floats
    """The sum of `d[i] * d[j]`."""
    sums: Floats
    """The sum of `d[i]`."""
    counts: Floats

    @classmethod
    def of(cls, raw: Floats) -> "Moments":
        """From (columns, rows) with NaN for missing. There must be a row."""
        units = np.ones(len(raw))
        with sweeping():
            parts = _about_first_values(raw)
        squares = parts[1].diagonal()
        odd = np.flatnonzero(~((squares > SAFE**-2) & (squares < SAFE**2)))
        peaks = np.fmax.reduce(np.abs(raw[odd]), axis=1, initial=0.0)
        if np.isinf(peaks).any():
            raise InfiniteColumn("a column holds an infinity; use NaN for a missing value")
        extreme = (peaks > 0) & ((peaks < 1 / SAFE) | (peaks > SAFE) | (squares[odd] != 0))
        if extreme.any():
            units[odd[extreme]] = np.ldexp(0.5, np.frexp(peaks[extreme])[1])
            parts = _about_first_values(raw / units[:, None])
        units[odd[peaks == 0]] = SMALLEST  # Zeros leave the choice of unit to other chunks.
        return cls(raw.shape[1], units, *parts)

    def __add__(self, other: "Moments") -> "Moments":
        """The moments of both sets of rows, about their common mean."""
        units = np.maximum(self.units, other.units)
        first, second = self._in(units), other._in(units)
        base = np.where(first._count > 0, first.centres, second.centres)
        total = first._sum_about(base) + second._sum_about(base)
        centres = base + total / np.maximum(first._count + second._count, 1)
        first, second = (
            first._moved(first.centres - centres),
            second._moved(second.centres - centres),
        )
        return Moments(
            self.rows + other.rows,
            units,
            centres,
            first.products + second.products,
            first.sums + second.sums,
            first.counts + second.counts,
        )

    def take(self, columns: Indices) -> "Moments":
        """The moments of these columns, which may repeat."""

        def pick(matrix: Floats) -> Floats:
            matrix = matrix[columns] if matrix.shape[0] > 1 else matrix
            return matrix[:, columns] if matrix.shape[1] > 1 else matrix

        matrices = map(pick, (self.products, self.sums, self.counts))
        return Moments(self.rows, self.units[columns], self.centres[columns], *matrices)

    def standardised(self) -> tuple[Floats, Floats, Floats]:
        """The correlation matrix, the means and the standard deviations. A constant has zeros."""
        excess = self._sum_about(self.centres) / np.maximum(self._count, 1)
        products = self._moved(-excess).products
        lengths = np.sqrt(np.maximum(products.diagonal(), 0.0))
        divisors = np.where(lengths > 0, lengths, np.inf)
        means, scales = self.centres + excess, lengths / np.sqrt(self.rows)
        return products / divisors / divisors[:, None], means * self.units, scales * self.units

    @property
    def _count(self) -> Floats:
        return self.counts.diagonal()

    def _sum_about(self, centres: Floats) -> Floats:
        own = self.sums.diagonal() if self.sums.shape[1] > 1 else self.sums[:, 0]
        return own + self._count * (self.centres - centres)

    def _in(self, units: Floats) -> "Moments":
        if (units == self.units).all():
            return self
        ratios = self.units / units
        products, sums = self.products * ratios * ratios[:, None], self.sums * ratios[:, None]
        return Moments(self.rows, units, self.centres * ratios, products, sums, self.counts)

    def _moved(self, shift: Floats) -> "Moments":
        """The moments of `d + shift`."""
        sums = self.sums + shift[:, None] * self.counts
        products = self.products + sums * shift + shift[:, None] * self.sums.T
        return Moments(self.rows, self.units, self.centres - shift, products, sums, self.counts)


def _about_first_values(raw: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Centres, products, sums and counts. Subtracting a column's own value loses no digits."""
    centres = raw[:, 0].copy()
    deviations = raw - centres[:, None]
    sums = deviations @ np.ones((raw.shape[1], 1))
    counts = np.full((1, 1), float(raw.shape[1]))
    (gappy,) = np.isnan(sums[:, 0]).nonzero()
    if len(gappy):
        values = raw[gappy]
        missing = np.isnan(values)
        centres[gappy] = np.nan_to_num(values[np.arange(len(gappy)), missing.argmin(axis=1)])
        values -= centres[gappy, None]
        values[missing] = 0.0
        deviations[gappy], sums[gappy, 0] = values, values.sum(axis=1)
        present = (~missing).astype(np.float64)
        sums, counts = sums.repeat(len(raw), axis=1), np.full((len(raw), len(raw)), counts[0, 0])
        sums[:, gappy] = deviations @ present.T
        shared = present @ present.T
        counts[:, gappy] = shared.diagonal()
        counts[gappy] = shared.diagonal()[:, None]
        counts[np.ix_(gappy, gappy)] = shared
    return centres, deviations @ deviations.T, sums, counts
