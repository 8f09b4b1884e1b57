"""One split of a set: select on its training rows, and judge the selection on the others."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import recall_score
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foglasso
from benchmarks.paper.sets import Set

SPLITS, TEST_SHARE = 20, 0.3


class Trial:
    """`plain` is the Lasso on the training rows, against which losses are counted."""

    def __init__(self, data: Set, X: Any, y: np.ndarray, train: Any, test: Any) -> None:
        self.data, self.X, self.y = data, X[train], y[train]
        self._test = X[test], y[test]
        self._scores: dict[frozenset[int], dict[str, float]] = {}
        self.plain, _ = self.select(shards=1)

    def select(
        self, rows: Any = None, columns: Any = None, **terms: Any
    ) -> tuple[foglasso.Result, float]:
        """A selection on some of the training table, and its CPU time in milliseconds."""
        X, y = (self.X, self.y) if rows is None else (self.X[rows], self.y[rows])
        X = X if columns is None else X[:, columns]
        size = {} if "alpha" in terms else {"k": min(self.data.k, X.shape[1])}
        start = time.process_time()
        result = foglasso.select(X, y, classes=True, **size, **terms)
        return result, 1000 * (time.process_time() - start)

    def judge(self, columns: Sequence[int] | np.ndarray) -> dict[str, float]:
        """Percentages of a classifier on these columns, and how many of `plain` they lack."""
        key = frozenset(columns)
        if key not in self._scores:
            self._scores[key] = self._classify(sorted(key)) | {"lost": self._lost(sorted(key))}
        return self._scores[key]

    def _classify(self, columns: list[int]) -> dict[str, float]:
        # Least squares masks a class that lies between two others.
        many = len(self.plain.classes) > 2
        last = KNeighborsClassifier() if many else RidgeClassifier(class_weight="balanced")
        model = make_pipeline(SimpleImputer(), StandardScaler(), last)
        train, (test, y) = _dense(self.X[:, columns]), self._test
        predicted = model.fit(train, self.y).predict(_dense(test[:, columns]))
        error = _balanced_error(y, predicted)
        return {
            "accuracy": 100 * np.mean(predicted == y),
            "error": error,
            "gap": error - _balanced_error(self.y, model.predict(train)),
        }

    def _lost(self, columns: list[int]) -> int:
        """An exact copy of a column is as good as the column."""
        kept, wanted = (_dense(self.X[:, at]).T for at in (columns, self.plain.indices))
        return len({c.tobytes() for c in wanted} - {c.tobytes() for c in kept})


def trials(data: Set, splitter: Any = None) -> Iterator[Trial]:
    X, y = data.load()
    splitter = splitter or StratifiedShuffleSplit(SPLITS, test_size=TEST_SHARE, random_state=0)
    return (Trial(data, X, y, train, test) for train, test in splitter.split(X, y))


def difference(values: Any, others: Any) -> str:
    """The mean paired difference and its standard error, widened because the splits share rows.

    The correction is that of Nadeau and Bengio (2003).
    """
    steps = np.asarray(values) - np.asarray(others)
    error = steps.std(ddof=1) * np.sqrt(1 / len(steps) + TEST_SHARE / (1 - TEST_SHARE))
    return f"{steps.mean():+.1f} ± {error:.1f}"


def _balanced_error(y: np.ndarray, predicted: np.ndarray) -> float:
    return 100 * (1 - recall_score(y, predicted, labels=np.unique(y), average="macro"))


def _dense(table: Any) -> np.ndarray:
    return table.toarray() if sparse.issparse(table) else table
