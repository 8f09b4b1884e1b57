"""`foglasso demo`: a broker, a swarm, gateways and a coordinator, and what comes of them."""

import contextlib
import functools
import json
import logging
import sys
import time
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NoReturn, Self

import click
from pydantic import Field, model_validator

from foglasso.cli.options import settings_command
from foglasso.cli.render import render
from foglasso.cli.terminal import console, line
from foglasso.errors import FoglassoError, InputError
from foglasso.monitor.settings import Http
from foglasso.result import Result
from foglasso.rounds.options import Options
from foglasso.settings import AsJson, Metavar
from foglasso.uplink.service import now
from foglasso_coordinator.settings import CoordinatorSettings
from foglasso_simulator.broker import embedded_broker
from foglasso_simulator.local_fleet import LocalFleet
from foglasso_simulator.messages import Source
from foglasso_simulator.plant import Plant
from foglasso_simulator.replay import Replay
from foglasso_simulator.settings import SourceSettings
from foglasso_simulator.swarm import Swarm

PERIOD = 0.02  # seconds: a day of one-minute rows passes in half a minute
WINDOW, LATER = 1000, 400  # rows
FEWEST_ROWS = 16
PATIENCE = 120.0  # seconds for any one stage

# With --serve, a pace that a person can follow and a laptop can keep up. All are seconds.
GATHER = 2.0
SERVED = {"period": 0.2, "flush": GATHER, "grace": GATHER + 1}
NEXT = "To watch it live in a browser: make demo ARGS=--serve (or foglasso demo --serve)"


class DemoSettings(SourceSettings, Options):
    target: Annotated[str | None, Metavar("COLUMN")] = Field(
        None, description="The column of the replayed table to predict."
    )
    serve: bool = Field(False, description="Keep running, with a live page.")
    http: Http = Field(None, description="The same, at this address.  [default: a free port]")
    as_json: AsJson = False

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.replay is None) != (self.target is None):
            raise ValueError("--replay FILE and --target COLUMN go together")
        if self.as_json and (self.serve or self.http):
            raise ValueError("--serve never ends, so it has no --json; see /results on its page")
        return self


@settings_command(
    DemoSettings,
    example="foglasso demo\nfoglasso demo --serve\n"
    "foglasso demo --replay plant.csv --target power -k 10 --gateways 4",
)
def command(settings: DemoSettings) -> None:
    """Run a whole fleet on this machine, and show what it chose and what that saved."""
    logging.getLogger("foglasso").setLevel(logging.ERROR)
    source = settings.source(settings.target)
    window, later = WINDOW, LATER
    if isinstance(source, Replay):
        if source.length < FEWEST_ROWS:
            raise InputError(
                f"{settings.replay} has {source.length} rows; the demo needs {FEWEST_ROWS}"
            )
        window = min(WINDOW, source.length * 3 // 4)
        later = min(LATER, source.length - window)
    given = settings.model_dump(include=set(Options.model_fields))
    given |= {"target": source.target, "window": window}
    if settings.serve or settings.http:
        with _fleet(source, given | SERVED | {"http": settings.http or 0}) as fleet:
            _serve(fleet, source)
    # Hold the first window's selection, so that the later rows are a test of it.
    with _fleet(source, given | {"period": PERIOD, "grace": 1, "every": 2 * window}) as fleet:
        result, about = _play(fleet, source, window, later)
    if settings.as_json:
        click.echo(json.dumps(result.model_dump(mode="json") | {"demo": about}))
    else:
        console().print("", render(result), line(_verdict(result, about)), "", line(NEXT), sep="\n")


@contextlib.contextmanager
def _fleet(source: Source, given: dict[str, Any]) -> Iterator[LocalFleet]:
    with embedded_broker() as url:
        settings = CoordinatorSettings.model_validate(given | {"broker": url})
        with LocalFleet(source, settings) as fleet:
            text = f"Starting a broker, a coordinator and {len(source.sites)} gateways"
            _stage(fleet, text, lambda: fleet.ready)
            yield fleet


def _stage(
    fleet: LocalFleet, text: str, done: Callable[[], object], patience: float = PATIENCE
) -> None:
    screen, give_up = console(stderr=True), time.monotonic() + patience
    with screen.status(line(text)):
        while not done():
            fleet.check()
            if time.monotonic() > give_up:
                waiting = fleet.coordinator.jobs["default"].waiting
                raise FoglassoError(f"the demo is stuck: {waiting or text}")
            time.sleep(0.05)
    screen.print(line(text, "dim"))


def _buffer(fleet: LocalFleet, source: Source, rows: int, every: float = 0) -> Swarm:
    """Pause the coordinator meanwhile, or on a slow machine it selects from part of the window."""
    window = fleet.coordinator.grid.window
    with fleet.service.lock:
        swarm = fleet.publish(rows, every)
        text = f"Buffering {window:,} rows of {len(source.channels):,} channels"
        _stage(fleet, text, lambda: swarm.sent > window)
    return swarm


def _serve(fleet: LocalFleet, source: Source) -> NoReturn:
    rows = source.length if isinstance(source, Replay) else sys.maxsize
    swarm, ended = _buffer(fleet, source, rows, GATHER), False
    console().print(line(f"The page is at {fleet.url} (Ctrl-C stops the demo)", "bold"))
    while True:
        time.sleep(0.5)
        fleet.check()
        if swarm.sent >= rows and not ended:
            console().print(line("The table has ended, so the sensors are now silent."))
            ended = True


def _play(
    fleet: LocalFleet, source: Source, window: int, later: int
) -> tuple[Result, dict[str, Any]]:
    job, grid = fleet.coordinator.jobs["default"], fleet.coordinator.grid
    stage = functools.partial(_stage, fleet)
    swarm = _buffer(fleet, source, window + later)
    end = swarm.first_row + window + later
    stage("Selecting", lambda: job.standing and job.standing.policy.full, 30 + later * PERIOD)
    stage(
        "Forwarding only the chosen channels, and predicting from them",
        lambda: max(job.predictor.next, job.standing.policy.end if job.standing else 0) >= end,
    )
    with fleet.service.lock:
        assert job.standing
        result = job.standing.current(fleet.coordinator.traffic(now()))
    assert result.window.start
    about: dict[str, Any] = {
        "first_row": grid.row(result.window.start.timestamp()) - swarm.first_row
    }
    return result, about | ({"drivers": source.drivers} if isinstance(source, Plant) else {})


def _verdict(result: Result, about: dict[str, Any]) -> str:
    if "drivers" not in about:
        return f"The window begins at the table's row {about['first_row'] + 1}."
    found = {pick.channel for pick in result.selected}.intersection(about["drivers"])
    return (
        f"Of the {len(about['drivers'])} channels that drive the target, {len(found)} were chosen."
    )
