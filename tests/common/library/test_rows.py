import tracemalloc

import numpy as np
import pytest
from scipy import sparse

import foglasso
from foglasso.errors import InputError
from foglasso.library.by_rows import by_chunks
from foglasso.library.problem import Problem
from tests.common.lasso_checks import problem, result_breach, shared_cases, spread


def in_chunks(X, y, size, classes=False, **terms):
    chunks = ((X[at : at + size], y[at : at + size]) for at in range(0, len(y), size))
    return by_chunks(Problem.checked(X.shape, None, **terms), chunks, classes, 1)


def assert_same(found, expected):
    assert len(expected.indices)
    assert found.indices.tolist() == expected.indices.tolist()
    for name in "certified", "shortlist_certified", "rows", "classes", "note":
        assert getattr(found, name) == getattr(expected, name)
    for name in "alpha", "weights", "coef", "intercept", "means", "r2":
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), rtol=1e-7)


@pytest.mark.parametrize(
    "terms",
    [
        {"k": 5},
        {"alpha": 0.1},
        {"k": 5, "l1_ratio": 0.5},
        {"k": 3, "groups": np.arange(20) % 7},
        {"k": 5, "costs": np.linspace(0.5, 3, 20)},
        {"k": 4, "mode": "pruned"},
        {"k": 4, "mode": "one-shot", "shards": 3},
    ],
)
def test_rows_give_the_answer_that_columns_give(terms):
    X, y = problem(0, 500, 20)
    found = foglasso.select(X, y, split="rows", **terms)
    assert found.split == "rows"
    assert_same(found, foglasso.select(X, y, split="columns", **terms))


@pytest.mark.parametrize("size", [1, 7, 150, 400])
def test_missing_cells_take_the_mean_of_all_chunks(size):
    X, y = problem(1, 400, 12)
    rng = np.random.default_rng(size)
    X += np.linspace(0, 30, 400)[:, None] * rng.random(12)
    X[200:][rng.random((200, 12)) < 0.2] = np.nan
    X[:160, 3] = X[:, 5] = y[150:310:2] = y[:20] = np.nan
    assert_same(in_chunks(X, y, size, k=8), foglasso.select(X, y, k=8, split="columns"))


@pytest.mark.parametrize(
    ("offset", "scale"), [(1e9, 1e-3), (1e15, 1.0), (0, 1e-200), (0, 1e200), (1e305, 1e300)]
)
def test_merging_is_stable_at_any_offset_and_scale(offset, scale):
    X, y = problem(2, 600, 10)
    X[:100, 0] = 0.0
    X[:, ::2] = X[:, ::2] * scale + offset
    assert_same(in_chunks(X, y, 50, k=8), foglasso.select(X, y, k=8, split="columns"))


def test_every_case_that_broke_a_solver_is_solved_from_chunks():
    for name, make in shared_cases().CASES.items():
        X, y = make()
        expected = foglasso.select(X, y, k=min(3, X.shape[1]), split="columns")
        found = in_chunks(X, y, 5, k=min(3, X.shape[1]))
        assert found.alpha == pytest.approx(expected.alpha, rel=1e-4), name
        assert (len(found.indices), found.certified) == (len(expected.indices), True), name
        if len(found.indices):
            assert result_breach(X, y, found) < 1e-7, name


@pytest.mark.parametrize("count", [2, 5])
def test_classes_may_first_appear_in_any_chunk(count):
    X, y = problem(3, 300, 10)
    X[::9, 2] = np.nan
    order = np.argsort(y)
    labels = np.array([f"class {rank * count // 300}" for rank in range(300)], object)
    labels[:45] = None
    expected = foglasso.select(X[order], labels, k=4, split="columns")
    assert_same(in_chunks(X[order], labels, 40, classes=True, k=4), expected)


def test_several_targets_and_a_sparse_table_can_be_summed():
    X, y = problem(4, 300, 10)
    X[X < 2] = 0
    Y = np.column_stack([y, X[:, 0] - y])
    found = foglasso.select(sparse.csr_array(X), Y, k=4, split="rows")
    assert_same(found, foglasso.select(X, Y, k=4, split="columns"))


def test_k_is_chosen_on_a_sample_and_proved_on_all_rows():
    X, y = problem(5, 120_000, 12, drivers=3, correlation=0)
    found = in_chunks(X, y, 25_000)
    assert (len(found.indices), found.certified, found.rows) == (3, True, 120_000)
    assert "sample" in found.note
    assert result_breach(X, y, found) < 1e-8


def test_an_unrelated_target_selects_nothing():
    X, _ = problem(6, 2000, 12)
    found = in_chunks(X, np.random.default_rng(0).standard_normal(2000), 500)
    assert (len(found.indices), found.certified) == (0, True)
    assert "chance" in found.note


def test_a_tall_table_goes_by_rows_and_is_not_copied():
    X, y = problem(7, 400_000, 10)
    X = X.astype(np.float32)
    tracemalloc.start()
    found = foglasso.select(X, y, k=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.split, found.certified) == ("rows", True)
    assert peak < X.nbytes
    assert result_breach(X, y, found) < 1e-8


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, y: X[70].put(4, np.inf), "column 4 of X holds an infinity"),
        (lambda X, y: y.put(70, -np.inf), "target holds an infinity"),
        (lambda X, y: y.fill(np.nan), "missing in every row"),
        (lambda X, y: y[1:].fill(np.nan), "needs 2 rows"),
    ],
)
def test_unusable_data_is_named(spoil, message):
    X, y = problem(8, 100, 6)
    spoil(X, y)
    with pytest.raises(InputError, match=message):
        in_chunks(X, y, 30, k=2)


def test_a_single_class_selects_nothing():
    X, _ = problem(9, 100, 6)
    found = in_chunks(X, np.full(100, "same"), 30, classes=True, k=2)
    assert not len(found.indices)
    assert "constant" in found.note
    assert spread(found.indices, found.weights, 6).tolist() == [0] * 6
