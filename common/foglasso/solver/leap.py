"""Leap along the Lasso path, instead of visiting every knot on the way.

The active columns and their signs fix a segment of the path, which one linear system gives. If
they are wrong, that segment still foretells where each column enters or leaves, and so suggests
a better set. A few such guesses usually reach the knot that LARS would take k steps to.
"""

import numpy as np

from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.lars import FLOOR, Knot, lars, stop_at

GUESSES = 48  # Two to twelve are usual. Past this, walking is cheaper.
ACCURACY = 1e-9  # Of alpha. A guess that meets the optimality conditions less well is refused.
CLEAR = 1e-10  # Anything relatively closer than this may be a tie, which LARS must settle.


def lasso(gram: Floats, correlations: Floats, k: int | None, alpha: float, hint: Knot) -> Knot:
    """The Lasso at `alpha`, or sooner where column `k + 1` is about to enter.

    `hint` solves a similar problem. LARS walks whatever part of the way the leap does not cover.
    """
    knot, arrived = leap(gram, correlations, k, alpha, hint)
    if knot is not None and arrived:
        return knot
    return stop_at(lars(correlations, gram.__getitem__, alpha, start=knot), k)


def leap(
    gram: Floats, correlations: Floats, k: int | None, alpha: float, hint: Knot
) -> tuple[Knot | None, bool]:
    """A knot with at most k columns, if one was found, and whether the path should stop there."""
    top = float(np.abs(correlations).max(initial=0.0))
    end = max(alpha, FLOOR * top)
    signs = np.sign(hint.weights)
    level = min(hint.alpha, top) if signs.any() else top
    found, stride = None, len(signs)
    seen: set[bytes] = set()
    for _ in range(GUESSES if top > end else 0):
        try:
            segment = _Segment(gram, correlations, signs, level)
        except np.linalg.LinAlgError:
            break
        size = len(segment.active)
        wanted = k or 2 * size + 16
        stop = max(segment.entries[0], end) if len(segment.entries) else end
        arrived = size == k or stop == end
        if size <= wanted and (arrived or seen) and (knot := segment.knot(stop)):
            found = knot
            if arrived:
                return found, True
        if signs.tobytes() in seen:  # Going in circles: let fewer columns in at a time.
            stride = min(stride, wanted // 2) // 2
            if not stride:
                break
            seen.clear()
        seen.add(signs.tobytes())
        guess = segment.alpha_for(wanted, stride)
        level = max(guess, end) if guess < top else min(1.2 * level, top)
        segment.revise(signs, level, wanted, stride)
    return found, False


class _Segment:
    """The straight line in alpha on which the weights would lie, were these signs right."""

    def __init__(self, gram: Floats, correlations: Floats, signs: Floats, level: float) -> None:
        self.active = active = signs.nonzero()[0]
        self._signs, self._rows = signs[active], gram.take(active, axis=0)
        self._gram, self._correlations = self._rows.take(active, axis=1), correlations
        self._level = level
        # Weights are `fit - alpha * shrinkage`, and correlations are `left + alpha * slope`.
        line = np.linalg.solve(self._gram, np.array([correlations[active], self._signs]).T).T
        self._fit, self._shrinkage = line * self._signs
        explained, self._slope = line @ self._rows
        self._left = correlations - explained
        self._left[active] = 0.0
        self._queue, self.entries = self._entries()

    def _entries(self) -> tuple[Indices, Floats]:
        """The inactive columns in the order in which they enter, and the alphas at which they do.

        Of copies only the first is listed, and none of an active column.
        """
        sizes = np.abs(self._left)
        entries = sizes / np.maximum(1 - np.sign(self._left) * self._slope, CLEAR)
        entries[sizes <= CLEAR * self._level] = 0.0
        queue = (-entries).argsort()
        entries = entries[queue]
        first = entries > 0
        first[1:] &= entries[1:] < entries[:-1] * (1 - CLEAR)
        return queue[first], entries[first]

    def knot(self, alpha: float) -> Knot | None:
        """The point at `alpha`, if it is clearly the Lasso solution there."""
        sizes = self._fit - alpha * self._shrinkage
        if not len(sizes) or not (sizes * self._gram.diagonal()).min() > CLEAR * alpha:
            return None
        left = self._correlations - (sizes * self._signs) @ self._rows
        worst = max(
            np.abs(left).max() - alpha, np.abs(left[self.active] - alpha * self._signs).max()
        )
        if not worst <= ACCURACY * alpha or not _independent(self._gram):
            return None
        weights = np.zeros(len(left))
        weights[self.active] = sizes * self._signs
        return Knot(float(alpha), weights)

    def alpha_for(self, size: int, stride: int) -> float:
        """The alpha at which `size` columns would be in use, if at most `stride` more came in."""
        # An active column is in use below the alpha at which its weight is zero.
        since = np.where(self._fit > self._level * self._shrinkage, np.inf, 0.0)
        np.divide(self._fit, self._shrinkage, out=since, where=self._shrinkage > 0)
        alphas = np.concatenate([since, self.entries[: min(size, stride) + 1]])
        alphas.sort()
        alpha = float(alphas[-size - 1]) if len(alphas) > size else 0.0
        return max(alpha, self.entries[stride]) if len(self.entries) > stride else alpha

    def revise(self, signs: Floats, alpha: float, size: int, stride: int) -> None:
        """Drop the columns that have the wrong sign at `alpha`, and add the worst violators."""
        leaving = self.active[self._fit <= alpha * (1 + CLEAR) * self._shrinkage]
        signs[leaving] = 0.0
        correlations = self._left + alpha * self._slope
        scores = np.abs(correlations[self._queue])
        room = min(max(size - len(self.active) + len(leaving) + 1, 0), stride)
        worst = (-scores).argsort()[:room]
        entering = self._queue[worst[scores[worst] > alpha * (1 + CLEAR)]]
        signs[entering] = np.sign(correlations[entering])


def _independent(gram: Floats) -> bool:
    try:
        pivots = np.linalg.cholesky(gram).diagonal() ** 2
    except np.linalg.LinAlgError:
        return False
    return bool((pivots > CLEAR * gram.diagonal()).all())
