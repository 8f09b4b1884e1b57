"""The result for a file: a fleet's, without times and gateways, with an account of the file."""

from collections import defaultdict
from typing import Any

import numpy as np
from pydantic import Field
from rich.console import Group

from foglasso.cli.render import around
from foglasso.cli.select.columns import Candidates
from foglasso.cli.select.settings import SelectSettings
from foglasso.cli.terminal import line, table
from foglasso.describe import with_twins
from foglasso.library import result as library
from foglasso.result import Accuracy, Result, Selected, Window
from foglasso.tables.names import listing
from foglasso.text import printable

CLASS_COLUMNS = 6  # A table with a column for more classes than this would not fit a terminal.
NAMES_SHOWN = 8
OF_A_FLEET: dict[str, Any] = {
    "window": {"start", "end"},
    "selected": {"__all__": {"gateway"}},
    **dict.fromkeys(["gateways", "dead", "reason", "traffic"], True),
}


class Pick(Selected):
    """With three or more classes, `weight` and `coef` have a number for each."""

    weight: float | list[float]  # type: ignore[assignment]
    coef: float | list[float]  # type: ignore[assignment]
    group: str | None = None


class Report(Result):
    """What `foglasso select` prints."""

    selected: list[Pick]  # type: ignore[assignment]
    intercept: float | list[float]  # type: ignore[assignment]
    classes: list[str] | None = Field(description="Of two, a positive weight means the second.")
    split: str
    shards: int
    left_out: dict[str, str] = Field(description="Why each other column was no candidate.")
    notes: list[str] = Field(description="What was assumed or skipped in reading the file.")

    @classmethod
    def of(
        cls,
        found: library.Result,
        candidates: Candidates,
        settings: SelectSettings,
        target: str,
        notes: list[str],
    ) -> "Report":
        names, groups = candidates.names, candidates.groups
        twins = [names[index] for index in found.twins]
        figures = (values.tolist() for values in (found.weights, found.coef, found.means))
        return cls(
            job="default",
            target=target,
            mode=settings.mode,
            certified=found.certified,
            shortlist_certified=found.shortlist_certified,
            alpha=found.alpha,
            window=Window(rows=found.rows),
            channels=found.width,
            rounds=found.rounds,
            selected=[
                Pick(
                    channel=names[index],
                    weight=weight,
                    coef=coef,
                    mean=mean,
                    group=groups[index] if groups else None,
                )
                for index, weight, coef, mean in zip(found.indices, *figures, strict=True)
            ],
            intercept=np.asarray(found.intercept).tolist(),
            r2=Accuracy(fitted=found.r2),
            twins=twins,
            note=with_twins(found.note, twins),
            classes=found.classes and [_spelled(label) for label in found.classes],
            split=found.split,
            shards=found.shards,
            left_out=candidates.left_out,
            notes=notes,
        )

    def as_json(self) -> str:
        return self.model_dump_json(exclude=OF_A_FLEET)

    def rendered(self) -> Group:
        """For a person at a terminal."""
        classes, grouped = self.classes or [], any(pick.group for pick in self.selected)
        titles = ["weight", "coef"]
        if len(classes) > 2:
            titles = ["strength", *map(printable, classes if len(classes) <= CLASS_COLUMNS else [])]
        rows = [
            [pick.channel, *[pick.group or ""] * grouped, *_figures(pick)[: len(titles)]]
            for pick in self.selected
        ]
        picks = table(["channel", *["group"] * grouped], titles, rows)
        return Group(around(picks, self), *map(line, self._account()))

    def _account(self) -> list[str]:
        classes, sentences = self.classes or [], []
        if self.selected and len(classes) == 2:
            sentences.append(f"Positive weights point to {classes[1]!r}, not {classes[0]!r}.")
        elif self.selected and classes:
            sentences.append(f"Strength is the length of a channel's {len(classes)} class weights.")
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason].append(name)
        sentences += [
            f"Left out ({reason}): {listing(names, NAMES_SHOWN)}"
            for reason, names in by_reason.items()
        ]
        return sentences + self.notes


def _figures(pick: Pick) -> list[str]:
    if isinstance(pick.weight, list):
        return [f"{np.linalg.norm(pick.weight):.4g}", *(f"{w:+.4f}" for w in pick.weight)]
    return [f"{pick.weight:+.4g}", f"{pick.coef:+.4g}"]


def _spelled(label: Any) -> str:
    """A file's numbers are read as floats, but the class 2 is not called 2.0."""
    return str(label).removesuffix(".0") if isinstance(label, float) else str(label)
