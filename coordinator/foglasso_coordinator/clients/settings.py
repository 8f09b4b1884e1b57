"""What every such command needs to find the fleet."""

from pydantic import Field

from foglasso.settings import AsJson, Broker, Prefix, Settings
from foglasso.uplink.topics import Topics


class ClientSettings(Settings):
    broker: Broker = Field(description="The uplink broker.")
    prefix: Prefix = "foglasso"
    as_json: AsJson = False

    @property
    def topics(self) -> Topics:
        return Topics(self.prefix)
