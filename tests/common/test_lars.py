import itertools

import numpy as np
import pytest

from foglasso.solver.cholesky import Cholesky
from foglasso.solver.lars import FLOOR, lars, stop_at
from foglasso.solver.optimality import is_optimal
from foglasso.solver.penalty import Penalty
from tests.common.lasso_checks import breach, problem, shared_cases, standardised
from tests.shared import shared


def path(Z, y, alpha=0.0):
    gram = Z.T @ Z / len(y)
    return lars(Z.T @ y / len(y), gram.__getitem__, alpha)


def assert_whole_path_is_optimal(Z, y, tolerance=1e-8):
    knots = list(path(Z, y))
    if knots[0].alpha < 1e-14 * abs(Z).max() * abs(y).max() or not knots[0].alpha:
        return  # Nothing correlates with the target beyond round-off.
    assert knots[-1].alpha == pytest.approx(FLOOR * knots[0].alpha)
    assert (np.diff([knot.alpha for knot in knots]) < 0).all()
    assert max(breach(Z, y, knot.weights, knot.alpha) for knot in knots) < tolerance


def test_every_knot_of_every_hard_case_is_optimal():
    cases = shared_cases()
    for make in cases.CASES.values():
        assert_whole_path_is_optimal(*cases.centred(*make()))
        assert_whole_path_is_optimal(*standardised(*make()))


def on_off(rng):
    return rng.integers(0, 2, (8, 20)), rng.integers(0, 4, 8)


def copies_and_sums(rng):
    X, y = problem(rng.integers(1000), 30, 8, 3)
    return np.hstack([X, -X[:, :3], X[:, :3] + X[:, 3:6], np.full((30, 1), 0.1)]), y


def mirrored(rng):
    A = rng.standard_normal((10, 4)) + rng.standard_normal((10, 1))
    A -= A.mean(axis=0)
    return np.kron(np.eye(2), A), np.tile(A @ rng.standard_normal(4), 2)


def random_walks(rng):
    walks = rng.standard_normal((25, 61)).cumsum(axis=0)
    return walks[:, 1:], walks[:, 0]


def extreme_scales(rng):
    X, y = problem(rng.integers(1000), 30, 8, 3)
    return X * 10.0 ** rng.integers(-90, 90, 8), y * 10.0 ** rng.integers(-90, 90)


@pytest.mark.parametrize("make", [on_off, copies_and_sums, mirrored, random_walks, extreme_scales])
def test_paths_of_degenerate_problems_are_optimal(make):
    for seed in range(200 if make is on_off else 25):
        assert_whole_path_is_optimal(*standardised(*make(np.random.default_rng(seed))))


@pytest.mark.parametrize("distance", [1e-14, 1e-12, 1e-10, 1e-8, 1e-7, 1e-6, 1e-4])
def test_near_duplicates_at_any_distance(distance):
    for seed in range(10):
        Z, y = standardised(*problem(seed, 60, 10, 3))
        twins = Z + distance * np.random.default_rng(seed + 99).standard_normal(Z.shape)
        Z, y = standardised(np.hstack([Z, twins]), y)
        for alpha, weights in path(Z, y):
            # Twins with opposite signs get huge weights, and the residual then loses digits.
            assert breach(Z, y, weights, alpha) < 5e-8 + 1e-15 * abs(weights).sum() / alpha


def test_the_diabetes_path_is_the_published_one():
    table = np.loadtxt(shared("data/as-saved/diabetes.tab.txt"), skiprows=1)
    Z, y = standardised(table[:, :10], table[:, 10])
    knots = list(path(Z / np.sqrt(len(y)), y))
    moves, active = [], set()
    for before, after in itertools.pairwise(knots):
        now = set(np.flatnonzero(before.weights + after.weights) + 1)
        moves += [*(now - active), *(-column for column in active - now)]
        active = now
    assert moves == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1, -7, 7]
    # The path ends at its floor. Its last segment, continued to zero, is least squares.
    (a, v), (b, w) = knots[-2:]
    assert abs(w + (w - v) * b / (a - b)).sum() == pytest.approx(3460.0, abs=0.05)


def test_stops_at_k_where_another_is_about_to_enter():
    Z, y = standardised(*problem(0))
    alpha, weights = stop_at(path(Z, y), 7)
    assert np.count_nonzero(weights) == 7
    assert abs(Z.T @ (y - Z @ weights) / len(y))[weights == 0].max() == pytest.approx(alpha)


def test_a_tie_across_k_gives_fewer():
    Z = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]], float)
    knots = [stop_at(path(Z, Z @ [3, 1, -1]), k) for k in (1, 2, 3)]
    assert [np.count_nonzero(knot.weights) for knot in knots] == [1, 1, 3]


def test_stops_at_the_alpha_asked_for():
    Z, y = standardised(*problem(1))
    alpha, weights = stop_at(path(Z, y, 0.123), None)
    assert alpha == 0.123
    assert weights.any()
    assert breach(Z, y, weights, alpha) < 1e-10


def test_the_factor_solves_after_adds_and_drops():
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((200, 70))
    gram, factor, active = Z.T @ Z, Cholesky(), []
    for column in range(70):
        assert factor.add(gram[column, active], gram[column, column])
        active.append(column)
        if column % 3 == 2:
            position = rng.integers(len(active))
            factor.drop(position)
            active[position] = active[-1]
            active.pop()
    right = rng.standard_normal(len(active))
    np.testing.assert_allclose(gram[np.ix_(active, active)] @ factor.solve(right), right)


def test_the_optimality_check_rejects_each_kind_of_breach():
    def passes(correlations, weights):
        return is_optimal(Penalty(np.ones(2)), np.array([correlations]), np.array([weights]), 1.0)

    assert passes([1.0, -0.9], [2.0, 0.0])
    assert not passes([1.0, -1.0000001], [2.0, 0.0])
    assert not passes([0.9999999, 0.0], [2.0, 0.0])
    assert not passes([1.0, 0.0], [-2.0, 0.0])
    assert not passes([np.nan, 0.0], [2.0, 0.0])
    assert not passes([1.0, -1.5], [1e20, 0.0])
