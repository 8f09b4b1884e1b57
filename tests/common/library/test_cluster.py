"""On a real cluster: two worker processes, on loopback."""

import contextlib
import itertools
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import foglasso
from foglasso.errors import FoglassoError, InputError
from foglasso.library.cluster import Cluster
from tests.brokers import wait_for
from tests.common.lasso_checks import problem

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

X, y = problem(0, 200, 600, drivers=25, correlation=0.7)


class Workers:
    """Worker processes with no nanny, so that one which is killed stays dead until `fill`."""

    def __init__(self, address, folder):
        self.address, self._folder = address, folder
        self.processes = {}
        self._names = map("worker{}".format, itertools.count())

    def fill(self, client):
        alive = [name for name, process in self.processes.items() if process.poll() is None]
        while len(alive) < 2:
            alive.append(name := next(self._names))
            line = [sys.executable, "-m", "distributed.cli.dask_worker", self.address]
            line += ["--name", name, "--host", "127.0.0.1", "--local-directory", self._folder]
            line += ["--nthreads", "1", "--memory-limit", "0", "--no-nanny", "--no-dashboard"]
            line += ["--dashboard-address", "127.0.0.1:0"]
            self.processes[name] = subprocess.Popen([*line, "--death-timeout", "120"])
        wait_for(lambda: set(names(client).values()) == set(alive), "two workers", 120)

    def kill(self, name):
        self.processes[name].kill()
        self.processes[name].wait()


def names(client):
    """Each worker's name, by its address."""
    workers = client.cluster.scheduler.workers.copy()
    return {address: worker.name for address, worker in workers.items()}


@pytest.fixture(scope="module")
def cluster():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=0, **local) as running:
        yield running


@pytest.fixture(scope="module")
def workers(cluster, tmp_path_factory):
    started = Workers(cluster.scheduler_address, tmp_path_factory.mktemp("workers"))
    yield started
    for name in started.processes:
        started.kill(name)


@pytest.fixture
def client(cluster, workers):
    with distributed.Client(cluster, set_as_default=False) as connected:
        workers.fill(connected)
        yield connected


@pytest.fixture
def before_call(monkeypatch):
    """Hooks that get the crew, and the number of its call, before each call."""
    hooks, numbers, original = [], itertools.count(), Cluster.__call__

    def call(crew, calls):
        number = next(numbers)
        for hook in hooks:
            hook(crew, number)
        return original(crew, calls)

    monkeypatch.setattr(Cluster, "__call__", call)
    return hooks


def assert_same(found, expected):
    assert found.indices.tolist() == expected.indices.tolist() != []
    assert (found.certified, found.classes) == (expected.certified, expected.classes)
    np.testing.assert_allclose(found.weights, expected.weights, rtol=1e-6)


@pytest.mark.parametrize(
    "terms",
    [
        {"k": 20},
        {"k": 20, "shards": 4, "mode": "one-shot"},
        {"k": 8, "shards": 3, "split": "products"},
        {"k": 5, "shards": 3, "groups": np.arange(600) % 100, "costs": np.linspace(1, 2, 600)},
        {"shards": 2},
    ],
)
def test_workers_give_the_answer_of_one_process(client, terms):
    expected = foglasso.select(X, y, **terms)
    assert_same(foglasso.select(X, y, client=client, **terms), expected)
    assert_same(foglasso.select(da.from_array(X, (90, 250)), y, client=client, **terms), expected)


def test_shards_are_spread_and_stay_where_they_are(client, before_call):
    seen = []
    wait_for(lambda: not any(client.processing().values()), "idle workers")
    before_call.append(lambda crew, number: number and seen.append(crew._find()))
    foglasso.select(X, y, k=30, shards=4, client=client)
    assert len(seen) >= 2
    assert all(homes == seen[0] for homes in seen)
    assert sorted(pd.Series([home for (home,) in seen[0].values()]).value_counts()) == [2, 2]


def test_shards_go_to_the_least_busy_worker(client):
    busy, free = client.nthreads()
    gate = distributed.Event(client=client)
    queue = client.map(lambda _: gate.wait(60), range(3), workers=[busy], pure=False)
    crew = Cluster(client, dict.fromkeys("ab", (X, None, None)))
    try:
        wait_for(lambda: {busy: 3, free: 0} == {w: len(t) for w, t in client.processing().items()})
        crew({})
    finally:
        gate.set()
    assert client.gather(queue) == [True] * 3
    assert crew._homes == {"a": [free], "b": [free]}


