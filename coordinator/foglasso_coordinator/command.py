"""`foglasso coordinator`: the node, with a link to the broker."""

import contextlib
from collections.abc import Iterator

from foglasso import storage
from foglasso.cli.options import settings_command
from foglasso.settings import state_directory
from foglasso.uplink.node import Node
from foglasso.uplink.service import Process, Service, now
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.home_assistant import HomeAssistant
from foglasso_coordinator.settings import CoordinatorSettings


@contextlib.contextmanager
def service_for(
    coordinator: Coordinator, settings: CoordinatorSettings
) -> Iterator[tuple[Service, str | None]]:
    """A service that is ready to run, and the address of its page if it has one."""
    node: Node = coordinator
    if settings.home_assistant:
        node = HomeAssistant(coordinator, settings.home_assistant_prefix)
    if settings.http is None:
        yield Service(node, settings.broker), None
        return
    from foglasso.monitor.server import serving
    from foglasso_coordinator.web.journal import Journal
    from foglasso_coordinator.web.routes import routes

    journal = Journal(node, coordinator)
    service = Service(journal, settings.broker)
    with serving(routes(journal, service.lock, now), settings.http, settings.http_name) as url:
        yield service, url


@settings_command(
    CoordinatorSettings,
    example="foglasso coordinator --broker mqtt://localhost --target hall/meter:kw --http 8080",
)
def command(settings: CoordinatorSettings) -> None:
    """Find the channels that predict a target, and publish results, readings and predictions.

    With neither -k nor --alpha, it chooses how many. A --config file can define several jobs.
    """
    process = Process()
    default = state_directory("coordinator", settings.broker, settings.prefix)
    coordinator = Coordinator(settings, storage.make_directory(settings.state or default), now())
    with service_for(coordinator, settings) as (service, _):
        service.run(process.stop, process.alive)
    coordinator.save()
