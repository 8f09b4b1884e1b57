"""Rows that a fit does not see, so that they can judge it."""

import numpy as np

from foglasso.rounds.target import Target
from foglasso.solver.arrays import Floats, Indices, Mask, rms
from foglasso.solver.series import STRETCHES
from foglasso.solver.working_set import WorkingSet

PARTS = 4  # One part in so many is held out.
DULL = 0.2  # Of the target's spread. Rows that vary less cannot show what drives it.


def rows_to_hold_out(target: Target, *, sorted_rows: bool) -> Mask:
    """The last quarter of the rows, or of each class, unless the rest would then be unlike it."""
    values = target.centred
    position = np.arange(values.shape[1])
    unseen = _last_part(len(position))
    indicators = np.rint(values.T + target.means)
    if sorted_rows:
        unseen = position % PARTS == PARTS // 2
    elif len(values) > 1 and np.isin(indicators, (0, 1)).all():
        labels = indicators.argmax(axis=1)
        for members in (labels == label for label in range(len(values))):
            unseen[members] = _last_part(int(members.sum()))
    if not unseen.any() or values[:, ~unseen].var(axis=1).sum() < (DULL * rms(values)) ** 2:
        unseen = position * min(STRETCHES, len(position)) // len(position) % PARTS == PARTS // 2
    return unseen


def _last_part(count: int) -> Mask:
    return np.arange(count) >= count - count // PARTS


class Holdout(WorkingSet):
    """A working set whose target and columns are zero on the `unseen` rows.

    Its residual is then zero there too, so the shards pick without sight of those rows, and
    need not know which they are.
    """

    def __init__(self, target: Floats, unseen: Mask) -> None:
        self._unseen = unseen
        seen, self.unseen_target = self._part(target)
        super().__init__(seen)
        self.unseen_columns = self.unseen_target[:0]

    def add(self, columns: Floats) -> None:
        seen, unseen = self._part(columns)
        super().add(seen)
        self.unseen_columns = np.concatenate([self.unseen_columns, unseen])

    def keep(self, positions: Indices) -> None:
        super().keep(positions)
        self.unseen_columns = self.unseen_columns[positions]

    def _part(self, series: Floats) -> tuple[Floats, Floats]:
        """The seen and the unseen values, both less the mean of the seen ones."""
        seen = series - series.mean(axis=1, keepdims=True, where=~self._unseen)
        unseen = seen[:, self._unseen]
        seen[:, self._unseen] = 0.0
        return seen, unseen
