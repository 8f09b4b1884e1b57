"""Products with a table's standardised columns, without ever standardising the table."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from foglasso.solver.arrays import Floats, Indices, Mask, sweeping
from foglasso.solver.standardise import SAFE, shift, squares, standardise

BLOCK_CELLS = 1 << 16  # Half a megabyte: the copies of a block stay in a processor's cache.
MAX_OFFSET = 100.0  # In standard deviations. Centring inside a product then loses four digits.


class Source(Protocol):
    """A table that is not one array, and gives a (columns, rows) copy of a few at a time."""

    shape: tuple[int, int]

    def columns(self, which: Indices | slice) -> Floats: ...


class Table:
    """A (rows, columns) array, sparse matrix or `Source`, with NaN for missing. It is only read.

    A centred vector has the same product with a raw column as with the centred column, so most
    columns need only their scale. The *awkward* ones, with missing cells or a large offset, are
    shifted a block at a time, for every product or, with `cache`, once.
    """

    def __init__(self, data: Any, present: Mask | None = None, *, cache: bool = False) -> None:
        self.width: int = data.shape[1]
        self.sparse = hasattr(data, "tocsc")
        self._source: Source | None = None if self.sparse or isinstance(data, np.ndarray) else data
        self._data = data.tocsc() if self.sparse else data
        self._present, self._cache = present, cache
        self._rows = data.shape[0] if present is None else int(present.sum())
        self._factors: Floats | None = None
        self._awkward: Indices = np.empty(0, np.intp)
        self._cached: list[tuple[Indices | slice, Floats, Floats]] = []

    def raw(self, columns: Indices | slice) -> Floats:
        """The (columns, all rows) as they are."""
        if self._source:
            return self._source.columns(columns)
        chosen = self._data.T[columns]
        return np.asarray(chosen.toarray() if self.sparse else chosen, dtype=np.float64)

    def standardised(self, columns: Indices) -> Floats:
        """The standardised (columns, present rows)."""
        return standardise(self._on_present_rows(self.raw(columns))).values

    def correlate(self, vectors: Floats) -> Floats:
        """`vectors @ Z / n`, for (targets, present rows)."""
        vectors = (vectors - vectors.sum(axis=1, keepdims=True) / self._rows) / self._rows
        with sweeping():
            if self._factors is None and not self._mostly_awkward():
                products, self._factors = self._first_pass(self._on_all_rows(vectors))
                (self._awkward,) = np.isnan(self._factors).nonzero()
                products *= self._factors
            elif self._factors is None:
                products = np.empty((len(vectors), self.width))
            else:
                products = (self._on_all_rows(vectors) @ self._data) * self._factors
            if self._cache and not self._cached:
                self._cached = list(self._shifted_blocks())
            for columns, block, scales in self._cached or self._shifted_blocks():
                products[:, columns] = vectors @ block.T / scales
        return products

    def _mostly_awkward(self) -> bool:
        """Whether a first pass would be wasted: on a source, or if a few columns show many gaps."""
        if self.sparse or self._source:
            return not self.sparse
        sample = self._data[:4096, :: max(self.width // 8, 1)]
        return bool(2 * np.count_nonzero(np.isnan(sample.sum(axis=0))) > sample.shape[1])

    def _first_pass(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The raw products; and one over each column's scale, or NaN if the column is awkward."""
        share = self._on_all_rows(np.full((1, self._rows), 1 / self._rows))[0]
        sums = _sparse_sums if self.sparse else _dense_sums
        products, means, powers = sums(self._data, vectors, share, self._present)
        scales = np.sqrt(powers - means * means)
        plain = (np.abs(means) < MAX_OFFSET * scales) & (scales > 1 / SAFE) & (scales < SAFE)
        factors = np.where(plain, 1 / scales, np.nan)
        if self.sparse:
            factors[np.diff(self._data.indptr) == 0] = 0.0
            if self._present is not None:
                factors[share @ abs(self._data) == 0] = 0.0
        return products, factors

    def _shifted_blocks(self) -> Iterator[tuple[Indices | slice, Floats, Floats]]:
        """The awkward columns, or all of them if there was no first pass."""
        step, whole = max(BLOCK_CELLS // self._data.shape[0], 8), self._factors is None
        for start in range(0, self.width if whole else len(self._awkward), step):
            part = slice(start, start + step)
            columns = part if whole else self._awkward[part]
            shifted = shift(self._on_present_rows(self.raw(columns)))
            yield columns, shifted.values, shifted.scales

    def _on_present_rows(self, columns: Floats) -> Floats:
        return columns if self._present is None else columns.compress(self._present, axis=1)

    def _on_all_rows(self, vectors: Floats) -> Floats:
        if self._present is None:
            return vectors
        padded = np.zeros((len(vectors), len(self._present)))
        padded[:, self._present] = vectors
        return padded


def _dense_sums(
    data: Floats, vectors: Floats, share: Floats, present: Mask | None
) -> tuple[Floats, Floats, Floats]:
    """Products, means and mean squares. Each tile comes from memory once, for all three."""
    products = np.zeros((len(vectors), data.shape[1]))
    means, powers = np.zeros((2, data.shape[1]))
    for rows, columns in _tiles(data):
        tile = data[rows, columns]
        products[:, columns] += vectors[:, rows] @ tile
        means[columns] += share[rows] @ tile
        powers[columns] += squares((tile if present is None else tile[present[rows]]).T)
    return products, means, powers * share.max()


def _tiles(data: Floats) -> list[tuple[slice, slice]]:
    """Slices of rows and columns that cut a table into pieces which lie together in memory."""
    (rows, width), whole = data.shape, slice(None)
    if abs(data.strides[0]) < abs(data.strides[1]):
        step = max(2 * BLOCK_CELLS // rows, 4)
        return [(whole, slice(start, start + step)) for start in range(0, width, step)]
    step = max(4 * BLOCK_CELLS // width, 32)
    return [(slice(start, start + step), whole) for start in range(0, rows, step)]


def _sparse_sums(
    data: Any, vectors: Floats, share: Floats, present: Mask | None
) -> tuple[Floats, Floats, Floats]:
    """Products, means and mean squares."""
    squared = type(data)((np.square(data.data, dtype=float), data.indices, data.indptr), data.shape)
    return vectors @ data, share @ data, share @ squared
