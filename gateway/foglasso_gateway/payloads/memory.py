"""What the readers of all topics share: the tally of skips, and one budget for their caches."""

from collections import Counter, OrderedDict
from collections.abc import Hashable, Iterable
from typing import Any

from . import skips
from .limits import MAX_REMEMBERED

# A string's header, and its places in a tuple and a dictionary.
_BYTES_PER_TEXT = 100


class Memory:
    """Caches report what they add. The decoder drops them all when that comes to too much."""

    __slots__ = ("cached_bytes", "layouts", "shared_topics", "skipped")

    def __init__(self) -> None:
        self.skipped: skips.Tally = Counter()
        self.cached_bytes = 0
        self.layouts: dict[Hashable, Any] = {}
        self.shared_topics: OrderedDict[str, None] = OrderedDict()
        """Topics on which a second device has shown up. Names depend on it, so it is no cache."""

    def forget(self) -> None:
        self.layouts.clear()
        self.cached_bytes = 0

    def spend(self, overhead: int, texts: Iterable[str]) -> None:
        self.cached_bytes += overhead + sum(
            _BYTES_PER_TEXT + len(text) * (1 if text.isascii() else 4) for text in texts
        )


def remember(table: OrderedDict[Any, Any], key: object, value: object) -> None:
    """Stores a value in a bounded table, from which the one stored longest ago drops out."""
    table[key] = value
    table.move_to_end(key)
    if len(table) > MAX_REMEMBERED:
        table.popitem(last=False)
