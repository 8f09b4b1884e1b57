import tracemalloc

import numpy as np
import pytest

from foglasso.errors import ProtocolError
from foglasso.rounds import OutOfTime
from foglasso.rounds.drive import drive, in_turn
from foglasso.rounds.options import Options
from foglasso.rounds.protocol import Opening, Request
from foglasso.rounds.search import Search
from foglasso.rounds.shard import Shard
from foglasso.selecting import run
from tests.common.lasso_checks import breach, problem, shared_cases, spread, standardised

both_links = pytest.mark.parametrize("metered", [True, False], ids=["metered", "local"])


class Fleet:
    """A table cut into shards, which notes each request and lets a test tamper with replies."""

    def __init__(self, X, count=4, **per_column):
        self.X = X = np.asarray(X, float)
        self.parts = dict(
            zip("abcdefgh", np.array_split(np.arange(X.shape[1]), count), strict=False)
        )
        self.shards = {
            name: Shard(X[:, part], **{key: value[part] for key, value in per_column.items()})
            for name, part in self.parts.items()
        }
        self.widths = {name: len(part) for name, part in self.parts.items()}
        self.requests = []

    def select(self, y, *, metered=True, warm=None, tamper=None, **options):
        def carry(requests):
            self.requests += requests.values()
            assert len(self.requests) < 500, "the rounds do not end"
            replies = in_turn(self.shards)(requests)
            return tamper(replies) if tamper else replies

        return drive(run(y, self.widths, Options(**options), metered=metered, warm=warm), carry)

    def indices(self, found):
        return [self.parts[name][index] for name, index in found.columns]

    def breach(self, y, found, costs=1.0, without=()):
        Z, centred = standardised(self.X, y)
        Z[:, list(without)] = 0
        weights = spread(self.indices(found), found.weights, Z.shape[1])
        return breach(Z / costs, centred, weights * costs, found.alpha)

    def warm(self, found):
        columns = {name: {} for name in self.shards}
        for (name, index), raw in zip(found.columns, found.raw, strict=True):
            columns[name][index] = raw.copy()
        return columns


@both_links
@pytest.mark.parametrize("size", [{"k": 1}, {"k": 12}, {"alpha": 0.05}])
def test_the_result_is_the_lasso_of_all_the_columns(metered, size):
    for seed in range(6):
        X, y = problem(seed, correlation=[0, 0.5, 0.95][seed % 3])
        fleet = Fleet(X, 1 + seed)
        found = fleet.select(y, metered=metered, **size)
        assert found.certified
        assert found.note is None
        assert len(found.columns) == size.get("k", len(found.columns)) > 0
        assert fleet.breach(y, found) < 1e-8
        assert (np.diff(abs(found.weights)) <= 0).all()
        np.testing.assert_array_equal(found.raw, X[:, fleet.indices(found)].T)


@both_links
def test_every_hard_case_is_certified_and_right(metered):
    for name, make in shared_cases().CASES.items():
        X, y = make()
        for k in (2, 8, 100):
            fleet = Fleet(X, 3)
            found = fleet.select(y, metered=metered, k=k)
            assert found.certified, name
            assert len(found.columns) == k or found.note, name
            if "constant" in name and not found.columns:
                assert found.intercept == pytest.approx(y.mean())
            else:
                assert fleet.breach(y, found) < 1e-8, name


@both_links
def test_one_shot_loses_a_channel_that_exact_finds(metered):
    # Column 3 measures only the disturbance in column 0, so it is useless in its own shard.
    rng = np.random.default_rng(0)
    signal, disturbance, *noise = rng.standard_normal((6, 4000))
    decoys = [0.15 * signal + each for each in noise]
    X = np.column_stack([signal + disturbance, *decoys[:2], disturbance, *decoys[2:]])
    fleet = Fleet(X, 2)
    one_shot = fleet.select(signal, metered=metered, k=2, mode="one-shot")
    assert 3 not in fleet.indices(one_shot)
    assert not one_shot.certified
    assert one_shot.rounds == 1
    exact = fleet.select(signal, metered=metered, k=2)
    assert sorted(fleet.indices(exact)) == [0, 3]
    assert exact.certified


