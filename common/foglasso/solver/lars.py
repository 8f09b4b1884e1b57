"""Least angle regression with the Lasso modification (Efron, Hastie, Johnstone, Tibshirani 2004).

The path minimises `w'Gw / 2 - c'w + alpha |w|_1` as alpha falls, where `G = Z'Z / n` and
`c = Z'y / n`. It reads a row of `G` only when that column enters, so the rows can come from a
matrix, from a table, or from workers far away.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from foglasso.solver.arrays import EPSILON, Floats, Indices
from foglasso.solver.cholesky import Cholesky

FLOOR = 1e-6  # Of the first alpha. Nearer to zero, the residual is round-off and proves nothing.
TIE = 1e-12  # Relative differences below this are taken for round-off.
SHORTEST = 1e-10  # A segment that lowers alpha by a smaller fraction only settles a tie.
STEPS_PER_COLUMN = 50  # Real paths take a few. The limit is for round-off that defeats a tie rule.
TIES_PER_COLUMN = 4  # The same limit, on the steps in a row that do not lower alpha.


class Knot(NamedTuple):
    """The Lasso solution at the end of a straight segment of the path."""

    alpha: float
    weights: Floats


def lars(
    correlations: Floats,
    gram_row: Callable[[int], Floats],
    alpha: float = 0.0,
    start: Knot | None = None,
) -> Iterator[Knot]:
    """Yield the path's knots, from `start` or the empty model, down to `alpha` or the floor."""
    path = _Path(correlations, gram_row)
    end = max(alpha, FLOOR * path.alpha)
    if start is not None:
        path.resume(start)
    yield Knot(max(path.alpha, end), path.weights)
    if path.alpha <= end:
        return
    ties = 0
    for _ in range(STEPS_PER_COLUMN * len(correlations)):
        # 1. Head for the least-squares fit of the active columns, which is a step of 1 away.
        direction, slope = path.heading()
        if not np.abs(slope).max() * EPSILON**2 < path.alpha:
            return  # Several dependent columns have ruined the factor, so the path ends here.
        # 2. Find the first column to enter or leave. Of tied ones take the first in the table,
        #    which is Murty's rule and cannot cycle.
        steps = path.steps_to_events(direction, slope)
        column = int(steps.argmin())
        step, remaining = float(steps[column]), 1 - end / path.alpha
        if step >= remaining:
            path.advance(remaining, direction, slope)
            yield Knot(end, path.weights)
            return
        # 3. Go there, and let it in or out.
        path.advance(step, direction, slope)
        if step > SHORTEST:
            ties = 0
            yield Knot(path.alpha, path.weights)
        elif (ties := ties + 1) > TIES_PER_COLUMN * len(correlations):
            return
        path.toggle(column, slope_left=(1 - step) * slope[column])


def stop_at(knots: Iterator[Knot], k: int | None) -> Knot:
    """The last knot before more than `k` columns are in use."""
    last = next(knots)
    for knot in knots:
        if k is not None and np.count_nonzero(np.logical_or(knot.weights, last.weights)) > k:
            break
        last = knot
    return last


class _Path:
    """A point on the path: the weights, each column's correlation with the residual, and alpha."""

    def __init__(self, correlations: Floats, gram_row: Callable[[int], Floats]) -> None:
        self.alpha = float(np.abs(correlations).max(initial=0.0))
        self.weights = np.zeros(len(correlations))
        self._correlations = self._first_correlations = correlations
        self._norms = np.ones(len(correlations))  # Squared, and known once a column has entered.
        self._gram_row = gram_row
        self._active: Indices = np.empty(0, np.intp)
        self._rows = np.empty((32, len(correlations)))
        self._factor = Cholesky()
        self._redundant: list[int] = []
        self._overfull = False  # Whether a dependent column is waiting to displace another.

    def resume(self, knot: Knot) -> None:
        """Go straight to a point that is known to lie on the path."""
        for column in np.flatnonzero(knot.weights).tolist():
            self._add(column)
        self.alpha, self.weights = knot
        fitted = self.weights[self._active] @ self._rows[: len(self._active)]
        self._correlations = self._first_correlations - fitted

    def heading(self) -> tuple[Floats, Floats]:
        """How the active weights rise, and how all correlations fall, in a step of 1."""
        rows, aim = self._rows[: len(self._active)], self._correlations[self._active]
        direction = self._factor.solve(aim)
        slope = direction @ rows
        miss = aim - slope[self._active]
        if miss @ miss > (TIE * self.alpha) ** 2:  # Nearly dependent columns: refine once.
            direction += self._factor.solve(miss)
            slope = direction @ rows
        return direction, slope

    def steps_to_events(self, direction: Floats, slope: Floats) -> Floats:
        """For each column, the step at which it enters or leaves: 1 or more for never."""
        steps = np.ones(len(slope))
        at_the_end = self._correlations - slope
        gap = self.alpha * (1 - TIE) - np.sign(at_the_end) * self._correlations
        np.maximum(gap, 0.0, out=gap)
        overshoot = np.abs(at_the_end)
        np.divide(gap, gap + overshoot, out=steps, where=overshoot > TIE * self.alpha)
        if self._redundant:
            steps[self._redundant] = 1.0

        leaving = np.ones(len(direction))
        shrinks = direction * self._correlations[self._active] < 0
        np.divide(self.weights[self._active], direction, out=leaving, where=shrinks)
        steps[self._active] = np.abs(leaving)
        return steps

    def advance(self, step: float, direction: Floats, slope: Floats) -> None:
        """Move along the segment. Weights that cancel become exactly zero."""
        change = step * direction
        moved = self.weights[self._active] + change
        vanishes = np.abs(moved) <= TIE * (np.abs(change) + self.alpha / self._norms[self._active])
        if vanishes.any():
            moved[vanishes] = 0.0
            self._correlations = self._first_correlations - moved @ self._rows[: len(moved)]
        else:
            self._correlations = self._correlations - step * slope
        self.weights = np.zeros(len(slope))
        self.weights[self._active] = moved
        self.alpha *= 1 - step
        if step > SHORTEST:
            self._redundant.clear()

    def toggle(self, column: int, slope_left: float) -> None:
        """Drop an active column, or add an inactive one."""
        (position,) = (self._active == column).nonzero()
        if len(position):
            self._drop(int(position[0]))
            self._redundant.clear()
            self._overfull = False
        elif not self._add(column):
            # It lies in the span of the others. It stays, and will soon displace one of them,
            # only if it fits better than they do by more than round-off. Two at once would ruin
            # the factor.
            noise = (
                16 * EPSILON * (np.abs(self.weights) @ np.sqrt(self._norms * self._norms[column]))
            )
            gain = abs(self._correlations[column] - slope_left)
            if self._overfull or gain <= max(noise, 8 * TIE * self.alpha):
                self._drop(len(self._active) - 1)
                self._redundant.append(column)
            else:
                self._overfull = True

    def _add(self, column: int) -> bool:
        size, row = len(self._active), self._gram_row(column)
        if size == len(self._rows):
            self._rows = np.concatenate([self._rows, np.empty_like(self._rows)])
        self._rows[size], self._norms[column] = row, row[column]
        independent = self._factor.add(row[self._active], row[column])
        self._active = np.concatenate([self._active, [column]])
        return independent

    def _drop(self, position: int) -> None:
        self._factor.drop(position)
        self._rows[position] = self._rows[len(self._active) - 1]
        self._active[position] = self._active[-1]
        self._active = self._active[:-1]
