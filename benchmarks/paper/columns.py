"""The paper's main experiment: the plain Lasso against K shards of columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.paper import plot
from benchmarks.paper.sets import LARGE, SETS
from benchmarks.paper.trial import Trial, difference, trials
from benchmarks.report import table

WIDE = ("Arcene", "Dorothea")
MODES = ("one-shot", "exact")
SWEEP = (2, 5, 10, *LARGE)
FIGURES = {"accuracy": ".1f", "error": ".1f", "ms": ".1f", "union": ",.0f", "lost": ".2f"}


def measure(trial: Trial) -> Iterator[dict[str, Any]]:
    def run(method: str, shards: int, **terms: Any) -> dict[str, Any]:
        result, ms = trial.select(shards=shards, **terms)
        named = {"set": trial.data.name, "method": method, "K": shards}
        return named | trial.judge(result.indices) | {"ms": ms, "union": result.fetched}

    yield run("plain", 1)
    wide = trial.data.name in WIDE
    for shards in SWEEP if wide else trial.data.shards:
        yield run("exact", shards)
        parallel = {"parallel": _with_a_worker_each(trial, shards)} if wide else {}
        yield run("one-shot", shards, mode="one-shot") | parallel
        if wide:
            for mode in MODES:
                yield run(f"{mode} at alpha", shards, mode=mode, alpha=trial.plain.alpha)


def _with_a_worker_each(trial: Trial, shards: int) -> float:
    """The slowest shard and then the union: one-shot's time if sending were free."""
    parts = np.array_split(np.arange(trial.X.shape[1]), shards)
    runs = [trial.select(columns=part, shards=1) for part in parts]
    union = np.concatenate([part[run[0].indices] for part, run in zip(parts, runs, strict=True)])
    return max(ms for _, ms in runs) + trial.select(columns=union, shards=1)[1]


def _main_rows(means: pd.DataFrame) -> Iterator[list[Any]]:
    def cells(name: str, shards: int, *methods: str) -> list[str]:
        return [
            " / ".join(format(means.at[(name, method, shards), figure], form) for method in methods)
            for figure, form in FIGURES.items()
        ]

    for name, data in SETS.items():
        yield [f"**{name}**, k = {data.k}", "plain", *cells(name, 1, "plain")]
        for shards in data.shards:
            yield ["", shards, *cells(name, shards, *MODES)]


def _wide_rows(runs: pd.DataFrame) -> Iterator[list[Any]]:
    groups = dict(list(runs.groupby(["set", "method", "K"])))
    for name in WIDE:
        plain = groups[name, "plain", 1]
        for shards in SWEEP:
            split = groups[name, "one-shot", shards]
            at_alpha = [groups[name, f"{mode} at alpha", shards] for mode in MODES]
            yield [
                name,
                shards,
                difference(split["error"], plain["error"]),
                difference(split["gap"], plain["gap"]),
                f"{split['parallel'].mean() / plain['ms'].mean():.2f}",
                f"{at_alpha[0]['union'].mean():,.0f}",
                " / ".join(f"{mode['lost'].mean():.2f}" for mode in at_alpha),
            ]


def main() -> None:
    runs = pd.DataFrame(run for one in SETS.values() for t in trials(one) for run in measure(t))
    means = runs.groupby(["set", "method", "K"]).mean()
    figures = ["Accuracy, %", "Balanced error, %", "Time, ms", "Union", "Features lost"]
    table(["Set", "K", *figures], _main_rows(means))
    against_plain = ["Balanced error, points", "Overfitting, points", "Time, a worker a shard"]
    table(["Set", "K", *against_plain, "Union at one alpha", "Lost at one alpha"], _wide_rows(runs))
    plot.draw(means, WIDE)