def test_one_shot_fetches_the_union_of_each_shards_own_lasso():
    X, y = problem(3, width=400, correlation=0.8)
    fleet, union = Fleet(X, 2), set()

    def note(replies):
        union.update((name, index) for name in replies for index in replies[name].fetched)
        return replies

    fleet.select(y, metered=False, k=10, mode="one-shot", tamper=note)
    own = {name: Fleet(X[:, part], 1).select(y, k=10) for name, part in fleet.parts.items()}
    assert union == {(name, index) for name in own for _, index in own[name].columns}


@pytest.mark.parametrize(
    ("terms", "spike", "most"),
    [({"seed": 0, "correlation": 0.99, "noise": 0.05}, 0, 50), ({"seed": 1}, 300, 40)],
    ids=["high correlation", "a spike in the target"],
)
def test_doubt_raises_precision_instead_of_fetching_everything(terms, spike, most):
    X, y = problem(rows=300, width=800, **terms)
    y[7] += spike
    fleet = Fleet(X)
    found = fleet.select(y, k=6)
    assert found.certified
    assert fleet.breach(y, found) < 1e-8
    assert found.fetched < most


def test_many_copies_of_a_chosen_column_are_settled_in_float64():
    X, y = problem(2, width=20)
    fleet = Fleet(np.hstack([X, np.repeat(y[:, None] + X[:, :1], 200, axis=1)]))
    found = fleet.select(y, k=3)
    assert found.certified
    assert fleet.breach(y, found) < 1e-8
    assert found.fetched < 25
    assert any(r.steps is not None and r.steps.dtype == float for r in fleet.requests)


def test_rounding_never_hides_a_violator():
    # The best two columns differ in score by far less than any rounded vector can show.
    for seed in range(10):
        X, y = problem(seed, width=12)
        jitter = 1e-6 * np.random.default_rng(seed + 50).standard_normal(X.shape)
        fleet = Fleet(np.hstack([X, X + jitter]), 2)
        found = fleet.select(y, k=3)
        assert found.certified
        assert fleet.breach(y, found) < 1e-8


@both_links
@pytest.mark.parametrize(("rows", "noise"), [(6, 0.5), (60, 0.0)], ids=["few rows", "noiseless"])
def test_a_vanishing_residual_proves_nothing_by_itself(metered, rows, noise):
    X, y = problem(4, rows, 200, 3, noise=noise)
    fleet = Fleet(X)
    found = fleet.select(y, metered=metered, k=20)
    assert found.certified
    assert found.alpha > 0
    assert fleet.breach(y, found) < 1e-8
    assert found.note.startswith("Only")


@both_links
def test_columns_are_imputed_and_standardised_after_masking(metered):
    X, y = problem(5)
    X[np.random.default_rng(0).random(X.shape) < 0.01] = np.nan
    X[:30] *= 1e3
    y[:30] = np.nan
    X[30:, 0], X[:, 1] = 7.0, np.nan
    fleet = Fleet(X)
    found = fleet.select(y, metered=metered, k=8)
    assert (found.certified, found.rows) == (True, 90)
    assert fleet.breach(y, found) < 1e-8
    np.testing.assert_allclose(found.means, np.nanmean(X[30:, fleet.indices(found)], axis=0))


def test_warm_columns_are_not_fetched_again():
    X, y = problem(6, width=400)
    fleet = Fleet(X)
    cold = fleet.select(y, k=10)
    asked = []

    def note(replies):
        asked.extend((name, index) for name in replies for index in replies[name].fetched)
        return replies

    warm = fleet.select(y, k=10, warm=fleet.warm(cold), tamper=note)
    assert warm.certified
    assert warm.columns == cold.columns
    assert not set(warm.columns) & set(asked)


