import numpy as np
import pytest

import foglasso
from foglasso.errors import InputError
from foglasso_simulator.plant import Plant
from tests.common.lasso_checks import problem
from tests.common.test_rounds import Fleet
from tests.fleets import Rig


def misfit(X, y):
    design = np.column_stack([X, np.ones(len(X))])
    return np.sum((y - design @ np.linalg.lstsq(design, y, rcond=None)[0]) ** 2)


@pytest.mark.parametrize("k", [20, None])
def test_pruning_finds_the_drivers_where_the_lasso_takes_proxies(k):
    plant = Plant(800, common=0.5)
    rows = plant.rows(1000)
    drivers = {plant.channels.index(name) - 1 for name in plant.drivers}
    assert len(drivers & set(foglasso.select(rows[:, 1:], rows[:, 0], k=20).indices)) < 15
    found = foglasso.select(rows[:, 1:], rows[:, 0], k=k, mode="pruned")
    assert set(found.indices) >= drivers
    assert len(found.indices) <= (k or 24)
    assert (found.certified, found.shortlist_certified) == (False, True)


@pytest.mark.parametrize("size", [1, 3], ids=["channels", "groups"])
@pytest.mark.parametrize("targets", [1, 2])
def test_each_drop_is_the_one_that_least_squares_misses_least(size, targets):
    X, y = problem(3, rows=150, width=90, correlation=0.7)
    y = y if targets == 1 else np.column_stack([y, X[:, 5] - X[:, 60] + 0.3 * y[::-1]])
    groups = np.arange(90) // size
    options = {"groups": groups} if size > 1 else {}
    shortlist = foglasso.select(X, y, k=12, **options)
    kept = set(groups[shortlist.indices])
    while len(kept) > 4:
        kept.remove(min(kept, key=lambda g: misfit(X[:, np.isin(groups, list(kept - {g}))], y)))
    found = foglasso.select(X, y, k=4, mode="pruned", **options)
    assert set(groups[found.indices]) == kept
    assert found.alpha == pytest.approx(shortlist.alpha, rel=1e-5)
    assert np.sum((y - found.predict(X)) ** 2) == pytest.approx(misfit(X[:, found.indices], y))


def test_of_two_equally_useful_channels_the_dearer_is_dropped():
    X = np.random.default_rng(0).standard_normal((300, 2))
    for costs, kept in (([1, 2], 0), ([2, 1], 1)):
        found = foglasso.select(X, X.sum(axis=1), k=1, mode="pruned", costs=costs)
        assert list(found.indices) == [kept]


def test_duplicates_and_few_rows_do_not_upset_it():
    X, _ = problem(0, rows=14, width=30)
    X[:, 1] = X[:, 0]
    found = foglasso.select(X, X[:, 0] - X[:, 2], k=2, mode="pruned", l1_ratio=0.5)
    assert set(found.indices) in ({0, 2}, {1, 2})
    assert found.r2 == pytest.approx(1)


def test_a_short_or_empty_selection_is_explained():
    X, _ = problem(0)
    assert "Only 1 of 3" in foglasso.select(X, X[:, 0], k=3, mode="pruned").note
    assert "constant" in foglasso.select(X, np.ones(len(X)), k=3, mode="pruned").note


def test_the_shortlist_leaves_out_a_silent_shard():
    X, y = problem(1)
    found = Fleet(X).select(
        y, k=4, mode="pruned", tamper=lambda replies: {n: r for n, r in replies.items() if n != "a"}
    )
    assert (found.missing, found.shortlist_certified, len(found.columns)) == (("a",), True, 4)


def test_alpha_is_refused():
    with pytest.raises(InputError, match="pruned takes k"):
        foglasso.select(*problem(0), alpha=0.1, mode="pruned")


def test_a_fleet_publishes_that_only_the_shortlist_was_certified():
    rig = Rig(k=4, mode="pruned", window=200)
    rig.sense(210)
    result = rig.reselect().result
    assert {chosen.channel for chosen in result.selected} == set(rig.plant.drivers)
    assert (result.mode, result.certified, result.shortlist_certified) == ("pruned", False, True)
