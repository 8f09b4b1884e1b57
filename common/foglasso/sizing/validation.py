"""Fit on most of the rows, and let the others say which size of selection predicts best."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from foglasso.rounds.held import Column
from foglasso.rounds.search import Search
from foglasso.rounds.target import Target
from foglasso.sizing.pruning import least_squares
from foglasso.solver.series import STRETCHES, is_sorted
from foglasso.solver.arrays import Floats, Indices, Mask, rms
from foglasso.solver.descent import descend
from foglasso.solver.lars import lars

PARTS = 4  # One part in so many is held out.
DULL = 0.2  # Of the target's spread. Rows that vary less cannot show what drives it.
ALPHAS = 16  # Points tried on a curved path.
SPACING = 1.04  # Sizes nearer than this predict alike, so only one of them is tried.


class Model(NamedTuple):
    """A least-squares fit of the training rows, and its mean squared error on the others."""

    size: int
    columns: tuple[Column, ...]
    error: float
    places: Indices
    weights: Floats


def rows_to_hold_out(target: Target, *, timed: bool) -> Indices:
    """The last quarter of the rows with a target, unless that would part like from like."""
    values = target.centred
    position = np.arange(values.shape[1])
    out: Mask = position * PARTS >= len(position) * (PARTS - 1)
    if not timed and is_sorted(values):
        out = position % PARTS == PARTS // 2
    elif len(values) > 1 and np.isin(np.rint(values.T + target.means, dtype=float), (0, 1)).all():
        labels = (values.T + target.means).argmax(axis=1)
        for members in (np.flatnonzero(labels == label) for label in range(len(values))):
            out[members] = np.arange(len(members)) * PARTS >= len(members) * (PARTS - 1)
    if np.sqrt(values[:, ~out].var(axis=1).sum()) < DULL * rms(values):
        out = position * STRETCHES // len(position) % PARTS == PARTS // 2
    return position[out] if target.present is None else np.flatnonzero(target.present)[out]


class Validation:
    """Scores subsets of the columns held by a search that never saw `rows` of `y`."""

    def __init__(self, search: Search, y: Floats, rows: Indices) -> None:
        self._held = held = search.held
        self.target = np.atleast_2d(y[rows].T) - search.target.means[:, None]
        raw = np.array([column[rows] for column in held.raw]).reshape(len(held.raw), len(rows))
        self._columns = np.nan_to_num((raw - held.means[:, None]) / held.scales[:, None])

    def predict(self, model: Model) -> Floats:
        """The (targets, held-out rows) that a model foretells."""
        return model.weights @ self._columns[model.places]

    def path(self) -> Iterator[Indices]:
        """The held columns in use at each point on the path, down to the search's solution."""
        working, penalty = self._held.working, self._held.penalty
        gram, correlations, end = working.gram, working.correlations, working.solution.alpha
        if not working.solution.weights.any():
            return
        if len(correlations) == 1 and penalty.l1_ratio == 1 and not penalty.grouped:
            costs = penalty.costs
            for knot in lars(correlations[0] / costs, lambda j: gram[j] / (costs * costs[j]), end):
                yield np.flatnonzero(knot.weights)
        else:
            weights, top = np.zeros(correlations.shape), penalty.scores(correlations).max()
            for alpha in np.geomspace(0.98 * top, end, ALPHAS)[:-1]:
                weights = descend(gram, correlations, penalty, alpha, weights)
                yield np.flatnonzero(weights.any(axis=0))
            yield np.flatnonzero(working.solution.weights.any(axis=0))

    def models(self, subsets: Iterable[Indices]) -> list[Model]:
        """One model of each size among the subsets, smallest first."""
        blocks = self._held.penalty.block_of
        by_size = {len(set(blocks[places].tolist())): places for places in subsets if len(places)}
        models: list[Model] = []
        for size, places in sorted(by_size.items()):
            if not models or size >= SPACING * models[-1].size or size == max(by_size):
                weights = least_squares(self._held.working, places)
                error = rms(self.target - weights @ self._columns[places]) ** 2
                columns = tuple(self._held.columns[place] for place in places.tolist())
                models.append(Model(size, columns, error, places, weights))
        return models

    def best(self, models: list[Model]) -> Model:
        """The smallest model whose error is the least, give or take what chance would move."""
        tolerance = min(4 / self.target.shape[1], 0.05)
        round_off = 1e-12 * rms(self._held.working.target) ** 2
        bar = min(model.error for model in models) * (1 + tolerance) + round_off
        return next(model for model in models if not model.error > bar)
