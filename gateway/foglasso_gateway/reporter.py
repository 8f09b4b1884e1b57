"""The gateway's status: prompt with news, and ever more sparing when the news keeps coming."""

from typing import Any

from foglasso.uplink.documents import GatewayStatus
from foglasso.uplink.node import Backoff, Now, Publish
from foglasso.uplink.presence import Presence

HEARTBEAT = 6 * 3600.0  # seconds after which it is published again with nothing new
URGENT = ("targets", "closest", "problem")  # the coordinator, or a person, is waiting for these


class Reporter:
    def __init__(self, presence: Presence) -> None:
        self._presence = presence
        self._said: dict[str, Any] = {}
        self._said_at = 0.0
        self._kinds = Backoff(0.5, 3600, 3)  # for new channels, and new reasons to skip
        self._counts = Backoff(1, 3600, 8)
        self._calls = Backoff(2, 3600, 3)  # while no coordinator has answered

    @property
    def will(self) -> Publish:
        status = GatewayStatus(state="offline", boot=self._presence.boot, channels=0)
        return status.to(self._presence.topic, retain=True)

    def connected(self, now: Now) -> None:
        self._said = {}
        self._calls.reset()
        self._calls.due(now.steady)

    def report(
        self, facts: dict[str, Any], messages: int, now: Now, *, planned: bool
    ) -> list[Publish]:
        """`facts` are news when they change; the count of `messages` only travels along."""
        if not self._due(facts, now, alone=not planned):
            return []
        self._said, self._said_at = facts, now.steady
        status = GatewayStatus(
            **self._presence.fields(now), **facts, messages=messages, planned=planned
        )
        return [status.to(self._presence.topic, retain=True)]

    def _due(self, facts: dict[str, Any], now: Now, alone: bool) -> bool:
        said = self._said
        if not said or self._presence.due(now) or now.steady > self._said_at + HEARTBEAT:
            return True
        if facts != said:
            if any(facts[key] != said[key] for key in URGENT):
                return True
            alike = facts | {"skipped": facts["skipped"].keys()} == said | {
                "skipped": said["skipped"].keys()
            }
            if (self._counts if alike else self._kinds).due(now.steady):
                return True
        return alone and self._calls.due(now.steady)
