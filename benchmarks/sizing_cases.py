"""Windows to select on, each with the later rows that judge the selection."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import foglasso
from benchmarks.selection_tables import public_set
from benchmarks.sizing_series import series
from foglasso.solver.arrays import Floats
from foglasso_simulator.plant import Plant

FIRST_SEED = 1000  # Lower seeds, and even columns as targets, are for working on the method.
LATER = 1000  # Rows that judge a generated case.


class Score(NamedTuple):
    size: int
    found: int
    """How many of the planted channels are selected."""
    r2: float


class Case(NamedTuple):
    """The first `rows` rows are the window."""

    X: Floats
    y: Floats
    rows: int
    planted: frozenset[int] = frozenset()

    def score(self, **options: Any) -> Score:
        result = foglasso.select(self.X[: self.rows], self.y[: self.rows], classes=False, **options)
        later = self.y[self.rows :]
        error = np.nanmean((later - result.predict(self.X[self.rows :])) ** 2)
        found = self.planted.intersection(result.indices)
        return Score(len(result.indices), len(found), float(1 - error / np.nanvar(later)))


def plants(count: int, rows: int, **plant: Any) -> Iterator[Case]:
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        source = Plant(seed=seed, **plant)
        cells = source.rows(rows + LATER)
        drivers = frozenset(source.channels.index(name) - 1 for name in source.drivers)
        yield Case(cells[:, 1:], cells[:, 0], rows, drivers)


def sums(count: int, rows: int, kind: str, planted: int = 5) -> Iterator[Case]:
    """Of 1,000 independent channels, a few add up to the target, with 20% noise."""
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        rng = np.random.default_rng(seed)
        X = series(kind, rows + LATER, 1000, rng)
        spreads = X[:rows].std(axis=0)
        drivers = rng.choice(np.flatnonzero(spreads), planted, replace=False)
        y = X[:, drivers] @ (rng.choice([-1, 1], planted) / spreads[drivers])
        y += 0.2 * y[:rows].std() * rng.standard_normal(len(y))
        yield Case(X, y, rows, frozenset(drivers.tolist()))


def windows(name: str, rows: int, each: int) -> Iterator[Case]:
    """Every odd column as the target of `each` random windows, if it moves and is half there."""
    table, rng = public_set(name).to_numpy(float), np.random.default_rng(FIRST_SEED)
    for column in range(1, table.shape[1], 2):
        for start in rng.integers(len(table) - 2 * rows + 1, size=each):
            cells = table[start : start + 2 * rows]
            halves = cells[:, column].reshape(2, rows)
            if np.isfinite(halves).mean(axis=1).min() >= 0.5 and np.nanstd(halves, axis=1).all():
                yield Case(np.delete(cells, column, axis=1), cells[:, column], rows)
