"""Independent series of the kinds among which chance correlations are strong."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from foglasso.solver.arrays import Floats

KINDS = ("white", "autoregressive", "walk", "steps")
MEMORY = 0.95
STEP_EVERY = 200  # mean rows
SMOOTHING = 15  # rows


def series(kind: str, rows: int, count: int, rng: np.random.Generator) -> Floats:
    """A (rows, count) table of one of the `KINDS`, or of "smooth" random walks."""
    shocks = rng.standard_normal((rows, count))
    if kind == "smooth":
        shocks = gaussian_filter1d(shocks, SMOOTHING, axis=0)
    if kind == "autoregressive":
        shocks[0] /= np.sqrt(1 - MEMORY**2)
        return np.asarray(lfilter([1], [1, -MEMORY], shocks, axis=0))
    if kind == "steps":
        shocks *= rng.random((rows, count)) < 1 / STEP_EVERY
    return shocks if kind == "white" else shocks.cumsum(axis=0)
