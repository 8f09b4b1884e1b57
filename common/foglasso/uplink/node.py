"""Gateway and coordinator logic does no I/O: it is told the time and a message, and answers."""

from typing import NamedTuple, Protocol


class Now(NamedTuple):
    wall: float  # Unix time by this machine's clock, which may be wrong and may jump
    steady: float  # seconds from any origin; never jumps


class Publish(NamedTuple):
    topic: str
    payload: bytes
    retain: bool = False


class Node(Protocol):
    """Run over MQTT by `foglasso.uplink.service`, or on a virtual clock by the simulator."""

    @property
    def subscriptions(self) -> list[str]: ...

    @property
    def will(self) -> Publish: ...

    def connected(self, now: Now) -> list[Publish]: ...

    def disconnected(self, now: Now) -> None: ...

    def receive(self, message: Publish, now: Now) -> list[Publish]: ...

    def tick(self, now: Now) -> list[Publish]: ...


class Backoff:
    """When something may next be said again: soon at first, then ever more rarely."""

    def __init__(self, first: float, longest: float, factor: float = 2) -> None:
        self._first, self._longest, self._factor = first, longest, factor
        self.reset()

    def reset(self) -> None:
        self._wait, self._next = self._first, float("-inf")

    def due(self, now: float) -> bool:
        """True uses up a turn. Waiting longer than was needed shortens the next wait."""
        if now < self._next:
            return False
        if now > self._next + self._factor * self._wait:
            self._wait = self._first
        self._next = now + self._wait
        self._wait = min(self._wait * self._factor, self._longest)
        return True


def mqtt_bytes(message: Publish) -> int:
    """What one QoS 1 message costs on one link: the PUBLISH packet and its PUBACK."""
    body = 2 + len(message.topic.encode()) + 2 + len(message.payload)
    return 1 + (body.bit_length() + 6) // 7 + body + 4
