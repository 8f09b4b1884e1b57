import numpy as np
import pytest
from sklearn.linear_model import ElasticNet

import foglasso
from tests.common.lasso_checks import breach, problem, spread, standardised


@pytest.mark.parametrize("terms", [{}, {"shards": 3}, {"split": "rows"}])
def test_the_lasso_path_holds_on_all_columns_between_its_knots_too(terms):
    X, y = problem(0, 60, 300, drivers=20, correlation=0.9)
    result = foglasso.select(X, y, k=25, path=True, **terms)
    path = result.path
    assert (path.certified, path.straight) == (True, True)
    assert set(path.indices) > set(result.indices), "some column should have left the path"
    weights = spread(path.indices, path.weights.T, 300).T
    assert not weights[0].any()
    np.testing.assert_allclose(weights[-1], spread(result.indices, result.weights, 300), atol=1e-9)
    halfway = zip(
        (weights[1:] + weights[:-1]) / 2, (path.alphas[1:] + path.alphas[:-1]) / 2, strict=True
    )
    for point, alpha in halfway:
        assert breach(*standardised(X, y), np.where(abs(point) > 1e-9, point, 0), alpha) < 1e-7


def test_a_curved_path_claims_only_its_points():
    X, y = problem(1)
    path = foglasso.select(X, y, k=10, l1_ratio=0.5, path=True).path
    assert (path.certified, path.straight) == (True, False)
    reference = ElasticNet(path.alphas[20], l1_ratio=0.5, tol=1e-12).fit(*standardised(X, y))
    assert reference.coef_.any()
    np.testing.assert_allclose(
        spread(path.indices, path.weights[20], 80), reference.coef_, atol=1e-7
    )


def test_the_path_ends_on_the_duplicate_that_was_selected():
    X, y = problem(2, width=20)
    result = foglasso.select(np.hstack([X, X]), y, k=6, shards=2, path=True)
    assert set(result.path.indices[abs(result.path.weights[-1]) > 1e-9]) == set(result.indices)


def test_an_empty_selection_has_an_empty_path():
    X, y = problem(3)
    assert foglasso.select(X, y, alpha=1e3, path=True).path.weights.size == 0
