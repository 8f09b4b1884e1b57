"""`foglasso.select`: the rounds, on a table in this process."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foglasso.errors import InputError
from foglasso.library.inputs import as_groups, as_table, as_target, names_of, split
from foglasso.library.result import Result
from foglasso.rounds.drive import drive, in_turn
from foglasso.rounds.options import Mode, Options
from foglasso.rounds.shard import Shard, checked_costs
from foglasso.selecting import run
from foglasso.solver.arrays import Indices
from foglasso.solver.standardise import InfiniteColumn


def select(
    X: Any,
    y: Any,
    *,
    k: int | None = None,
    alpha: float | None = None,
    shards: int | None = None,
    mode: Mode = "exact",
    l1_ratio: float = 1.0,
    groups: ArrayLike | None = None,
    costs: ArrayLike | None = None,
    classes: bool | None = None,
    refit: float = 0.5,
) -> Result:
    """Select the columns of `X` that best explain `y`, by the Lasso.

    The weights minimise `|y - Zw|^2 / (2n) + alpha * |w|_1`, where `Z` is `X` with each column
    centred and divided by its standard deviation, and `y` is centred.

    Args:
        X: An array, DataFrame or sparse matrix. A missing cell takes its column's mean.
        y: Numbers, several columns of numbers, or class labels. Rows without are left out.
        k: How many columns, or groups, to select. With neither `k` nor `alpha`, as many as
            predict held-out rows best, and none if the target is unrelated to the columns.
        alpha: The penalty, instead of `k`.
        shards: Into how many shards to cut the columns.
        mode: "exact" proves its answer. "one-shot" is the paper's algorithm, which may not.
            "pruned" drops the least useful of a proved shortlist of `3 * k`.
        l1_ratio: Below 1, the elastic net.
        groups: A label for each column. Columns with the same label are selected together.
        costs: A positive number for each column, which multiplies its penalty.
        classes: Whether `y` holds class labels. By default, when it is text or categorical.
        refit: How far `coef` lies from the penalised weights towards least squares.

    Raises:
        InputError: The data or an option cannot be used.
    """
    options = Options.checked(k=k, alpha=alpha, mode=mode, l1_ratio=l1_ratio, refit=refit)
    table, names = as_table(X), names_of(X)
    rows, width = table.shape
    target, labels = as_target(y, rows, classes)
    prices = None if costs is None else checked_costs(costs, width)
    blocks = None if groups is None else as_groups(groups, width)
    choices = width if blocks is None else int(blocks.max()) + 1
    if options.k is not None and options.k > choices:
        kind = "columns" if blocks is None else "groups"
        raise InputError(f"k is {options.k}, but X has only {choices} {kind}")

    parts = split(width, 1 if shards is None else shards, blocks)
    fleet = {
        str(number): Shard(
            _columns(table, part),
            costs=None if prices is None else prices[part],
            groups=None if blocks is None else blocks[part],
        )
        for number, part in enumerate(parts)
    }
    widths = {name: shard.width for name, shard in fleet.items()}
    try:
        found = drive(run(target, widths, options, metered=False), in_turn(fleet))
    except InfiniteColumn:
        index = int(np.min((abs(table) == np.inf).nonzero()[1]))
        name = index if names is None else repr(names[index])
        raise InputError(f"column {name} of X holds an infinity; use NaN for missing") from None

    indices, twins = (
        np.array([parts[int(shard)][index] for shard, index in columns], np.intp)
        for columns in (found.columns, found.twins)
    )
    return Result(
        indices=indices,
        names=None if names is None else tuple(names[index] for index in indices),
        weights=found.weights,
        coef=found.coef,
        intercept=found.intercept,
        alpha=found.alpha,
        certified=found.certified,
        shortlist_certified=found.shortlist_certified,
        r2=found.r2,
        note=found.note,
        classes=labels,
        twins=twins,
        rows=found.rows,
        width=width,
        shards=len(parts),
        rounds=found.rounds,
        fetched=found.fetched,
        means=found.means,
    )


def _columns(table: Any, part: Indices) -> Any:
    """These columns of the table: a view, where they lie side by side."""
    if len(part) == table.shape[1]:
        return table
    start, stop = part[0], part[-1] + 1
    return table[:, start:stop] if stop - start == len(part) else table[:, part]
