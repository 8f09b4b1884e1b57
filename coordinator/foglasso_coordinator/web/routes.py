"""Every address that the coordinator serves. All of them only read."""

import threading
from collections.abc import Callable
from pathlib import Path

import bottle
from pydantic_core import to_json

from foglasso.monitor.schema import result_schema
from foglasso.monitor.server import application, holding
from foglasso.uplink.node import Now
from foglasso_coordinator.web.journal import Journal
from foglasso_coordinator.web.metrics import metrics
from foglasso_coordinator.web.overview import overview
from foglasso_coordinator.web.snapshot import Snapshot, take

STATIC = Path(__file__).with_name("static")


def routes(journal: Journal, lock: threading.Lock, now: Callable[[], Now]) -> bottle.Bottle:
    def look() -> Snapshot:
        with holding(lock):
            return take(journal, now())

    def problem() -> str | None:
        return None if look().connected else "not connected to the broker"

    def result(name: str) -> bytes:
        job = look().jobs.get(name)
        if job is None:
            raise bottle.HTTPError(404, f"no job is called {name}; /results lists them")
        if job.result is None:
            raise bottle.HTTPError(404, f"no result yet: {job.waiting}")
        return _json(job.result)

    def schema() -> str:
        bottle.response.content_type = "application/schema+json"
        return result_schema()

    app = application(problem, lambda: metrics(look()))
    app.route("/", callback=lambda: bottle.static_file("index.html", STATIC))
    app.route("/static/<name>", callback=lambda name: bottle.static_file(name, STATIC))
    app.route("/overview", callback=lambda: _json(overview(look(), bottle.request.query.job)))
    app.route("/results", callback=lambda: _json(look().results))
    app.route("/results/<name>", callback=result)
    app.route("/result.schema.json", callback=schema)
    return app


def _json(value: object) -> bytes:
    bottle.response.content_type = "application/json"
    return to_json(value, inf_nan_mode="null")
