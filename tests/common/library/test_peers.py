"""The Lasso's relatives against skglm, which shares no code with them."""

import numpy as np
import pytest

import foglasso
from tests.common.lasso_checks import problem, spread, standardised

X, y = problem(0, 100, 60, drivers=10, correlation=0.7)
COSTS = np.linspace(0.5, 2, 60)
GROUPS = np.arange(60) // 4
TIGHT = {"tol": 1e-10, "fit_intercept": False}


@pytest.fixture
def skglm(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # Compiling would take half a minute.
    return pytest.importorskip("skglm")


def assert_agrees(result, expected):
    assert result.certified
    assert np.count_nonzero(expected) >= 6
    np.testing.assert_allclose(spread(result.indices, result.weights, 60), expected, atol=1e-6)


def test_the_elastic_net(skglm):
    result = foglasso.select(X, y, k=6, shards=3, l1_ratio=0.3)
    penalty = skglm.penalties.L1_plus_L2(result.alpha, 0.3)
    solver = skglm.solvers.GramCD(max_iter=10_000, **TIGHT)
    assert_agrees(result, solver.solve(*standardised(X, y), None, penalty)[0])


def test_costs(skglm):
    result = foglasso.select(X, y, k=6, shards=3, costs=COSTS)
    peer = skglm.WeightedLasso(result.alpha, weights=COSTS, **TIGHT)
    assert_agrees(result, peer.fit(*standardised(X, y)).coef_)


def test_the_group_lasso(skglm):
    result = foglasso.select(X, y, k=6, shards=3, groups=GROUPS)
    peer = skglm.GroupLasso(4, result.alpha, weights=np.full(15, np.sqrt(4)), **TIGHT)
    assert_agrees(result, peer.fit(*standardised(X, y)).coef_)
