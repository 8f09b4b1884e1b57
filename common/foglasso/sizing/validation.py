"""How well each size of selection predicts the rows that it has not seen."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from foglasso.sizing.holdout import Holdout
from foglasso.sizing.pruning import least_squares
from foglasso.solver.arrays import Floats, Indices, rms
from foglasso.solver.descent import descend
from foglasso.solver.penalty import Penalty
from foglasso.solver.solve import is_straight, knots
from foglasso.solver.working_set import WorkingSet

ALPHAS = 16  # Points tried on a curved path.
SPACING = 1.04  # Sizes nearer than this predict alike, so only one of them is tried.
LUCK, MAX_TOLERANCE = 4, 0.02  # A useless column can lower the error by so many rows' worth.
FREE, CHARGE = 10, 0.1  # Past 10 channels, twice as many must cut the error by 7%.
FURTHER = 16  # Proxies for common factors can fill so many places without any gain.
MANY = 32  # Past this size, only clear progress is worth more.
GAIN = 0.97  # Of a loss. Useless columns lower it by less, and each doubling costs bytes.
ROUND_OFF = 1e-12  # Of the target's variance.


class Model(NamedTuple):
    """A least-squares fit on `size` blocks, which are at `places` among the held columns."""

    size: int
    places: Indices
    error: float
    """The mean squared error on the unseen rows."""
    jitter: float
    """The same of the changes from row to row, which slow drifts do not disturb."""

    @property
    def complete(self) -> bool:
        """Whether what it misses looks like noise, whose changes have twice its variance."""
        return self.error <= self.jitter


def path(working: WorkingSet, penalty: Penalty) -> Iterator[Indices]:
    """The columns in use at each point on the path, down to the present solution."""
    gram, correlations, (end, last) = working.gram, working.correlations, working.solution
    if not last.any():
        return
    if is_straight(correlations, penalty):
        for knot in knots(gram, correlations, penalty, end):
            yield np.flatnonzero(knot.weights)
    else:
        weights, top = np.zeros(correlations.shape), penalty.scores(correlations).max()
        for alpha in np.geomspace(0.98 * top, end, ALPHAS)[:-1]:
            weights = descend(gram, correlations, penalty, alpha, weights)
            yield np.flatnonzero(weights.any(axis=0))
    yield np.flatnonzero(last.any(axis=0))


def predict(holdout: Holdout, places: Indices) -> Floats:
    """What least squares on these columns foretells for the unseen rows."""
    return least_squares(holdout, places) @ holdout.unseen_columns[places]


def validate(holdout: Holdout, penalty: Penalty, subsets: Iterable[Indices]) -> list[Model]:
    """One model of each size among these subsets of the columns, smallest first."""
    by_size = {penalty.count(places): places for places in subsets if len(places)}
    floor = ROUND_OFF * rms(holdout.target) ** 2
    models: list[Model] = []
    for size, places in sorted(by_size.items()):
        if not models or size >= SPACING * models[-1].size or size == max(by_size):
            misses = holdout.unseen_target - predict(holdout, places)
            error, jitter = rms(misses) ** 2, float(np.sum(np.diff(misses) ** 2)) / misses.size
            models.append(Model(size, places, max(error, floor), max(jitter, floor)))
    return models


def best(models: list[Model], holdout: Holdout) -> Model:
    """The smallest model whose error, with a charge for its size, is as low as any but for luck."""
    tolerance = min(LUCK / holdout.unseen_target.shape[1], MAX_TOLERANCE)
    costs = np.array([model.error * max(model.size, FREE) ** CHARGE for model in models])
    return models[int(np.argmax(costs <= costs.min() * (1 + tolerance)))]


def worth_more(models: list[Model], size: int, *, sorted_rows: bool) -> bool:
    """Whether to look past `size`: early on, or while the last sizes beat all before them."""
    hopeful = not any(model.complete for model in models)
    if size < FURTHER or (size == FURTHER and hopeful):
        return True
    small = sum(model.size <= size - max(size // 3, FURTHER // 2) for model in models)
    losses = np.array([(model.error, model.jitter) for model in models], float).reshape(-1, 2)
    gain = 1.0 if hopeful and size <= MANY else GAIN
    before, since = (part.min(axis=0, initial=np.inf) for part in np.split(losses, [small]))
    less_error, less_jitter = since < gain * before
    # The error of a slow series rests on a few drifts, which one of many large models matches
    # by luck. Jitter is not fooled so, but it says nothing of sorted rows.
    return bool(less_jitter or (less_error and (size <= MANY or sorted_rows)))
