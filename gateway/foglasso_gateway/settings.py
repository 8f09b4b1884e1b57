"""What a gateway is told. The period and the window come from the coordinator."""

from pathlib import Path
from typing import Annotated

from pydantic import ByteSize, Field

from foglasso.monitor.settings import HttpSettings
from foglasso.settings import Broker, Duration, Filters, Metavar, Name, Prefix, Settings
from foglasso_gateway.payloads import Rule

MOST_CHANNELS = 65_000  # slots are 16-bit, which sorts several times faster


class SensorSettings(Settings):
    sensors: Broker = Field(description="The broker that the sensors publish to.")
    topic: Filters = ("#",)
    prefix: Prefix = "foglasso"
    rules: tuple[Rule, ...] = ()


class GatewaySettings(HttpSettings, SensorSettings):
    name: Name = Field(description="This gateway's name, unique in the fleet.")
    uplink: Broker = Field(description="The broker that the coordinator uses; may be the same.")
    state: Annotated[Path | None, Metavar("DIR")] = Field(
        None, description="Where the outbox and snapshots go.  [default: the user's state folder]"
    )
    max_channels: Annotated[int, Metavar("N")] = Field(
        20_000, ge=1, le=MOST_CHANNELS, description="New channels past this are refused."
    )
    max_buffer: Annotated[ByteSize, Metavar("SIZE")] = Field(
        ByteSize(256_000_000),
        ge=100_000,
        description="The same, for the buffer's memory: 10 bytes a cell.",
    )
    outbox: Duration = Field(
        7 * 86_400,
        description="How much unacknowledged forwarding to keep.",
    )
    max_outbox: Annotated[ByteSize, Metavar("SIZE")] = Field(
        ByteSize(10**9),
        description="The same, in bytes on disk.",
    )
