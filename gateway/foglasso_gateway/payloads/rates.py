"""Counters as rates. A counter only rises, so it correlates with any trend; its rate does not."""

import math
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import skips
from .events import Offline, Reading, Sample, by_stamp, readings_of
from .memory import remember
from .names import Namer
from .values import finite

# Unstamped messages that waited in a queue arrive together, and would give huge rates.
_SHORTEST_BETWEEN_ARRIVALS = 0.5


class _Count(NamedTuple):
    time: float
    stamped: bool
    value: float


class Rates:
    """Each counter's last count, and the one before it if the counter has just fallen."""

    def __init__(self) -> None:
        self._last: OrderedDict[str, tuple[_Count, _Count | None]] = OrderedDict()

    def convert(
        self, events: Sequence[Sample | Offline], namer: Namer, now: float
    ) -> list[Sample | Offline]:
        """The same events, with each counter replaced by its rise per second."""
        deaths = [event for event in events if isinstance(event, Offline)]
        return [*by_stamp(self._readings(events, namer, now)), *deaths]

    def _readings(
        self, events: Sequence[Sample | Offline], namer: Namer, now: float
    ) -> Iterator[Reading]:
        for stamp, name, value in readings_of(events):
            if math.isnan(value) or not namer.is_counter(name):
                yield stamp, name, value
                continue
            rate = self._rate(name, _Count(stamp or now, stamp is not None, value))
            if rate is None:
                namer.memory.skipped[skips.NO_RATE] += 1
            else:
                yield stamp, name, rate

    def _rate(self, name: str, count: _Count) -> float | None:
        last, before_fall = self._last.get(name, (None, None))
        if before_fall and count.value >= before_fall.value:
            last = before_fall  # no reset: a meter said 0 while it started up
        if last is None or last.stamped != count.stamped or count.time < last.time:
            remember(self._last, name, (count, None))
            return None
        elapsed = count.time - last.time
        if elapsed <= (0 if count.stamped else _SHORTEST_BETWEEN_ARRIVALS):
            return None
        if count.value < last.value:
            remember(self._last, name, (count, last))
            return None
        still_zero = before_fall if count.value == 0 else None
        remember(self._last, name, (count, still_zero))
        return finite((count.value - last.value) / elapsed)
