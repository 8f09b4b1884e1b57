"""The target of a selection: the rows that have one, centred."""

from typing import NamedTuple

import numpy as np

from foglasso.errors import InputError
from foglasso.rounds.protocol import MAX_TARGETS
from foglasso.solver.arrays import Floats, Mask
from foglasso.solver.standardise import SAFE, standardise


class Target(NamedTuple):
    """`centred` is (targets, present rows). `present` is None when every row is."""

    centred: Floats
    means: Floats
    present: Mask | None

    @classmethod
    def of(cls, y: Floats) -> "Target":
        """From (rows,) or (rows, targets) values, with NaN where there is no target."""
        values = np.atleast_2d(np.asarray(y, dtype=np.float64).T)
        if not 0 < len(values) <= MAX_TARGETS:
            raise InputError(f"there are {len(values)} targets or classes; 1 to {MAX_TARGETS} work")
        present: Mask | None = None
        if not np.isfinite(values).all():
            if np.isinf(values).any():
                raise InputError("the target holds an infinity; use NaN for a missing value")
            present = np.asarray(~np.isnan(values).any(axis=0))
            if not present.any():
                raise InputError("the target is missing in every row")
            values = values[:, present]
        if values.shape[1] < 2:
            raise InputError(f"a selection needs 2 rows with a target, not {values.shape[1]}")
        centred, means, scales = standardise(np.ascontiguousarray(values))
        scales[scales == np.inf] = 0.0
        spread = scales.max()
        if spread and not 1 / SAFE < spread < SAFE:
            raise InputError(f"the target's standard deviation is {spread:.3g}; rescale it")
        centred *= scales[:, None]
        return cls(centred, means, present)
