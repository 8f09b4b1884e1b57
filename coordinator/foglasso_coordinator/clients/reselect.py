"""`foglasso reselect`."""

import contextlib
import secrets
import time

import click
from pydantic import Field

from foglasso.cli.options import settings_command
from foglasso.cli.render import render
from foglasso.cli.terminal import console
from foglasso.errors import FoglassoError, ProtocolError
from foglasso.result import Outcome
from foglasso.settings import Duration, Name
from foglasso.uplink.documents import CoordinatorStatus, Reselect
from foglasso.uplink.listener import Listener
from foglasso.uplink.topics import COORDINATOR, REPLIES, RESELECT
from foglasso_coordinator.clients.settings import ClientSettings

APPEAR = 5.0  # seconds for a coordinator that is just starting to appear


class ReselectSettings(ClientSettings):
    job: Name | None = Field(None, description="Which job, if there are several.")
    timeout: Duration = Field(120, description="How long to wait.")


@settings_command(ReselectSettings, example="foglasso reselect --broker mqtt://localhost")
def command(settings: ReselectSettings) -> None:
    """Have the coordinator select now, wait for it, and print the result."""
    outcome = _ask(settings)
    if outcome.result is None:
        raise FoglassoError(f"no new result: {outcome.error}")
    if settings.as_json:
        click.echo(outcome.result.model_dump_json())
    else:
        console().print(render(outcome.result))


def _ask(settings: ReselectSettings) -> Outcome:
    request, topics = Reselect(id=secrets.token_hex(8), job=settings.job), settings.topics
    replies, asked = topics(REPLIES, request.id), None
    with Listener(settings.broker, [replies, topics(COORDINATOR)]) as listener:
        started = time.monotonic()
        while time.monotonic() < started + settings.timeout:
            for message in listener.messages(0.2):
                with contextlib.suppress(ProtocolError):
                    if message.topic == replies:
                        return Outcome.read(message.payload)
                    status = CoordinatorStatus.read(message.payload)
                    if status.state == "online" and status.boot != asked:
                        asked = status.boot
                        listener.publish(request.to(topics(RESELECT)))
            if asked is None and time.monotonic() > started + APPEAR:
                return Outcome(error=f"no coordinator is online at {settings.broker}")
    return Outcome(error=f"the coordinator did not answer in {settings.timeout:g} s")
