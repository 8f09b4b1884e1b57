"""`foglasso simulate`."""

import contextlib
import logging
import shlex

from pydantic import Field, SecretStr

from foglasso.cli.options import settings_command
from foglasso.grid import MAX_WINDOW, MICRO, Grid
from foglasso.settings import Broker, Duration
from foglasso.text import printable
from foglasso.uplink.link import Link
from foglasso.uplink.listener import Listener
from foglasso.uplink.service import Process
from foglasso_simulator.settings import Count, SourceSettings
from foglasso_simulator.swarm import Swarm

log = logging.getLogger("foglasso")


class SimulateSettings(SourceSettings):
    sensors: Broker = Field(description="Where to publish; {site} gives each site its own broker.")
    period: Duration = Field(1, ge=0.001, le=86_400, description="The time between rows.")
    window: Count = Field(1440, ge=4, le=MAX_WINDOW, description="Rows to send at once, at first.")


@settings_command(
    SimulateSettings,
    example="foglasso simulate --sensors mqtt://localhost --channels 400\n"
    "foglasso simulate --sensors mqtt://localhost --replay plant.csv --period 100ms",
)
def command(settings: SimulateSettings) -> None:
    """Publish a swarm of simulated sensors, or replay a table as if it were happening now."""
    source, process = settings.source(), Process()
    grid = Grid(period=round(settings.period * MICRO), window=settings.window)
    with contextlib.ExitStack() as stack:
        connections: dict[str, Link] = {}
        links = {}
        for site in source.sites:
            url = settings.sensors.url.get_secret_value().replace("{site}", site)
            if url not in connections:
                broker = settings.sensors.model_copy(update={"url": SecretStr(url)})
                connections[url] = stack.enter_context(Listener(broker, []))
            links[site] = connections[url]
        topics = ", ".join(f"{site}/#" for site in source.sites)
        log.info("publishing %d channels under %s", len(source.channels), topics)
        flags = ["--period", f"{settings.period:g}s", "--window", str(grid.window)]
        hint = shlex.join([*flags, "--target", source.target])
        log.info("a coordinator might take: %s", printable(hint))
        Swarm(source, grid, links).run(process.stop)
