"""Runs a node over MQTT: the one place where gateway and coordinator logic meets real time."""

import contextlib
import logging
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterable

from systemd_watchdog.systemd_watchdog import WatchDog

from foglasso.settings import Broker
from foglasso.uplink.link import Link
from foglasso.uplink.node import Node, Now, Publish

TICK = 0.05  # seconds
MAX_WAITING = 2000  # uplink messages; past it the network thread waits, and TCP pushes back

log = logging.getLogger("foglasso")


def now() -> Now:
    return Now(time.time(), time.monotonic())


class Service:
    """Calls the node from one thread. Others hold `lock` while they read from it."""

    def __init__(self, node: Node, broker: Broker) -> None:
        self.lock = threading.Lock()
        self._node, self._broker = node, broker
        self._events: queue.Queue[Publish | str | None] = queue.Queue(MAX_WAITING)
        self._stopping = False
        self._problem: str | None = "not connected yet"
        self._link = Link(
            broker,
            node.subscriptions,
            lambda *message: self._put(Publish(*message)),
            self._put,
            will=node.will,
        )

    def run(self, stop: threading.Event, each_tick: Callable[[], object] = lambda: None) -> None:
        """Serve until `stop` is set, then say that we are offline."""
        with self._link:
            try:
                self._serve(stop, each_tick)
            finally:
                self._stopping = True
            with contextlib.suppress(RuntimeError, ValueError):  # paho's words for "not connected"
                self._link.publish(self._node.will).wait_for_publish(2)

    def _put(self, event: Publish | str | None) -> None:
        while not self._stopping:
            with contextlib.suppress(queue.Full):
                return self._events.put(event, timeout=TICK)

    def _serve(self, stop: threading.Event, each_tick: Callable[[], object]) -> None:
        next_tick = 0.0
        while not stop.is_set():
            if time.monotonic() >= next_tick:
                with self.lock:
                    self._send(self._node.tick(now()))
                each_tick()
                next_tick = time.monotonic() + TICK
            with contextlib.suppress(queue.Empty):
                event = self._events.get(timeout=max(next_tick - time.monotonic(), 0))
                with self.lock:
                    self._handle(event)

    def _handle(self, event: Publish | str | None) -> None:
        if isinstance(event, Publish):
            self._send(self._node.receive(event, now()))
            return
        if event is None:
            log.info("connected to %s", self._broker)
            self._send(self._node.connected(now()))
        elif event != self._problem:
            log.warning("%s; trying again", event)
            self._node.disconnected(now())
        self._problem = event

    def _send(self, messages: Iterable[Publish]) -> None:
        for message in messages:
            self._link.publish(message)


class Process:
    """What a supervisor expects of a service: logs, signals, and systemd's watchdog."""

    def __init__(self) -> None:
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
        self.stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.stop.set())
        self._systemd = WatchDog()
        self._next = 0.0

    def alive(self) -> None:
        if time.monotonic() >= self._next:
            self._systemd.ready()
            self._systemd.notify()
            self._next = time.monotonic() + 1
