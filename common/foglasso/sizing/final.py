"""From a size that was validated on some rows to a selection on all of them."""

import math

import numpy as np

from foglasso.rounds.search import Rounds, Search
from foglasso.sizing.pruning import fitted, least_squares
from foglasso.sizing.validation import Model, path
from foglasso.solver.arrays import Indices, rms
from foglasso.solver.series import quick_memory, slow_memory
from foglasso.solver.working_set import WorkingSet

MAX_K = 256  # Whoever needs more channels than this can say so.
BEYOND = 16  # How many sizes past the validated one are tried for significance.
AS_GOOD = 1.05  # The final selection may fit this much worse than the one that was validated.
RAISE, MAX_RAISES = 1.2, 3
PERFECT = 1e-9  # Of the target's variance. What is left below this is round-off.


def settle_on_all_rows(search: Search, chosen: Model, drivers: Indices, tried: int) -> Rounds[int]:
    """Settle at the chosen size, or above it if the rows demand that. Returns the size.

    `drivers` are held columns that ought to be in, and `tried` is the largest size validated.
    """
    working, penalty = search.held.working, search.held.penalty
    working.solve(penalty, tried if len(drivers) else min(chosen.size + BEYOND, tried), 0.0)
    subsets = [np.empty(0, np.intp), *path(working, penalty)]
    sure = _significant(search, subsets)
    covering = max(subsets, key=lambda places: np.isin(drivers, places).sum())
    drivers = np.intersect1d(drivers, covering)
    bar = AS_GOOD * min(_misfit(working, chosen.places), _misfit(working, sure))
    k = max(chosen.size, penalty.count(sure), penalty.count(covering))

    # Columns that are not yet held may enter first, so k may have to rise a little more.
    for raises in range(1 + MAX_RAISES):
        k = min(math.ceil(RAISE * k), MAX_K) if raises else k
        yield from search.settle(k)
        in_use = np.flatnonzero(working.solution.weights.any(axis=0))
        if np.isin(drivers, in_use).all() and _misfit(working, in_use) <= bar:
            break
    return k


def _misfit(working: WorkingSet, places: Indices) -> float:
    """The share of the target's variance that least squares on these columns leaves."""
    explained = np.vdot(least_squares(working, places), working.correlations[:, places])
    return max(1 - float(explained) / rms(working.target) ** 2, PERFECT)


def _significant(search: Search, subsets: list[Indices]) -> Indices:
    """The subset that the extended BIC prefers: a floor under k where few rows were held out.

    It counts only as many rows as the residual is worth, so on slow series it keeps too few.
    """
    working, penalty = search.held.working, search.held.penalty
    width = sum(peer.width for peer in search.peers.values())
    left = working.residual(fitted(working, subsets[-1]))
    targets, rows = left.shape
    worth = rows / np.maximum(quick_memory(left), slow_memory(left)).mean()

    def criterion(places: Indices) -> float:
        choice = 2 * penalty.count(places) * math.log(width)
        fit = targets * len(places) * math.log(rows)
        return float(targets * worth * math.log(_misfit(working, places)) + fit + choice)

    return min(subsets, key=criterion)
