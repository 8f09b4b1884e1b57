import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import ElasticNet, Lasso, MultiTaskLasso

import foglasso
from foglasso.errors import InputError
from tests.common import lasso_stress
from tests.common.lasso_checks import problem, result_breach, spread, standardised
from tests.shared import shared

TIGHT = {"tol": 1e-13, "max_iter": 100_000, "fit_intercept": False}


def weights_of(result):
    return spread(result.indices, result.weights, result.width)


@pytest.mark.parametrize("shards", [1, 3, 1000])
def test_the_lasso_matches_scikit_learn(shards):
    X, y = problem(0)
    result = foglasso.select(X, y, k=10, shards=shards)
    assert (len(result.indices), result.certified) == (10, True)
    reference = Lasso(result.alpha, **TIGHT).fit(*standardised(X, y))
    np.testing.assert_allclose(weights_of(result), reference.coef_, atol=1e-8)


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.98])
@pytest.mark.parametrize("shape", [(40, 300), (300, 150), (150, 1500)])
def test_k_columns_are_selected_where_another_is_about_to_enter(shape, correlation):
    for seed, k in enumerate([1, 5, 15, 30]):
        X, y = problem(seed, *shape, drivers=20, correlation=correlation)
        result = foglasso.select(np.asarray(X, order="CF"[seed % 2]), y, k=k)
        assert (len(result.indices), result.certified) == (k, True)
        assert result_breach(X, y, result) < 1e-8
        Z, centred = standardised(X, y)
        scores = abs(Z.T @ (centred - Z @ weights_of(result))) / len(y)
        assert np.delete(scores, result.indices).max() == pytest.approx(result.alpha, rel=1e-8)


@pytest.mark.parametrize("name", ["secom", "arcene", "sonar"])
def test_real_tables_are_solved_exactly(name):
    table = pd.read_parquet(shared(f"data/{name}.parquet")).drop(columns="time", errors="ignore")
    y = pd.factorize(table.pop("target"))[0]
    result = foglasso.select(table, y, k=40, shards=3)
    assert (len(result.indices), result.certified) == (40, True)
    assert result.names == tuple(table.columns[result.indices])
    assert result_breach(table.to_numpy(float), y, result) < 1e-8


@pytest.mark.parametrize("size", [{"k": 12}, {"alpha": 0.2}])
@pytest.mark.parametrize("l1_ratio", [0.05, 0.7])
def test_the_elastic_net_matches_scikit_learn(size, l1_ratio):
    X, y = problem(1, correlation=0.8)
    result = foglasso.select(X, y, l1_ratio=l1_ratio, shards=2, **size)
    assert result.certified
    assert len(result.indices) == size.get("k", len(result.indices)) > 0
    reference = ElasticNet(result.alpha, l1_ratio=l1_ratio, **TIGHT).fit(*standardised(X, y))
    np.testing.assert_allclose(weights_of(result), reference.coef_, atol=1e-7)


def test_the_group_lasso_meets_its_conditions_and_k_counts_groups():
    X, y = problem(2, correlation=0.7)
    groups = np.random.default_rng(0).choice(list("abcdefghijklmnopqrst"), 80)
    result = foglasso.select(X, y, k=5, groups=groups, shards=3)
    assert result.certified
    assert len(set(groups[result.indices])) == 5
    Z, centred = standardised(X, y)
    weights = weights_of(result)
    gradient = Z.T @ (centred - Z @ weights) / len(y) / result.alpha
    idle = []
    for members in (groups == label for label in set(groups)):
        pull, length = gradient[members] / np.sqrt(members.sum()), np.linalg.norm(weights[members])
        if length:
            np.testing.assert_allclose(pull, weights[members] / length, atol=1e-8)
        else:
            idle.append(np.linalg.norm(pull))
    assert 1 - 1e-5 < max(idle) <= 1


def test_awkward_problems_get_true_certificates():
    assert all(lasso_stress.check(seed) for seed in range(60))


