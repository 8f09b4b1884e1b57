"""How a shard picks among its columns: by a local Lasso of the vector."""

import numpy as np

from foglasso.solver.arrays import Floats, Indices, largest
from foglasso.solver.penalty import Penalty
from foglasso.solver.table import Table
from foglasso.solver.working_set import WorkingSet


def local_lasso(
    table: Table,
    penalty: Penalty,
    vector: Floats,
    scores: Floats,
    count: int,
    threshold: float,
    *,
    thorough: bool,
) -> tuple[Indices, Floats]:
    """At most `count` blocks, best first, and the score that each has beside the others.

    The best scores alone would be copies of one signal; the Lasso takes one of each. It runs on
    a shortlist, which a `thorough` search extends until no other block could enter. Blocks whose
    score is negative take no part.
    """
    working = WorkingSet(vector)
    columns = np.empty(0, np.intp)
    barred = scores < 0
    shortlist = largest(scores, 4 * count + 16, above=threshold)
    while True:
        new = penalty.columns_of(shortlist)
        barred[shortlist] = True
        columns = np.concatenate([columns, new])
        working.add(table.standardised(new))
        local = penalty.subset(columns)
        residual = working.solve(local, count, threshold)
        alpha, weights = working.solution
        if not thorough:
            break
        scores = np.where(barred, -1.0, penalty.scores(table.correlate(residual)))
        shortlist = largest(scores, len(columns), above=alpha * (1 + 1e-9))
        if not len(shortlist):
            break
    strengths = local.norms(weights) / local.thresholds
    chosen = largest(strengths, count, above=0.0)
    return penalty.block_of[columns[local.first[chosen]]], alpha + strengths[chosen]
