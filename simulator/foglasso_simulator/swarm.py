"""Publishes a plant, or a table, to real brokers in real time."""

import contextlib
import threading
import time
from collections import deque
from collections.abc import Mapping

from paho.mqtt.client import MQTTMessageInfo

from foglasso.grid import Grid
from foglasso.uplink.link import Link
from foglasso.uplink.node import Publish
from foglasso_simulator.messages import Source, messages
from foglasso_simulator.replay import Replay

BACKLOG_TOGETHER = 100  # rows in a plant's message, while the first window is sent
FASTEST = 0.25  # seconds; at shorter periods a plant's devices send several rows together
UNCONFIRMED = 50  # messages; waiting for the broker beyond that paces a burst


class Swarm:
    def __init__(self, source: Source, grid: Grid, links: Mapping[str, Link]) -> None:
        """Only the sites in `links` are published."""
        self.first_row = grid.row(time.time()) - grid.window
        self.sent = 0  # rows
        self._source, self._grid, self._links = source, grid, links
        self._unconfirmed: deque[MQTTMessageInfo] = deque()

    def run(self, stop: threading.Event, rows: int | None = None) -> None:
        """Send the first window at once, then a row each period, until `rows` or the table end."""
        source, grid = self._source, self._grid
        plant = not isinstance(source, Replay)
        end = rows or (source.length if isinstance(source, Replay) else 1 << 62)
        live = max(int(FASTEST / grid.seconds), 1) if plant else 1
        while self.sent < end and not stop.is_set():
            due = min(grid.row(time.time()) - self.first_row, end) - self.sent
            if due < min(live, end - self.sent):
                stop.wait(min(grid.seconds / 2, 0.5))
                continue
            cells = source.rows(min(due, BACKLOG_TOGETHER))
            together = len(cells) if plant else 1
            for site, topic, payload in messages(
                source, cells, self.first_row + self.sent, grid, together
            ):
                if site in self._links:
                    self._unconfirmed.append(self._links[site].publish(Publish(topic, payload)))
                    self._confirm(UNCONFIRMED, stop)
            self.sent += len(cells)
        self._confirm(0, stop)

    def _confirm(self, leave: int, stop: threading.Event) -> None:
        while len(self._unconfirmed) > leave and not stop.is_set():
            with contextlib.suppress(RuntimeError, ValueError):  # paho's words for "not connected"
                self._unconfirmed[0].wait_for_publish(0.1)
                if not self._unconfirmed[0].is_published():
                    continue
            self._unconfirmed.popleft()
