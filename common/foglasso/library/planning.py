"""How to divide the work when the caller does not say: by a model of what each way costs.

`python -m benchmarks.shards` tests the choices. Only the constants' ratios matter, and a wrong
choice costs time alone, except in one-shot mode, whose answer depends on the shards.
"""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np

from foglasso.errors import InputError
from foglasso.library.problem import Problem

Split: TypeAlias = Literal["columns", "rows", "products"]

# Seconds on one thread.
SCAN = 1.5e-9  # For each cell of a shard, over all the rounds.
FETCH = 4e-9  # For each cell of a column that is fetched and standardised.
COPY = 1.5e-9  # For each cell of a chunk of rows.
MULTIPLY = 0.025e-9  # For each product in a Gram matrix.
FACTOR = 0.25e-9  # Times the cube of the width, to make the stand-in.
SET_UP = 300e-6  # To sum any rows at all.
VISIT = 150e-6  # For each shard in this process, over all the rounds.
TASK = 20e-3  # For each shard on a worker, over all the rounds.

MAX_SUMMED = 4096  # Columns. The moments of so many take a gigabyte while they merge.
SHARD_CELLS = 1 << 25  # 256 MB. A worker must hold a shard twice while it receives or joins it.


def plan(
    problem: Problem,
    split: Split | None,
    shards: int | None,
    *,
    threads: int = 0,
    stored: int | None = None,
    lazy: bool = False,
) -> tuple[Split, int]:
    """The split and the number of shards, where the caller left them open.

    `threads` is the workers' total, or 0 for none. `stored` is the number of cells that a sparse
    table stores. A `lazy` table is not in memory, and had better not be brought there.
    """
    _check(problem, split, shards)
    if split is None:
        fixed = shards is not None or stored is not None
        split = "rows" if not fixed and _suits_rows(problem, threads * lazy, lazy) else "columns"
    if split == "rows":
        return split, int(shards or 1)
    cells = problem.rows * problem.width if stored is None else stored
    return split, int(shards or _best_shards(cells, threads))


def shard_seconds(cells: int, shards: int, threads: int) -> float:
    """The shards' part of the rounds: the busiest thread's scanning, and a toll for each shard."""
    waves = math.ceil(shards / max(threads, 1))
    return SCAN * cells * waves / shards + (TASK if threads else VISIT) * shards


def _best_shards(cells: int, threads: int) -> int:
    if not threads:
        return 1  # Taken in turn, shards share no work and only add their tolls.
    fewest = math.ceil(cells / SHARD_CELLS) or 1
    return min(range(fewest, fewest + threads), key=lambda K: shard_seconds(cells, K, threads))


def _suits_rows(problem: Problem, threads: int, lazy: bool) -> bool:
    """Rows are summed where they are, so only a lazy table's choice depends on the workers."""
    rows, width = problem.rows, problem.width
    cells = rows * width
    if width > MAX_SUMMED or rows < 8 * width:
        return False
    if lazy and cells > SHARD_CELLS and not threads:
        return True
    if problem.automatic and not (lazy and cells > SHARD_CELLS):
        return False  # All the rows choose k better than a sample does.
    held = min(width, 2 * (problem.options.k or 20) + 24)
    columns = shard_seconds(cells, _best_shards(cells, threads), threads)
    columns += rows * held * (FETCH + MULTIPLY * held)
    summing = cells * (COPY + MULTIPLY * width) / max(threads, 1)
    return SET_UP + summing + FACTOR * width**3 < columns


def _check(problem: Problem, split: Split | None, shards: int | None) -> None:
    whole = isinstance(shards, int | np.integer) and not isinstance(shards, bool)
    if shards is not None and not (whole and shards >= 1):
        raise InputError(f"shards must be a whole number of at least 1, not {shards!r}")
    if split is not None and split not in get_args(Split):
        raise InputError(f"split must be 'columns', 'rows' or 'products', not {split!r}")
    if split == "rows" and problem.width > MAX_SUMMED:
        raise InputError(f"split 'rows' takes at most {MAX_SUMMED} columns, not {problem.width}")
