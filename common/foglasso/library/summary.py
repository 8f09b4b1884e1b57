"""What a selection needs to know of some rows. The summaries of successive chunks add up."""

import functools
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np

from foglasso.errors import InputError
from foglasso.library.inputs import as_table, first_infinite
from foglasso.library.moments import Moments
from foglasso.library.problem import Problem
from foglasso.library.targets import check_classes, one_hot, read_target
from foglasso.rounds.target import Target
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.standardise import InfiniteColumn

BLOCK_CELLS = 1 << 18  # Two megabytes: the copies of a block stay in a processor's cache.
BLOCK_ROWS = 2048  # With fewer, merging a wide block's moments would take longer than making them.
SAMPLE_CELLS, SAMPLE_ROWS = 1 << 22, 50_000  # Enough to choose k in a second or two.


@dataclass(frozen=True)
class Summary:
    """The moments of the columns and then the target, over the rows that have a target.

    Classes have a column each, and then a column of zeros for any class that is yet to come.
    """

    moments: Moments | None
    labels: tuple[Any, ...] | None
    sample: tuple[tuple[Floats, Any], ...]
    """Some of the rows of each chunk and their targets, when k is to be chosen."""

    def __add__(self, later: "Summary") -> "Summary":
        sample = self.sample + later.sample
        if self.moments is None or later.moments is None:
            known = later if self.moments is None else self
            return Summary(known.moments, known.labels, sample)
        if self.labels is None or later.labels is None:
            return Summary(self.moments + later.moments, None, sample)
        labels = tuple(dict.fromkeys(self.labels + later.labels))
        check_classes(len(labels))
        first = self.moments.take(_places(self.moments, self.labels, labels))
        second = later.moments.take(_places(later.moments, later.labels, labels))
        return Summary(first + second, labels, sample)


def summarise(X: Any, y: Any, problem: Problem, classes: bool, number: int = 0) -> Summary:
    """The summary of one chunk of the problem's rows. Its `number` seeds the sample."""
    table = as_table(X)
    table = table if isinstance(table, np.ndarray) else table.tocsr()
    target, labels = read_target(y, table.shape[0], classes)
    count = None if labels is None else len(labels) + 1
    step = max(BLOCK_CELLS // (problem.width + (count or 1)), BLOCK_ROWS)
    blocks = (
        _block(table[start : start + step], target[start : start + step], count)
        for start in range(0, len(target), step)
    )
    parts = (Moments.of(block) for block in blocks if block.size)
    try:
        first = next(parts, None)
        moments = first and functools.reduce(operator.add, parts, first)
    except InfiniteColumn:
        raise _infinity(table, target, problem) from None
    if not problem.automatic:
        return Summary(moments, labels, ())
    share = min(SAMPLE_ROWS, SAMPLE_CELLS / problem.width) / problem.rows
    drawn = np.flatnonzero(np.random.RandomState(number).random_sample(len(target)) < share)
    wanted = target[drawn] if labels is None else np.array([*labels, None], object)[target[drawn]]
    return Summary(moments, labels, ((_dense(table[drawn]), wanted),))


def _block(table: Any, target: Any, classes: int | None) -> Floats:
    """The (columns and then targets, rows that have a target)."""
    targets = np.atleast_2d((target if classes is None else one_hot(target, classes)).T)
    block = np.empty((table.shape[1] + len(targets), table.shape[0]))
    block[: table.shape[1]], block[table.shape[1] :] = _dense(table).T, targets
    absent = np.isnan(targets).any(axis=0)
    return block[:, ~absent] if absent.any() else block


def _places(moments: Moments, own: tuple[Any, ...], labels: tuple[Any, ...]) -> Indices:
    """Which of the moments' columns stands for each column, each label, and the class to come."""
    zeros = len(moments.units) - 1
    width = zeros - len(own)
    place = {label: width + code for code, label in enumerate(own)}
    return np.array([*range(width), *(place.get(label, zeros) for label in labels), zeros])


def _infinity(table: Any, target: Any, problem: Problem) -> InputError:
    column = first_infinite(table)
    if column is None:
        Target.of(target)  # It raises, in the same words as for any other table.
    return problem.infinite(column or 0)


def _dense(table: Any) -> Any:
    return table if isinstance(table, np.ndarray) else table.toarray()
