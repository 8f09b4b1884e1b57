"""The tables on which selection is timed: raw float64, with columns of any scale and offset."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tests.shared import SHARED

DATA = SHARED / "data"
SHAPES = [(500, 250), (1000, 2000), (200, 10_000), (2000, 20_000), (6000, 5000), (1_000_000, 10)]
CORRELATIONS = (0.1, 0.9)
SIZES = (5, 20, 100)


class Case(NamedTuple):
    name: str
    load: Callable[[], tuple[Any, np.ndarray]]
    sizes: tuple[int, ...]


def cases(seed: int = 0) -> Iterator[Case]:
    if DATA.exists():
        yield Case("Arcene", partial(real, "arcene", "target"), SIZES)
        yield Case("SECOM", partial(real, "secom", "target"), SIZES)
        yield Case("keti_building", partial(real, "keti_building", None), SIZES)
        yield Case("Dorothea", dorothea, SIZES)
    for rows, width in SHAPES:
        for correlation in CORRELATIONS:
            load = partial(generated, rows, width, correlation, seed)
            sizes = tuple(k for k in SIZES if k < width)
            yield Case(f"{rows:,} x {width:,}, rho {correlation}", load, sizes)


def generated(rows: int, width: int, correlation: float, seed: int = 0) -> tuple[Any, np.ndarray]:
    """Every pair of columns has this correlation. Thirty drive the target, with 10% noise."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((width, rows)).T
    X *= np.sqrt(1 - correlation)
    X += np.sqrt(correlation) * rng.standard_normal((rows, 1))
    drivers = rng.choice(width, min(30, width), replace=False)
    y = X[:, drivers] @ rng.standard_normal(len(drivers))
    y += y.std() / 3 * rng.standard_normal(rows)
    X += rng.uniform(-5, 5, width)
    X *= 10 ** rng.uniform(-1, 2, width)
    return X, y


def public_set(name: str) -> pd.DataFrame:
    return pd.read_parquet(DATA / f"{name}.parquet").drop(columns="time", errors="ignore")


def real(name: str, target: str | None) -> tuple[Any, np.ndarray]:
    """With no target named, the first CO2 channel is the target."""
    table = public_set(name)
    target = target or next(column for column in table if "co2" in column.lower())
    table = table[table[target].notna()]
    y = _numbers(table.pop(target))
    return table.to_numpy(np.float64), y


def dorothea() -> tuple[Any, np.ndarray]:
    labels = pd.read_parquet(DATA / "dorothea_labels.parquet")["target"]
    X = sparse.load_npz(DATA / "dorothea.npz").astype(np.float64)
    return sparse.csc_matrix(X), _numbers(labels)


def _numbers(target: pd.Series) -> np.ndarray:
    numeric = pd.api.types.is_numeric_dtype(target)
    return np.asarray(target if numeric else pd.factorize(target)[0], np.float64)
