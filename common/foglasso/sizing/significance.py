"""What the fitted rows themselves say about a size, which matters when few can be held out."""

import math

import numpy as np

from foglasso.sizing.pruning import least_squares
from foglasso.sizing.validation import path
from foglasso.solver.arrays import Indices, rms
from foglasso.solver.penalty import Penalty
from foglasso.solver.series import quick_memory, slow_memory
from foglasso.solver.working_set import WorkingSet

PERFECT = 1e-9  # Of the target's variance. What is left below this is round-off.


def misfit(working: WorkingSet, places: Indices) -> float:
    """The share of the target's variance that least squares on these columns leaves."""
    explained = np.vdot(least_squares(working, places), working.correlations[:, places])
    return max(1 - float(explained) / rms(working.target) ** 2, PERFECT)


def significant(working: WorkingSet, penalty: Penalty, most: int, width: int) -> Indices:
    """The columns, of up to `most` blocks on the path, that the extended BIC prefers.

    It counts only as many rows as the residual is worth, so on slow series it keeps too few.
    That makes it a floor. `width` is the number of columns that there were to choose from.
    """
    working.solve(penalty, most, 0.0)
    subsets = [np.empty(0, np.intp), *path(working, penalty)]
    left = working.target - least_squares(working, subsets[-1]) @ working.columns[subsets[-1]]
    targets, rows = left.shape
    worth = rows / np.maximum(quick_memory(left), slow_memory(left)).mean()

    def criterion(places: Indices) -> float:
        search = 2 * penalty.count(places) * math.log(width)
        fit = targets * len(places) * math.log(rows)
        return float(targets * worth * math.log(misfit(working, places)) + fit + search)

    return min(subsets, key=criterion)