@pytest.mark.parametrize("seed", [74, 919, 1156, 2000])
def test_curved_paths_survive_more_blocks_than_rows(seed):
    assert lasso_stress.check(seed)


def test_an_expensive_column_must_earn_its_place():
    X, y = problem(3)
    costs = np.ones(80)
    best = foglasso.select(X, y, k=3).indices[0]
    costs[best] = 20
    result = foglasso.select(X, y, k=3, costs=costs, shards=2)
    assert best not in result.indices
    Z, centred = standardised(X, y)
    reference = Lasso(result.alpha, **TIGHT).fit(Z / costs, centred)
    np.testing.assert_allclose(weights_of(result), reference.coef_ / costs, atol=1e-8)


def labelled(seed, names):
    X, y = problem(seed, noise=0.1)
    edges = np.quantile(y, np.linspace(0, 1, len(names) + 1)[1:-1])
    return X, np.array(names)[np.digitize(y, edges)]


def test_many_classes_match_the_multi_task_lasso():
    X, labels = labelled(4, ["low", "fair", "good", "high"])
    result = foglasso.select(X, labels, k=8, shards=2)
    assert (result.weights.shape, result.certified) == ((8, 4), True)
    hot = (labels[:, None] == np.array(result.classes)).astype(float)
    Z, _ = standardised(X, hot[:, 0])
    reference = MultiTaskLasso(result.alpha, **TIGHT).fit(Z, hot - hot.mean(axis=0))
    np.testing.assert_allclose(weights_of(result), reference.coef_.T, atol=1e-7)


@pytest.mark.parametrize("count", [2, 3])
def test_the_order_and_spelling_of_labels_change_nothing(count):
    spellings = [["a", "b", "c"], ["z", "k", "m"], [7, 0, 3]]
    results = [foglasso.select(*labelled(5, s[:count]), k=6, classes=True) for s in spellings]
    for result in results[1:]:
        np.testing.assert_array_equal(result.indices, results[0].indices)
        np.testing.assert_array_equal(result.weights, results[0].weights)
    X, labels = labelled(5, spellings[0][:count])
    assert (results[0].predict(X) == labels).mean() > 0.65


@pytest.mark.parametrize("kind", [list, pd.Series, pd.Categorical, lambda v: pd.array(v, "string")])
def test_rows_without_a_label_are_left_out(kind):
    X, labels = labelled(6, ["off", "on"])
    result = foglasso.select(X, kind([None, np.nan, *labels[2:].tolist()]), k=4)
    assert result.rows == 118
    np.testing.assert_allclose(result.weights, foglasso.select(X[2:], labels[2:], k=4).weights)


def test_coef_lies_between_the_lasso_and_least_squares():
    X, y = problem(7)
    lasso, half, full = (foglasso.select(X, y, k=5, refit=share) for share in (0, 0.5, 1))
    chosen = X[:, lasso.indices]
    np.testing.assert_allclose(lasso.coef, lasso.weights / chosen.std(axis=0))
    expected = np.linalg.lstsq(np.column_stack([chosen, np.ones(120)]), y, rcond=None)[0]
    np.testing.assert_allclose([*full.coef, full.intercept], expected)
    np.testing.assert_allclose(half.coef, (lasso.coef + full.coef) / 2)
    assert half.r2 == pytest.approx(1 - np.var(y - half.predict(X)) / np.var(y))


def test_nullable_and_boolean_columns_are_numbers():
    X, y = problem(8, width=6, drivers=3)
    X[:, 0], X[:, 1], X[3, 0] = np.round(X[:, 0]), X[:, 1] > X[:, 1].mean(), np.nan
    frame = pd.DataFrame(X).astype({0: "Int64", 1: bool})
    np.testing.assert_allclose(
        foglasso.select(frame, pd.Series(y), k=6).coef, foglasso.select(X, y, k=6).coef
    )


