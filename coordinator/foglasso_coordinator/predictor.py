"""Estimates the target in each forwarded row, and keeps score on the rows that came later."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel

from foglasso.grid import Grid
from foglasso.result import Result
from foglasso.uplink.documents import Prediction
from foglasso_coordinator.history import Channel, History


class Score(BaseModel):
    """R², by Welford's running sums."""

    rows: int = 0
    mean: float = 0.0
    spread: float = 0.0
    error: float = 0.0

    def add(self, measured: float, squared_error: float) -> None:
        self.rows += 1
        step = measured - self.mean
        self.mean += step / self.rows
        self.spread += step * (measured - self.mean)
        self.error += squared_error

    @property
    def r2(self) -> float | None:
        return 1 - self.error / self.spread if self.spread > 0 else None


@dataclass(frozen=True)
class Model:
    result: Result
    target: Channel
    since: int  # the row after its window

    @property
    def inputs(self) -> list[Channel]:
        return [Channel(pick.gateway or "", pick.channel) for pick in self.result.selected]


class Predictor:
    """Each row is predicted once, by the last model whose window ended before it."""

    def __init__(self, grid: Grid, history: History) -> None:
        self._grid, self._history = grid, history
        self._models: list[Model] = []
        self.next = 0

    @property
    def channels(self) -> set[Channel]:
        return {channel for model in self._models for channel in (model.target, *model.inputs)}

    def adopt(self, model: Model) -> None:
        self._models = [*self._models[-3:], model]

    def predict(self, late: set[str], overdue: int) -> Iterator[tuple[int, Prediction, bool]]:
        """Rows that are ready, and whether each is a fair test of the newest model.

        Rows before `overdue` do not wait for the gateways in `late`.
        """
        while self._models:
            model, *newer = self._models
            untils = {c: self._history[c].until for c in (model.target, *model.inputs)}
            newest = max(untils.values())
            stop = min(max(u, overdue) if c.gateway in late else u for c, u in untils.items())
            stop = min(stop, newest, *(m.since for m in newer))
            start = max(self.next, model.since, newest - self._history.length)
            if start < stop:
                self.next = stop
                yield from self._rows(model, start, stop, fair=not newer)
            if not newer or (stop < newer[0].since and overdue < newer[0].since):
                return
            self._models = newer

    def _rows(
        self, model: Model, start: int, stop: int, *, fair: bool
    ) -> Iterator[tuple[int, Prediction, bool]]:
        picks = model.result.selected
        read = [self._history[c].read(start, stop) for c in (model.target, *model.inputs)]
        cells, known = (np.array(part) for part in zip(*read, strict=True))
        holes = np.isnan(cells[1:])
        inputs = np.where(holes, np.array([pick.mean for pick in picks])[:, None], cells[1:])
        predicted = model.result.intercept + np.array([pick.coef for pick in picks]) @ inputs
        for i in np.flatnonzero(known.any(axis=0) & np.isfinite(predicted)).tolist():
            prediction = Prediction(
                time=self._grid.start(start + i),
                predicted=predicted[i],
                measured=None if np.isnan(cells[0, i]) else cells[0, i],
                missing=[picks[j].channel for j in np.flatnonzero(holes[:, i])],
            )
            yield start + i, prediction, fair and bool(known[:, i].all())
