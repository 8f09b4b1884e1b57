"""Time, features lost and error against K, on the sets with far more features than rows."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

FILE = Path(__file__).resolve().parents[2] / "docs" / "images" / "paper.png"
PANELS = {"ms": "time, ms", "lost": "features lost, of 50", "error": "balanced error, %"}
COLOURS = {"one-shot": "tab:orange", "exact": "tab:blue"}


def draw(means: pd.DataFrame, names: Sequence[str]) -> None:
    """`means` is indexed by set, method and K."""
    figure = Figure(figsize=(10, 5.6), layout="constrained")
    grid = figure.subplots(len(names), len(PANELS), sharex=True)
    for name, row in zip(names, grid, strict=True):
        plain, one_shot = means.loc[name, "plain", 1], means.loc[name, "one-shot"]
        for axes, (key, title) in zip(row, PANELS.items(), strict=True):
            axes.axhline(plain[key], color="0.4", linestyle=":", label="plain")
            for method, colour in COLOURS.items():
                axes.plot(means.loc[name, method][key], "o-", ms=4, color=colour, label=method)
            axes.set_title(f"{name}: {title}", loc="left", fontsize=11)
            axes.set_xscale("log")
            axes.set_xticks(one_shot.index, one_shot.index)
            axes.set_xticks([], minor=True)
            axes.spines[["top", "right"]].set_visible(False)
        label = "one-shot, if each shard had a worker"
        row[0].plot(one_shot["parallel"], "o--", ms=4, color=COLOURS["one-shot"], label=label)
        row[0].set_yscale("log")
        row[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        row[0].yaxis.set_major_formatter("{x:g}")
        row[0].tick_params(axis="y", which="minor", labelleft=False)
        row[2].set_ylim(0, 1.3 * means.loc[name, "error"].max())
    for axes in grid[-1]:
        axes.set_xlabel("shards, K")
    legend = grid[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=4, frameon=False)
    FILE.parent.mkdir(exist_ok=True)
    figure.savefig(FILE, dpi=110)
