"""One target: whether it can be selected for, whether it should be, and its standing result."""

import numpy as np

from foglasso.describe import describe
from foglasso.grid import Grid
from foglasso.result import Gateways, Result, Window
from foglasso.uplink.documents import Prediction
from foglasso.uplink.node import Backoff
from foglasso_coordinator import policy, targets
from foglasso_coordinator.fleet import Fleet
from foglasso_coordinator.history import Channel, History
from foglasso_coordinator.predictor import Model, Predictor, Score
from foglasso_coordinator.selection import Found, Terms
from foglasso_coordinator.settings import JobSettings
from foglasso_coordinator.state import Standing

# Shares of a window.
ENOUGH = 1 / 4  # of rows with a target, for the first selection
SHORT_ABSENCE = 1 / 4
BACKLOG = 1 / 32  # of late rows, for which the first selection is made again
DEAD = 1 / 8  # of missing cells in a row; a briefer dropout is not worth a selection

GROWN = 0.1  # the growth of a gateway's channels that counts as a change of the fleet
LATE = 10.0  # seconds past its flush for which a prediction waits for a gateway


class Job:
    def __init__(
        self, name: str, settings: JobSettings, grid: Grid, fleet: Fleet, history: History
    ) -> None:
        self.name, self.settings, self.wanted = name, settings, settings.target or ""
        self.target: Channel | None = None
        self.standing: Standing | None = None
        self.waiting: str | None = "starting"
        self.rows = 0  # that have a target, while there is no result
        self.predictor = Predictor(grid, history)
        self._grid, self._fleet, self._history = grid, fleet, history
        self._resized = False
        self._first_rows: int | None = None  # that the first selection had, while more may come
        self._fleet_changes = Backoff(2, grid.window * grid.seconds)

    @property
    def selected(self) -> list[Channel]:
        picks = self.standing.result.selected if self.standing else []
        return [Channel(pick.gateway or "", pick.channel) for pick in picks]

    def restore(self, standing: Standing) -> None:
        self.standing, self.target = standing, standing.target
        self.predictor.adopt(Model(standing.result, standing.target, standing.policy.end))

    def start_over(self, closed: int) -> None:
        """Our clock jumped. Keep the selection, and predict with it from the present row."""
        self.predictor = Predictor(self._grid, self._history)
        if standing := self.standing:
            standing.policy.end = min(standing.policy.end, closed)
            standing.policy.follow_up = closed + self._grid.window
            self.restore(standing)

    def locate(self) -> None:
        """Once there is a result, a namesake on another gateway cannot take the target's place."""
        if not (self.standing and self.target and self.target.gateway in self._fleet):
            found = targets.holders(self.wanted, self._fleet)
            absent = self.target and not found and self.target.gateway in self._fleet
            self.target = found[0] if len(found) == 1 else self.target if absent else None

    def notice(self, gateway: str, channels: int, closed: int) -> None:
        """New channels are looked at when they have some history; a new site's, at once."""
        if not self.standing or (before := self.standing.widths.get(gateway)) is None:
            return
        self._resized |= channels > 2 * before
        if channels > (1 + GROWN) * before:
            self.standing.policy.look_again(closed)

    def obstacle(self) -> str | None:
        """What makes a selection impossible, even if one is asked for."""
        if self.target is None:
            return targets.why_not_found(self.wanted, self._fleet)
        if self.target.gateway not in self._fleet.online():
            return f"gateway {self.target.gateway}, which has the target, is offline"
        return None

    def reason(self, closed: int, steady: float) -> str | None:
        """Why to select now. If something stands in the way, `waiting` says what."""
        self.waiting = self.obstacle()
        if self.waiting or self.target is None:
            return None
        reason = self._need(closed, self._history[self.target].first or closed)
        if reason is None:
            return None
        self.rows, needed = self._target_rows(closed), round(self._grid.window * ENOUGH)
        away = [name for name in self._briefly_absent(steady) if not self._fleet[name].online]
        if self.rows < needed:
            self.waiting = f"the target has {self.rows} of the {needed} rows that a selection needs"
        elif away and reason != policy.CADENCE:
            self.waiting = f"gateway {away[0]} is offline, and may soon be back"
        elif reason != policy.FLEET or self._fleet_changes.due(steady):
            return reason
        return None

    def terms(self, reason: str, closed: int, deadline: float) -> Terms:
        assert self.target
        grid, standing = self._grid, self.standing
        # The window that first fills begins at the target's first row, if gateways still have it.
        ends = [(self._history[self.target].first or 0) + grid.window]
        if reason == policy.CADENCE and standing:
            ends = [standing.policy.end + (self.settings.every or 0)]
        on_time = reason != policy.ASKED and 0 <= closed - ends[0] <= grid.slack // 2
        dead = {*(standing.dead if standing else ()), *self._dead()}
        end = ends[0] if on_time else closed
        gateways = list(self._fleet.online())
        return Terms(self.settings, grid, end, self.target, gateways, self.selected, dead, deadline)

    def conclude(self, found: Found, reason: str, steady: float) -> bool:
        """Make what was found the standing result, unless it is worth waiting for a better one."""
        for name in found.terms.gateways:
            if name in found.opened and self._fleet[name].online:
                self._fleet[name].absent_since = None
            elif name in self._fleet:
                self._fleet[name].miss(steady)
        away = [name for name in self._briefly_absent(steady) if name not in found.opened]
        if away and reason not in (policy.ASKED, policy.CADENCE):
            self.waiting = f"gateway {away[0]} did not answer, and may soon be back"
            return False
        end, target, window = found.terms.end, found.terms.target, self._grid.window
        trace = self._history[target]
        fresh = policy.Policy(window=window, every=self.settings.every)
        rules = self.standing.policy if self.standing else fresh
        full = (trace.first or end) <= end - window
        young = [r.filled for r in found.opened.values() if r.width and r.filled < window / 2]
        changed_at = end if self._resized else end - min(young) if young else None
        variance = float(np.nanvar(trace.read(end - window, end)[0]))
        rules.selected(end, variance, full=full, changed_at=changed_at if full else None)
        self.restore(
            Standing(
                settings=self.settings,
                result=self._result(found, reason),
                target=target,
                policy=rules,
                dead=[Channel(g, name) for g, reply in found.opened.items() for name in reply.dead],
                widths={name: reply.width for name, reply in found.opened.items()},
            )
        )
        rows = self._target_rows(end)
        growing = reason in (policy.FIRST, policy.FILLED) and rows > (self._first_rows or 0)
        self._first_rows = rows if growing and rows < window else None
        self._resized, self.waiting = False, None
        return True

    def predict(self, closed: int, steady: float, connected_at: float) -> list[Prediction]:
        if not self.standing:
            return []
        heard = {name: max(m.batch_at, connected_at) for name, m in self._fleet.items()}
        gateways = {channel.gateway for channel in self.predictor.channels}
        late = {name for name in gateways if steady > heard.get(name, connected_at) + LATE}
        overdue = closed - self._grid.flush - self._grid.rows(LATE)
        predictions = []
        for row, prediction, fair in self.predictor.predict(late, overdue):
            predictions.append(prediction)
            if fair and prediction.measured is not None:
                error = min(abs(prediction.measured - prediction.predicted), 1e100) ** 2
                self.standing.score.add(prediction.measured, error)
                self.standing.policy.observe(row, error)
        return predictions

    @property
    def score_is_news(self) -> bool:
        """The result is published again each time that twice as many later rows have tested it."""
        if not self.standing:
            return False
        published = self.standing.result.r2.later_rows
        return self.standing.score.rows >= max(2 * published, self._grid.window * ENOUGH)

    def _need(self, closed: int, first_row: int) -> str | None:
        if not self.standing:
            return policy.FIRST
        if reason := self.standing.policy.reason(closed, first_row):
            return reason
        if self._first_rows is not None:
            late = self._target_rows(self.standing.policy.end) - self._first_rows
            if late > self._grid.window * BACKLOG:
                return policy.FILLED
        if self._dead():
            return policy.DIED
        online, took_part = self._fleet.online(), self.standing.widths
        joined = any(status.channels and name not in took_part for name, status in online.items())
        return policy.FLEET if joined or self._resized or took_part.keys() - online else None

    def _target_rows(self, end: int) -> int:
        """How many rows of the window that ends there are known to have a target."""
        assert self.target
        cells, _ = self._history[self.target].read(end - self._grid.window, end)
        return int(np.isfinite(cells).sum())

    def _dead(self) -> list[Channel]:
        """Chosen channels that their gateway has been forwarding as missing for some time."""
        since = self.standing.policy.end if self.standing else 0
        return [
            channel
            for channel in self.selected
            if self._history[channel].until - max(self._history[channel].last or 0, since)
            > self._grid.window * DEAD
        ]

    def _briefly_absent(self, steady: float) -> list[str]:
        patience = self._grid.window * self._grid.seconds * SHORT_ABSENCE
        return [
            name
            for name in (self.standing.widths if self.standing else ())
            if name in self._fleet
            and (since := self._fleet[name].absent_since) is not None
            and steady < since + patience
        ]

    def _result(self, found: Found, reason: str) -> Result:
        grid, before = self._grid, self.standing.score if self.standing else Score()
        result = describe(
            found.selection,
            found.channels,
            job=self.name,
            target=self.wanted,
            mode=self.settings.mode,
            channels=sum(reply.channels for reply in found.opened.values()),
        )
        start, end = grid.start(found.rows.start), grid.start(found.rows.stop)
        missing = sorted(self._fleet.keys() - found.opened.keys())
        return result.model_copy(
            update={
                "window": Window(start=start, end=end, rows=result.window.rows),
                "r2": result.r2.model_copy(update={"previous": before.r2}),
                "gateways": Gateways(answered=sorted(found.opened), missing=missing),
                "dead": [f"{g}@{name}" for g, reply in found.opened.items() for name in reply.dead],
                "reason": reason,
            }
        )
