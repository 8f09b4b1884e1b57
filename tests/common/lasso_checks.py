"""Problems to solve, and judges of a solution that share no code with the solver."""

import importlib.util

import numpy as np

from tests.shared import shared


def shared_cases():
    """The module of inputs that have broken other solvers."""
    spec = importlib.util.spec_from_file_location("lasso_cases", shared("cases/lasso_cases.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def problem(seed, rows=120, width=80, drivers=6, correlation=0.3, noise=0.5):
    rng = np.random.default_rng(seed)
    common, own = rng.standard_normal((rows, 1)), rng.standard_normal((rows, width))
    X = np.sqrt(correlation) * common + np.sqrt(1 - correlation) * own
    y = X[:, rng.choice(width, drivers, replace=False)] @ rng.uniform(1, 2, drivers)
    y += noise * rng.standard_normal(rows)
    return X * rng.uniform(0.1, 10, width) + rng.uniform(-5, 5, width), y + 3


def standardised(X, y, dtype=float):
    """The rows with a target, with missing cells at their column's mean."""
    X, y = np.asarray(X, dtype), np.asarray(y, dtype)
    present = ~np.isnan(y.reshape(len(y), -1)).any(axis=1)
    X, y = X[present], y[present]
    X, y = X - np.fmax.reduce(X, axis=0), y - y[0]
    missing = np.isnan(X)
    X = np.where(missing, 0, X - np.nansum(X, axis=0) / np.maximum((~missing).sum(axis=0), 1))
    return X / np.where(X.any(axis=0), X.std(axis=0), 1), y - y.mean(axis=0)


def breach(Z, y, weights, alpha):
    """The largest breach of the Lasso's optimality conditions, as a fraction of alpha."""
    gradient = Z.T @ (y - Z @ weights) / len(y) / alpha
    return np.where(weights, abs(gradient - np.sign(weights)), abs(gradient) - 1).max(initial=0)


def spread(indices, weights, width):
    """The weights of a selection, with zeros for all the other columns."""
    full = np.zeros((width, *weights.shape[1:]))
    full[np.asarray(indices, int)] = weights
    return full


def result_breach(X, y, result):
    weights = spread(result.indices, result.weights, X.shape[1])
    return breach(*standardised(X, y), weights, result.alpha)
