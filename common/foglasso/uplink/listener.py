"""A connection for a command that listens for a while, and fails at once if it cannot."""

import queue
import time
from collections.abc import Iterator, Sequence

from foglasso.errors import BrokerError
from foglasso.settings import Broker
from foglasso.uplink.link import Link
from foglasso.uplink.node import Publish

CONNECT = 10.0  # seconds


class Listener(Link):
    def __init__(self, broker: Broker, subscriptions: Sequence[str], *, qos: int = 1) -> None:
        self._messages: queue.SimpleQueue[Publish] = queue.SimpleQueue()
        self._states: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        put = self._messages.put
        super().__init__(
            broker, subscriptions, lambda *m: put(Publish(*m)), self._states.put, qos=qos
        )

    def __enter__(self) -> "Listener":
        super().__enter__()
        try:
            problem = self._states.get(timeout=CONNECT)
        except queue.Empty:
            problem = f"{self._broker} did not answer in {CONNECT:.0f} s"
        if problem:
            self.__exit__()
            raise BrokerError(problem)
        return self

    def messages(self, seconds: float, quiet: float = 3600) -> Iterator[Publish]:
        """What arrives in so many seconds, or until nothing has for `quiet` seconds."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            try:
                yield self._messages.get(timeout=min(left, quiet))
            except queue.Empty:
                return
