import numpy as np
import pandas as pd
import pytest

import foglasso
from foglasso.errors import InputError
from tests.common.lasso_checks import problem

X, y = problem(0, width=8, drivers=4)
FRAME = pd.DataFrame(X).add_prefix("s")


@pytest.mark.parametrize(
    ("named", "listed"),
    [
        ({"costs": {"s5": 0.01}}, {"costs": [1, 1, 1, 1, 1, 0.01, 1, 1]}),
        ({"costs": pd.Series(range(1, 9), FRAME.columns[::-1])}, {"costs": range(8, 0, -1)}),
        ({"groups": {"s7": "a", "s0": "a", "s2": "a"}}, {"groups": [0, 1, 0, 3, 4, 5, 6, 0]}),
    ],
)
def test_costs_and_groups_may_go_by_name(named, listed):
    found = foglasso.select(FRAME, y, k=5, **named)
    assert found.weights.tolist() == foglasso.select(FRAME, y, k=5, **listed).weights.tolist()
    assert found.weights.tolist() != foglasso.select(FRAME, y, k=5).weights.tolist()


def test_columns_without_names_go_by_number():
    assert foglasso.select(X, y, k=1, costs={6: 0.001}).indices.tolist() == [6]


def test_an_unknown_name_is_refused():
    with pytest.raises(InputError, match="no column 's33' for costs; the closest are 's3'"):
        foglasso.select(FRAME, y, k=2, costs={"s33": 2})


def test_a_prediction_finds_its_columns_by_name():
    result = foglasso.select(FRAME, y, k=3)
    expected = result.predict(X)
    np.testing.assert_allclose(result.predict(FRAME.iloc[:, ::-1]), expected)
    np.testing.assert_allclose(result.predict(FRAME[list(result.names)]), expected)
    with pytest.raises(InputError, match=f"no column '{result.names[0]}' for the prediction"):
        result.predict(FRAME.drop(columns=result.names[0]))
