"""A whole fleet in one process, on threads: the code that ships, over real MQTT."""

import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from foglasso.uplink.listener import Listener
from foglasso.uplink.service import Service, now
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
        self.service = Service(self.coordinator, settings.broker)
        self.gateways: list[Gateway] = []
        self._source, self._broker = source, settings.broker
        self._stop = threading.Event()
        self._threads = ThreadPoolExecutor(len(source.sites) + 2)
        self._running: list[Future[None]] = []

    def __enter__(self) -> Self:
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

    def publish(self, rows: int | None) -> Swarm:
        link = self.enter_context(Listener(self._broker, []))
        swarm = Swarm(self._source, self.coordinator.grid, dict.fromkeys(self._source.sites, link))
        self.callback(self._stop.set)
        self._start(swarm.run, self._stop, rows)
        return swarm

    def check(self) -> None:
        """Raise whatever has ended one of the threads."""
        for thread in self._running:
            if thread.done():
                thread.result()

    def _start(self, work: Callable[..., None], *arguments: Any) -> None:
        self._running.append(self._threads.submit(work, *arguments))
