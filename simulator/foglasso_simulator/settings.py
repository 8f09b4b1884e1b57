"""The flags that `simulate` and `demo` share: which numbers to publish."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from foglasso.cli.files import FileSettings
from foglasso.settings import Metavar
from foglasso_simulator.messages import Source
from foglasso_simulator.plant import Plant
from foglasso_simulator.replay import Replay

Count = Annotated[int, Metavar("N")]


class SourceSettings(FileSettings):
    replay: Annotated[Path | None, Metavar("FILE")] = Field(
        None, description="Publish this table, in place of a simulated plant."
    )
    gateways: Count = Field(4, ge=1, le=200, description="How many sites there are.")
    channels: Count = Field(1000, ge=20, le=100_000, description="In the simulated plant.")
    drivers: Count = Field(8, ge=1, description="How many of them drive its target.")
    seed: Count = Field(0, ge=0, description="Picks the plant.")

    def source(self, target: str | None = None) -> Source:
        if self.replay is None:
            return Plant(self.channels, self.gateways, self.drivers, self.seed)
        from foglasso.tables import read_table

        return Replay(read_table(self.replay, target=target, **self.reading), self.gateways)
