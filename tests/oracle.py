"""Holds a published result against scikit-learn's coordinate descent on the whole table."""

import numpy as np
from sklearn.linear_model import Lasso


def standardised(X, y):
    X, y = X[~np.isnan(y)], y[~np.isnan(y)]
    X = X - np.nan_to_num(np.fmax.reduce(X, axis=0))
    count = np.maximum((~np.isnan(X)).sum(axis=0), 1)
    X = np.nan_to_num(X - np.nansum(X, axis=0) / count)
    return X / np.where(X.any(axis=0), X.std(axis=0), 1), y - y.mean()


def assert_is_the_lasso(result, X, y, names):
    """`result` is the JSON, and `names` has the channel of each column of X."""
    Z, y = standardised(X, y)
    alpha, weights = result["alpha"], np.zeros(len(names))
    for pick in result["selected"]:
        weights[names.index(pick["channel"])] = pick["weight"]
    theirs = Lasso(alpha, fit_intercept=False, tol=1e-13, max_iter=200_000).fit(Z, y).coef_

    def objective(w):
        return np.mean((y - Z @ w) ** 2) / 2 + alpha * np.abs(w).sum()

    assert result["certified"]
    assert result["window"]["rows"] == len(y)
    np.testing.assert_allclose(objective(weights), objective(theirs), rtol=1e-9)
    np.testing.assert_allclose(Z @ weights, Z @ theirs, atol=1e-5 * y.std())
