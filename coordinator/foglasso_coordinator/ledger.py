"""The bytes that cross the gateways' uplinks, beside what forwarding everything would take."""

from foglasso.result import Traffic
from foglasso.uplink.messages import Opened


class Ledger:
    def __init__(self) -> None:
        self.uplink_bytes = 0
        self.row_bytes: dict[str, float] = {}  # for each gateway, all its channels, compressed
        self.counted_until: int | None = None
        self._baseline = 0.0

    def measured(self, opened: dict[str, Opened], end: int) -> None:
        """Take the gateways' new estimates. The first window is part of what they would send."""
        if self.counted_until is None:
            self._baseline = sum(reply.row_bytes * reply.filled for reply in opened.values())
            self.counted_until = end
        self._count(end)
        self.row_bytes |= {name: reply.row_bytes for name, reply in opened.items()}

    def traffic(self, row: int, bridged: int) -> Traffic:
        self._count(row)
        saving = self._baseline / max(self.uplink_bytes, 1)
        dearer = "foglasso has so far cost more than forwarding every channel, compressed, would"
        return Traffic(
            uplink_bytes=self.uplink_bytes,
            baseline_bytes=round(self._baseline),
            saving=round(saving, 2),
            bridged_bytes=bridged,
            note=dearer if saving < 1 else None,
        )

    def _count(self, row: int) -> None:
        if self.counted_until is not None and row > self.counted_until:
            self._baseline += (row - self.counted_until) * sum(self.row_bytes.values())
            self.counted_until = row
