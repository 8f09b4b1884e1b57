"""Takes one gateway's batches strictly in order, and tells it when to go back."""

import math

from foglasso.errors import ProtocolError
from foglasso.grid import MICRO
from foglasso.uplink.messages import LAST_SECOND, Ack, Batch, Layout

ACK_EVERY = 8  # batches; an acknowledgement costs as much as a small batch
ASK_AGAIN = 2.0  # least seconds between two requests to go back


class Inbox:
    def __init__(self) -> None:
        self._next = 0  # zero until we have seen where the gateway's outbox begins
        self._layout: Layout | None = None
        self._unacknowledged = 0
        self._asked_at = -math.inf

    def take(self, batch: Batch, steady: float) -> tuple[Layout | None, Ack | None]:
        """The batch's layout if it is the next one, and what to tell the gateway."""
        if batch.serial < self._next:
            return None, None
        jumps = batch.oldest and batch.serial > self._next
        layout = batch.layout or (None if jumps else self._layout)
        if layout is None or not (jumps or batch.serial == self._next):
            return None, self.again(steady) if steady > self._asked_at + ASK_AGAIN else None
        end = (batch.start + batch.cells.shape[1]) * max(layout.period, 1)
        if len(layout.names) != len(batch.cells) or end > LAST_SECOND * MICRO:
            raise ProtocolError("a batch does not fit its layout")
        if layout.period or jumps:
            self._layout = layout if layout.period else None
        self._next, self._unacknowledged = batch.serial + 1, self._unacknowledged + 1
        if self._unacknowledged < ACK_EVERY and not batch.gap:
            return layout, None
        self._unacknowledged = 0
        return layout, Ack(serial=self._next)

    def again(self, steady: float) -> Ack:
        self._unacknowledged, self._asked_at = 0, steady
        return Ack(serial=self._next, again=True)
