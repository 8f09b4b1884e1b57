"""A whole fleet in one process, on threads: the code that ships, over real MQTT."""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from foglasso.uplink.listener import Listener
from foglasso.uplink.service import now
from foglasso_coordinator.command import service_for
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.settings import CoordinatorSettings
from foglasso_gateway.command import serve
from foglasso_gateway.gateway import Gateway
from foglasso_gateway.settings import GatewaySettings
from foglasso_simulator.messages import Source
from foglasso_simulator.swarm import Swarm


class LocalFleet(contextlib.ExitStack):
    def __init__(self, source: Source, settings: CoordinatorSettings) -> None:
        super().__init__()
        self.coordinator = Coordinator(settings, None, now())
        self.gateways: list[Gateway] = []
        self._source, self._settings, self._broker = source, settings, settings.broker
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(len(source.sites) + 2)
        self._running: list[Future[None]] = []

    def __enter__(self) -> Self:
        self.service, self.url = self.enter_context(service_for(self.coordinator, self._settings))
        self.enter_context(self._threads)
        self.callback(self._stop.set)
        self._start(self.service.run, self._stop)
        for site in self._source.sites:
            settings = GatewaySettings(
                name=site, sensors=self._broker, uplink=self._broker, topic=(f"{site}/#",)
            )
            self.gateways.append(Gateway(settings, None, now()))
            self._start(serve, self.gateways[-1], settings, self._stop)
        return self

    @property
    def ready(self) -> bool:
        return all(gateway.site.clock.measured for gateway in self.gateways)

    def publish(self, rows: int, every: float = 0) -> Swarm:
        """With `every`, devices gather rows for so many seconds, which spares the CPU."""
        link = self.enter_context(Listener(self._broker, []))
        swarm = Swarm(self._source, self.coordinator.grid, dict.fromkeys(self._source.sites, link))
        self.callback(self._stop.set)
        self._start(self._publish, swarm, rows, every)
        return swarm

    def check(self) -> None:
        """Raise whatever has ended one of the threads."""
        for thread in self._running:
            if thread.done():
                thread.result()

    def _publish(self, swarm: Swarm, rows: int, every: float) -> None:
        while swarm.sent < rows and not self._stop.is_set():
            began = time.time()
            due = self.coordinator.grid.row(began) - swarm.first_row if every else rows
            swarm.run(self._stop, min(due, rows))
            self._stop.wait(max(began + every - time.time(), 0))

    def _start(self, work: Callable[..., None], *arguments: Any) -> None:
        self._running.append(self._threads.submit(work, *arguments))
