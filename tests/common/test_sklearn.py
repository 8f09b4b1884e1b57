import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import foglasso
from foglasso.sklearn import LassoSelector
from tests.common.lasso_checks import problem


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("selector", [LassoSelector(), LassoSelector(k=1, shards=2)], ids=repr)
def test_it_passes_scikit_learns_checks(selector):
    outcomes = check_estimator(selector)
    assert sum(outcome["status"] == "passed" for outcome in outcomes) > 35


def test_a_grid_search_finds_the_number_of_drivers():
    X, y = problem(0, 200, 60, drivers=4, correlation=0)
    pipeline = make_pipeline(LassoSelector(), LinearRegression())
    search = GridSearchCV(pipeline, {"lassoselector__k": [1, 2, 4, 40]}).fit(X, y)
    assert search.best_params_ == {"lassoselector__k": 4}
    assert search.best_estimator_[0].result_.certified


def test_column_names_and_missing_cells_pass_through():
    X, y = problem(1)
    X[::5, ::2] = np.nan
    frame = pd.DataFrame(X).add_prefix("sensor ")
    selector = LassoSelector(k=5).set_output(transform="pandas")
    names = [name for name in frame if name in foglasso.select(frame, y, k=5).names]
    pd.testing.assert_frame_equal(selector.fit_transform(frame, y), frame[names])
    assert set(selector.result_.names) == set(selector.get_feature_names_out()) == set(names)


def test_sparse_input_comes_out_sparse():
    X, y = problem(2)
    assert sparse.issparse(LassoSelector(k=3).fit_transform(sparse.csr_array(X), y))


def test_renumbering_the_classes_changes_nothing():
    X, y = problem(3, 300)
    codes = pd.qcut(y, 4, labels=False)
    spellings = codes, np.array([2, 0, 3, 1])[codes], np.array(list("zyxw"))[codes]
    masks = [LassoSelector(k=4).fit(X, labels).get_support().tolist() for labels in spellings]
    assert masks[0] == masks[1] == masks[2]


@pytest.mark.parametrize(
    ("k", "spoil", "message"),
    [
        (3, lambda X, y: (X, y[1:]), "120 rows, but the shape of y"),
        (3, lambda X, y: (X[:, 0], y), "Expected 2D array"),
        (3, lambda X, y: (X + np.where(np.arange(80) == 7, np.inf, 0), y), "column 7 .* infinity"),
        (3, lambda X, y: (X, y * np.nan), "missing in every row"),
        (81, lambda X, y: (X, y), "k is 81, but there are only 80"),
        (0, lambda X, y: (X, y), "k should be greater"),
    ],
)
def test_errors_name_their_cause(k, spoil, message):
    with pytest.raises(ValueError, match=message):
        LassoSelector(k=k).fit(*spoil(*problem(4)))


def test_without_scikit_learn_the_extra_is_named():
    script = "import sys, foglasso; sys.modules['sklearn'] = None; foglasso.sklearn.LassoSelector"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.strip().endswith("pip install 'foglasso[sklearn]'")
