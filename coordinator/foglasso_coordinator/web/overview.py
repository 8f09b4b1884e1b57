"""The document from which the page is drawn: one job in full, and the fleet."""

import heapq
from collections import Counter
from typing import Any

from foglasso_coordinator.job import ENOUGH
from foglasso_coordinator.web.snapshot import GatewayState, Snapshot

LISTED = 500  # gateways, with those in trouble first; /metrics has them all
SKEWED = 5.0  # seconds; foglasso corrects for it, but the site's own logs will be off


def overview(snapshot: Snapshot, wanted: str | None) -> dict[str, Any]:
    """A job that we do not have gives the first, since a bookmark may outlive its job."""
    name = wanted if wanted in snapshot.jobs else next(iter(snapshot.jobs))
    job, grid, gateways = snapshot.jobs[name], snapshot.grid, snapshot.gateways
    chosen = Counter(pick.gateway for pick in job.result.selected) if job.result else Counter()
    listed = heapq.nsmallest(LISTED, gateways, key=lambda g: (_health(gateways[g]), -chosen[g], g))
    return {
        "connected": snapshot.connected,
        "period": grid.seconds,
        "window": grid.window,
        "flush": grid.flush,
        "needed": round(grid.window * ENOUGH),
        "jobs": list(snapshot.jobs),
        "job": {"name": name, **job._asdict()},
        "fleet": {
            "known": len(gateways),
            "online": sum(gateway.online for gateway in gateways.values()),
            "listed": [_row(g, gateways[g]) | {"chosen": chosen[g]} for g in listed],
        },
    }


def _health(gateway: GatewayState) -> tuple[bool, ...]:
    return gateway.online, not (gateway.status and gateway.status.problem), not _skewed(gateway)


def _skewed(gateway: GatewayState) -> bool:
    return gateway.status is not None and abs(gateway.status.skew) >= SKEWED


def _row(name: str, gateway: GatewayState) -> dict[str, Any]:
    shown = {"channels", "skew", "skipped", "problem"}
    status = gateway.status.model_dump(include=shown) if gateway.status else None
    return {"name": name, "online": gateway.online, "skewed": _skewed(gateway), "status": status}
