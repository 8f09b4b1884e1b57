"""What a message can say: readings, or that some channels are dead."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Sample = tuple[float | None, tuple[str, ...], tuple[float, ...]]
"""A stamp in epoch seconds (or None), channel names, and their values. NaN is a failed read."""


@dataclass(frozen=True, slots=True)
class Offline:
    """Every channel whose name starts with one of these prefixes is dead."""

    prefixes: tuple[str, ...]


def last_values(events: Iterable[Sample | Offline]) -> dict[str, float]:
    """The last good value of each channel in these events."""
    return {
        name: value
        for event in events
        if not isinstance(event, Offline)
        for name, value in zip(event[1], event[2], strict=True)
        if not math.isnan(value)
    }