def test_a_stale_warm_column_is_fetched_afresh():
    X, y = problem(6)
    fleet = Fleet(X)
    cold = fleet.select(y, k=6)
    warm = fleet.warm(cold)
    name, index = cold.columns[0]
    warm[name][index][5] += 1
    warm[name][999] = y
    found = fleet.select(y, k=6, warm=warm)
    assert found.certified
    np.testing.assert_array_equal(found.raw, cold.raw)


def test_an_excluded_column_is_refused_even_when_warm():
    X, y = problem(6)
    cold = Fleet(X).select(y, k=6)
    barred = Fleet(X).indices(cold)[:2]
    fleet = Fleet(X, excluded=np.isin(np.arange(80), barred))
    found = fleet.select(y, k=6, warm=fleet.warm(cold))
    assert found.certified
    assert not set(barred) & set(fleet.indices(found))
    assert fleet.breach(y, found, without=barred) < 1e-8


def silent(reply):
    return None


def changed(**fields):
    return lambda reply: reply.model_copy(update=fields)


def with_columns(change):
    return lambda reply: reply.model_copy(update={"columns": change(reply.columns)})


@pytest.mark.parametrize(
    "fault",
    [
        silent,
        changed(turn=0),
        changed(receipt=b"12345678"),
        changed(picks=(10**6,), scores=(1.0,)),
        changed(fetched=(), columns=None),
        changed(costs=(-1.0,)),
        changed(cheapest=0.0),
        changed(kept=(19,)),
        with_columns(lambda columns: columns + 1e-9),
        with_columns(lambda columns: columns[:, 1:]),
        with_columns(lambda columns: columns * np.inf),
    ],
)
def test_a_shard_that_fails_is_dropped_with_its_columns(fault):
    X, y = problem(7, drivers=12)
    fleet, fetches = Fleet(X), []

    def tamper(replies):
        if "b" in replies and replies["b"].fetched:
            fetches.append(replies["b"])
            if len(fetches) == 2:
                replies["b"] = fault(replies["b"])
        return {name: reply for name, reply in replies.items() if reply}

    found = fleet.select(y, k=12, tamper=tamper)
    assert (found.missing, found.certified, len(found.columns)) == (("b",), True, 12)
    assert "b" not in dict(found.columns)
    assert fleet.breach(y, found, without=fleet.parts["b"]) < 1e-8


def test_a_reply_from_another_selection_is_not_believed():
    X, y = problem(8)
    fleet = Fleet(X, 1)
    earlier, later = (run(y, fleet.widths, Options(k=3), metered=True, selection=n) for n in (1, 2))
    replies = in_turn(fleet.shards)(next(earlier))
    found = drive(later, lambda requests: replies)
    assert (found.missing, found.certified, found.note) == (("a",), False, "No shard answered.")


def test_a_restarted_shard_refuses_to_go_on():
    X, y = problem(8)
    fleet = Fleet(X, 1)
    rounds = run(y, fleet.widths, Options(k=3), metered=True)
    second = rounds.send(in_turn(fleet.shards)(next(rounds)))
    with pytest.raises(ProtocolError, match="out of turn"):
        Shard(X).answer(second["a"])


def test_running_out_of_time_at_any_trip_never_certifies_a_wrong_answer():
    X, y = problem(9, width=300)
    fleet, trips = Fleet(X), []
    fleet.select(y, k=8, tamper=lambda replies: trips.append(replies) or replies)
    for allowed in range(len(trips)):
        rounds = run(y, fleet.widths, Options(k=8), metered=True)
        requests = next(rounds)
        for _ in range(allowed):
            requests = rounds.send(in_turn(fleet.shards)(requests))
        with pytest.raises(StopIteration) as stop:
            rounds.throw(OutOfTime())
        found = stop.value.value
        assert not found.certified
        assert found.note.startswith("Time ran out")
    assert len(found.columns) == 8