@pytest.mark.parametrize("dtype", [np.float32, np.int16, np.uint8, bool])
def test_other_number_types_give_the_answer_of_their_float64_copy(dtype):
    X, y = problem(9, width=400)
    X = (X > 0 if dtype is bool else 3 * X + 120).clip(0, 255).astype(dtype)
    assert result_breach(X, y, foglasso.select(X, y, k=10)) < 1e-8


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("shards", [1, 3])
def test_sparse_input_gives_the_dense_answer(kind, shards):
    X, y = problem(10)
    X[np.random.default_rng(0).random(X.shape) < 0.8] = 0
    X[:, 0], X[:, 1], X[:, 2], X[4, 3], y[9] = 0, 0.1, y + 1e9, np.nan, np.nan
    X[:, 2] += np.random.default_rng(1).standard_normal(120)
    result = foglasso.select(kind(X), y, k=10, shards=shards)
    assert (len(result.indices), result.certified) == (10, True)
    assert result_breach(X, y, result) < 1e-8
    np.testing.assert_allclose(result.predict(kind(X)), result.predict(X))


def test_sparse_input_stays_sparse():
    rng = np.random.default_rng(0)
    cells = rng.integers(2000, size=50_000), rng.integers(50_000, size=50_000)
    X = sparse.csr_matrix((rng.random(50_000), cells), shape=(2000, 50_000))
    tracemalloc.start()
    assert foglasso.select(X, rng.standard_normal(2000), k=10).certified
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6  # Dense, it would be 800 MB.


def test_an_empty_or_short_selection_says_why():
    X, y = problem(11, width=8, drivers=2, noise=0)
    assert "constant" in foglasso.select(X, np.full(120, 0.1), k=2).note
    assert "No channel" in foglasso.select(X, y, alpha=100).note
    assert "raised" in foglasso.select(X, y, alpha=1e-30).note
    assert "Only" in foglasso.select(X, y, k=8).note


X, y = problem(12, 20, 4, 2)


@pytest.mark.parametrize(
    ("table", "target", "options", "message"),
    [
        (X[0], y, {}, r"shape is \(4,\)"),
        (X[:, :0], y, {}, "empty"),
        ([[1, 2], [3]], y[:2], {}, "differ in length"),
        (X, y[1:], {}, "20 rows"),
        (X[:1], y[:1], {}, "2 rows"),
        (X + 1j, y, {}, "real numbers"),
        (pd.DataFrame(X).assign(room="hall"), y, {}, "column 'room'"),
        (np.where(X[3, 2] == X, np.inf, X), y, {}, "column 2 of X holds an infinity"),
        (sparse.csr_matrix(np.where(X[3, 2] == X, -np.inf, X)), y, {}, "column 2 of X holds"),
        (X, np.where(y == y[3], np.inf, y), {}, "target holds an infinity"),
        (X, y * np.nan, {}, "missing in every row"),
        (X, y * 1e200, {}, "rescale"),
        (X, y, {"k": 5}, "only 4 columns"),
        (X, y, {"k": 0}, "k should be greater"),
        (X, y, {"k": 1.5}, "k should be"),
        (X, y, {"alpha": 0.1}, "not both"),
        (X, y, {"k": None, "alpha": np.nan}, "alpha should be"),
        (X, y, {"mode": "fast"}, "mode should be"),
        (X, y, {"l1_ratio": 0}, "l1_ratio should be"),
        (X, y, {"shards": 0}, "shards must"),
        (X, y, {"groups": [0, 1]}, "4 labels"),
        (X, y, {"groups": [0, 0, 0, 0]}, "only 1 group"),
        (X, y, {"costs": [1, 1, 0, 1]}, "column 2 is 0"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(table, target, options, message):
    with pytest.raises(InputError, match=message):
        foglasso.select(table, target, **{"k": 2, **options})


@pytest.mark.parametrize(
    ("module", "unwanted"), [("foglasso", "numpy"), ("foglasso.rounds.shard", "scipy")]
)
def test_imports_stay_light(module, unwanted):
    check = f"import sys, {module}; sys.exit({unwanted!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
