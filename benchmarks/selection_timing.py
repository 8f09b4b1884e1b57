"""How a peer is timed: in a forked process, which is stopped once the peer cannot be the fastest.

Run as a module, this answers a line of JSON with another, so that adelie can have its own NumPy.
"""

import contextlib
import json
import math
import multiprocessing
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from scipy import sparse

from benchmarks.selection_peers import PEERS, Job, objective, standardised

SAME_OBJECTIVE = 1e-6
TOLERANCES = [10.0**-power for power in range(1, 15)]
BUDGET = 0.15  # Seconds of repeats for each figure.


def best_time(work: Callable[[], object]) -> float:
    """The least CPU time of at least two runs, and of as many as fit the budget."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < BUDGET:
        start = time.thread_time()  # While a limit is set, the process clock is coarse.
        work()
        times.append(time.thread_time() - start)
    return min(times)


def measure(name: str, job: Job, limits: list[float]) -> list[float]:
    """Seconds with our alpha and, if there is a second limit, to find k unaided.

    A time is infinite if one run passed its limit, and NaN if the peer cannot match the objective.
    """
    if not PEERS[name].can_solve(job):
        return [math.nan] * len(limits)
    _warm_up(name, sparse.issparse(job.X), job.l1_ratio, job.group_size)
    context = multiprocessing.get_context("fork")
    results, pipe = context.Pipe(duplex=False)
    child = context.Process(target=_report, args=(name, job, limits, pipe))
    child.start()
    pipe.close()
    times = []
    with results, contextlib.suppress(EOFError):
        while True:
            times.append(results.recv())
    child.join()
    if child.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError(f"{name} failed")
    return times + [math.inf] * (len(limits) - len(times))


def _report(name: str, job: Job, limits: list[float], pipe: Connection) -> None:
    """Time the peer at the loosest tolerance with which it matches the objective."""
    Z = standardised(job.X)

    def run(limit: float, method: str, *arguments: float) -> Any:
        signal.setitimer(signal.ITIMER_PROF, limit)  # The signal ends this process.
        outcome = getattr(PEERS[name](job, tolerance), method)(*arguments)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return outcome

    aided = partial(run, limits[0], "fit", job.alpha)
    with _without_overheads():
        for tolerance in TOLERANCES[:1] if name == "LassoLars" else TOLERANCES:  # noqa: B007
            excess = objective(job, Z, aided()) / job.objective - 1
            if excess < -1e-9:
                raise RuntimeError(f"{name} found a better objective than foglasso: {excess:.1e}")
            if excess <= SAME_OBJECTIVE:
                break
        else:
            pipe.send(math.nan)
            return
        del Z
        pipe.send(best_time(aided))
        for limit in limits[1:]:
            pipe.send(best_time(partial(run, limit, "find_k")))


@contextlib.contextmanager
def _without_overheads() -> Iterator[None]:
    """Switch off the peers' input checks, and give them the NumPy buffer that foglasso uses."""
    usual = np.setbufsize(128)
    with (
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
    np.setbufsize(usual)


@lru_cache
def _warm_up(name: str, is_sparse: bool, l1_ratio: float, group_size: int) -> None:
    """Import and compile before any fork, so that neither counts against a limit."""
    X = np.random.default_rng(0).standard_normal((200, 40)).T
    X = X + X[:, :1]
    job = Job(sparse.csc_matrix(X) if is_sparse else X, X[:, :9].sum(axis=1), 1, 0.01, math.nan)
    with _without_overheads():
        peer = PEERS[name](job._replace(l1_ratio=l1_ratio, group_size=group_size), 1e-6)
        peer.fit(0.02)
        peer.fit(0.01)


def save_table(job: Job, folder: Path) -> None:
    """Write a job's arrays in forms that any version of NumPy reads."""
    if sparse.issparse(job.X):
        sparse.save_npz(folder / "X.npz", job.X, compressed=False)
    else:
        np.save(folder / "X.npy", job.X)
    np.save(folder / "y.npy", job.y)


def _load_table(folder: Path) -> tuple[Any, np.ndarray]:
    dense = folder / "X.npy"
    X = np.load(dense) if dense.exists() else sparse.load_npz(folder / "X.npz")
    return X, np.load(folder / "y.npy")


if __name__ == "__main__":
    for line in sys.stdin:
        folder, fields, limits = json.loads(line)
        times = measure("adelie", Job(*_load_table(Path(folder)), *fields), limits)
        print(json.dumps(times), flush=True)
