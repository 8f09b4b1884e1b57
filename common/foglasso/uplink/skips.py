"""What a service passed over: counted by reason, and logged rarely, to spare an SD card."""

import logging
from collections import Counter, defaultdict

from foglasso.text import printable
from foglasso.uplink.node import Backoff

log = logging.getLogger("foglasso")


class Skips:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._lines: defaultdict[str, Backoff] = defaultdict(lambda: Backoff(60, 86_400, 4))

    def add(self, reason: str, now: float, count: int = 1, example: object = "") -> None:
        self.counts[reason] += count
        if self._lines[reason].due(now):
            detail = f" ({printable(str(example))})" if example else ""
            log.info("skipped %d so far: %s%s", self.counts[reason], reason, detail)
