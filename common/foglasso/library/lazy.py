"""Dask arrays and DataFrames: tables that are computed a chunk at a time, where Dask sees fit."""

from contextlib import AbstractContextManager
from typing import Any

import dask
import dask.array as da
import numpy as np

from foglasso.errors import InputError
from foglasso.library.inputs import as_numbers, check_shape
from foglasso.library.problem import Problem
from foglasso.library.summary import Summary, summarise
from foglasso.library.targets import holds_classes


def default_client() -> Any:
    """The `distributed.Client` that Dask would use by itself, or None."""
    return getattr(dask.base.get_scheduler(), "__self__", None)


def computing_on(client: Any) -> AbstractContextManager[Any]:
    """Within this, whatever is computed goes to `client`, if there is one."""
    settings: AbstractContextManager[Any] = dask.config.set({"scheduler": client} if client else {})
    return settings


def _as_array(collection: Any) -> Any:
    """A Dask array whose chunks' sizes are known."""
    if not isinstance(collection, da.Array):
        return collection.to_dask_array(lengths=True)
    known = all(size == size for size in collection.shape)
    return collection if known else collection.copy().compute_chunk_sizes()


def as_lazy_table(X: Any) -> Any:
    """A two-dimensional Dask array."""
    table = _as_array(X)
    check_shape(table.shape)
    return table


def as_lazy_target(y: Any, classes: bool | None) -> tuple[Any, bool]:
    """A Dask or NumPy array, and whether it holds classes."""
    if not dask.is_dask_collection(y):
        classes = holds_classes(y) if classes is None else classes
        return np.array(y, object) if classes else as_numbers(y, "y"), classes
    if str(getattr(y, "dtype", "")) in ("category", "str", "string"):
        y, classes = y.astype(object), classes is not False
    y = _as_array(y)
    return y, holds_classes(y) if classes is None else classes


def summarise_chunks(table: Any, y: Any, problem: Problem, classes: bool) -> Summary:
    """The summary of all rows. Only summaries leave the workers."""
    if not dask.is_dask_collection(y):
        y = da.from_array(y, chunks=-1, name=False)
    if y.ndim not in (1, 2) or len(y) != len(table):
        raise InputError(f"X has {len(table)} rows, but the shape of y is {y.shape}")
    table = table.rechunk({1: -1})
    y = y.rechunk((table.chunks[0], *y.shape[1:]))
    terms = dask.delayed(problem, traverse=False)
    # Optimising each graph alone would compute twice what X and y share.
    chunks = zip(
        table.chunks[0], *(part.to_delayed(False).ravel() for part in (table, y)), strict=True
    )
    level = [
        dask.delayed(summarise)(X, target, terms, classes, at)
        for at, (rows, X, target) in enumerate(chunks)
        if rows
    ]
    while len(level) > 1:
        level = [sum(level[at + 1 : at + 2], level[at]) for at in range(0, len(level), 2)]
    summary: Summary = level[0].compute()
    return summary
