"""Turn what a caller has into tables, targets and shards, or say what is wrong with it."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foglasso.errors import InputError
from foglasso.rounds.protocol import MAX_TARGETS
from foglasso.solver.arrays import Floats, Indices


def names_of(X: Any) -> tuple[str, ...] | None:
    """The column names of a pandas or Polars DataFrame, or of an Arrow table."""
    names = getattr(X, "column_names", None) if hasattr(type(X), "column_names") else None
    names = getattr(X, "columns", None) if names is None else names
    return None if names is None else tuple(str(name) for name in names)


def as_table(X: Any) -> Any:
    """A (rows, columns) float64 array, or a sparse matrix. It may share memory with `X`."""
    sparse = hasattr(type(X), "tocsc")
    table: Any = X if sparse else _as_numbers(X, "X")
    if table.ndim != 2:
        raise InputError(f"X must be a table of rows and columns, but its shape is {table.shape}")
    if 0 in table.shape:
        raise InputError(f"X is empty: its shape is {table.shape}")
    if not sparse:
        return table
    if table.dtype.kind == "c":
        raise InputError("X holds complex numbers")
    table = table.tocsc().astype(np.float64)
    table.sum_duplicates()
    return table


def as_target(y: Any, rows: int, classes: bool | None) -> tuple[Floats, tuple[Any, ...] | None]:
    """Numbers for the rounds, with NaN for missing, and the class labels if there are classes.

    Two classes become one column, which is 1 for the second. More become one column each.
    Labels go in order of first appearance, so that their spelling cannot change any arithmetic.
    """
    values = np.asarray(y)
    if values.ndim not in (1, 2) or len(values) != rows:
        raise InputError(f"X has {rows} rows, but the shape of y is {values.shape}")
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if classes is None:
        categorical = str(getattr(y, "dtype", "")) == "category"
        text = values.dtype.kind == "O" and any(isinstance(v, str | bytes) for v in values.flat)
        classes = categorical or text or values.dtype.kind in "UST"
    if not classes:
        return _as_numbers(y, "y").reshape(values.shape), None
    if values.ndim != 1:
        raise InputError(f"class labels must be one column, but the shape of y is {values.shape}")
    return _one_hot(list(y) if isinstance(y, list | tuple) else values.tolist())


def split(width: int, shards: int, groups: ArrayLike | None) -> list[Indices]:
    """The columns of at most `shards` shards of about equal width. No group spans two."""
    if isinstance(shards, bool) or not isinstance(shards, int | np.integer) or shards < 1:
        raise InputError(f"shards must be a whole number of at least 1, not {shards!r}")
    shards = min(int(shards), width)
    if groups is None:
        edges = [width * shard // shards for shard in range(shards + 1)]
        return [np.arange(start, stop) for start, stop in itertools.pairwise(edges)]
    sizes = np.bincount(np.asarray(groups))
    homes = ((np.cumsum(sizes) - sizes) * shards // width)[np.asarray(groups)]
    return [np.flatnonzero(homes == home) for home in np.unique(homes)]


def as_groups(groups: Any, width: int) -> Indices:
    """A group's number for each column, from any labels."""
    numbers: dict[Any, int] = {}
    try:
        numbered = np.array([numbers.setdefault(label, len(numbers)) for label in groups], np.intp)
    except TypeError:
        numbered = np.empty(0, np.intp)
    if len(numbered) != width:
        raise InputError(f"groups must be {width} labels, one for each column")
    return numbered


def _one_hot(labels: list[Any]) -> tuple[Floats, tuple[Any, ...]]:
    numbers: dict[Any, int] = {}
    codes = np.array(
        [-1 if _is_missing(label) else numbers.setdefault(label, len(numbers)) for label in labels]
    )
    if len(numbers) > MAX_TARGETS:
        raise InputError(
            f"y has {len(numbers)} different labels; at most {MAX_TARGETS} classes work"
        )
    hot = codes == 1 if len(numbers) <= 2 else codes[:, None] == np.arange(len(numbers))
    target = hot.astype(np.float64)
    target[codes < 0] = np.nan
    return target, tuple(numbers)


def _is_missing(value: Any) -> bool:
    """None, NaN, or the NA of pandas, which is the one whose comparison with itself is itself."""
    same = value == value
    return value is None or not isinstance(same, bool | np.bool_) or not same


def _as_numbers(values: Any, what: str) -> Floats:
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, _as_numbers(values.data, what))
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {what} differ in length") from None
    if array.dtype.kind in "biuf":
        return array.astype(np.float64, copy=False)
    if array.dtype.kind != "O" or array.ndim not in (1, 2):
        raise InputError(f"{what} must hold real numbers, not {array.dtype.name}")
    numbers = np.empty(array.shape, order="F")
    for index, (column, out) in enumerate(
        zip(np.atleast_2d(array.T), np.atleast_2d(numbers.T), strict=True)
    ):
        try:
            out[:] = _column_of_objects(column)
        except (TypeError, ValueError) as error:
            names = names_of(values)
            name = repr(names[index]) if names else index
            raise InputError(f"column {name} of {what} is not numeric: {error}") from None
    return numbers


def _column_of_objects(column: Any) -> Any:
    try:
        return column.astype(np.float64)
    except TypeError:
        return [np.nan if _is_missing(value) else float(value) for value in column]
