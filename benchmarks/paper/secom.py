"""SECOM on the terms of its published baselines: 40 features and ten folds."""

import warnings

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.paper.sets import SETS
from benchmarks.paper.trial import Trial, trials
from benchmarks.report import table

FOLDS, REPEATS, SHARDS = 10, 5, 7


def _f_test(trial: Trial) -> np.ndarray:
    """The best published method, so that it meets the same folds and the same classifier."""
    filled = SimpleImputer(keep_empty_features=True).fit_transform(trial.X)
    with warnings.catch_warnings(action="ignore"):  # About constant columns.
        scores = np.nan_to_num(f_classif(filled, trial.y)[0])
    return np.argsort(-scores)[: trial.data.k]


def _errors(trial: Trial) -> dict[str, float]:
    selections = {"F-test": _f_test(trial), "Plain Lasso": trial.plain.indices}
    for mode in "one-shot", "exact":
        selections[f"`{mode}`, K = {SHARDS}"] = trial.select(shards=SHARDS, mode=mode)[0].indices
    return {name: trial.judge(columns)["error"] for name, columns in selections.items()}


def main() -> None:
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=0)
    errors = pd.DataFrame(map(_errors, trials(SETS["SECOM"], folds)))
    rows = ([name, f"{e.mean():.1f} ± {e.std() / FOLDS**0.5:.1f}"] for name, e in errors.items())
    table(["Selection", "Balanced error, %"], rows)
