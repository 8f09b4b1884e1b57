"""The coordinator's metrics. Prometheus has its own `job` label, so ours is `job_name`."""

from collections.abc import Callable, Iterator

from prometheus_client.core import Metric

from foglasso.monitor.metrics import labelled, metric
from foglasso.result import Result
from foglasso.uplink.documents import GatewayStatus
from foglasso_coordinator.web.snapshot import JobState, Snapshot

# name: (help, how it is read)
OF_JOBS: dict[str, tuple[str, Callable[[JobState], float | None]]] = {
    "waiting": ("1 while something holds a selection up.", lambda j: j.waiting is not None),
    "selections_total": ("Selections, with one that was restored.", lambda j: j.selections),
    "predicted": ("The latest prediction.", lambda j: j.latest.predicted if j.latest else None),
    "measured": ("The target in that row.", lambda j: j.latest.measured if j.latest else None),
    "prediction_timestamp_seconds": (
        "The start of that row.",
        lambda j: j.latest.time.timestamp() if j.latest else None,
    ),
}
OF_RESULTS: dict[str, tuple[str, Callable[[Result], float | None]]] = {
    "certified": ("1 if the result is proved to be the Lasso solution.", lambda r: r.certified),
    "selected_channels": ("Channels chosen.", lambda r: len(r.selected)),
    "candidate_channels": ("Channels that there were to choose from.", lambda r: r.channels),
    "r2_fitted": ("R squared on the window itself.", lambda r: r.r2.fitted),
    "r2_later": ("R squared on the rows that have arrived since.", lambda r: r.r2.later),
    "selection_timestamp_seconds": (
        "The end of the result's window.",
        lambda r: r.window.end.timestamp() if r.window.end else None,
    ),
}
OF_GATEWAYS: dict[str, tuple[str, Callable[[GatewayStatus], float | None]]] = {
    "gateway_channels": ("Channels in its buffer.", lambda s: s.channels),
    "gateway_skew_seconds": ("How far its clock is ahead of ours.", lambda s: s.skew),
    "gateway_sensors_connected": ("1 if it hears its sensors.", lambda s: s.problem is None),
}


def metrics(snapshot: Snapshot) -> Iterator[Metric]:
    traffic = snapshot.traffic
    yield metric("connected", "1 while the broker is connected.", snapshot.connected)
    yield metric("uplink_bytes_total", "MQTT bytes to and from gateways.", traffic.uplink_bytes)
    yield metric("baseline_bytes_total", f"To forward {traffic.baseline}.", traffic.baseline_bytes)
    skipped = {(reason,): count for reason, count in snapshot.skipped.items()}
    yield labelled("skipped_total", "Messages that were not used.", ("reason",), skipped)
    yield from _jobs(snapshot)
    yield from _gateways(snapshot)


def _jobs(snapshot: Snapshot) -> Iterator[Metric]:
    jobs = {(name,): job for name, job in snapshot.jobs.items()}
    results = {key: job.result for key, job in jobs.items() if job.result}
    for name, (text, of_job) in OF_JOBS.items():
        yield labelled(name, text, ("job_name",), {key: of_job(j) for key, j in jobs.items()})
    for name, (text, of_result) in OF_RESULTS.items():
        yield labelled(name, text, ("job_name",), {key: of_result(r) for key, r in results.items()})
    weights = {
        (*key, pick.gateway or "", pick.channel): pick.weight
        for key, result in results.items()
        for pick in result.selected
    }
    yield labelled("weight", "A chosen channel's.", ("job_name", "gateway", "channel"), weights)


def _gateways(snapshot: Snapshot) -> Iterator[Metric]:
    gateways = {(name,): gateway for name, gateway in snapshot.gateways.items()}
    statuses = {key: g.status for key, g in gateways.items() if g.status and g.online}
    online = {key: gateway.online for key, gateway in gateways.items()}
    yield labelled("gateway_online", "1 while it is connected.", ("gateway",), online)
    for name, (text, read) in OF_GATEWAYS.items():
        yield labelled(name, text, ("gateway",), {key: read(s) for key, s in statuses.items()})
    skipped = {(*key, why): n for key, s in statuses.items() for why, n in s.skipped.items()}
    yield labelled("gateway_skipped_total", "What it did not use.", ("gateway", "reason"), skipped)
