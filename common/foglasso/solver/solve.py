"""Solve a penalised regression from its Gram matrix, at an alpha or for k blocks."""

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from foglasso.solver.arrays import Floats
from foglasso.solver.descent import descend
from foglasso.solver.lars import FLOOR, Knot, lars
from foglasso.solver.leap import lasso
from foglasso.solver.penalty import Penalty
from foglasso.solver.standardise import SAFE

NEAR = 1e-6  # On a curved path, a block this close to alpha, relatively, is "about to enter".
FORECASTS = 16  # Trials after which every second one bisects, so that the search surely ends.
MAX_TRIALS = 100  # Enough to reach the floor and then bisect down to NEAR.
LINEAR = 0.1  # Between alphas that are relatively this close, a margin is about linear.

Margin: TypeAlias = tuple[float, float]
"""An alpha, and how far block `k + 1` is from entering there."""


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
    Where directions turn quickly it stays poor, so secants on either side finish the search.
    """

    def __init__(self, gram: Floats, correlations: Floats, penalty: Penalty, k: int | None) -> None:
        self._gram, self._correlations, self._penalty, self._k = gram, correlations, penalty, k

    def search(self, alpha: float, hint: Solution) -> Solution:
        """Narrow a bracket: by a secant, or else by a forecast, or else by bisection."""
        top = float(self._penalty.scores(self._correlations).max())
        end = max(alpha, FLOOR * top)
        high = Solution(max(top, end), np.zeros(self._correlations.shape))
        if top <= end:
            return high
        latest = hint if hint.weights.any() else high
        if self._k is None:
            return self._solve_at(end, self._straightened(latest, end, None, end).weights)
        low, guess = 0.0, math.nan
        sides: tuple[list[Margin], list[Margin]] = [], []
        for trial in range(MAX_TRIALS):
            start = latest.weights
            if not low < guess < high.alpha:
                guess, start = self._forecast(latest, self._k, end)
            if not low < guess < high.alpha or (trial > FORECASTS and trial % 2):
                guess, start = math.sqrt(low * high.alpha) or high.alpha / 2, latest.weights
            latest = self._solve_at(max(guess, end), start)
            count, margin = self._margin(latest, self._k)
            if count > self._k:
                low = latest.alpha
            else:
                high = latest
                if high.alpha == end or (count == self._k and margin <= NEAR):
                    break
            if high.alpha - low <= NEAR * high.alpha:
                break
            side = sides[count > self._k]
            side.append((latest.alpha, margin - NEAR / 2))
            guess = _secant(side)
        return high

    def _forecast(self, at: Solution, k: int, end: float) -> Solution:
        """The straightened knot, raised if a crowd would enter there, which is slow to solve."""
        alpha, weights = self._straightened(at, at.alpha, k, end)
        scores = self._idle_scores(weights)
        crowd = scores[k // 2 + 1] if len(scores) > k // 2 + 1 else 0.0
        return Solution(max(alpha * (1 + NEAR / 2) if alpha > end else end, crowd), weights)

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

    def _margin(self, solution: Solution, k: int) -> tuple[int, float]:
        """How many blocks are in use, and how far block `k + 1` is from entering, over alpha."""
        alpha, weights = solution
        lengths = self._penalty.norms(weights) / self._penalty.thresholds
        count = int(np.count_nonzero(lengths))
        if count > k:
            return count, float(-np.sort(lengths)[-k - 1] / alpha)
        margins = 1 - self._idle_scores(weights) / alpha
        margins = margins[margins > 1e-3 * NEAR]  # Copies of active blocks never enter.
        return count, float(margins[k - count]) if k - count < len(margins) else math.nan

    def _idle_scores(self, weights: Floats) -> Floats:
        """The scores of the blocks that are not in use, highest first."""
        scores = self._penalty.scores(self._correlations - weights @ self._gram)
        return np.sort(scores[self._penalty.norms(weights) == 0])[::-1]


def _secant(margins: list[Margin]) -> float:
    """The alpha at which the line through the last two margins is zero. NaN if none is of use."""
    if len(margins) < 2:
        return math.nan
    (earlier, earlier_margin), (alpha, margin) = margins[-2:]
    if margin == earlier_margin or abs(alpha - earlier) > LINEAR * earlier:
        return math.nan
    return alpha - margin * (alpha - earlier) / (margin - earlier_margin)
