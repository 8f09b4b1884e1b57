"""R² on each next window, of foglasso's published predictions and of two simpler models."""

import numpy as np
from sklearn.linear_model import LinearRegression, RidgeCV

from foglasso_simulator.plant import Floats


def next_window_r2(y: Floats, predicted: Floats, window: int) -> float:
    """The median over all windows but the first."""
    scores = []
    for start in range(window, len(y), window):
        a, b = y[start : start + window], predicted[start : start + window]
        both = np.isfinite(a + b)
        if both.sum() > window / 4 and a[both].std():
            scores.append(1 - np.mean((a - b)[both] ** 2) / a[both].var())
    return float(np.median(scores)) if scores else np.nan


def refitted(X: Floats, y: Floats, window: int, k: int | None) -> Floats:
    """Fit on each window, and predict the next: by the k best correlations, or ridge on all."""
    predicted = np.full(len(y), np.nan)
    for start in range(window, len(y), window):
        rows = np.flatnonzero(np.isfinite(y[start - window : start])) + start - window
        if len(rows) < window / 4:
            continue
        count = np.maximum(np.isfinite(X[rows]).sum(axis=0), 1)
        mean = np.nansum(X[rows], axis=0) / count
        Z, later = np.nan_to_num(X[rows] - mean), np.nan_to_num(X[start : start + window] - mean)
        scale = np.where(Z.std(axis=0) > 1e-9, Z.std(axis=0), np.inf)
        Z, later = Z / scale, later / scale
        columns = np.argsort(-np.abs(Z.T @ (y[rows] - y[rows].mean())))[:k]
        model = LinearRegression() if k else RidgeCV(np.logspace(0, 5, 11))
        predicted[start : start + window] = model.fit(Z[:, columns], y[rows]).predict(
            later[:, columns]
        )
    return predicted
