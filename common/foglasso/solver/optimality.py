"""The optimality (KKT) conditions, checked apart from any solver."""

import numpy as np

from foglasso.solver.arrays import EPSILON, Floats
from foglasso.solver.penalty import Penalty

TOLERANCE = 1e-8  # The breach, as a fraction of alpha, that a certified solution may have.
LOOSEST = 1e-6  # With round-off added. Otherwise absurdly large weights would excuse themselves.


def breaches(penalty: Penalty, correlations: Floats, weights: Floats, alpha: float) -> Floats:
    """By how much each block misses the conditions, given its correlations with the residual.

    A block at zero may score up to alpha. Any other must score exactly alpha, in the direction
    of its weights.
    """
    lengths = penalty.norms(weights)
    at_zero = lengths == 0
    pull = alpha * penalty.thresholds / (lengths + at_zero)
    gradient = correlations - (pull[penalty.block_of] + penalty.ridge(alpha)) * weights
    return np.maximum(penalty.scores(gradient) - np.where(at_zero, alpha, 0.0), 0.0)


def round_off(penalty: Penalty, weights: Floats) -> Floats:
    """The breach that float64 can cause by itself, for each block of standardised columns."""
    return 16 * EPSILON * float(np.abs(weights).sum()) / penalty.thresholds


def is_optimal(penalty: Penalty, correlations: Floats, weights: Floats, alpha: float) -> bool:
    """Whether every block meets the conditions, as closely as float64 can tell."""
    allowed = np.minimum(TOLERANCE * alpha + round_off(penalty, weights), LOOSEST * alpha)
    return bool((breaches(penalty, correlations, weights, alpha) <= allowed).all())
