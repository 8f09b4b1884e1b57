"""The penalty: which columns stand or fall together, what they cost, and who violates it."""

import numpy as np

from foglasso.solver.arrays import Floats, Indices


class Penalty:
    """`alpha * sum(cost * (l1_ratio * sqrt(size) * |w| + (1 - l1_ratio) * |w|^2 / 2))` over blocks.

    A block is a group of columns, or one column where there are no groups. `|w|` is the Euclidean
    norm of its weights on all targets, and its cost is the mean of its columns' costs.
    Weights and correlations are (targets, columns) arrays.
    """

    def __init__(self, costs: Floats, groups: Indices | None = None, l1_ratio: float = 1.0) -> None:
        self.l1_ratio = l1_ratio
        self.grouped = groups is not None
        if groups is None:
            self.first: Indices = np.arange(len(costs))
            self.block_of: Indices = self.first
            self.costs = costs
            self.thresholds: Floats = l1_ratio * costs
        else:
            _, self.first, self.block_of = np.unique(groups, return_index=True, return_inverse=True)
            sizes = np.bincount(self.block_of)
            self.costs = (np.bincount(self.block_of, costs) / sizes)[self.block_of]
            self.thresholds = l1_ratio * self.costs[self.first] * np.sqrt(sizes)
            self._order, self._starts = self.block_of.argsort(kind="stable"), sizes.cumsum() - sizes

    def subset(self, columns: Indices) -> "Penalty":
        """The same penalty on some of the blocks, given by their columns."""
        groups = self.block_of[columns] if self.grouped else None
        return Penalty(self.costs[columns], groups, self.l1_ratio)

    def columns_of(self, blocks: Indices) -> Indices:
        """Every column of these blocks."""
        if not self.grouped:
            return blocks
        chosen = np.zeros(len(self.first), bool)
        chosen[blocks] = True
        return chosen[self.block_of].nonzero()[0]

    def count(self, columns: Indices) -> int:
        """How many blocks these columns belong to."""
        return len(np.unique(self.block_of[columns])) if self.grouped else len(columns)

    def norms(self, values: Floats) -> Floats:
        """The Euclidean norm of each block."""
        if len(values) == 1 and not self.grouped:
            return np.abs(values.reshape(-1))
        return np.sqrt(self.totals(np.einsum("ij,ij->j", values, values)))

    def totals(self, values: Floats) -> Floats:
        """Sum the entries, or the rows, of each block's columns."""
        if not self.grouped:
            return values
        return np.add.reduceat(values[self._order], self._starts)

    def pool(self, matrix: Floats) -> Floats:
        """Sum a symmetric (columns, columns) matrix into a (blocks, blocks) one."""
        return self.totals(self.totals(matrix).T)

    def scores(self, correlations: Floats) -> Floats:
        """For each block, the alpha below which its weights could not stay at zero."""
        return self.norms(correlations) / self.thresholds

    def ridge(self, alpha: float) -> Floats:
        """What the elastic net adds to the diagonal of the Gram matrix."""
        return alpha * (1 - self.l1_ratio) * self.costs
