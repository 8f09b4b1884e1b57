"""Sends the outbox in order, and goes back whenever the coordinator says that it lacks a batch."""

from foglasso.uplink.messages import Ack, Batch, Layout
from foglasso.uplink.packing import unpack
from foglasso_gateway.outbox import Outbox

IN_FLIGHT = 32  # batches sent beyond the last acknowledged one
PATIENCE = 5.0  # seconds, beyond the time between flushes, before we ask where we stand


class Sender:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._next: int | None = None  # None until the coordinator says where to start
        self._layout: Layout | None = None
        self._restarted = True
        self._gap_in = 0  # the batch that told of the present gap
        self._active_at = 0.0

    @property
    def caught_up(self) -> bool:
        return self._next == self._outbox.end

    def pause(self) -> None:
        self._next = None

    def unsure(self, steady: float, flush_seconds: float) -> bool:
        """Whether to ask for an acknowledgement. In a steady flow they come unasked."""
        if self._next is None:
            return True
        wait = PATIENCE + (1.5 * flush_seconds if self.caught_up else 0)
        return self._outbox.first < self._outbox.end and steady > self._active_at + wait

    def acknowledge(self, ack: Ack, steady: float) -> None:
        outbox = self._outbox
        if outbox.first < ack.serial <= outbox.end:
            if outbox.first <= self._gap_in < ack.serial:
                outbox.set_note("gap", None)
            outbox.remove(ack.serial)
            self._active_at = steady
        if ack.again:
            self._restart()

    def batches(self, steady: float) -> list[Batch]:
        outbox = self._outbox
        if self._next is None:
            return []
        if self._next < outbox.first:
            self._restart()
        serials = range(self._next, min(outbox.end, outbox.first + IN_FLIGHT))
        if serials:
            self._next, self._active_at = serials.stop, steady
        return [self._batch(serial) for serial in serials]

    def _restart(self) -> None:
        self._next, self._layout, self._restarted = self._outbox.first, None, True

    def _batch(self, serial: int) -> Batch:
        stored = self._outbox.get(serial)
        layout = Layout(period=stored.period, names=stored.names)
        known = layout == self._layout
        if stored.period:
            self._layout = layout
        oldest, self._restarted = self._restarted, False
        gap = self._outbox.note("gap") if oldest else None
        if gap:
            self._gap_in = serial
        return Batch(
            serial=serial,
            start=stored.start // max(stored.period, 1),
            cells=unpack(stored.cells),
            layout=None if known else layout,
            oldest=oldest,
            gap=gap,
        )
