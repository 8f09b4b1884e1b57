"""The standardised columns at hand, with a Gram matrix that grows as more arrive."""

import numpy as np

from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.penalty import Penalty
from foglasso.solver.solve import Solution, solve


class WorkingSet:
    """A regression of `target`, a centred (targets, rows) array, on some of a table's columns."""

    def __init__(self, target: Floats) -> None:
        self.target = target
        self.columns = np.empty((0, target.shape[1]))
        self.gram = np.empty((0, 0))
        self.correlations = np.empty((len(target), 0))
        self.solution = Solution(0.0, np.empty((len(target), 0)))

    def add(self, columns: Floats) -> None:
        """Take in standardised (columns, rows), with weights of zero."""
        old, rows = self.columns.shape
        size = old + len(columns)
        gram = np.empty((size, size))
        gram[:old, :old] = self.gram
        gram[:old, old:] = self.columns @ columns.T / rows
        gram[old:, :old] = gram[:old, old:].T
        gram[old:, old:] = columns @ columns.T / rows
        self.gram = gram
        self.columns = np.concatenate([self.columns, columns]) if old else columns
        self.correlations = np.concatenate([self.correlations, self.target @ columns.T / rows], 1)
        weights = np.zeros(self.correlations.shape)
        weights[:, :old] = self.solution.weights
        self.solution = Solution(self.solution.alpha, weights)

    def keep(self, positions: Indices) -> None:
        """Forget all columns but these."""
        self.columns = self.columns[positions]
        self.gram = self.gram[positions][:, positions]
        self.correlations = self.correlations[:, positions]
        self.solution = Solution(self.solution.alpha, self.solution.weights[:, positions])

    def solve(self, penalty: Penalty, k: int | None, alpha: float) -> Floats:
        """Update `solution`, and return its residual."""
        self.solution = solve(
            self.gram, self.correlations, penalty, k=k, alpha=alpha, hint=self.solution
        )
        return self.target - self.solution.weights @ self.columns