@both_links
def test_cheap_columns_get_a_wider_slack(metered):
    for seed in range(8):
        X, y = problem(seed)
        costs = 10 ** np.random.default_rng(seed).uniform(-3, -2, 80)
        fleet = Fleet(X, costs=costs)
        found = fleet.select(y, metered=metered, k=8)
        assert found.certified
        assert fleet.breach(y, found, costs=costs) < 1e-8


@both_links
@pytest.mark.parametrize(("scale", "offset"), [(1, 1e12), (1e-200, 0), (1e200, 0), (1e305, 0)])
def test_offsets_and_extreme_scales_lose_no_digits(metered, scale, offset):
    X, y = problem(10)
    X = np.round(X * 64) / 64
    plain = Fleet(X).select(y, k=8)
    found = Fleet(X * scale + offset).select(y, metered=metered, k=8)
    assert found.certified
    assert found.columns == plain.columns
    np.testing.assert_allclose(found.weights, plain.weights, rtol=1e-9)


@pytest.mark.parametrize("penalty", [{"l1_ratio": 0.3}, {}], ids=["elastic net", "lasso"])
@pytest.mark.parametrize("targets", [1, 3])
def test_groups_and_many_targets_get_the_same_answer_on_either_link(penalty, targets):
    X, y = problem(11)
    y = np.column_stack([y, X[:, 3], X[:, 50]])[:, :targets]
    fleet = Fleet(X, groups=np.arange(80) // 4, costs=np.linspace(0.5, 2, 80))
    local = fleet.select(y, metered=False, k=4, **penalty)
    metered = fleet.select(y, k=4, warm={"a": {0: X[:, 0]}}, **penalty)
    assert metered.certified
    assert len(metered.columns) == 16
    assert metered.columns == local.columns
    np.testing.assert_allclose(metered.weights, local.weights, atol=1e-4)


def test_searches_that_share_a_store_fetch_no_column_twice():
    X, y = problem(12, width=200)
    fleet, store = Fleet(X), {}
    for target in (y, np.where(np.arange(120) < 20, np.nan, y)):
        search = Search(target, fleet.widths, Options(), metered=True, store=store)
        before = sum(map(len, store.values()))
        drive(search.settle(k=8), in_turn(fleet.shards))
        assert fleet.breach(target, search.selection()) < 1e-8
    assert search.fetched == sum(map(len, store.values())) - before < len(search.held.columns)


def test_a_twin_of_the_target_is_named():
    X, y = problem(13)
    X[:, 45] = 1.8 * y + 32
    assert Fleet(X).select(y, k=1).twins == (("c", 5),)
    assert Fleet(X[:, :40]).select(y, k=3).twins == ()


def test_a_metered_shard_neither_changes_nor_copies_its_table():
    X, y = problem(14, 1000, 2000)
    X[5] = np.nan
    X.flags.writeable = False
    tracemalloc.start()
    rounds = run(y, {"a": 2000}, Options(k=5), metered=True)
    assert drive(rounds, in_turn({"a": Shard(X)})).certified
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize(
    "fields",
    [
        {"turn": 3},
        {"fetch": (4,)},
        {"fetch": (-1,)},
        {"offers": (0,)},
        {"picks": -1},
        {"steps": np.ones(10)},
        {"steps": np.ones((1, 9))},
        {"steps": np.ones((1000, 10))},
        {"steps": np.full((1, 10), np.nan)},
        {"steps": np.ones((1, 10), np.int32), "step": 1e300},
        {"steps": np.ones((1, 10)), "carry": 1.0},
        {"opening": Opening(absent=b"\0")},
        {"opening": Opening(absent=b"\xff\xff")},
        {"opening": Opening(l1_ratio=0.0)},
    ],
)
def test_a_request_that_does_not_fit_is_refused(fields):
    with pytest.raises(ProtocolError):
        Shard(np.arange(40.0).reshape(10, 4)).answer(Request(**fields))
