"""The fleet's time on a machine whose own clock may be wrong, and may jump.

The coordinator's clock is the fleet's. Between measurements we follow the steady clock, so
nothing that happens to the wall clock can move a reading into another row.
"""

from foglasso.uplink.messages import Ping, Pong
from foglasso.uplink.node import Backoff, Now

REMEASURE = 3600.0  # seconds; a crystal that is 50 ppm off drifts by 0.2 s in that time
SLOWEST_TRIP = 5.0  # seconds; a slower answer says too little about the time
JUMP = 0.5  # seconds of sudden change between the two clocks that call for a new measurement


class FleetClock:
    def __init__(self, now: Now) -> None:
        self._offset = self._wall_offset = now.wall - now.steady
        self._measured_at: float | None = None
        self._pings: dict[int, float] = {}
        self._serial = 0
        self._retries = Backoff(1, 600)

    @property
    def measured(self) -> bool:
        return self._measured_at is not None

    def time(self, steady: float) -> float:
        return steady + self._offset

    @property
    def skew(self) -> float:
        """How far the wall clock is ahead of the fleet's time."""
        return self._wall_offset - self._offset

    def not_before(self, time: float, now: Now) -> None:
        """A Pi boots in the past, so until we can ask, go on from the last time that we saw."""
        self._offset = max(self._offset, time - now.steady)

    def doubt(self) -> None:
        """Measure again, and join no selection until then."""
        self._measured_at = None
        self._retries.reset()

    def watch(self, now: Now) -> None:
        # After a suspend it is the steady clock that is wrong, so either way we must ask.
        if abs(now.wall - now.steady - self._wall_offset) > JUMP:
            self._wall_offset = now.wall - now.steady
            self.doubt()

    def ping(self, now: Now, *, wanted: bool) -> Ping | None:
        due = self._measured_at is None or now.steady > self._measured_at + REMEASURE
        if not (due or wanted) or not self._retries.due(now.steady):
            return None
        self._serial += 1
        recent = {n: at for n, at in self._pings.items() if now.steady - at <= SLOWEST_TRIP}
        self._pings = recent | {self._serial: now.steady}
        return Ping(serial=self._serial)

    def pong(self, pong: Pong, now: Now) -> float | None:
        """The seconds by which our time was put forward, or None if the answer is no use."""
        sent = self._pings.get(pong.serial)
        if sent is None or now.steady - sent > SLOWEST_TRIP:
            return None
        self._pings.clear()
        self._retries.reset()
        self._measured_at = now.steady
        # The coordinator read its clock at some moment of the trip. Keep our time if it fits
        # that; else prefer the wall clock's, which is exact if NTP has set it.
        low, high = pong.time - now.steady - 0.005, pong.time - sent + 0.005
        self._wall_offset = now.wall - now.steady
        choices = (self._offset, self._wall_offset, (low + high) / 2)
        before, self._offset = self._offset, next(c for c in choices if low <= c <= high)
        return self._offset - before
