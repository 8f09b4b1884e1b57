"""Time the Lasso's relatives: beside the peers, at ten times the size, and Dorothea's memory.

python -m benchmarks.selection_relatives
"""

import multiprocessing
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import foglasso
from benchmarks.memory import peak
from benchmarks.report import print_header, print_row
from benchmarks.selection_race import ms, race
from benchmarks.selection_tables import CORRELATIONS, DATA, dorothea, generated
from benchmarks.selection_timing import best_time

ROWS, WIDTH, K = 1000, 2000, 20


def beside_peers() -> None:
    penalties = {"elastic net": {"l1_ratio": 0.5}, "groups of 5": {"group_size": 5}}
    with race() as track:
        print_header("Table", "Penalty", "foglasso", *track.names, "Ratio")
        for rows, width in ((500, 250), (ROWS, WIDTH), (ROWS, 10 * WIDTH)):
            for correlation in CORRELATIONS:
                X, y = generated(rows, width, correlation)
                for name, penalty in penalties.items():
                    lap = track.run(X, y, K, unaided=False, **penalty)
                    table = f"{rows:,} x {width:,}, rho {correlation}"
                    print_row(table, name, ms(lap.ours), *lap.peers, f"{lap.aided / lap.ours:.2f}")


def at_ten_times_the_size() -> None:
    titles = "Lasso", "Elastic net", "Groups of 5", "Groups of 50", "5 classes", "50 classes"
    print_header("Table", "k", *titles)
    for rows, width, k in (
        (ROWS, WIDTH, K // 2),
        (10 * ROWS, WIDTH, K // 2),
        (ROWS, 10 * WIDTH, K // 2),
        (ROWS, 10 * WIDTH, 5 * K),
    ):
        for correlation in CORRELATIONS:
            X, y = generated(rows, width, correlation)
            select, ranks = partial(foglasso.select, X, k=k), y.argsort().argsort()
            jobs = [partial(select, y), partial(select, y, l1_ratio=0.5)]
            for size in (5, 50):  # More columns than rows are no selection.
                groups = np.arange(width) // size
                jobs.append(partial(select, y, groups=groups) if k * size < rows else None)
            jobs += [partial(select, ranks * count // rows, classes=True) for count in (5, 50)]
            times = (ms(best_time(job)) if job else "-" for job in jobs)
            print_row(f"{rows:,} x {width:,}, rho {correlation}", k, *times)


def dorothea_memory() -> None:
    """Run it in a process of its own, on Linux."""
    X, y = dorothea()
    for options in ({"k": 100}, {"k": 100, "l1_ratio": 0.5}, {"k": 100, "shards": 20}, {}):
        foglasso.select(X, y, **options)
        print(f"Dorothea, {options or 'automatic k'}: peak so far {peak() / 2**20:.0f} MB")


def main() -> None:
    print(f"CPU time in milliseconds, for k = {K}. Above 1, foglasso is faster.\n")
    beside_peers()
    print()
    with threadpool_limits(1):
        at_ten_times_the_size()
    if DATA.exists():
        print(flush=True)
        process = multiprocessing.get_context("spawn").Process(target=dorothea_memory)
        process.start()
        process.join()


if __name__ == "__main__":
    main()
