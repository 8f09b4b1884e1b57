"""The outcome of the rounds."""

from dataclasses import dataclass

import numpy as np

from foglasso.rounds.held import Column
from foglasso.solver.arrays import Floats

TWIN = 0.999  # A column that correlates with the target more than this is the target in disguise.


@dataclass(frozen=True, eq=False)
class Selection:
    """The selected columns, by falling weight, and the model on them.

    With one target, `weights` and `coef` have one number for each column and `intercept` is a
    float. With several they are (columns, targets) and (targets,).
    """

    columns: tuple[Column, ...]
    weights: Floats
    """The penalised weights, on standardised columns."""
    coef: Floats
    intercept: float | Floats
    """`coef` and `intercept` predict the target from raw values."""
    means: Floats
    """What stands in for a missing cell of each column."""
    raw: tuple[Floats, ...]
    """Each column on all rows, with NaN where a cell is missing."""
    twins: tuple[Column, ...]
    """The selected columns that merely repeat the target."""
    alpha: float
    certified: bool
    """Whether the optimality conditions were proved on all shards but the `missing`."""
    r2: float
    """Of `coef` and `intercept`, on the rows that they were fitted to."""
    rows: int
    rounds: int
    fetched: int
    """How many columns the shards shipped."""
    missing: tuple[str, ...]
    note: str | None
    shortlist_certified: bool | None = None
    """In mode `pruned`, whether the Lasso that it pruned was certified."""


def too_few(count: int, k: int, kind: str) -> str:
    """The note on a short selection."""
    return f"Only {count} of {k} {kind} could be selected: the rest add nothing, or are tied."


def refit(gram: Floats, correlations: Floats, weights: Floats, share: float) -> Floats:
    """Weights that lie `share` of the way to least squares, or to its nearest solution."""
    damped = gram + 1e-12 * np.eye(len(gram))
    return weights + share * np.linalg.solve(damped, (correlations - weights @ gram).T).T
