import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import foglasso
from benchmarks.sizing_series import KINDS, series
from foglasso.errors import ProtocolError
from foglasso.rounds import OutOfTime
from foglasso.rounds.drive import drive, in_turn
from foglasso.rounds.options import Options
from foglasso.rounds.protocol import COPIES, Probe, Request
from foglasso.rounds.search import Search
from foglasso.rounds.shard import Shard
from foglasso.selecting import run
from foglasso.sizing.holdout import Holdout
from foglasso.sizing.validation import Model, worth_more
from foglasso_simulator.plant import Plant
from tests.common.lasso_checks import result_breach
from tests.common.test_rounds import Fleet, both_links
from tests.fleets import Rig
from tests.shared import shared

PLANTED = {3, 17, 40, 41, 77}


def planted(kind="white", seed=0, rows=400, width=100, noise=0.3):
    rng = np.random.default_rng(seed)
    X = series(kind, rows, width, rng)
    signal = (X / np.maximum(X.std(axis=0), 1e-9))[:, sorted(PLANTED)] @ [1, -1, 1, 1, -1]
    return X, signal + noise * rng.standard_normal(rows)


def classes(seed, count, gap, rows=180, width=100):
    """Rows sorted by class, in which each class has a column of its own."""
    labels = np.arange(rows) * count // rows
    X = np.random.default_rng(seed).standard_normal((rows, width))
    X[np.arange(rows), labels] += gap
    return X, np.array(list("abcdefghijkl"))[labels]


@pytest.mark.parametrize("kind", KINDS)
def test_an_unrelated_target_selects_nothing_and_says_why(kind):
    rng = np.random.default_rng(11)
    X, targets = series(kind, 600, 150, rng), series(kind, 600, 60, rng)
    results = [foglasso.select(X, y) for y in targets.T if y.any()]
    empty = [found for found in results if not len(found.indices)]
    assert len(empty) >= 0.9 * len(results)
    assert all("chance" in found.note and found.certified for found in empty)


def test_a_step_is_no_evidence_where_every_row_has_a_channel_that_steps():
    rng = np.random.default_rng(0)
    X = series("steps", 200, 1000, rng)
    fleet, empty = Fleet(X), 0
    for at in range(10, 190, 9):
        rounds = run(1.0 * (np.arange(200) > at), fleet.widths, Options(), metered=True, timed=True)
        empty += not drive(rounds, in_turn(fleet.shards)).columns
    assert empty >= 19


@both_links
def test_an_empty_selection_is_the_lasso_at_its_alpha(metered):
    X, _ = planted("walk")
    y = series("walk", len(X), 1, np.random.default_rng(5))[:, 0]
    fleet = Fleet(X)
    found = fleet.select(y, metered=metered)
    assert (found.columns, found.certified) == ((), True)
    assert found.intercept == pytest.approx(y.mean())
    top = max(abs(np.corrcoef(x, y)[0, 1]) for x in X.T) * y.std()
    assert top <= found.alpha < 1.2 * top


@both_links
@pytest.mark.parametrize("kind", ["white", "autoregressive", "walk"])
def test_planted_channels_are_all_found(kind, metered):
    for seed in range(3):
        X, y = planted(kind, seed, noise=0.1)
        fleet = Fleet(X)
        found = fleet.select(y, metered=metered)
        assert set(fleet.indices(found)) >= PLANTED
        assert (found.certified, found.note) == (True, None)
        assert fleet.breach(y, found) < 1e-8


def test_clear_drivers_come_with_few_others():
    sizes = [len(foglasso.select(*planted(seed=seed)).indices) for seed in range(7)]
    assert np.median(sizes) == len(PLANTED)


def test_the_search_goes_on_past_proxies_of_common_factors():
    plant = Plant(600, common=0.6)
    rows = plant.rows(1000)
    found = foglasso.select(rows[:, 1:], rows[:, 0])
    assert {plant.channels[1 + index] for index in found.indices} >= set(plant.drivers)


@both_links
@pytest.mark.parametrize("rows", [360, 1000])
def test_the_demo_plant_gets_its_drivers_whatever_the_seed(rows, metered):
    for seed in range(4):
        plant = Plant(1000, 4, 8, seed)
        cells = plant.rows(rows)
        fleet = Fleet(cells[:, 1:])
        chosen = fleet.indices(fleet.select(cells[:, 0], metered=metered))
        assert {plant.channels[1 + index] for index in chosen} >= set(plant.drivers)
        assert len(chosen) <= 32


