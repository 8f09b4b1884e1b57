"""Automatic k on rows that are in no time order: shuffled, or sorted by the target."""

from collections.abc import Iterator

import numpy as np

import foglasso
from benchmarks.report import table
from benchmarks.selection_tables import DATA, public_set
from benchmarks.sizing_cases import FIRST_SEED
from foglasso.solver.arrays import Floats, Indices

RUNS, ROWS, WIDTH, PLANTED = 40, 300, 1000, 4
CLASS_TABLES = ("iris", "wine", "breast_wdbc", "ionosphere", "sonar", "arcene", "gas_drift")
FOLDS = 4


def generated(seed: int, *, classes: bool, effect: float) -> tuple[Floats, Floats | Indices]:
    """The first few columns add to a number, or each marks one class by 2 standard deviations."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((ROWS, WIDTH))
    if not classes:
        return X, effect * X[:, :PLANTED].sum(axis=1) + rng.standard_normal(ROWS)
    labels = rng.integers(PLANTED, size=ROWS)
    X[np.arange(ROWS), labels] += 2 * effect
    return X, labels


def generated_rows() -> Iterator[list[object]]:
    def picks(seed: int, classes: bool, in_order: bool, effect: float) -> set[int]:
        X, y = generated(seed, classes=classes, effect=effect)
        rows = np.argsort(y, kind="stable") if in_order else slice(None)
        return set(foglasso.select(X[rows], y[rows], classes=classes).indices)

    seeds = range(FIRST_SEED, FIRST_SEED + RUNS)
    for name, classes in (("A number", False), (f"{PLANTED} classes", True)):
        for order, in_order in (("shuffled", False), ("sorted", True)):
            related = [picks(seed, classes, in_order, 1) for seed in seeds]
            yield [
                f"{name}, {order}",
                sum(found >= set(range(PLANTED)) for found in related),
                f"{np.median([len(found) for found in related]):g}",
                sum(not picks(seed, classes, in_order, 0) for seed in seeds),
            ]


def accuracy(name: str, *, in_order: bool, k: int | None = None) -> str:
    """The share of rows that are classed rightly when left out, and the median size."""
    frame = public_set(name).sample(frac=1, random_state=FIRST_SEED)
    y, X = frame.pop("target").to_numpy(str), frame.to_numpy(float)
    right, sizes = 0, []
    for fold in range(FOLDS):
        left_out = np.arange(len(y)) % FOLDS == fold
        rows = np.flatnonzero(~left_out)
        rows = rows[np.argsort(y[rows], kind="stable")] if in_order else rows
        result = foglasso.select(X[rows], y[rows], k=k and min(k, X.shape[1]))
        right += np.count_nonzero(result.predict(X[left_out]) == y[left_out])
        sizes.append(len(result.indices))
    return f"{right / len(y):.2f} ({np.median(sizes):g})"


def real_rows() -> Iterator[list[object]]:
    for name in CLASS_TABLES:
        automatic = [accuracy(name, in_order=in_order) for in_order in (False, True)]
        yield [name, *automatic, accuracy(name, in_order=False, k=10)]


def main() -> None:
    header = [f"Of {RUNS} runs", "All planted found", "Median k", "Empty when unrelated"]
    table(header, generated_rows())
    if DATA.exists():
        table(["Accuracy (k)", "Shuffled", "Sorted by class", "k = 10"], real_rows())
