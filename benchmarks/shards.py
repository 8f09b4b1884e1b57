"""Is the default division of work within 1.25x of the best number of shards?

python -m benchmarks.shards
"""

import contextlib
import gc
import logging
import random
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import dask.array as da
import distributed
from threadpoolctl import threadpool_limits

import foglasso
from benchmarks.report import table
from benchmarks.selection_tables import generated
from tests.brokers import wait_for

SHAPES = {"tall": (500_000, 40), "wide": (400, 50_000), "square": (4500, 4500)}
SHARDS = (1, 2, 4, 8, 16)
WORKERS = 2
K = 20


@contextlib.contextmanager
def local_client() -> Iterator[Any]:
    """A client of worker processes on loopback, with one thread each."""
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    with (
        distributed.LocalCluster(
            n_workers=WORKERS, threads_per_worker=1, silence_logs=logging.ERROR, **local
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def race(runs: Mapping[Any, Callable[[], object]], laps: int, client: Any) -> dict[Any, float]:
    """Each run's least wall time. They take turns, so that a slow spell falls on all alike."""
    best, shuffler = dict.fromkeys(runs, float("inf")), random.Random(0)
    tasks = client.cluster.scheduler.tasks if client else {}
    kept = set(tasks)
    for _ in range(laps):
        for name in shuffler.sample(list(runs), len(runs)):
            start = time.perf_counter()
            runs[name]()
            best[name] = min(best[name], time.perf_counter() - start)
            # What a run leaves on the workers would slow the next, or be reused by it.
            gc.collect()
            wait_for(lambda: set(tasks) <= kept, "Dask to forget the run")
    return best


def sweep(X: Any, y: Any, client: Any, laps: int) -> list[str]:
    select = partial(foglasso.select, X, y, k=K, client=client)
    runs = {shards: partial(select, shards=shards) for shards in (*SHARDS, None)}
    times, chosen = race(runs, laps, client), select()
    ratio = times[None] / min(times[shards] for shards in SHARDS)
    choice = "by rows" if chosen.split == "rows" else f"K = {chosen.shards}"
    return [*(f"{1000 * seconds:,.0f}" for seconds in times.values()), choice, f"{ratio:.2f}"]


def rows() -> Iterator[list[str]]:
    with local_client() as client:
        for name, shape in SHAPES.items():
            X, y = generated(*shape, 0.5)
            name = f"{name}, {shape[0]:,} x {shape[1]:,}"
            yield [f"{name}, in one process", *sweep(X, y, None, laps=7)]
            yield [f"{name}, sent to {WORKERS} workers", *sweep(X, y, client, laps=3)]
            made = da.random.default_rng(0).standard_normal(shape, chunks="20MB")
            spread = client.persist(made)
            y = client.compute(spread[:, :30].sum(axis=1)).result() + y / y.std()
            yield [f"{name}, made on {WORKERS} workers", *sweep(spread, y, client, laps=3)]


def main() -> None:
    shards = [f"K = {count}" for count in SHARDS]
    with threadpool_limits(1):
        table(["Milliseconds", *shards, "Default", "It chose", "Default / best"], rows())


if __name__ == "__main__":
    main()
