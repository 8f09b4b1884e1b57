"""A process's retained status, which is also how two with one name find each other out.

Each reads its own status topic. On seeing another live process there, the elder names it as
its rival, and one that sees itself named stops. A stale message can thus stop nobody.
"""

import secrets
from typing import Any

from foglasso.errors import NameTakenError
from foglasso.uplink.documents import Status
from foglasso.uplink.node import Backoff, Now, Publish

GLANCE = 0.2  # seconds for the broker to show us whether the name seems to be in use
OBJECTION = 3.0  # seconds for its user to object, unless it has died without a will


class Presence:
    def __init__(self, who: str, topic: str, now: Now) -> None:
        self.who, self.topic = who, topic
        self.boot = 1 + secrets.randbelow((1 << 32) - 1)
        self.owed = False  # the retained status is not ours, or someone asked for it
        self._started = now.steady
        self._rival: int | None = None
        self._replies = Backoff(0.2, 30)
        self._unopposed_at: float | None = None

    def established(self, now: Now) -> bool:
        """Whether a process that had our name before us has had its chance to object."""
        return self._unopposed_at is not None and now.steady >= self._unopposed_at

    def fields(self, now: Now) -> dict[str, Any]:
        """The fields that every online status has. Call it only to publish one."""
        self._unopposed_at = self._unopposed_at or now.steady + GLANCE
        rival, self._rival, self.owed = self._rival, None, False
        return {"state": "online", "boot": self.boot, "uptime": self._uptime(now), "rival": rival}

    def due(self, now: Now) -> bool:
        return self.owed and self._replies.due(now.steady)

    def hear(self, message: Publish, now: Now) -> None:
        """Read a message on our own status topic."""
        other = Status.read(message.payload) if message.payload else None
        if message.retain:  # from before we connected, and we have replaced it since
            if other and other.state == "online" and other.boot != self.boot:
                self._unopposed_at = now.steady + OBJECTION
            return
        if other and other.rival == self.boot:
            raise NameTakenError(f"{self.who} is already running on this broker; stopping")
        if other and other.state == "online":
            if other.boot == self.boot:
                return
            # Uptimes are whole seconds, and were read at different moments.
            lead = self._uptime(now) - other.uptime
            if lead > 2 or (lead >= -2 and self.boot > other.boot):
                self._rival = other.boot
        self.owed = True

    def _uptime(self, now: Now) -> int:
        return int(now.steady - self._started)
