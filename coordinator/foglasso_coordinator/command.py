"""`foglasso coordinator`: the node, with a link to the broker."""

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
    Service(coordinator, settings.broker).run(process.stop, process.alive)
    coordinator.save()
