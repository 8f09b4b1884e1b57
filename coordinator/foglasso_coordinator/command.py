"""`foglasso coordinator`: the node, with a link to the broker."""

import contextlib

from foglasso import storage
from foglasso.cli.options import settings_command
from foglasso.settings import state_directory
from foglasso.uplink.service import Process, Service, now
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.settings import CoordinatorSettings


@settings_command(
    CoordinatorSettings,
    example="foglasso coordinator --broker mqtt://localhost --target hall/meter:kw -k 20",
)
def command(settings: CoordinatorSettings) -> None:
    """Find the channels that predict a target, and publish results, readings and predictions.

    With neither -k nor --alpha, it chooses how many. A --config file can define several jobs.
    """
    process = Process()
    default = state_directory("coordinator", settings.broker, settings.prefix)
    coordinator = Coordinator(settings, storage.make_directory(settings.state or default), now())
    service = Service(coordinator, settings.broker)
    with contextlib.ExitStack() as stack:
        if settings.http:
            from foglasso.monitor.server import serving
            from foglasso_coordinator.web.app import site

            app = site(coordinator, service.lock)
            stack.enter_context(serving(app, settings.http, settings.http_name))
        service.run(process.stop, process.alive)
    coordinator.save()
