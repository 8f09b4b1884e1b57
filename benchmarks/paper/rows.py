"""The paper's open question: what a Lasso on each chunk of rows, and their union, costs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.paper.sets import SETS
from benchmarks.paper.trial import Trial, difference, trials
from benchmarks.report import table

NAMES = ("Breast", "Ionosphere", "Sonar", "SECOM", "Poker")


def measure(trial: Trial, chunks: int) -> dict[str, float]:
    """The training rows are in random order, so each chunk is a fair sample."""
    parts = np.array_split(np.arange(len(trial.y)), chunks)
    union = np.unique(np.concatenate([trial.select(rows=part)[0].indices for part in parts]))
    final = trial.judge(union[trial.select(columns=union)[0].indices])
    return {
        "plain": trial.judge(trial.plain.indices)["error"],
        "size": len(union),
        "union": trial.judge(union)["error"],
        "final": final["error"],
        "lost": final["lost"],
        "summed": trial.judge(trial.select(split="rows")[0].indices)["lost"],
    }


def _rows() -> Iterator[list[Any]]:
    for data in map(SETS.__getitem__, NAMES):
        splits = list(trials(data))
        for chunks in data.shards[::2]:
            runs = pd.DataFrame(measure(trial, chunks) for trial in splits)
            yield [
                f"{data.name}, k = {data.k} of {splits[0].X.shape[1]}",
                chunks,
                f"{runs['size'].mean():.0f}",
                *(difference(runs[way], runs["plain"]) for way in ("union", "final")),
                *(f"{runs[way].mean():.2f}" for way in ("lost", "summed")),
            ]


def main() -> None:
    errors = ["Error of the union, points", "After a final Lasso"]
    table(["Set", "Chunks", "Union", *errors, "Lost", 'Lost by `split="rows"`'], _rows())
