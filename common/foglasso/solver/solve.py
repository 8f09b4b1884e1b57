"""Solve a penalised regression from its Gram matrix, at an alpha or for k blocks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foglasso.solver.arrays import Floats
from foglasso.solver.descent import descend
from foglasso.solver.lars import FLOOR, Knot, lars
from foglasso.solver.leap import lasso
from foglasso.solver.penalty import Penalty
from foglasso.solver.standardise import SAFE

NEAR = 1e-6  # On a curved path, a block this close to alpha, relatively, is "about to enter".
FORECASTS = 8  # Trials after which every second one bisects, so that the search surely ends.
MAX_TRIALS = 100  # Enough to reach the floor and then bisect down to NEAR.


class Solution(NamedTuple):
    """Weights, as a (targets, columns) array, and the alpha at which they are optimal."""

    alpha: float
    weights: Floats


def solve(
    gram: Floats,
    correlations: Floats,
    penalty: Penalty,
    *,
    k: int | None = None,
    alpha: float = 0.0,
    hint: Solution | None = None,
) -> Solution:
    """Lower the penalty to `alpha` or the floor, but stop where block `k + 1` is about to enter.

    `gram` is `Z'Z / n` and `correlations` is `y'Z / n`, as a (targets, columns) array. `hint` is
    the solution of a similar problem on the same columns.
    """
    if not len(gram):
        return Solution(alpha, correlations)
    hint = hint or Solution(0.0, np.zeros(correlations.shape))
    if not is_straight(correlations, penalty):
        return _CurvedPath(gram, correlations, penalty, k).search(alpha, hint)
    near = Knot(hint.alpha, hint.weights[0])
    knot = lasso(*_at_unit_cost(gram, correlations[0], penalty.costs), k, alpha, near)
    return Solution(knot.alpha, (knot.weights / penalty.costs)[None])


def is_straight(correlations: Floats, penalty: Penalty) -> bool:
    """Whether the path is made of straight segments, so that LARS can follow it."""
    return len(correlations) == 1 and penalty.l1_ratio == 1 and not penalty.grouped


def knots(gram: Floats, correlations: Floats, penalty: Penalty, alpha: float) -> Iterator[Knot]:
    """A straight path, with each column divided by its cost, which makes the Lasso a plain one."""
    gram, first = _at_unit_cost(gram, correlations[0], penalty.costs)
    return lars(first, gram.__getitem__, alpha)


def _at_unit_cost(gram: Floats, correlations: Floats, costs: Floats) -> tuple[Floats, Floats]:
    """Dividing each column by its cost turns a weighted Lasso into a plain one."""
    if (costs == 1).all():
        return gram, correlations
    return gram / np.outer(costs, costs), correlations / costs


class _CurvedPath:
    """A search for the alpha at which block `k + 1` enters, on a path that has no knots.

    With each block's direction and the ridge held still, the problem is a plain Lasso in the
    blocks' lengths. Its knot forecasts that alpha, and solving there improves the forecast.
    """

    def __init__(self, gram: Floats, correlations: Floats, penalty: Penalty, k: int | None) -> None:
        self._gram, self._correlations, self._penalty, self._k = gram, correlations, penalty, k

    def search(self, alpha: float, hint: Solution) -> Solution:
        """Follow the forecasts while they stay inside the bracket, and otherwise bisect."""
        top = float(self._penalty.scores(self._correlations).max())
        end = max(alpha, FLOOR * top)
        high = Solution(max(top, end), np.zeros(self._correlations.shape))
        if top <= end:
            return high
        low, k = 0.0, self._k or len(self._gram)
        latest = hint if hint.weights.any() else high
        misses: list[tuple[float, float]] = []
        for trial in range(MAX_TRIALS):
            forecast = self._straightened(latest, latest.alpha if self._k else end, self._k, end)
            guess = forecast.alpha * (1 + NEAR / 2) if forecast.alpha > end else end
            if trial:
                misses.append((latest.alpha, guess - latest.alpha))
                guess = max(_secant(misses, guess), end)
            if not low < guess < high.alpha or (trial > FORECASTS and trial % 2):
                guess = max(math.sqrt(low * high.alpha) or high.alpha / 2, end)
            latest = self._solve_at(guess, forecast.weights)
            count = np.count_nonzero(self._penalty.norms(latest.weights))
            if count > k:
                low = guess
            else:
                high = latest
                if guess == end or (count == k and self._next_is_near(latest)):
                    break
            if high.alpha - low <= NEAR * high.alpha:
                break
        return high

    def _solve_at(self, alpha: float, start: Floats) -> Solution:
        if len(start) == 1 and not self._penalty.grouped:  # Only the ridge bends this path.
            start = self._straightened(Solution(alpha, start), alpha, None, alpha).weights
        return Solution(alpha, descend(self._gram, self._correlations, self._penalty, alpha, start))

    def _straightened(self, at: Solution, level: float, k: int | None, end: float) -> Solution:
        """The Lasso in the blocks' lengths, with their directions `at` a solution and a ridge."""
        penalty, block_of = self._penalty, self._penalty.block_of
        lengths = penalty.norms(at.weights)
        left = self._correlations - at.weights @ self._gram
        directions = np.where(lengths[block_of] > 0, at.weights, left)
        directions /= np.maximum(penalty.norms(directions), 1 / SAFE**2)[block_of]
        gram = penalty.pool(self._gram * (directions.T @ directions))
        gram.flat[:: len(gram) + 1] += penalty.ridge(level)[penalty.first]
        along = penalty.totals((directions * self._correlations).sum(axis=0))
        costs = penalty.thresholds
        knot = lasso(*_at_unit_cost(gram, along, costs), k, end, Knot(at.alpha, lengths))
        return Solution(knot.alpha, directions * (knot.weights / costs)[block_of])

    def _next_is_near(self, solution: Solution) -> bool:
        """Whether an idle block is about to enter. Copies of active ones never do."""
        alpha, weights = solution
        scores = self._penalty.scores(self._correlations - weights @ self._gram)
        margins = 1 - scores[self._penalty.norms(weights) == 0] / alpha
        return bool(((margins > 1e-3 * NEAR) & (margins <= NEAR)).any())


def _secant(misses: list[tuple[float, float]], otherwise: float) -> float:
    """The alpha that would be its own forecast, from the last two and how far those missed."""
    if len(misses) < 2 or misses[-1][1] == misses[-2][1]:
        return otherwise
    (earlier, earlier_miss), (alpha, miss) = misses[-2:]
    return alpha - miss * (alpha - earlier) / (miss - earlier_miss)
