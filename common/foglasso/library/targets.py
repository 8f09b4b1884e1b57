"""Turn a caller's `y` into numbers: as it is, or as a column for each class."""

from typing import Any

import numpy as np

from foglasso.errors import InputError
from foglasso.library.inputs import as_numbers, is_missing
from foglasso.rounds.protocol import MAX_TARGETS
from foglasso.solver.arrays import Floats, Indices

HIGHEST_CODE = 10  # Whole numbers that go higher are more often a count or a reading.
ROWS_PER_CODE = 4  # With fewer rows than this for each value, the values hardly repeat.


def holds_classes(y: Any) -> bool:
    """Whether `y` is text, categorical, or integers that look like the codes of classes."""
    if str(getattr(y, "dtype", "")) == "category":
        return True
    values = y if hasattr(y, "dask") else np.asarray(y)
    if values.dtype.kind in "iu" and values.size and values.shape[1:] in ((), (1,)):
        return bool(values.max() <= HIGHEST_CODE) and are_codes(np.unique(values), len(values))
    if values.dtype.kind == "O":
        return any(isinstance(value, str | bytes) for value in np.asarray(values).flat)
    return values.dtype.kind in "UST"


def are_codes(distinct: Any, rows: int) -> bool:
    """Whether these distinct values number three or more classes, from 0 or 1.

    Two values need no decision: their Lasso selects the same columns either way.
    """
    values = np.asarray(distinct)
    enough = 3 <= len(values) <= rows / ROWS_PER_CODE
    return bool(enough and np.isin(values, range(HIGHEST_CODE + 1)).all() and values.min() <= 1)


def read_target(y: Any, rows: int, classes: bool) -> tuple[Any, tuple[Any, ...] | None]:
    """Numbers with NaN for missing; or the classes' codes, with -1 for missing, and the labels.

    Labels go in order of first appearance, so that their spelling cannot change any arithmetic.
    """
    values = np.asarray(y)
    if values.ndim not in (1, 2) or len(values) != rows:
        raise InputError(f"X has {rows} rows, but the shape of y is {values.shape}")
    if not classes:
        numbers = as_numbers(y, "y").astype(np.float64, copy=False)
        return numbers[:, 0] if values.shape[1:] == (1,) else numbers, None
    if values.shape[1:] not in ((), (1,)):
        raise InputError(f"class labels must be one column, but the shape of y is {values.shape}")
    if isinstance(y, list | tuple):
        values = np.array(y, object)  # Otherwise a NaN among words would become a word.
    cells = values.ravel().tolist()
    code = dict.fromkeys(cells, -1)
    labels = tuple(label for label in code if not is_missing(label))
    check_classes(len(labels))
    code.update(zip(labels, range(len(labels)), strict=True))
    return np.fromiter(map(code.__getitem__, cells), np.intp, rows), labels


def as_target(y: Any, rows: int, classes: bool) -> tuple[Floats, tuple[Any, ...] | None]:
    """The target for the rounds, and any labels. Two classes are one column: 1 for the second."""
    values, labels = read_target(y, rows, classes)
    if labels is None:
        return values, None
    return one_hot(values, len(labels)) if len(labels) > 2 else one_hot(values, 2)[:, 1], labels


def one_hot(codes: Indices, count: int) -> Floats:
    """(rows, count) zeros with a 1 at each row's code, or NaN where that is missing."""
    hot: Floats = (np.arange(count)[:, None] == codes).astype(np.float64)
    hot[:, codes < 0] = np.nan
    return hot.T


def check_classes(count: int) -> None:
    """Refuse so many labels that they can hardly be classes."""
    if count > MAX_TARGETS:
        raise InputError(f"the target has {count} labels; at most {MAX_TARGETS} classes work")
