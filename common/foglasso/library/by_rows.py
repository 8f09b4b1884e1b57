"""Selection on a tall table, from the summary of its rows.

The Lasso depends on the rows only through their means and sums of products. A *stand-in* with
the same ones needs only twice as many rows as it has columns, and the rounds run on that.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from foglasso.library.by_columns import by_columns
from foglasso.library.problem import Problem
from foglasso.library.result import Result
from foglasso.library.summary import Summary, summarise
from foglasso.library.targets import as_target
from foglasso.rounds.target import Target
from foglasso.solver.arrays import EPSILON, Floats


def by_chunks(
    problem: Problem, chunks: Iterable[tuple[Any, Any]], classes: bool, shards: int
) -> Result:
    """Select in one pass over pairs of `X` and `y`, of which only one is held at a time."""
    summaries = (summarise(X, y, problem, classes, at) for at, (X, y) in enumerate(chunks))
    return by_rows(problem, sum(summaries, Summary(None, None, ())), shards)


def by_rows(problem: Problem, summary: Summary, shards: int) -> Result:
    """Select on the rows that were summarised, with the columns cut into `shards`."""
    moments, labels, width = summary.moments, summary.labels, problem.width
    if moments is None or moments.rows < 2:
        Target.of(np.array([np.nan, 0.0 if moments else np.nan]))  # It raises, and says why.
    assert moments is not None
    if labels is not None:
        targets = range(len(labels)) if len(labels) > 2 else [1]
        moments = moments.take(np.array([*range(width), *(width + code for code in targets)]))
    correlations, means, scales = moments.standardised()
    stand_in = _stand_in(correlations)
    table, target = stand_in[:, :width], stand_in[:, width:] * scales[width:]
    single = target.shape[1] == 1

    note = None
    if problem.automatic:
        size, note = _size_on_sample(problem, summary)
        top = problem.penalty.scores(correlations[width:, :width] * scales[width:, None]).max()
        asked = {"k": size} if size else {"alpha": float(top) * (1 + 1e-9), "mode": "exact"}
        problem = replace(problem, options=problem.options.model_copy(update=asked))
    found = by_columns(problem, table, target[:, 0] if single else target, labels, shards)

    coef = (found.coef.T / scales[found.indices]).T
    intercept = means[width:] - means[found.indices] @ coef
    return replace(
        found,
        coef=coef,
        intercept=float(intercept[0]) if single else intercept,
        means=means[found.indices],
        rows=moments.rows,
        split="rows",
        note=" ".join(filter(None, [note, found.note if found.indices.size else None]))
        if note
        else found.note,
    )


def _stand_in(correlations: Floats) -> Floats:
    """A few rows whose columns have mean zero, and this matrix as their covariance."""
    variances, directions = np.linalg.eigh(correlations)
    variances[variances < 4 * EPSILON * variances[-1]] = 0.0
    half = (directions * np.sqrt(len(variances) * variances)).T * (correlations.diagonal() > 0)
    return np.concatenate([half, -half])


def _size_on_sample(problem: Problem, summary: Summary) -> tuple[int, str]:
    """Choosing k takes held-out rows, which moments no longer have."""
    table, y = (np.concatenate(part) for part in zip(*summary.sample, strict=True))
    target, labels = as_target(y, len(y), summary.labels is not None)
    found = by_columns(replace(problem, path=False), table, target, labels, 1)
    size = len(np.unique(problem.penalty.block_of[found.indices]))
    note = f"k was chosen on a sample of {found.rows:,} rows."
    return size, f"{note} {found.note}" if not size and found.note else note
