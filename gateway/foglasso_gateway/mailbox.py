"""Sensor messages on their way from the network thread to the gateway's."""

from collections import deque

MAX_WAITING = 64_000_000  # bytes: minutes of a busy site, should a selection hold us up
MAX_REMEMBERED = 12_000_000
OVERHEAD = 200  # bytes that Python needs for a message, beside its text
FRAMING = 10  # bytes that MQTT needs, with the acknowledgement

Heard = tuple[str, bytes, bool, float]  # topic, payload, retained, arrival by the steady clock


class Mailbox:
    """One thread puts and another takes. Each counter has a single writer, so no lock is needed.

    Until the gateway knows the fleet's grid and time, the newest messages are also remembered,
    so that they can be read again into the right rows.
    """

    def __init__(self) -> None:
        self.refused = 0
        self.messages = 0
        self.remembered: deque[Heard] | None = deque()
        self.complete = True  # whether all since the start are remembered
        self._waiting: deque[Heard] = deque()
        self._put = self._taken = self._remembered = 0

    @property
    def bridged_bytes(self) -> int:
        """What it would have cost to pass on every message that was taken."""
        return self._taken + (FRAMING - OVERHEAD) * self.messages

    def put(self, topic: str, payload: bytes, retained: bool, steady: float) -> None:
        if self._put - self._taken > MAX_WAITING:
            self.refused += 1
            return
        self._put += len(topic) + len(payload) + OVERHEAD
        self._waiting.append((topic, payload, retained, steady))

    def take(self) -> list[Heard]:
        pop = self._waiting.popleft
        messages = [pop() for _ in range(len(self._waiting))]
        size = _size(messages)
        self._taken += size
        self.messages += len(messages)
        if self.remembered is not None:
            self.remembered += messages
            self._remembered += size
            while self._remembered > MAX_REMEMBERED:
                self.complete = False
                self._remembered -= _size([self.remembered.popleft()])
        return messages


def _size(messages: list[Heard]) -> int:
    return sum([len(message[0]) + len(message[1]) + OVERHEAD for message in messages])
