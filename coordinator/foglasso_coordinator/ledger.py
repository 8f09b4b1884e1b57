"""The bytes that cross the gateways' uplinks, beside what forwarding everything would take."""

import numpy as np

from foglasso.result import Traffic
from foglasso.uplink.messages import Opened

DEARER = "foglasso has so far cost more than forwarding every channel, compressed, would have."


class Ledger:
    def __init__(self) -> None:
        self.uplink_bytes = 0
        self.costs: dict[str, tuple[int, int]] = {}  # each gateway's latest `Opened.costs`
        self.counted_until: int | None = None
        self._avoided = np.zeros(2)

    def measured(self, opened: dict[str, Opened], end: int) -> None:
        """Take the gateways' new estimates. The first window is part of what they would send."""
        if self.counted_until is None:
            self.counted_until = end
            for reply in opened.values():
                self._avoided += np.array(reply.costs, float) * reply.filled / 1000
        self._count(end)
        self.costs |= {name: reply.costs for name, reply in opened.items()}

    def traffic(self, row: int) -> Traffic:
        self._count(row)
        compressed, bridged = self._avoided.tolist()
        saving = compressed / max(self.uplink_bytes, 1)
        return Traffic(
            uplink_bytes=self.uplink_bytes,
            baseline_bytes=round(compressed),
            saving=round(saving, 2),
            bridged_bytes=round(bridged),
            note=DEARER if saving < 1 else None,
        )

    def _count(self, row: int) -> None:
        if self.counted_until is not None and row > self.counted_until:
            per_row = np.sum(list(self.costs.values()), axis=0, dtype=float) / 1000
            self._avoided += (row - self.counted_until) * per_row
            self.counted_until = row
