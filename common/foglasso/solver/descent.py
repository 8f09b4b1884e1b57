"""Block coordinate descent, for the penalties whose paths are curved.

Sweeps let blocks in. On correlated columns they would need thousands of passes to settle the
weights, so Newton's method does that between sweeps.
"""

from contextlib import suppress

import numpy as np

from foglasso.solver.arrays import EPSILON, Floats, Indices, largest
from foglasso.solver.optimality import breaches, round_off
from foglasso.solver.penalty import Penalty

TOLERANCE = 1e-10  # Of alpha: well inside what a certificate allows.
MAX_SWEEPS = 200  # Each may double the active blocks. Past this, the result is not certified.
NEWTON_STEPS = 30  # Beyond one for each block that leaves.
STALLED = 1e-7  # This near the optimum, a step that gains nothing has met round-off.
GROWTH = 1e3  # Of the gains in one step. Along a flat valley, Newton's step has no bound.
DAMPING = 1e-12  # Keeps Newton's system solvable when blocks are copies of each other.


def descend(
    gram: Floats, correlations: Floats, penalty: Penalty, alpha: float, start: Floats
) -> Floats:
    """The weights that minimise the penalised squared error at `alpha`, starting from `start`."""
    weights = start.copy()
    for sweep in range(MAX_SWEEPS):
        left = correlations - weights @ gram
        breach = breaches(penalty, left, weights, alpha) - round_off(penalty, weights) / 2
        (active,) = penalty.norms(weights).nonzero()
        worst = largest(breach, max(len(active), 4), above=TOLERANCE * alpha)
        if not len(worst):
            break
        if sweep or not len(active):  # A start is usually near enough for Newton's method.
            _sweep(gram, correlations, penalty, alpha, weights, worst)
        columns = penalty.columns_of(penalty.norms(weights).nonzero()[0])
        if len(columns):
            newton = _Newton(
                gram[columns][:, columns], correlations[:, columns], penalty.subset(columns), alpha
            )
            with suppress(np.linalg.LinAlgError):  # Sweeps alone are slow, but cannot fail.
                weights[:, columns] = newton.settle(weights[:, columns])
    return weights


def _sweep(
    gram: Floats,
    correlations: Floats,
    penalty: Penalty,
    alpha: float,
    weights: Floats,
    blocks: Indices,
) -> None:
    """Give each block in turn a gradient step and a soft threshold, in place."""
    for block in blocks:
        columns = np.flatnonzero(penalty.block_of == block)
        rows = gram[columns]
        rows[np.arange(len(columns)), columns] += penalty.ridge(alpha)[columns]
        curvature = np.linalg.norm(rows[:, columns])  # At least the largest eigenvalue.
        aim = curvature * weights[:, columns] + correlations[:, columns] - weights @ rows.T
        length, threshold = np.linalg.norm(aim), alpha * penalty.thresholds[block]
        enters = length > threshold * (1 + TOLERANCE / 2)
        weights[:, columns] = aim * ((1 - threshold / length) / curvature) if enters else 0.0


def _steps(boundary: float) -> list[float]:
    """The whole step, then as far as the first gain that reaches zero, then ever less."""
    return [1.0] * int(boundary < 1) + [boundary * 0.5**halved for halved in range(12)]


class _Newton:
    """Newton's method on the active blocks, with one unknown for each, whatever its size.

    At the optimum a block's weights are its correlations with the residual times a *gain*,
    `|w| / threshold`. Given the gains, the weights are those of a ridge regression, and the
    objective is a smooth convex function of gains that are not negative.
    """

    def __init__(self, gram: Floats, correlations: Floats, penalty: Penalty, alpha: float) -> None:
        self._gram = gram + np.diag(penalty.ridge(alpha))
        self._correlations, self._penalty = correlations, penalty
        self._thresholds = alpha * penalty.thresholds
        self._floor = DAMPING * self._thresholds**2

    def settle(self, weights: Floats) -> Floats:
        """Better weights: the best on these blocks, unless one that left should return."""
        gains = self._penalty.norms(weights) / self._thresholds
        objective, left, system = self._evaluate(gains)
        before = np.inf
        for _ in range(NEWTON_STEPS + len(gains)):
            (free,) = gains.nonzero()
            excess = (self._penalty.norms(left) / self._thresholds - 1)[free]
            worst = np.abs(excess).max(initial=0.0)
            if worst <= TOLERANCE / 8 or before <= worst < STALLED:
                break
            before, change = worst, np.zeros(len(gains))
            change[free] = self._direction(left, system, free, excess)
            change /= max(1.0, change.max() / (GROWTH * gains.max()))
            for step in _steps(1 / max(1.0, (-change[free] / gains[free]).max())):
                trial = gains + step * change
                trial[trial <= 8 * EPSILON * gains] = 0.0
                outcome = self._evaluate(trial)
                if outcome[0] <= objective + 64 * EPSILON * abs(objective):
                    break
            else:
                break
            gains, (objective, left, system) = trial, outcome
        return left * gains[self._penalty.block_of]

    def _evaluate(self, gains: Floats) -> tuple[float, Floats, Floats]:
        """Twice the objective, the correlations with the residual, and the system they solve."""
        spread = gains[self._penalty.block_of]
        system = self._gram * spread
        system.flat[:: len(system) + 1] += 1.0
        left = np.asarray(np.linalg.solve(system, self._correlations.T).T, np.float64)
        fit = np.vdot(left * spread, self._correlations)
        return float(self._thresholds**2 @ gains - fit), left, system

    def _direction(self, left: Floats, system: Floats, free: Indices, excess: Floats) -> Floats:
        hessian = self._hessian(left, system)[free][:, free]
        hessian.flat[:: len(hessian) + 1] += DAMPING * (hessian.diagonal() + self._floor[free])
        # Aim at the root of `1 / score - 1 / alpha`, which is nearly linear in a block's gain.
        downhill = (self._thresholds[free] * (1 + excess)) ** 2 * excess
        return np.asarray(np.linalg.solve(hessian, downhill), np.float64)

    def _hessian(self, left: Floats, system: Floats) -> Floats:
        """With one target, pooling before the solve leaves a right-hand side for each block."""
        totals = self._penalty.totals
        if len(left) == 1:
            return totals(left.T * np.linalg.solve(system, totals(left.T * self._gram).T))
        return self._penalty.pool(np.linalg.solve(system, self._gram) * (left.T @ left))
