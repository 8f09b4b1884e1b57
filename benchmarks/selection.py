"""Time `foglasso.select` beside scikit-learn, celer, skglm and adelie, on one thread.

    python -m benchmarks.selection [--only TEXT] [--order C] [--no-unaided]

A raw table goes in and the Lasso with k columns comes out. See docs/selection-speed.md.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
import venv
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import foglasso
from benchmarks import selection_peers as peers
from benchmarks.selection_peers import PEERS, Job, best_time
from benchmarks.selection_tables import DATA, cases, dorothea, generated

ROOT = Path(__file__).resolve().parents[1]
ADELIE = ROOT / ".venv-adelie"  # It needs NumPy 1.


def adelie_python() -> Path:
    python, done = ADELIE / "bin" / "python", ADELIE / "installed"
    if not done.exists():
        venv.create(ADELIE, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "adelie==1.1.52"], check=True)
        done.touch()
    return python


def time_peer(name: str, job: Job, unaided: bool) -> list[float]:
    if name != "adelie":
        return peers.measure(name, job, unaided)
    with tempfile.TemporaryDirectory() as folder:
        peers.save(job, unaided, Path(folder))
        answer = subprocess.check_output(
            [adelie_python(), "-m", peers.__name__, folder],
            cwd=ROOT,
            env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
    return list(json.loads(answer.splitlines()[-1]))


def time_ours(
    X: Any, y: np.ndarray, k: int, l1_ratio: float = 1.0, group_size: int = 1
) -> tuple[float, Job]:
    """Our time, and the job of matching our answer."""
    groups = np.arange(X.shape[1]) // group_size if group_size > 1 else None
    select = partial(foglasso.select, X, y, k=k, l1_ratio=l1_ratio, groups=groups)
    result = select()
    if not result.certified:
        sys.exit(f"The selection is not certified: {result.note}")
    weights = np.zeros(X.shape[1])
    weights[result.indices] = result.weights
    job = Job(X, y, k, float(result.alpha), math.nan, l1_ratio, group_size)
    objective = peers.objective(job, peers.standardised(X), weights)
    return best_time(select), job._replace(objective=objective)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print_row("---", *["--:"] * (len(titles) - 1))


def ms(seconds: float) -> str:
    if seconds == math.inf:
        return "-"
    return f"{1e3 * seconds:.3g}" if seconds < 0.1 else f"{1e3 * seconds:.0f}"


def lasso(only: str, order: str, unaided: bool) -> None:
    print_header("Table", "k", "foglasso", "Passes", *PEERS, "Ratio", "Unaided", "Ratio")
    ratios, unaided_ratios = [], []
    for case in (case for case in cases() if only.lower() in case.name.lower()):
        X, y = case.load()
        X = X if sparse.issparse(X) else np.asarray(X, order=order)
        one_pass = best_time(partial(X.T.dot, y))
        for k in case.sizes:
            ours, job = time_ours(X, y, k)
            aided, alone = zip(*(time_peer(name, job, unaided) for name in PEERS), strict=True)
            ratios.append(min(aided) / ours)
            unaided_ratios.append(min(alone) / ours)
            last = (ms(min(alone)), f"{unaided_ratios[-1]:.1f}") if unaided else ("-", "-")
            passes = f"{ours / one_pass:.0f}"
            print_row(case.name, k, ms(ours), passes, *map(ms, aided), f"{ratios[-1]:.2f}", *last)
    for title, found in (("given our alpha", ratios), ("unaided", unaided_ratios))[: 1 + unaided]:
        if found:
            print(
                f"\nAgainst the fastest peer, {title}: geometric mean "
                f"{statistics.geometric_mean(found):.2f}, lowest {min(found):.2f}, "
                f"slower in {sum(ratio < 1 for ratio in found)} of {len(found)} rows."
            )


def relatives() -> None:
    names = [name for name in PEERS if name != "LassoLars"]
    print_header("Table", "Penalty", "k", "foglasso", *names, "Ratio")
    penalties = {"elastic net": (20, 0.5, 1), "groups of 5": (10, 1.0, 5)}
    for rows, width in ((500, 250), (1000, 2000), (2000, 20_000)):
        for correlation in (0.1, 0.9):
            X, y = generated(rows, width, correlation)
            for penalty, settings in penalties.items():
                ours, job = time_ours(X, y, *settings)
                times = [time_peer(name, job, False)[0] for name in names]
                table, ratio = f"{rows} x {width}, rho {correlation}", f"{min(times) / ours:.2f}"
                print_row(table, penalty, job.k, ms(ours), *map(ms, times), ratio)


def memory() -> None:
    X, y = dorothea()
    tracemalloc.start()
    foglasso.select(X, y, k=100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    table = X.data.nbytes + X.indices.nbytes + X.indptr.nbytes
    print(
        f"\nDorothea, k = 100: {peak / 1e6:.0f} MB at most, beside {table / 1e6:.0f} MB of input."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='part of a table\'s name, or "relatives"')
    parser.add_argument("--order", choices="FC", default="F", help="column-major or row-major")
    parser.add_argument("--unaided", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    print("CPU time in milliseconds. A ratio above 1 means that foglasso is faster.")
    with threadpool_limits(1):
        if arguments.only != "relatives":
            lasso(arguments.only, arguments.order, arguments.unaided)
        if arguments.only in ("", "relatives"):
            relatives()
        if DATA.exists() and arguments.only.lower() in "dorothea":
            memory()


if __name__ == "__main__":
    main()
