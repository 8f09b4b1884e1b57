"""The gateways that the coordinator knows of, and the state of its exchange with each."""

import itertools
import logging
import math
from typing import Any

from foglasso.errors import ProtocolError
from foglasso.settings import topic_level
from foglasso.uplink import wire
from foglasso.uplink.documents import GatewayStatus
from foglasso.uplink.messages import Introduce, Message, Plan, Planned
from foglasso.uplink.node import Backoff
from foglasso_coordinator.inbox import Inbox

MAX_GATEWAYS = 10_000

log = logging.getLogger("foglasso")
_serials = itertools.count(1)  # a later plan always has a higher one


class Member:
    def __init__(self, name: str, steady: float) -> None:
        self.name = name
        self.status: GatewayStatus | None = None  # the latest that said "online"
        self.online = False
        self.absent_since: float | None = steady  # offline, or too slow for a selection
        self.batch_at = -math.inf
        self.reader, self.inbox = wire.Reader(), Inbox()
        self._plan: Plan | None = None
        self._terms: dict[str, Any] = {}
        self._confirmed = False
        self._plans, self._calls = Backoff(2, 300), Backoff(5, 3600)

    @property
    def boot(self) -> int:
        return self.status.boot if self.status and self.online else wire.ANY_BOOT

    def hear(self, status: GatewayStatus, steady: float) -> None:
        same = self.status is not None and status.boot == self.status.boot
        if status.state == "offline":
            if same:  # else it is the late will of a process that has since been replaced
                self.leave(steady)
            return
        if not same:
            self.reader, self.inbox = wire.Reader(), Inbox()
        if not (same and self.online):
            log.info("gateway %s is online", self.name)
            self.absent_since = None
        if not (same and self.online and status.planned):
            self._unconfirm()
        self.status, self.online = status, True

    def leave(self, steady: float) -> None:
        if self.online:
            log.warning("gateway %s is offline", self.name)
            self._calls.reset()
            self._calls.due(steady)
        self.online = False
        self.miss(steady)

    def miss(self, steady: float) -> None:
        if self.absent_since is None:
            self.absent_since = steady

    def confirm(self, planned: Planned) -> None:
        if self._plan:
            ours = (planned.session, planned.serial) == (self._plan.session, self._plan.serial)
            if ours or planned.session != self._plan.session:
                self._confirmed = ours

    def call(self, steady: float) -> Introduce | None:
        """Ask who is there, in case a status went astray."""
        return Introduce() if self._calls.due(steady) else None

    def instruct(self, terms: dict[str, Any], steady: float) -> Message | None:
        """Send the plan when it changes, and until the gateway confirms it."""
        if not self.online:
            return self.call(steady)
        if terms != self._terms:
            self._terms = terms
            self._plan = Plan(serial=next(_serials), **terms)
            self._unconfirm()
        if not self._confirmed:
            return self._plan if self._plans.due(steady) else None
        return self.call(steady) if terms["unknown"] else None

    def _unconfirm(self) -> None:
        self._confirmed = False
        self._plans.reset()


class Fleet(dict[str, Member]):
    changed_at = -math.inf  # when a gateway last came online

    def member(self, name: str, steady: float) -> Member:
        if name not in self:
            try:
                topic_level(name)
            except ValueError as error:
                raise ProtocolError(f"bad gateway name: {error}") from error
            if len(self) >= MAX_GATEWAYS:
                raise ProtocolError(f"more than {MAX_GATEWAYS} gateways")
            self[name] = Member(name, steady)
        return self[name]

    def hear(self, name: str, payload: bytes, steady: float) -> None:
        """Read a status. Clearing a retained one retires the gateway, unless it is running."""
        if not payload:
            if name in self and not self[name].online:
                del self[name]
            return
        status = GatewayStatus.read(payload)
        member = self.member(name, steady)
        before = member.boot
        member.hear(status, steady)
        if member.online and member.boot != before:
            self.changed_at = steady

    def online(self) -> dict[str, GatewayStatus]:
        return {name: m.status for name, m in self.items() if m.online and m.status}
