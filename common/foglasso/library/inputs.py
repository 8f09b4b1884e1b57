"""Turn what a caller has into a table and its shards, or say what is wrong with it."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foglasso.errors import InputError
from foglasso.solver.arrays import Indices


def names_of(X: Any) -> tuple[str, ...] | None:
    """The column names of a pandas or Polars DataFrame, or of an Arrow table."""
    names = getattr(X, "column_names", None) if hasattr(type(X), "column_names") else None
    names = getattr(X, "columns", None) if names is None else names
    return None if names is None else tuple(str(name) for name in names)


def as_table(X: Any) -> Any:
    """A (rows, columns) array of real numbers, or a sparse matrix. It may share memory with `X`."""
    sparse = hasattr(type(X), "tocsc")
    table: Any = X if sparse else as_numbers(X, "X")
    check_shape(table.shape)
    if not sparse:
        return table
    if table.dtype.kind == "c":
        raise InputError("X holds complex numbers")
    if table.format != "csc" or table.dtype != np.float64 or not table.has_canonical_format:
        table = table.tocsc().astype(np.float64)
        table.sum_duplicates()
    return table


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse what is no table, or an empty one."""
    if len(shape) != 2:
        raise InputError(f"X must be a table of rows and columns, but its shape is {shape}")
    if 0 in shape:
        raise InputError(f"X is empty: its shape is {shape}")


def first_infinite(table: Any) -> int | None:
    """The first column that holds an infinity."""
    columns = (abs(table) == np.inf).nonzero()[1]
    return int(columns.min()) if len(columns) else None


def cut(width: int, shards: int, groups: ArrayLike | None) -> list[Indices]:
    """The columns of at most `shards` shards of about equal width. No group spans two."""
    shards = min(shards, width)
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


def is_missing(value: Any) -> bool:
    """None, NaN, or the NA of pandas, which is the one whose comparison with itself is itself."""
    same = value == value
    return value is None or not isinstance(same, bool | np.bool_) or not same


def as_numbers(values: Any, what: str) -> NDArray[Any]:
    """An array of real numbers, with NaN for missing. `what` is its name in an error."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, as_numbers(values.data, what))
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {what} differ in length") from None
    if array.dtype.kind in "biuf":
        return array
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
        return [np.nan if is_missing(value) else float(value) for value in column]
