"""`--plot`: the path of the weights as the penalty falls. Names are drawn as plain text."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from foglasso.cli.select.report import Report
from foglasso.errors import InputError
from foglasso.extras import require
from foglasso.library import path as library
from foglasso.library.result import Result
from foglasso.solver.arrays import Floats
from foglasso.text import printable

SUFFIXES = (".png", ".svg", ".pdf")
NAMED = 20  # More labels than this would not fit beside the axes.
LONGEST = 40  # Characters of a name.
PLAIN: Any = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none"}


def check(file: Path) -> None:
    """Refuse a plot that cannot be drawn, before any long work is done."""
    require("matplotlib", "plot", "--plot")
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{file}: the plot's name must end in one of {', '.join(SUFFIXES)}")
    if not file.parent.is_dir():
        raise InputError(f"{file}: there is no folder {file.parent}")


def draw(file: Path, result: Result, names: Sequence[str], report: Report) -> list[str]:
    """The selected columns in colour, and in grey any other on the path. Returns any notes."""
    import matplotlib
    from matplotlib.figure import Figure

    path = result.path
    assert path is not None
    with matplotlib.rc_context(PLAIN | {"font.size": 9}):
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        axes = figure.subplots()
        _lines(axes, path, {index: names[index] for index in result.indices[:NAMED].tolist()})
        many = len(report.classes or ()) > 2
        axes.set_ylabel("length of the class weights" if many else "weight, standardised")
        axes.set_xlabel("alpha")
        axes.set_title(f"Lasso path for {_short(report.target)}", loc="left", fontsize=12)
        figure.supxlabel(_caption(path, report), x=0.01, ha="left", fontsize=9, color="0.3")
        try:
            with warnings.catch_warnings(record=True, action="always") as warned:
                figure.savefig(file, dpi=130)
        except OSError as error:
            raise InputError(f"{file}: {error.strerror or error}") from None
    lacking = file.suffix.lower() != ".svg" and any("Glyph" in str(w.message) for w in warned)
    return ["The plot's font lacks some letters of the names; .svg keeps them."] if lacking else []


def _lines(axes: Any, path: library.Path, named: dict[int, str]) -> None:
    from matplotlib import colormaps, ticker

    axes.axhline(0, color="0.6", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)
    if len(path.alphas) < 2:
        return
    # A segment that is straight in alpha bends on a log scale, so it needs points in between.
    alphas = np.union1d(path.alphas, np.geomspace(path.alphas[-1], path.alphas[0], 400))
    shades = [*map(colormaps["tab10"], range(10)), *map(colormaps["Dark2"], range(8))]
    palette = [shade for shade in shades if len(set(shade[:3])) > 1]  # Grey has its own meaning.
    colours = {index: palette[rank % len(palette)] for rank, index in enumerate(named)}
    ends = {}
    for index, weights in zip(path.indices.tolist(), path.weights.T, strict=True):
        style = {"color": colours.get(index, "0.75"), "zorder": 2 + (index in named)}
        axes.plot(alphas, np.interp(alphas, path.alphas[::-1], weights[::-1]), lw=1.3, **style)
        if not path.straight:
            axes.plot(path.alphas, weights, ".", markersize=3, **style)
        if index in named:
            ends[index] = weights[-1]
    axes.set_xscale("log")
    axes.set_xlim(path.alphas[0], path.alphas[-1])
    low, high = path.alphas[-1], path.alphas[0]
    ticks = ticker.LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5))
    axes.xaxis.set_major_locator(ticks if high > 5 * low else ticker.MaxNLocator(7))
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%g"))
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())

    bottom, top = axes.get_ylim()
    order = sorted(ends, key=ends.__getitem__)
    heights = _apart(np.array([(ends[index] - bottom) / (top - bottom) for index in order]))
    for index, height in zip(order, heights, strict=True):
        leader = {"arrowstyle": "-", "color": colours[index], "lw": 0.5, "relpos": (0, 0.5)}
        axes.annotate(
            _short(named[index]),
            (low, ends[index]),
            (1.04, height),
            textcoords="axes fraction",
            va="center",
            color=colours[index],
            arrowprops=leader,
            annotation_clip=False,
        )


def _apart(heights: Floats, gap: float = 0.034) -> Floats:
    """Rising heights between 0 and 1, moved so that no two labels overlap."""
    steps = gap * np.arange(len(heights))
    level = heights - steps
    centred = (np.maximum.accumulate(level) + np.minimum.accumulate(level[::-1])[::-1]) / 2
    return np.asarray(np.clip(centred, 0, 1 - gap * len(heights)) + steps)


def _caption(path: library.Path, report: Report) -> str:
    columns = f"all {report.channels:,} columns"
    if not len(path.indices):
        return "Nothing was selected."
    if not path.certified:
        proof = "This path is not certified."
    elif path.straight:
        proof = f"Certified on {columns}, at every alpha shown."
    else:
        proof = f"Certified on {columns} at the dots; the lines only join them."
    if not report.certified:
        proof += f" The selection (mode {report.mode}) is not, and may differ from its end."
    named = f"{NAMED} strongest" if len(report.selected) > NAMED else "selected"
    return f"{proof}\nIt ends at alpha {report.alpha:.4g}. The {named} are named; others are grey."


def _short(name: str) -> str:
    name = printable(name)
    return name if len(name) <= LONGEST else f"{name[: LONGEST // 2]}…{name[-LONGEST // 2 :]}"
