"""From sensor messages to readings in the buffer, each at the right time and only once."""

import math
from collections.abc import Callable, Iterable

from foglasso.uplink.skips import Skips
from foglasso_gateway.buffer import Buffer
from foglasso_gateway.clock import FleetClock
from foglasso_gateway.mailbox import Heard
from foglasso_gateway.payloads import Decoder, Offline

# Stamped messages that we would know again: at least this many, and at most twice as many.
# Mosquitto queues 1,000 for a client.
RECOGNISED = 16_384
LOCAL = 60.0  # seconds; a stamp this near our own wrong clock was made by that clock

OnReadings = Callable[[float, tuple[str, ...], tuple[float, ...]], None]


class Intake:
    def __init__(self, decoder: Decoder, buffer: Buffer, clock: FleetClock, skips: Skips) -> None:
        self.backlog_at = -math.inf  # when a reading for a long-closed row last arrived
        self._decoder, self._buffer, self._clock, self._skips = decoder, buffer, clock, skips
        self._seen: set[int] = set()
        self._seen_before: set[int] = set()

    def read(self, messages: Iterable[Heard], keep: OnReadings | None) -> None:
        buffer, decode, grid = self._buffer, self._decoder.decode, self._buffer.ring.grid
        offset, skew = self._clock.time(0), self._clock.skew
        local = min(LOCAL, abs(skew) / 2) if abs(skew) > grid.grace else 0
        ahead, behind = min(grid.grace, 5000 * grid.seconds), grid.grace + 2 * grid.seconds
        for topic, payload, retained, steady in messages:
            arrival = steady + offset
            for event in decode(topic, payload, retained, arrival):
                if isinstance(event, Offline):
                    buffer.cut(event, arrival)
                    continue
                time, names, values = event
                if time is None:
                    time = arrival
                elif self._is_repeat(hash(event)):
                    self._skips.add("redelivered", steady, example=topic)
                    continue
                else:
                    if local and abs(time - skew - arrival) < local:
                        time -= skew
                    if time > arrival + ahead:
                        time = arrival
                    elif behind < arrival - time < (grid.window + grid.slack) * grid.seconds:
                        self.backlog_at = steady
                if buffer.stage(time, names, values):
                    buffer.commit(arrival)
                if keep:
                    keep(time, names, values)
        if self._decoder.skipped:
            for reason, count in self._decoder.skipped.items():
                self._skips.add(reason, steady, count)
            self._decoder.skipped.clear()

    def _is_repeat(self, fingerprint: int) -> bool:
        if fingerprint in self._seen or fingerprint in self._seen_before:
            return True
        if len(self._seen) >= RECOGNISED:
            self._seen_before, self._seen = self._seen, set()
        self._seen.add(fingerprint)
        return False