@pytest.mark.parametrize(
    ("size", "before", "since", "more"),
    [
        pytest.param(32, (5, 1), (4.95, 1), True, id="any progress counts early"),
        pytest.param(32, (5, 1), (6, 1.1), False, id="no progress"),
        pytest.param(32, (1, 2), (0.99, 1.98), False, id="only noise was left"),
        pytest.param(64, (5, 1), (2, 1), False, id="a large model matched a drift"),
        pytest.param(64, (5, 1), (6, 0.9), True, id="the changes are better explained"),
    ],
)
def test_the_size_doubles_only_while_that_pays(size, before, since, more):
    models = [Model(size // 2, np.arange(size // 2), *before), Model(size, np.arange(size), *since)]
    assert worth_more(models, size, sorted_rows=False) == more


def test_many_sorted_classes_each_get_their_channel():
    labels = np.arange(1600) // 20
    X = np.random.default_rng(0).standard_normal((1600, 150))
    X[np.arange(1600), labels] += 8
    assert set(foglasso.select(X, labels, classes=True).indices) >= set(range(80))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_a_noiseless_target_gets_exactly_its_channels(scale):
    X, y = planted(noise=0)
    assert set(foglasso.select(X, scale * y).indices) == PLANTED


def test_missing_cells_and_targets_do_not_hide_the_drivers():
    X, y = planted("autoregressive")
    X[np.random.default_rng(0).random(X.shape) < 0.02] = np.nan
    X[:, 0], X[:300, 1], y[-120:-20] = np.nan, np.nan, np.nan
    found = foglasso.select(X, y)
    assert set(found.indices) >= PLANTED
    assert found.rows == 300


def test_a_daily_cycle_is_recognised_although_its_shifts_resemble_it():
    X, _ = planted()
    cycle = np.sin(np.arange(len(X)) * np.pi / 6)
    X[:, 9] = cycle + 0.1 * X[:, 9]
    assert foglasso.select(X, cycle).indices[0] == 9


def test_a_target_that_moves_only_in_the_last_rows_is_followed():
    X, _ = planted()
    X[:320, 9] = 0
    assert list(foglasso.select(X, 3 * X[:, 9]).indices) == [9]


@pytest.mark.parametrize("order", ["sorted", "shuffled", "in turn"])
@pytest.mark.parametrize("count", [2, 3, 10])
def test_classes_are_told_apart_in_any_row_order(count, order):
    X, y = classes(0, count, gap=1.0 if count == 2 else 2.0)
    rows = np.arange(len(y))
    if order != "sorted":
        turns = rows.reshape(count, -1).T.ravel()
        rows = turns if order == "in turn" else np.random.default_rng(0).permutation(rows)
    assert set(foglasso.select(X[rows], y[rows]).indices) >= set(range(count))


def test_sorted_labels_that_mean_nothing_select_nothing():
    sizes = [len(foglasso.select(*classes(seed, 2 + seed % 2, 0.0)).indices) for seed in range(30)]
    assert np.count_nonzero(sizes) <= 3


def test_rows_sorted_by_a_numeric_target_are_no_trend():
    X, y = planted()
    order = np.argsort(y)
    assert set(foglasso.select(X[order], y[order]).indices) >= PLANTED


def test_a_sorted_number_that_means_nothing_selects_nothing():
    rng = np.random.default_rng(0)
    targets = (np.sort(rng.standard_normal(300)) for _ in range(50))
    sizes = [len(foglasso.select(series("white", 300, 300, rng), y).indices) for y in targets]
    assert np.count_nonzero(sizes) <= 5


def test_a_counter_is_matched_by_its_increments():
    X = np.random.default_rng(0).random((400, 100)).cumsum(axis=0)
    assert list(foglasso.select(X, 3 * X[:, 7]).indices) == [7]


def test_a_slow_target_with_too_few_rows_to_shift_selects_nothing():
    X, _ = planted(rows=14)
    assert "chance" in foglasso.select(X, np.sin(np.arange(14) / 3)).note


@pytest.mark.parametrize("kind", ["autoregressive", "walk", "steps"])
def test_one_step_among_wandering_channels_is_not_a_sorted_file(kind):
    X = series(kind, 600, 100, np.random.default_rng(2))
    sizes = [len(foglasso.select(X, np.arange(600) > at).indices) for at in range(5, 600, 20)]
    assert np.count_nonzero(sizes) <= 3


@pytest.mark.parametrize("name", ["iris", "wine", "sonar", "breast_wdbc", "ionosphere"])
def test_published_class_tables_get_a_useful_selection(name):
    X = pd.read_parquet(shared(f"data/{name}.parquet"))
    y = X.pop("target").astype(str)
    assert (foglasso.select(X, y).predict(X) == y).mean() > 0.75


@pytest.mark.parametrize("kind", ["white", "steps"])
def test_sparse_input_gives_the_dense_answer(kind):
    X, y = planted(kind)
    X[X < 0.5] = 0
    for target in (X[:, 3] + X[:, 40] + 0.2 * y, series(kind, 400, 1, np.random.default_rng(4))):
        found, dense = foglasso.select(sparse.csr_array(X), target), foglasso.select(X, target)
        assert set(found.indices) == set(dense.indices)


@pytest.mark.parametrize("rows", [2, 9, 10, 12, 16, 17, 30])
def test_few_rows_find_an_obvious_channel_or_say_that_they_are_too_few(rows):
    X, _ = planted(rows=rows)
    y = X[:, 2] + 0.01 * X[:, 50]
    found = foglasso.select(X[:, :5], y)
    if rows < 10:
        assert (len(found.indices), found.certified) == (0, True)
        assert "too few" in found.note
    else:
        assert found.indices[0] == 2
        assert result_breach(X[:, :5], y, found) < 1e-8


def test_a_constant_target_or_constant_channels_select_nothing():
    X, y = planted()
    assert "constant" in foglasso.select(X, np.ones(len(X))).note
    assert not len(foglasso.select(np.ones(X.shape), y).indices)


@pytest.mark.parametrize(
    "options",
    [
        {"l1_ratio": 0.5},
        {"groups": np.arange(100) // 4},
        {"costs": np.linspace(1, 2, 100)},
        {"mode": "one-shot", "shards": 4},
    ],
    ids=lambda options: next(iter(options)),
)
def test_every_penalty_and_mode_chooses_its_size(options):
    found = foglasso.select(*planted(), **options)
    assert set(found.indices) >= PLANTED
    assert len(found.indices) <= 32
    assert found.certified == ("mode" not in options)


def test_an_excluded_channel_is_no_evidence():
    X, _ = planted("walk")
    found = [Fleet(X, excluded=np.arange(100) == j).select(2 * X[:, j]) for j in range(20)]
    assert sum(bool(each.columns) for each in found) <= 2


@both_links
def test_the_shards_are_told_nothing_of_the_unseen_rows(metered):
    X, y = planted()
    unseen = np.arange(len(y)) >= 300

    def held(target):
        fleet = Fleet(X)
        search = Search(target, fleet.widths, Options(), metered=metered)
        search.regress(Holdout(search.target.centred, unseen))
        drive(search.settle(12), in_turn(fleet.shards))
        return set(search.held.columns)

    assert held(y) == held(np.where(unseen, 9 * X[:, 60], y))


@pytest.mark.parametrize("answers", range(0, 24, 3))
def test_evidence_is_void_when_its_shard_goes_silent(answers):
    X, _ = planted("walk")
    y = X[:, 3] + X[:, 17] + np.random.default_rng(0).standard_normal(len(X))
    heard = []

    def silence(replies):
        heard.extend(name for name in replies if name == "a")
        return {n: reply for n, reply in replies.items() if n != "a" or len(heard) <= answers}

    found = Fleet(X).select(y, tamper=silence)
    assert found.certified
    assert (found.missing, bool(found.columns)) == (
        (("a",), False) if heard[answers:] else ((), True)
    )


def test_no_shard_answering_is_said():
    found = Fleet(planted()[0]).select(planted()[1], tamper=lambda replies: {})
    assert (found.certified, found.note) == (False, "No shard answered.")


@pytest.mark.parametrize("mode", ["exact", "pruned", "one-shot"])
def test_a_deadline_gives_an_uncertified_fit_of_all_the_rows(mode):
    X, y = planted()
    fleet, sizes = Fleet(X), []
    for trips in range(0, 100, 2):
        rounds = run(y, fleet.widths, Options(mode=mode), metered=True)
        requests = next(rounds)
        try:
            for _ in range(trips):
                requests = rounds.send(in_turn(fleet.shards)(requests))
        except StopIteration:
            break
        with pytest.raises(StopIteration) as end:
            rounds.throw(OutOfTime())
        found = end.value.value
        assert (found.certified, found.rows) == (False, len(y))
        assert "Time ran out" in found.note
        sizes.append(len(found.columns))
    assert sizes[0] == 0
    assert max(sizes) > 0


@pytest.mark.parametrize(
    "fields",
    [
        {"probe": Probe(spans=(1,)), "steps": None},
        {"probe": Probe(spans=(0,))},
        {"probe": Probe(spans=(26,))},
        {"probe": Probe(spans=(1,) * 6)},
    ],
)
def test_a_shard_refuses_a_probe_that_does_not_fit(fields):
    X, y = planted()
    with pytest.raises(ProtocolError):
        Shard(X).answer(Request(**{"steps": y[None], **fields}))


@pytest.mark.parametrize("peaks", [None, np.zeros((1, 3), int), np.full((1, COPIES), np.nan)])
def test_a_shard_whose_peaks_are_malformed_is_dropped(peaks):
    X, _ = planted()

    def spoil(replies):
        if "b" in replies and replies["b"].peaks is not None:
            replies["b"] = replies["b"].model_copy(update={"peaks": peaks})
        return replies

    noise = np.random.default_rng(9).standard_normal(len(X))
    assert Fleet(X).select(noise, tamper=spoil).missing == ("b",)


def test_a_fleet_without_k_finds_the_drivers():
    rig = Rig(k=None, window=300)
    rig.sense(310)
    result = rig.reselect().result
    assert {chosen.channel for chosen in result.selected} >= set(rig.plant.drivers)
    rig.assert_is_the_lasso(result)


def test_a_fleet_without_k_says_when_its_target_is_unrelated():
    rig = Rig(k=None, window=100)
    rows = rig.plant.rows
    walk = iter(np.random.default_rng(0).standard_normal(200).cumsum())
    rig.plant.rows = lambda n: np.column_stack([[next(walk) for _ in range(n)], rows(n)[:, 1:]])
    rig.sense(110)
    result = rig.reselect().result
    assert (result.selected, result.gateways.missing) == ([], [])
    assert "chance" in result.note
