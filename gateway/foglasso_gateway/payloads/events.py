"""What a message can say: readings, or that some channels are dead."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Sample = tuple[float | None, tuple[str, ...], tuple[float, ...]]
"""A stamp in epoch seconds (or None), distinct channel names, and values. NaN is a failed read."""

Reading = tuple[float | None, str, float]
"""A stamp, one channel's name, and its value."""


@dataclass(frozen=True, slots=True)
class Offline:
    """Every channel whose name starts with one of these prefixes is dead."""

    prefixes: tuple[str, ...]

    def covers(self, channel: str) -> bool:
        """Whether the channel is dead. The prefix `pump1/` covers the bare topic `pump1` too."""
        return (channel + "/").startswith(self.prefixes)


def by_stamp(readings: Iterable[Reading]) -> list[Sample]:
    """One sample per stamp, and a further one each time that a channel repeats under a stamp."""
    groups: list[tuple[float | None, dict[str, float]]] = []
    latest: dict[float | None, dict[str, float]] = {}
    for stamp, name, value in readings:
        group = latest.get(stamp)
        if group is None or name in group:
            group = latest[stamp] = {}
            groups.append((stamp, group))
        group[name] = value
    return [(stamp, tuple(group), tuple(group.values())) for stamp, group in groups]


def readings_of(events: Iterable[Sample | Offline]) -> Iterable[Reading]:
    """The readings in these events, one by one."""
    for event in events:
        if not isinstance(event, Offline):
            stamp, names, values = event
            for name, value in zip(names, values, strict=True):
                yield stamp, name, value


def last_values(events: Iterable[Sample | Offline]) -> dict[str, float]:
    """The last good value of each channel in these events."""
    return {name: value for _, name, value in readings_of(events) if not math.isnan(value)}
