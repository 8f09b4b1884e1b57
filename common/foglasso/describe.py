"""Puts names to what the rounds found."""

import shlex
from collections.abc import Sequence

import numpy as np

from foglasso.result import Accuracy, Result, Selected, Window
from foglasso.rounds import Selection


def describe(
    selection: Selection,
    names: Sequence[tuple[str | None, str]],
    *,
    job: str,
    target: str,
    mode: str,
    channels: int,
) -> Result:
    """`names` has the gateway, if any, and the name of each of the selection's columns."""
    twins = [n for c, (_, n) in zip(selection.columns, names, strict=True) if c in selection.twins]
    return Result(
        job=job,
        target=target,
        mode=mode,
        certified=selection.certified,
        shortlist_certified=selection.shortlist_certified,
        alpha=selection.alpha,
        window=Window(rows=selection.rows),
        channels=channels,
        rounds=selection.rounds,
        selected=[
            Selected(channel=name, gateway=gateway, weight=weight, coef=coef, mean=mean)
            for (gateway, name), weight, coef, mean in zip(
                names, selection.weights, selection.coef, selection.means, strict=True
            )
        ],
        intercept=selection.intercept,
        r2=Accuracy(fitted=selection.r2 if np.isfinite(selection.r2) else None),
        twins=twins,
        note=with_twins(selection.note, twins),
    )


def with_twins(note: str | None, twins: Sequence[str]) -> str | None:
    """A selection's note, followed by a warning of each channel that is the target in disguise."""
    warnings = [
        f"{name} merely repeats the target; --exclude {shlex.quote(name)} bars it."
        for name in twins
    ]
    return " ".join(filter(None, [note, *warnings])) or None
