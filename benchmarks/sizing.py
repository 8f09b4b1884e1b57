"""How well automatic k and mode `pruned` choose.

python -m benchmarks.sizing [unrelated] [planted] [real] [order] [pruned] [bytes] [time]
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

import foglasso
from benchmarks import sizing_bytes, sizing_order
from benchmarks.report import run_parts, table
from benchmarks.selection_tables import DATA, public_set
from benchmarks.selection_timing import best_time
from benchmarks.sizing_cases import FIRST_SEED, Case, plants, sums, windows
from benchmarks.sizing_series import KINDS, series
from foglasso.solver.arrays import Floats

NAMES = dict(
    zip(KINDS, ("White noise", "AR(1) at 0.95", "Random walks", "Rare steps"), strict=True)
)
UNRELATED_RUNS, UNRELATED_ROWS = 100, (360, 1000, 1440)
SEEDS = 20
# A set, the rows in a window, and the windows for each target.
REAL = [
    ("keti_building", 360, 3),
    ("keti_building", 1000, 4),
    ("keti_building", 1440, 3),
    ("electricity_321", 168, 1),
    ("electricity_321", 420, 1),
]


def empty_runs(kind: str, rows: int, channels: Callable[[np.random.Generator], Floats]) -> int:
    """Each table serves ten targets. A target that never moves would be too easy to count."""
    rng, empty = np.random.default_rng([FIRST_SEED, rows]), 0
    for run in range(UNRELATED_RUNS):
        if run % 10 == 0:
            X = channels(rng)
        while not (y := series(kind, rows, 1, rng)[:, 0]).std():
            pass
        result = foglasso.select(X, y)
        empty += not len(result.indices) and "chance" in result.note
    return empty


def unrelated() -> None:
    def rows() -> Iterator[list[object]]:
        for kind, name in NAMES.items():
            runs = (empty_runs(kind, n, partial(series, kind, n, 1000)) for n in UNRELATED_ROWS)
            yield [name, *runs]
        runs = (empty_runs("smooth", n, partial(series, "walk", n, 1000)) for n in UNRELATED_ROWS)
        yield ["A smoothed walk beside random walks", *runs]
        if DATA.exists():
            building = public_set("keti_building").to_numpy(float)

            def stretch(n: int, rng: np.random.Generator) -> Floats:
                return building[rng.integers(len(building) - n) :][:n]

            runs = (empty_runs("walk", n, partial(stretch, n)) for n in UNRELATED_ROWS)
            yield ["A random walk beside keti_building", *runs]

    table([f"Empty, of {UNRELATED_RUNS}", *(f"{n:,} rows" for n in UNRELATED_ROWS)], rows())


def planted() -> None:
    def row(name: str, cases: Iterable[Case]) -> list[object]:
        scores = [(len(c.planted), *c.score(), c.score(k=len(c.planted)).r2) for c in cases]
        drivers, sizes, found, r2, told = np.transpose(scores)
        share = f"{found.sum() / drivers.sum():.1%}"
        figures = (f"{x:.2f}" for x in (np.median(r2), r2.min(), np.median(told)))
        return [name, np.sum(found == drivers), share, f"{np.median(sizes):g}", *figures]

    def rows() -> Iterator[list[object]]:
        for n in (100, 250, 360, 1000):
            cases = plants(SEEDS, n, channels=1000, sites=4, drivers=8)
            yield row(f"Plant, 8 of 1,000, {n:,} rows", cases)
        for n in (360, 1000):
            yield row(f"Plant, 20 of 2,000, {n:,} rows", plants(SEEDS, n))
        for kind, name in NAMES.items():
            yield row(f"{name}, 5 of 1,000, 1,000 rows", sums(SEEDS, 1000, kind))

    header = ["Planted channels", f"All found, of {SEEDS}", "Found", "Median k", "Median R²"]
    table([*header, "Worst R²", "Median R², k = planted"], rows())


def real_sets() -> None:
    def row(name: str, rows: int, each: int) -> list[object]:
        scores = [
            (*case.score(), case.score(k=10).r2, case.score(k=10, mode="pruned").r2)
            for case in windows(name, rows, each)
        ]
        sizes, _, *r2 = np.transpose(scores)
        automatic, fixed, pruned = (f"{np.median(x):.3f}" for x in r2)
        gap = np.median(r2[0]) - np.median(r2[1])
        draws = np.random.default_rng(0).integers(len(sizes), size=(1000, len(sizes)))
        doubt = np.std(np.median(r2[0][draws], axis=1) - np.median(r2[1][draws], axis=1))
        counts = [len(sizes), f"{np.mean(sizes == 0):.0%}", f"{np.median(sizes):g}"]
        figures = [automatic, fixed, f"{gap:+.3f} ± {doubt:.3f}", pruned]
        return [f"{name}, {rows:,} rows", *counts, *figures]

    if not DATA.exists():
        print("Skipping the real tables: ../shared/data is absent.")
        return
    header = ["Median next-window R²", "Cases", "Empty", "Median k", "Automatic", "k = 10"]
    table([*header, "Difference", "Pruned, k = 10"], (row(*terms) for terms in REAL))


def pruned() -> None:
    def row(common: float) -> list[object]:
        variants = ({"k": 20}, {"k": 20, "mode": "pruned"}, {"mode": "pruned"})
        cases = plants(SEEDS // 2, 1000, common=common)
        scores = np.array([[case.score(**options) for options in variants] for case in cases])
        cells = [
            f"{found.mean() / 20:.1%}, R² {np.median(r2):.2f}"
            for _, found, r2 in scores.transpose(1, 2, 0)
        ]
        return [f"{common:.0%}", *cells, f"{np.median(scores[:, -1, 0]):g}"]

    header = ["Common variance", "Lasso, k = 20", "Pruned, k = 20", "Pruned, no k", "Its median k"]
    table(header, map(row, (0.3, 0.5, 0.7)))


def time() -> None:
    def row(rows: int, channels: int) -> list[object]:
        ((X, y, *_),) = plants(1, rows, channels=channels)
        X, y = X[:rows], y[:rows]
        walk = series("walk", rows, 1, np.random.default_rng(FIRST_SEED))[:, 0]
        calls = [partial(foglasso.select, X, y, k=20), partial(foglasso.select, X, y)]
        calls += [partial(foglasso.select, X, walk), partial(calls[0], mode="pruned")]
        return [f"{rows:,} x {channels:,}", *(f"{1000 * best_time(c):,.0f}" for c in calls)]

    header = ["CPU ms", "k = 20", "Automatic", "Automatic, unrelated target", "Pruned, k = 20"]
    table(header, (row(*shape) for shape in [(1000, 2000), (10_000, 2000), (1000, 20_000)]))


def main() -> None:
    parts = {"unrelated": unrelated, "planted": planted, "real": real_sets}
    parts |= {"order": sizing_order.main, "pruned": pruned, "bytes": sizing_bytes.main}
    run_parts(parts | {"time": time})


if __name__ == "__main__":
    main()
