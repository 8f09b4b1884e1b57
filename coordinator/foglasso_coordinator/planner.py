"""What each gateway is to forward: the union of the jobs' targets and selections."""

import secrets
from collections.abc import Collection
from typing import Any

from foglasso.grid import Grid
from foglasso_coordinator import targets
from foglasso_coordinator.history import Channel
from foglasso_coordinator.job import Job


class Planner:
    def __init__(self, jobs: Collection[Job], grid: Grid, keep: tuple[str, ...]) -> None:
        self.since: dict[Channel, int] = {}  # the row from which each channel is forwarded
        self._jobs, self._grid, self._keep = jobs, grid, keep
        self._session = secrets.randbits(32)

    def renew(self, closed: int) -> None:
        """Start a session, which makes every gateway ask for the time again."""
        self.since = {channel: min(row, closed) for channel, row in self.since.items()}
        self._session = secrets.randbits(32)

    def update(self, closed: int) -> None:
        """A new target is wanted from as far back as it is held, a new choice from its window."""
        wanted: dict[Channel, int] = {}
        for job in self._jobs:
            if job.standing:
                wanted |= dict.fromkeys(job.selected, job.standing.policy.end)
            if job.target:
                wanted[job.target] = max(closed - self._grid.window - self._grid.slack, 0)
        self.since = {channel: self.since.get(channel, row) for channel, row in wanted.items()}

    def terms(self, gateway: str, *, suggest: bool) -> dict[str, Any]:
        """The fields of a gateway's plan. With `suggest`, it offers names for unknown targets."""
        names = {job: targets.on(gateway, job.wanted) for job in self._jobs}
        return {
            "session": self._session,
            "grid": self._grid,
            "targets": sorted(set(names.values())),
            "unknown": sorted({name for job, name in names.items() if suggest and not job.target}),
            "forward": {
                c.name: row for c, row in sorted(self.since.items()) if c.gateway == gateway
            },
            "keep": self._keep,
        }
