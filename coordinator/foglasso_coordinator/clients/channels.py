"""`foglasso channels`. It asks the gateways themselves, so it needs no coordinator."""

import contextlib
import json
from collections import defaultdict

import click
from pydantic import Field

from foglasso.cli.options import settings_command
from foglasso.cli.terminal import console, line, table
from foglasso.errors import ProtocolError
from foglasso.settings import Duration
from foglasso.uplink import wire
from foglasso.uplink.documents import GatewayStatus
from foglasso.uplink.listener import Listener
from foglasso.uplink.messages import Channels
from foglasso.uplink.node import Publish
from foglasso.uplink.topics import CHANNELS, LIST, STATUS
from foglasso_coordinator.clients.settings import ClientSettings

QUIET = 0.7  # seconds after which all retained statuses are taken to have arrived


class ChannelsSettings(ClientSettings):
    timeout: Duration = Field(10, description="How long to wait for a gateway.")


@settings_command(ChannelsSettings, example="foglasso channels --broker mqtt://localhost")
def command(settings: ChannelsSettings) -> None:
    """List the channels of every gateway."""
    names, missing = _ask(settings)
    rows = [(name, gateway) for gateway in sorted(names) for name in names[gateway]]
    if settings.as_json:
        channels = [{"channel": name, "gateway": gateway} for name, gateway in rows]
        click.echo(json.dumps({"channels": channels, "missing": missing}))
        return
    if rows:
        console().print(table(["channel", "gateway"], [], rows))
    summary = f"{len(rows):,} channels on {len(names)} gateways"
    console(stderr=True).print(
        line(summary + (f"; no answer from {', '.join(missing)}" if missing else ""))
    )


def _ask(settings: ChannelsSettings) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    topics, readers = settings.topics, defaultdict[str, wire.Reader](wire.Reader)
    online: dict[str, bool] = {}
    names: dict[str, tuple[str, ...]] = {}
    with Listener(settings.broker, [topics(STATUS, "+"), topics(CHANNELS, "+")]) as listener:
        for message in listener.messages(settings.timeout, QUIET):
            kind, gateway = topics.split(message.topic)
            with contextlib.suppress(ProtocolError):
                if kind == STATUS:
                    online[gateway] = GatewayStatus.read(message.payload).state == "online"
        awaited = {gateway for gateway in online if online[gateway]}
        for gateway in awaited:
            listener.publish(Publish(topics(LIST, gateway), b"?"))
        for message in listener.messages(settings.timeout if awaited else 0):
            kind, gateway = topics.split(message.topic)
            with contextlib.suppress(ProtocolError):
                reply = readers[gateway].read(message.payload) if kind == CHANNELS else None
                if isinstance(reply, Channels):
                    names[gateway] = reply.names
            if awaited <= names.keys():
                break
    return names, sorted(online.keys() - names.keys())
