"""`foglasso scan`: what a gateway would make of a broker's messages."""

import json
import math
import time
from collections import Counter

import click
from pydantic import Field

from foglasso.cli.options import settings_command
from foglasso.cli.terminal import console, line, table
from foglasso.settings import AsJson, Duration
from foglasso.uplink.listener import Listener
from foglasso_gateway.payloads import Decoder, Offline
from foglasso_gateway.settings import MOST_CHANNELS, SensorSettings


class ScanSettings(SensorSettings):
    seconds: Duration = Field(5, alias="for", description="How long to listen.")
    as_json: AsJson = False


@settings_command(
    ScanSettings, example="foglasso scan --sensors mqtt://localhost --topic 'plant/#' --for 1m"
)
def command(settings: ScanSettings) -> None:
    """Listen for a while, then list the channels heard, and what was skipped and why."""
    last, counts, skipped = _listen(settings)
    names = sorted(last)
    if settings.as_json:
        channels = [{"channel": n, "last": last[n], "readings": counts[n]} for n in names]
        click.echo(json.dumps({"channels": channels, "skipped": skipped}))
        return
    screen, minutes = console(), settings.seconds / 60
    if names:
        rows = [
            (n, f"{last[n]:.10g}", f"{counts[n]:,}", f"{counts[n] / minutes:,.1f}") for n in names
        ]
        screen.print(table(["channel"], ["last", "readings", "per minute"], rows), "")
    if skipped:
        reasons = [(reason, f"{count:,}") for reason, count in skipped.most_common()]
        screen.print(table(["skipped"], ["count"], reasons), "")
    screen.print(line(f"{len(names):,} channels. Slow sensors may need a longer --for."))


def _listen(settings: ScanSettings) -> tuple[dict[str, float], Counter[str], Counter[str]]:
    decoder = Decoder(settings.rules, settings.prefix)
    last, counts = dict[str, float](), Counter[str]()
    with Listener(settings.sensors, settings.topic, qos=0) as listener:
        console(stderr=True).print(f"Listening to {settings.sensors} for {settings.seconds:g} s")
        for message in listener.messages(settings.seconds):
            for event in decoder.decode(*message, time.time()):
                readings = () if isinstance(event, Offline) else zip(*event[1:], strict=True)
                for name, value in readings:
                    if name not in last and len(last) >= MOST_CHANNELS:
                        decoder.skipped["channel limit"] += 1
                    elif not math.isnan(value):
                        last[name] = value
                        counts[name] += 1
    return last, counts, decoder.skipped
