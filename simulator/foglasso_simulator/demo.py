"""`foglasso demo`: a broker, a swarm, gateways and a coordinator, and what comes of them."""

import json
import logging
import time
from collections.abc import Callable
from typing import Annotated, Any, Self

import click
from pydantic import Field, model_validator

from foglasso.cli.options import settings_command
from foglasso.cli.render import render
from foglasso.cli.terminal import console, line
from foglasso.errors import FoglassoError, InputError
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

PERIOD = 0.02  # seconds: a day of one-minute rows passes in half a minute
WINDOW, LATER = 1000, 400  # rows
FEWEST_ROWS = 16
PATIENCE = 120.0  # seconds for any one stage


class DemoSettings(SourceSettings, Options):
    target: Annotated[str | None, Metavar("COLUMN")] = Field(
        None, description="The column of the replayed table to predict."
    )
    as_json: AsJson = False

    @model_validator(mode="after")
    def _has_a_target(self) -> Self:
        if (self.replay is None) != (self.target is None):
            raise ValueError("--replay FILE and --target COLUMN go together")
        return self


@settings_command(
    DemoSettings,
    example="foglasso demo\nfoglasso demo --replay plant.csv --target power -k 10 --gateways 4",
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
    with embedded_broker() as url:
        fleet_settings = CoordinatorSettings.model_validate(
            settings.model_dump(include=set(Options.model_fields))
            | {"broker": url, "target": source.target, "period": PERIOD, "window": window}
            # Hold the first window's selection, so that the later rows are a test of it.
            | {"grace": 1, "every": 2 * window}
        )
        with LocalFleet(source, fleet_settings) as fleet:
            result, about = _play(fleet, source, window, later)
    if settings.as_json:
        click.echo(json.dumps(result.model_dump(mode="json") | {"demo": about}))
    else:
        console().print("", render(result), line(_verdict(result, about)), sep="\n")


def _play(
    fleet: LocalFleet, source: Source, window: int, later: int
) -> tuple[Result, dict[str, Any]]:
    job, grid = fleet.coordinator.jobs["default"], fleet.coordinator.grid

    def stage(text: str, done: Callable[[], object], patience: float = PATIENCE) -> None:
        screen, give_up = console(stderr=True), time.monotonic() + patience
        with screen.status(line(text)):
            while not done():
                fleet.check()
                if time.monotonic() > give_up:
                    raise FoglassoError(f"the demo is stuck: {job.waiting or text}")
                time.sleep(0.05)
        screen.print(line(text, "dim"))

    stage(f"Starting a broker, a coordinator and {len(source.sites)} gateways", lambda: fleet.ready)
    swarm = fleet.publish(window + later)
    end = swarm.first_row + window + later
    stage(
        f"Buffering {window:,} rows of {len(source.channels):,} channels",
        lambda: swarm.sent >= window,
    )
    stage("Selecting", lambda: job.standing and job.standing.policy.full, 30 + later * PERIOD)
    stage(
        "Forwarding only the chosen channels, and predicting from them",
        lambda: max(job.predictor.next, job.standing.policy.end if job.standing else 0) >= end,
    )
    with fleet.service.lock:
        assert job.standing
        traffic = fleet.coordinator.traffic(now())
        bridged = sum(gateway.site.mailbox.bridged_bytes for gateway in fleet.gateways)
        result = job.standing.current(traffic.model_copy(update={"bridged_bytes": bridged}))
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
