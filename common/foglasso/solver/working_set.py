"""The standardised columns at hand, with a Gram matrix that grows as more arrive."""

import numpy as np

from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.penalty import Penalty
from foglasso.solver.solve import Solution, solve


class WorkingSet:
    """A regression of `target`, a centred (targets, rows) array, on some of a table's columns."""

    def __init__(self, target: Floats) -> None:
        self.target = target
        self.gram = np.empty((0, 0))
        self.correlations = np.empty((len(target), 0))
        self.solution = Solution(0.0, self.correlations)
        self._blocks: list[tuple[slice, Floats]] = []  # As they came, so that none is copied.

    def add(self, columns: Floats) -> None:
        """Take in standardised (columns, rows), with weights of zero."""
        old, rows = len(self.gram), columns.shape[1]
        new = slice(old, old + len(columns))
        self._blocks.append((new, columns))
        gram = np.empty((new.stop, new.stop))
        gram[:old, :old] = self.gram
        gram[new] = self.correlate(columns)
        gram[:old, new] = gram[new, :old].T
        self.gram = gram
        self.correlations = np.concatenate([self.correlations, self.target @ columns.T / rows], 1)
        weights = np.zeros(self.correlations.shape)
        weights[:, :old] = self.solution.weights
        self.solution = Solution(self.solution.alpha, weights)

    def keep(self, positions: Indices) -> None:
        """Forget all columns but these."""
        if self._blocks:
            columns = np.concatenate([block for _, block in self._blocks])
            self._blocks = [(slice(0, len(positions)), columns[positions])]
        self.gram = self.gram[positions][:, positions]
        self.correlations = self.correlations[:, positions]
        self.solution = Solution(self.solution.alpha, self.solution.weights[:, positions])

    def correlate(self, vectors: Floats) -> Floats:
        """`vectors @ Z / n`, for (vectors, rows)."""
        products = np.empty((len(vectors), self._blocks[-1][0].stop if self._blocks else 0))
        for places, block in self._blocks:
            np.matmul(vectors, block.T, out=products[:, places])
        products /= vectors.shape[1]
        return products

    def solve(self, penalty: Penalty, k: int | None, alpha: float) -> Floats:
        """Update `solution`, and return its residual."""
        self.solution = solve(
            self.gram, self.correlations, penalty, k=k, alpha=alpha, hint=self.solution
        )
        return self.residual(self.solution.weights)

    def residual(self, weights: Floats) -> Floats:
        """What these (targets, columns) weights leave of the target."""
        residual = self.target
        for places, block in self._blocks:
            residual = residual - weights[:, places] @ block
        return residual
