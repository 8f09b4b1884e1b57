"""Mode `pruned`: a certified shortlist, from which the least useful channels are dropped.

Where channels share strong factors, the Lasso's first picks are proxies for those factors, and
the real drivers enter later. Once the drivers are there, least squares has no use for a proxy.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foglasso.rounds.held import Held
from foglasso.rounds.search import OutOfTime, Rounds, Search
from foglasso.rounds.selection import Selection, refit, too_few
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.solve import Solution
from foglasso.solver.working_set import WorkingSet

SURPLUS = 3  # The shortlist has so many times k.
RIDGE = 1e-9  # Keeps the Gram matrix of duplicates invertible, and makes a duplicate cheap to drop.


def least_squares(working: WorkingSet, places: Indices) -> Floats:
    """The (targets, places) weights that fit best on these columns alone."""
    correlations = working.correlations[:, places]
    return refit(working.gram[places][:, places], correlations, np.zeros(correlations.shape), 1.0)


def fitted(working: WorkingSet, places: Indices) -> Floats:
    """The same weights among zeros for all the other columns."""
    weights = np.zeros(working.correlations.shape)
    weights[:, places] = least_squares(working, places)
    return weights


def eliminate(held: Held, places: Indices) -> Iterator[Indices]:
    """These held columns, then ever fewer, each time without the block that is missed least."""
    working, penalty = held.working, held.penalty
    inverse = np.linalg.inv(working.gram[places][:, places] + RIDGE * np.eye(len(places)))
    while len(places):
        yield places
        weights, blocks = working.correlations[:, places] @ inverse, penalty.block_of[places]
        if penalty.grouped:
            losses = np.empty(len(places))
            for own in (blocks == block for block in np.unique(blocks)):
                part = weights[:, own].T
                losses[own] = np.vdot(part, np.linalg.solve(inverse[own][:, own], part))
        else:
            losses = (weights * weights).sum(axis=0) / inverse.diagonal()
        out = blocks == blocks[np.argmin(losses / penalty.thresholds[blocks] ** 2)]
        link = inverse[out][:, ~out]
        inverse = inverse[~out][:, ~out] - link.T @ np.linalg.solve(inverse[out][:, out], link)
        places = places[~out]


def pruned(search: Search, k: int, at_least: int = 0) -> Rounds[Selection]:
    """`k` blocks by least squares, out of a shortlist of `SURPLUS * k` or `at_least` blocks."""
    rows = search.target.centred.shape[1]
    cut_short = False
    try:
        yield from search.settle(max(min(SURPLUS * k, rows // 2), k, at_least))
    except OutOfTime:
        cut_short = True
    shortlist = search.selection(cut_short)
    held = search.held
    places = np.flatnonzero(held.working.solution.weights.any(axis=0))
    places = next((few for few in eliminate(held, places) if held.penalty.count(few) <= k), places)
    held.working.solution = Solution(shortlist.alpha, fitted(held.working, places))
    count = held.penalty.count(places)
    note = f"Pruned by least squares from a certified shortlist of {len(shortlist.columns)}."
    if not shortlist.certified or not count:
        note = shortlist.note or note
    elif count < k:
        note = too_few(count, k, "candidates")
    return replace(
        search.selection(), certified=False, shortlist_certified=shortlist.certified, note=note
    )
