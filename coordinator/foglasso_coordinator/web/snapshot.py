"""The coordinator at one moment. It is taken under the lock, and read at leisure."""

from typing import NamedTuple

from foglasso.grid import Grid
from foglasso.result import Result, Traffic
from foglasso.uplink.documents import GatewayStatus, Prediction
from foglasso.uplink.node import Now
from foglasso_coordinator.web.journal import Change, Journal, Point


class JobState(NamedTuple):
    target: str
    found: bool  # whether one gateway is known to have the target
    rows: int
    waiting: str | None
    result: Result | None
    selections: int
    latest: Prediction | None
    points: list[Point]
    changes: list[Change]


class GatewayState(NamedTuple):
    online: bool
    status: GatewayStatus | None


class Snapshot(NamedTuple):
    connected: bool
    grid: Grid
    traffic: Traffic
    skipped: dict[str, int]
    jobs: dict[str, JobState]
    gateways: dict[str, GatewayState]

    @property
    def results(self) -> dict[str, Result | None]:
        return {name: job.result for name, job in self.jobs.items()}


def take(journal: Journal, now: Now) -> Snapshot:
    """Documents are frozen, so only their containers need copying."""
    coordinator = journal.coordinator
    traffic, jobs = coordinator.traffic(now), {}
    for name, job in coordinator.jobs.items():
        record = journal.records[name]
        jobs[name] = JobState(
            target=job.wanted,
            found=job.target is not None,
            rows=job.rows,
            waiting=job.waiting,
            result=job.standing.current(traffic) if job.standing else None,
            selections=record.selections,
            latest=record.latest,
            points=list(record.points),
            changes=list(record.changes),
        )
    gateways = {name: GatewayState(m.online, m.status) for name, m in coordinator.fleet.items()}
    skipped = dict(coordinator.skips.counts)
    return Snapshot(coordinator.online, coordinator.grid, traffic, skipped, jobs, gateways)
