"""What is asked for, what a file holds, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Request:
    """The arguments of `read_table`, which describes them."""

    path: Path
    target: str | None
    missing: tuple[str, ...]
    keep: tuple[str, ...]
    decimal: str | None
    sheet: str | None


@dataclass(frozen=True)
class Sheet:
    """Uniquely named columns of cells, as saved. `place` says where a row stands in the file."""

    frame: pl.DataFrame
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    separator: str | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Numeric channels and a target, with an account of everything else in the file."""

    source: Path
    names: tuple[str, ...]
    """The channels: unique, and without the target."""
    values: Floats
    """Rows by channels. A missing cell is NaN, and no cell is infinite."""
    target_name: str | None
    target: NDArray[Any] | None
    """Floats with NaN for a missing cell, or objects: text labels, with None."""
    index: pl.DataFrame
    """The time and id columns, as the file has them."""
    left_out: dict[str, str]
    """Why each other column is no channel."""
    notes: tuple[str, ...]
    """What was skipped, assumed or read as missing, a sentence each."""
