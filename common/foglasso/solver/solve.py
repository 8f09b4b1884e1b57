"""Solve a penalised regression from its Gram matrix, at an alpha or for k blocks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from foglasso.solver.arrays import Floats
from foglasso.solver.descent import descend
from foglasso.solver.lars import FLOOR, Knot, lars, stop_at
from foglasso.solver.leap import leap
from foglasso.solver.penalty import Penalty

NEAR = 1e-6  # On a curved path, a block this close to alpha, relatively, is "about to enter".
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
    if not is_straight(correlations, penalty):
        return _CurvedPath(gram, correlations, penalty, k).search(alpha, hint)
    if not len(gram):
        return Solution(alpha, correlations)
    # Dividing each column by its cost turns a weighted Lasso into a plain one.
    costs, first = penalty.costs, correlations[0] / penalty.costs
    if (costs != 1).any():
        gram = gram / np.outer(costs, costs)
    near = Knot(hint.alpha, hint.weights[0]) if hint else Knot(0.0, np.zeros(len(gram)))
    knot, arrived = leap(gram, first, k, alpha, near)
    if knot is None or not arrived:
        knot = stop_at(lars(first, gram.__getitem__, alpha, start=knot), k)
    return Solution(knot.alpha, (knot.weights / costs)[None])


def is_straight(correlations: Floats, penalty: Penalty) -> bool:
    """Whether the path is made of straight segments, so that LARS can follow it."""
    return len(correlations) == 1 and penalty.l1_ratio == 1 and not penalty.grouped


def knots(gram: Floats, correlations: Floats, penalty: Penalty, alpha: float) -> Iterator[Knot]:
    """A straight path, with each column divided by its cost, which makes the Lasso a plain one."""
    costs = penalty.costs
    return lars(correlations[0] / costs, lambda j: gram[j] / (costs * costs[j]), alpha)


class _Trial(NamedTuple):
    solution: Solution
    blocks: int
    margin: float
    """How far above the score of block k + 1 alpha is."""


class _CurvedPath:
    """A search along a path that must be solved afresh at each alpha."""

    def __init__(self, gram: Floats, correlations: Floats, penalty: Penalty, k: int | None) -> None:
        self._gram, self._correlations, self._penalty = gram, correlations, penalty
        self._k = len(penalty.first) if k is None else min(k, len(penalty.first))

    def search(self, alpha: float, hint: Solution | None) -> Solution:
        """Step down until there are too many blocks, then close in on the alpha between."""
        top = float(self._penalty.scores(self._correlations).max(initial=0.0))
        end = max(alpha, FLOOR * top)
        latest = Solution(max(top, end), np.zeros(self._correlations.shape))
        if top <= end:
            return latest
        high = higher = self._judge(latest)
        low = 0.0
        guess = top / 2
        if hint is not None and end <= hint.alpha < top:
            latest, guess = hint, hint.alpha
        for _ in range(MAX_TRIALS):
            guess = max(guess, end)
            weights = descend(self._gram, self._correlations, self._penalty, guess, latest.weights)
            latest = Solution(guess, weights)
            trial = self._judge(latest)
            if trial.blocks > self._k:
                low = guess
            else:
                high, higher = trial, high
            upper = high.solution.alpha
            arrived = high.blocks == self._k and high.margin <= NEAR * upper
            if arrived or upper == end or upper - low <= NEAR * upper:
                break
            guess = self._next_alpha(low, high, higher)
        return high.solution

    def _judge(self, solution: Solution) -> _Trial:
        alpha, weights = solution
        idle = self._penalty.norms(weights) == 0
        blocks = len(idle) - np.count_nonzero(idle)
        margins = alpha - self._penalty.scores(self._correlations - weights @ self._gram)[idle]
        margins = np.sort(margins[margins > 1e-3 * NEAR * alpha])  # Copies of active blocks aside.
        to_come = self._k - blocks
        margin = margins[to_come] if 0 <= to_come < len(margins) else np.inf
        return _Trial(solution, int(blocks), float(margin))

    def _next_alpha(self, low: float, high: _Trial, higher: _Trial) -> float:
        """Where the margin's secant reaches zero, if that lies in the bracket."""
        upper = high.solution.alpha
        if high.margin < higher.margin < np.inf:
            slope = (higher.margin - high.margin) / (higher.solution.alpha - upper)
            guess = upper - (high.margin - NEAR * upper / 2) / slope
            if max(low * (1 + NEAR / 2), upper / 2) < guess < upper * (1 - NEAR / 2):
                return guess
        if low == 0:
            return upper / (2 if high.margin < np.inf else 8)
        return low + (upper - low) * (0.25 if high.blocks == self._k else 0.5)
