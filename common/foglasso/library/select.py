"""`foglasso.select`: check what is asked, plan the work, and run it."""

from typing import Any

import numpy as np

from foglasso.errors import InputError
from foglasso.extras import require
from foglasso.library.by_columns import by_columns
from foglasso.library.by_rows import by_chunks, by_rows
from foglasso.library.inputs import as_table, names_of
from foglasso.library.named import PerColumn
from foglasso.library.planning import Split, plan
from foglasso.library.problem import Problem
from foglasso.library.result import Result
from foglasso.library.targets import as_target, holds_classes
from foglasso.rounds.options import Mode


def select(
    X: Any,
    y: Any,
    *,
    k: int | None = None,
    alpha: float | None = None,
    shards: int | None = None,
    mode: Mode = "exact",
    l1_ratio: float = 1.0,
    groups: PerColumn = None,
    costs: PerColumn = None,
    classes: bool | None = None,
    refit: float = 0.5,
    client: Any = None,
    split: Split | None = None,
    path: bool = False,
) -> Result:
    """Select the columns of `X` that best explain `y`, by the Lasso.

    The weights minimise `|y - Zw|^2 / (2n) + alpha * |w|_1`, where `Z` is `X` with each column
    centred and divided by its standard deviation, and `y` is centred.

    Args:
        X: An array, DataFrame, sparse matrix or Dask array. A missing cell takes its column's mean.
        y: Numbers, several columns of numbers, or class labels. Rows without are left out.
        k: How many columns, or groups, to select. With neither `k` nor `alpha`, as many as
            predict held-out rows best, and none if the target is unrelated to the columns.
        alpha: The penalty, instead of `k`.
        shards: Into how many shards to cut the columns. By default, whatever should be quickest.
        mode: "exact" proves its answer. "one-shot" is the paper's algorithm, which may not.
            "pruned" drops the least useful of a proved shortlist of `3 * k`.
        l1_ratio: Below 1, the elastic net.
        groups: A label for each column. Columns with the same label are selected together.
        costs: A positive number for each column, which multiplies its penalty.
            Either may be a mapping from names; the other columns then stand alone, at cost 1.
        classes: Whether `y` holds class labels. By default, when it is text, categorical,
            or three or more integer codes that start at 0 or 1 and go no higher than 10.
        refit: How far `coef` lies from the penalised weights towards least squares.
        client: A `distributed.Client`, whose workers then keep the shards.
        split: What to divide: "columns" into shards, "rows" into chunks that are summed, or the
            matrix "products" of one LARS. By default, whatever should be quickest.
        path: Whether to trace the solutions at higher alphas too, as `Result.path`.

    Raises:
        InputError: The data or an option cannot be used.
    """
    names, is_lazy = names_of(X), hasattr(type(X), "__dask_graph__")
    terms: dict[str, Any] = {"k": k, "alpha": alpha, "mode": mode, "l1_ratio": l1_ratio}
    terms |= {"refit": refit, "groups": groups, "costs": costs, "path": path}
    if is_lazy:
        return _select_lazy(X, y, names, terms, classes, shards, split, client)
    table = as_table(X)
    problem = Problem.checked(table.shape, names, **terms)
    y = y.compute() if hasattr(type(y), "__dask_graph__") else y
    classes = holds_classes(y) if classes is None else classes
    stored = None if isinstance(table, np.ndarray) else table.nnz
    split, shards = plan(problem, split, shards, threads=_threads(client), stored=stored)
    if split == "rows":
        return by_chunks(problem, [(table, y)], classes, shards)
    target, labels = as_target(y, problem.rows, classes)
    return by_columns(problem, table, target, labels, shards, client, products=split == "products")


def _select_lazy(
    X: Any,
    y: Any,
    names: tuple[str, ...] | None,
    terms: dict[str, Any],
    classes: bool | None,
    shards: int | None,
    split: Split | None,
    client: Any,
) -> Result:
    """The same steps on a Dask collection, of which this process sees only what it fetches."""
    require("distributed", "dask", "a Dask array")
    from foglasso.library import lazy

    client = client or lazy.default_client()
    threads = _threads(client)
    with lazy.computing_on(client):
        table = lazy.as_lazy_table(X)
        problem = Problem.checked(table.shape, names, **terms)
        y, classes = lazy.as_lazy_target(y, classes)
        split, shards = plan(problem, split, shards, threads=threads, lazy=True)
        if split == "rows":
            return by_rows(problem, lazy.summarise_chunks(table, y, problem, classes), shards)
        target, labels = as_target(np.asarray(y), problem.rows, classes)
        products = split == "products"
        return by_columns(problem, table, target, labels, shards, client, products=products)


def _threads(client: Any) -> int:
    """How many threads the client's workers have in all, or 0 without a client."""
    if client is None:
        return 0
    if not hasattr(client, "scatter"):
        raise InputError(f"client must be a distributed.Client, not {type(client).__name__}")
    from foglasso.library.cluster import threads

    return sum(threads(client).values())
