import numpy as np
import pytest
from scipy import sparse

import foglasso
from foglasso.errors import InputError
from foglasso.library.planning import SHARD_CELLS, plan
from foglasso.library.problem import Problem
from tests.common.lasso_checks import problem, result_breach


def planned(rows, width, k=10, split=None, shards=None, **facts):
    return plan(Problem.checked((rows, width), None, k=k), split, shards, **facts)


def test_tall_tables_go_by_rows_and_others_by_columns():
    assert planned(1_000_000, 10) == ("rows", 1)
    assert planned(200, 10_000) == planned(5000, 5000) == planned(100, 10) == ("columns", 1)
    assert planned(1_000_000, 10, stored=10_000) == ("columns", 1)
    assert planned(1_000_000, 10, shards=3) == ("columns", 3)


def test_k_is_chosen_on_all_rows_unless_they_do_not_fit():
    assert planned(50_000_000, 10, k=None)[0] == "columns"
    assert planned(50_000_000, 10, k=None, lazy=True)[0] == "rows"


def test_shards_grow_with_the_table_and_the_workers():
    assert planned(100, 100, threads=16) == ("columns", 1)
    counts = [planned(2000, width, threads=16)[1] for width in (5000, 50_000, 5_000_000)]
    assert 1 <= counts[0] < counts[1] < counts[2]
    assert 2000 * 5_000_000 / counts[2] <= SHARD_CELLS


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"k": 2, "split": "diagonal"}, "split must be"),
        ({"k": 2, "client": "tcp://127.0.0.1:8786"}, "distributed.Client, not str"),
        ({"split": "products"}, "needs k or alpha"),
        ({"k": 2, "split": "products", "l1_ratio": 0.5}, "one plain LARS"),
    ],
)
def test_an_impossible_division_is_refused(terms, message):
    with pytest.raises(InputError, match=message):
        foglasso.select(*problem(0), **terms)


@pytest.mark.parametrize("size", [{"k": 25}, {"alpha": 0.05}])
@pytest.mark.parametrize("kind", [np.asarray, sparse.csc_array])
def test_one_lars_over_spread_products_leaves_the_rounds_only_the_proof(size, kind):
    X, y = problem(1, 100, 400, drivers=20, correlation=0.8)
    X[::7, ::3] = y[::11] = np.nan
    found = foglasso.select(kind(X), y, shards=3, split="products", **size)
    assert (found.certified, found.rounds, found.split) == (True, 1, "products")
    assert result_breach(X, y, found) < 1e-8
    assert foglasso.select(X, y, shards=3, **size).rounds > 1


def test_spread_products_respect_costs():
    X, y = problem(2)
    costs = np.linspace(0.3, 3, 80)
    found = foglasso.select(X, y, k=10, shards=2, split="products", costs=costs)
    assert found.rounds == 1
    np.testing.assert_allclose(found.weights, foglasso.select(X, y, k=10, costs=costs).weights)


@pytest.mark.parametrize(
    ("values", "classes"),
    [
        ([0, 1, 2], True),
        ([1, 2, 3, 5, 6, 7], True),
        ([0.0, 1.0, 2.0], False),
        ([-1, 1], False),
        ([3, 4, 5, 6], False),
        ([0, 1, 2, 40], False),
    ],
)
def test_only_small_integer_codes_are_taken_for_classes(values, classes):
    X, _ = problem(3)
    found = foglasso.select(X, np.resize(values, len(X)), k=2)
    assert (found.classes is not None) == classes
