"""Time `foglasso.select` beside scikit-learn, celer, skglm and adelie, on one thread.

    python -m benchmarks.selection [--only TEXT] [--order C] [--seed N]

A raw table goes in and the Lasso with k columns comes out. See docs/speed.md.
"""

import argparse
import statistics
from functools import partial

import numpy as np
from scipy import sparse

from benchmarks.report import print_header, print_row
from benchmarks.selection_race import ms, race
from benchmarks.selection_tables import DATA, cases
from benchmarks.selection_timing import best_time


def main(only: str = "", order: str = "F", seed: int = 0) -> None:
    """Print the table, for the cases whose name contains `only`."""
    print("CPU time in milliseconds. A ratio above 1 means that foglasso is faster.\n")
    if not DATA.exists():
        print("The real tables are left out, because ../shared/data is absent.\n")
    aided, unaided = [], []
    with race() as track:
        print_header("Table", "k", "foglasso", "Passes", *track.names, "Ratio", "Unaided", "Ratio")
        for case in (case for case in cases(seed) if only.lower() in case.name.lower()):
            X, y = case.load()
            X = X if sparse.issparse(X) else np.asarray(X, order=order)
            one_pass = best_time(partial(X.T.dot, y))
            for k in case.sizes:
                lap = track.run(X, y, k)
                aided.append(lap.aided / lap.ours)
                unaided.append(lap.unaided / lap.ours)
                ours = ms(lap.ours), f"{lap.ours / one_pass:.1f}"
                ratios = f"{aided[-1]:.2f}", ms(lap.unaided), f"{unaided[-1]:.2f}"
                print_row(case.name, k, *ours, *lap.peers, *ratios)
    for title, found in (("given our alpha", aided), ("unaided", unaided)):
        if found:
            print(
                f"\nAgainst the fastest peer, {title}: geometric mean "
                f"{statistics.geometric_mean(found):.2f}, lowest {min(found):.2f}, "
                f"slower in {sum(ratio < 1 for ratio in found)} of {len(found)} rows."
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="part of a table's name")
    parser.add_argument("--order", choices="FC", default="F", help="column-major or row-major")
    parser.add_argument("--seed", type=int, default=0, help="of the generated tables")
    main(**vars(parser.parse_args()))
