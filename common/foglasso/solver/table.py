"""Products with a table's standardised columns, without ever standardising the table."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from foglasso.solver.arrays import Floats, Indices, Mask
from foglasso.solver.standardise import SAFE, standardise

BLOCK_CELLS = 1 << 16  # Half a megabyte: the copies of a block stay in a processor's cache.
MAX_OFFSET = 100.0  # In standard deviations. Centring inside a product then loses four digits.


class Table:
    """A (rows, columns) array or SciPy sparse matrix, with NaN for missing. It is only read.

    A centred vector has the same product with a raw column as with the centred column, so most
    columns need only their scale. The *awkward* ones, with missing cells or a large offset, are
    standardised a block at a time, for every product or, with `cache`, once.
    """

    def __init__(self, data: Any, present: Mask | None = None, *, cache: bool = False) -> None:
        self._data = data
        self._present = present
        self.width: int = data.shape[1]
        self.sparse = not isinstance(data, np.ndarray)
        self._rows = data.shape[0] if present is None else int(present.sum())
        self._factors = self._plain_factors()
        self._awkward = np.flatnonzero(np.isnan(self._factors))
        self._cached = list(self._awkward_blocks()) if cache else None

    def raw(self, columns: Indices) -> Floats:
        """The (columns, all rows) as they are."""
        chosen = self._data[:, columns]
        return np.asarray((chosen.toarray() if self.sparse else chosen).T, dtype=np.float64)

    def standardised(self, columns: Indices) -> Floats:
        """The standardised (columns, present rows)."""
        raw = self.raw(columns)
        return standardise(raw if self._present is None else raw[:, self._present]).values

    def correlate(self, vectors: Floats) -> Floats:
        """`vectors @ Z / n`, for (targets, present rows)."""
        vectors = (vectors - vectors.sum(axis=1, keepdims=True) / self._rows) / self._rows
        if len(self._awkward) == len(self._factors):
            products = np.empty((len(vectors), len(self._factors)))
        else:
            with np.errstate(all="ignore"):  # The awkward columns' products are replaced.
                products = (self._on_all_rows(vectors) @ self._data) * self._factors
        for columns, block in self._cached or self._awkward_blocks():
            products[:, columns] = vectors @ block.T
        return products

    def _on_all_rows(self, vectors: Floats) -> Floats:
        if self._present is None:
            return vectors
        padded = np.zeros((len(vectors), len(self._present)))
        padded[:, self._present] = vectors
        return padded

    def _plain_factors(self) -> Floats:
        """One over each column's standard deviation, or NaN where one pass cannot give it."""
        data, share = self._data, self._on_all_rows(np.full((1, self._rows), 1 / self._rows))[0]
        with np.errstate(all="ignore"):
            means = share @ data
            if self.sparse:
                squares = share @ data.power(2)
            elif self._present is None:
                squares = np.einsum("ij,ij->j", data, data) / self._rows
            else:
                squares = np.einsum("ij,ij,i->j", data, data, share)
            scales = np.sqrt(squares - means * means)
            plain = (np.abs(means) < MAX_OFFSET * scales) & (scales > 1 / SAFE) & (scales < SAFE)
            factors: Floats = np.where(plain, 1 / scales, np.nan)
        if self.sparse:
            factors[(squares == 0) & (share @ abs(data) == 0)] = 0.0
        return factors

    def _awkward_blocks(self) -> Iterator[tuple[Indices, Floats]]:
        width = max(BLOCK_CELLS // self._data.shape[0], 8)
        for start in range(0, len(self._awkward), width):
            columns = self._awkward[start : start + width]
            yield columns, self.standardised(columns)