@pytest.mark.parametrize(("shape", "split"), [((300, 2000), "columns"), ((40_000, 10), "rows")])
def test_the_client_never_computes_a_dask_array(client, shape, split):
    here = os.getpid()

    def elsewhere(block):
        assert os.getpid() != here
        return block

    table = da.random.default_rng(0).standard_normal(shape, chunks=(shape[0] // 3, 700))
    guarded = table.map_blocks(elsewhere, meta=np.empty((0, 0)))
    target = guarded[:, :3].sum(axis=1)
    with client.as_current():
        found = foglasso.select(guarded, target + 0.1 * guarded[:, 5], k=3)
    assert (sorted(found.indices), found.certified, found.split) == ([0, 1, 2], True, split)
    assert found.fetched <= max(shape[1] // 10, 10)


@pytest.mark.parametrize("lazy", [False, True])
def test_a_worker_killed_between_rounds_changes_nothing(client, workers, before_call, lazy):
    def kill_a_holder(crew, number):
        if number == 1:
            workers.kill(names(client)[crew._homes["0"][0]])

    before_call.append(kill_a_holder)
    table = da.from_array(X, (100, 300)) if lazy else X
    found = foglasso.select(table, y, k=30, shards=4, client=client)
    assert_same(found, foglasso.select(X, y, k=30, shards=4))
    assert len(client.nthreads()) == 1


def test_a_worker_killed_as_it_is_handed_a_shard_changes_nothing(client, workers, monkeypatch):
    def kill_then_scatter(data, **where):
        monkeypatch.undo()
        workers.kill(names(client)[where["workers"][0]])
        wait_for(lambda: len(client.nthreads()) == 1, "the scheduler to notice")
        return client.scatter(data, **where)

    monkeypatch.setattr(client, "scatter", kill_then_scatter)
    found = foglasso.select(X, y, k=30, shards=4, client=client)
    assert_same(found, foglasso.select(X, y, k=30, shards=4))
    assert len(client.nthreads()) == 1


def test_a_worker_killed_while_it_computes_changes_nothing(client, workers, tmp_path):
    def die_once(block):
        with contextlib.suppress(FileExistsError):
            (tmp_path / "died").touch(exist_ok=False)
            (tmp_path / "died").write_text(distributed.get_worker().name)
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    tall, target = problem(1, 3000, 10)
    table = da.from_array(tall, (500, 10)).map_blocks(die_once, meta=np.empty((0, 0)))
    found = foglasso.select(table, target, k=4, split="rows", client=client)
    assert_same(found, foglasso.select(tall, target, k=4))
    workers.kill((tmp_path / "died").read_text())
    assert len(client.nthreads()) == 1


def test_an_array_that_cannot_be_made_again_is_an_error(client):
    (block,) = client.scatter([X], hash=False)
    table = da.from_delayed(block, X.shape, float)
    client.cancel(block)
    with pytest.raises(FoglassoError, match="source is gone"):
        foglasso.select(table, y, k=3, client=client)


def test_an_infinity_on_a_worker_is_named(client):
    spoilt = X.copy()
    spoilt[5, 433] = np.inf
    with pytest.raises(InputError, match="column 433 of X"):
        foglasso.select(da.from_array(spoilt, 200), y, k=3, shards=3, client=client)


@pytest.mark.parametrize("split", ["columns", "rows"])
def test_a_dask_frame_needs_no_cluster(split):
    frames = pytest.importorskip("dask.dataframe")
    table = pd.DataFrame(X[:, :12]).add_prefix("s").assign(kind=pd.qcut(y, 3, ["a", "b", "c"]))
    lazy = frames.from_pandas(table, npartitions=3)
    found = foglasso.select(lazy.drop(columns="kind"), lazy["kind"], k=3, split=split)
    expected = foglasso.select(table.drop(columns="kind"), table["kind"], k=3)
    assert_same(found, expected)
    assert found.names == expected.names


@pytest.mark.parametrize(("rows", "split"), [(300, "columns"), (1_500_000, "rows")])
def test_the_command_uses_a_scheduler(cli, client, tmp_path, rows, split):
    tall, target = problem(2, rows, 10)
    tall = tall.astype(np.int8)
    pd.DataFrame(tall).add_prefix("s").assign(y=target).to_parquet(tmp_path / "a.parquet")
    flags = "select", tmp_path / "a.parquet", "--target", "y", "-k", 4, "--exclude", "s0"
    before = client.cluster.scheduler.n_tasks
    found = cli.json(*flags, "--scheduler", client.scheduler.address)
    expected = foglasso.select(tall[:, 1:], target, k=4)
    assert [pick["channel"] for pick in found["selected"]] == [
        f"s{i + 1}" for i in expected.indices
    ]
    assert (found["alpha"], found["split"]) == (pytest.approx(expected.alpha), split)
    assert client.cluster.scheduler.n_tasks > before
