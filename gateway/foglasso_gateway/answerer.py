"""Takes part in selections, one at a time."""

from collections import deque

from foglasso.uplink.messages import Answer, Ask, Open, Opened
from foglasso.uplink.node import Now
from foglasso_gateway.frozen import FrozenWindow
from foglasso_gateway.site import Site

BACKLOG = 5.0  # seconds to wait for a sensor's backlog to end, or an eighth of the deadline


class Answerer:
    def __init__(self, gateway: str) -> None:
        self._gateway = gateway
        self._waiting: Open | None = None
        self._window: FrozenWindow | None = None
        self._past: deque[int] = deque(maxlen=64)
        self._since = self._deadline = 0.0

    def open(self, terms: Open, steady: float) -> Opened | None:
        if self._window and self._window.opened.selection == terms.selection:
            return self._window.opened
        if terms.selection not in self._past:
            self._past.append(terms.selection)
            self._waiting, self._window, self._since = terms, None, steady
            self._deadline = terms.deadline
        return None

    def freeze(self, site: Site, now: Now) -> Opened | None:
        """Freeze the window that was asked for, if all of it is closed here, and still held."""
        terms, grid, time = self._waiting, site.plan.grid, site.clock.time(now.steady)
        if terms is None or terms.period != grid.period or terms.rows > grid.window:
            return None
        if not 0 <= grid.closed(time) - terms.start - terms.rows <= grid.slack:
            return None
        if not site.settled(now) and now.steady < self._since + min(BACKLOG, self._deadline / 8):
            return None
        site.buffer.commit(time)
        heard = (site.mailbox.bridged_bytes, grid.rows(now.steady - site.started))
        self._waiting, self._window = None, FrozenWindow(self._gateway, site.buffer, terms, heard)
        return self._window.opened

    def answer(self, ask: Ask) -> Answer | None:
        if not self._window or self._window.opened.selection != ask.selection:
            return None
        return self._window.answer(ask)

    def tick(self, steady: float) -> None:
        if steady > self._since + self._deadline:
            self._waiting = self._window = None
