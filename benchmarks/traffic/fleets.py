"""Each fleet's bytes and accuracy, with foglasso and without."""

from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.report import table
from benchmarks.traffic import baselines
from benchmarks.traffic.accuracy import next_window_r2, refitted
from benchmarks.traffic.plot import draw
from benchmarks.traffic.runs import FLUSH, WINDOW, Run, run
from foglasso.grid import MICRO, Grid
from foglasso.tables import read_table
from foglasso_simulator.messages import Source
from foglasso_simulator.plant import Plant
from foglasso_simulator.replay import Replay
from tests.shared import SHARED

KETI = SHARED / "data" / "keti_building.parquet"
EVERY_NTH = 11  # column of the building is a target in turn, which cycles through its five kinds
BASELINE, DEFAULT, FLOOR = "Compressed (the baseline)", "foglasso", "Floor"
VARIANTS = {
    DEFAULT: {},
    "foglasso, every window": {"every": WINDOW},
    "one-shot, every window": {"every": WINDOW, "mode": "one-shot"},
}


class Figures:
    """Of one fleet and target. `alternatives` do not depend on the target, and can be shared."""

    def __init__(
        self, source: Callable[[], Source], k: int, alternatives: dict[str, int] | None = None
    ) -> None:
        runs = {name: run(source(), k=k, **flags) for name, flags in VARIANTS.items()}
        usual, site = runs[DEFAULT], source()
        self.alternatives = alternatives or _alternatives(site, usual)
        chosen = [site.target, *(pick.channel for pick in usual.results[-1].selected)]
        self.bytes = self.alternatives | {name: r.bytes.total() for name, r in runs.items()}
        self.bytes[FLOOR] = baselines.floor(site, usual.cells, chosen, FLUSH)
        y, X = usual.cells[:, 0], usual.cells[:, 1:]
        predictions = {name: r.predicted for name, r in runs.items()} | {
            "Top k by correlation, every window": refitted(X, y, WINDOW, k),
            "Ridge on all channels, every window": refitted(X, y, WINDOW, None),
        }
        self.r2 = {name: next_window_r2(y, p, WINDOW) for name, p in predictions.items()}
        purposes = ("selecting", "forwarding", "plans", "status", "connect", "keepalive")
        self.parts = {f"{purpose.title()}, kB": usual.bytes[purpose] / 1000 for purpose in purposes}
        self.parts["Selections"] = len(usual.results)


def _alternatives(source: Source, usual: Run) -> dict[str, int]:
    return {
        "Every message bridged": baselines.bridged(source, usual.cells, Grid(period=MICRO)),
        "Deadband (lossy)": baselines.deadband(source, usual.cells),
        BASELINE: baselines.compressed(usual.cells, WINDOW),
        "All, in foglasso's packing": baselines.packed(usual.cells, WINDOW),
    }


def _building() -> list[Figures]:
    found: list[Figures] = []
    for target in read_table(KETI).names[::EVERY_NTH]:
        source = partial(Replay, read_table(KETI, target=target), 5)
        found.append(Figures(source, 5, found[0].alternatives if found else None))
    return found


def main() -> None:
    fleets = {
        "2,000 channels": [Figures(partial(Plant, 2000, 8, 20), 20)],
        "10,000 channels": [Figures(partial(Plant, 10_000, 16, 20), 20)],
    }
    if KETI.exists():
        fleets["keti_building"] = _building()
    else:
        print(f"Skipping the building: {KETI.name} is absent.\n")

    def medians(kind: str) -> dict[str, list[float]]:
        names = getattr(next(iter(fleets.values()))[0], kind)
        return {
            name: [np.nanmedian([getattr(f, kind)[name] for f in all_]) for all_ in fleets.values()]
            for name in names
        }

    spent = medians("bytes")
    savings = {name: np.divide(spent[BASELINE], sizes) for name, sizes in spent.items()}
    cells = {
        name: [f"{size / 1e6:,.3f} ({saving:.3g}x)" for size, saving in zip(*pair, strict=True)]
        for name in spent
        for pair in [(spent[name], savings[name])]
    }
    table(["MB (saving)", *fleets], ([name, *row] for name, row in cells.items()))
    for title, kind, form in (("Default policy", "parts", ",.0f"), ("Next-window R²", "r2", ".2f")):
        rows = medians(kind).items()
        table([title, *fleets], ([name, *(f"{x:{form}}" for x in row)] for name, row in rows))
    if building := fleets.get("keti_building"):
        each = sorted(f.bytes[BASELINE] / f.bytes[DEFAULT] for f in building)
        print(f"The building's {len(each)} targets save {each[0]:.1f}x to {each[-1]:.1f}x.")
    print(f"Drew {draw(list(fleets), spent)}")
