"""The path down to a selection's alpha. The rounds prove one alpha, so each point has its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from foglasso.rounds.held import Column, Held
from foglasso.rounds.search import Rounds, Search
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.lars import TIE
from foglasso.solver.solve import is_straight, knots

POINTS = 40  # On a curved path, or one with too many knots.
MAX_KNOTS = 160  # Each point costs a pass over the table.
MAX_REDRAWS = 4  # Proving the knots can bring a column that moves them.


@dataclass(frozen=True, eq=False)
class Path:
    """The solutions at falling alphas, on every column that any of them uses."""

    indices: Indices
    alphas: Floats
    weights: Floats
    """(alphas, indices). With several targets or classes, each weight's length over them."""
    certified: bool
    """Whether each of these solutions was proved on every column."""
    straight: bool
    """Whether `alphas` are all the knots, so that the lines between them are solutions too."""


def trace(
    search: Search, chosen: Sequence[Column], alpha: float, place: Callable[[Column], int]
) -> Rounds[Path]:
    """The path to `alpha`. Of duplicates it uses the `chosen`. `place` numbers a column."""
    if not chosen:
        return Path(np.empty(0, np.intp), np.array([alpha]), np.empty((1, 0)), True, True)
    held = search.held
    yield from search.fetch(chosen)
    yield from search.settle(alpha=alpha)
    top = held.penalty.scores(held.working.correlations).max()
    alphas = _knots(held, alpha)
    straight = False
    for _ in range(MAX_REDRAWS):
        drawn = np.geomspace(top, alpha, POINTS) if alphas is None else alphas
        points, certified = yield from _solutions(search, drawn)
        if alphas is None or (alphas := _knots(held, alpha)) is None:
            break
        if straight := alphas.shape == drawn.shape and np.allclose(alphas, drawn, 1e-9, 0):
            break
    weights = np.array([np.pad(point, (0, len(held.columns) - len(point))) for point in points])
    _credit_duplicates(held, weights, len(chosen))
    used = np.flatnonzero(np.abs(weights).max(axis=0) > 1e-9 * np.abs(weights).max())
    indices = np.array([place(held.columns[at]) for at in used], np.intp)
    return Path(indices, drawn, weights[:, used], certified, straight)


def _solutions(search: Search, alphas: Floats) -> Rounds[tuple[list[Floats], bool]]:
    points, certified = [], True
    for alpha in alphas.tolist():
        yield from search.settle(alpha=alpha)
        weights = search.held.working.solution.weights
        points.append(weights[0] if len(weights) == 1 else np.linalg.norm(weights, axis=0))
        certified = certified and search.selection().certified
    return points, certified


def _credit_duplicates(held: Held, weights: Floats, chosen: int) -> None:
    """Give the weights of their duplicates to the first `chosen` columns. Either is a solution."""
    gram, penalty = held.working.gram, held.penalty
    if penalty.l1_ratio < 1 or penalty.grouped:
        return
    alike = (np.abs(gram[:chosen]) > 1 - TIE) & (penalty.costs[:chosen, None] == penalty.costs)
    for first, copy in zip(*alike.nonzero(), strict=True):
        if copy >= chosen:
            sign = np.sign(gram[first, copy]) if len(held.working.target) == 1 else 1.0
            weights[:, first] += sign * weights[:, copy]
            weights[:, copy] = 0.0


def _knots(held: Held, alpha: float) -> Floats | None:
    """Where the path on the held columns bends, if it is straight in between."""
    gram, correlations, penalty = held.working.gram, held.working.correlations, held.penalty
    if not is_straight(correlations, penalty):
        return None
    alphas = np.array([knot.alpha for knot in knots(gram, correlations, penalty, alpha)])
    distinct = np.append(alphas[:-1] > alpha * (1 + 1e-9), True)
    return alphas[distinct] if len(alphas) <= MAX_KNOTS else None
