"""The gateway as a node: sensor messages in, uplink messages out."""

import logging
from pathlib import Path

from foglasso.errors import ProtocolError, closest
from foglasso.uplink import wire
from foglasso.uplink.messages import (
    Ack,
    Ask,
    Channels,
    Introduce,
    Message,
    Open,
    Plan,
    Planned,
    Pong,
)
from foglasso.uplink.node import Now, Publish
from foglasso.uplink.presence import Presence
from foglasso.uplink.topics import CHANNELS, DOWN, LIST, STATUS, UP, Topics
from foglasso_gateway.answerer import Answerer
from foglasso_gateway.reporter import Reporter
from foglasso_gateway.sender import Sender
from foglasso_gateway.settings import GatewaySettings
from foglasso_gateway.site import Site

log = logging.getLogger("foglasso")


class Gateway:
    def __init__(self, settings: GatewaySettings, state: Path | None, now: Now) -> None:
        """With no `state` directory, nothing outlives the process."""
        self.site = Site(settings, state, now)
        self.problem: str | None = None  # why the sensors cannot be heard
        self._name, self._topics = settings.name, Topics(settings.prefix)
        who = f"a gateway named {settings.name!r}"
        self._presence = Presence(who, self._topics(STATUS, settings.name), now)
        self._reporter = Reporter(self._presence)
        self._sender = Sender(self.site.outbox)
        self._answerer = Answerer(settings.name)
        self._reader = wire.Reader()
        self._suggestions: tuple[object, dict[str, list[str]]] = (None, {})
        self._online = self._planned = False

    @property
    def subscriptions(self) -> list[str]:
        return [self._topics(kind, self._name) for kind in (DOWN, LIST, STATUS)]

    @property
    def will(self) -> Publish:
        return self._reporter.will

    def connected(self, now: Now) -> list[Publish]:
        self._online, self._planned = True, False
        self._reporter.connected(now)
        return self.tick(now)

    def disconnected(self, now: Now) -> None:
        self._online = False

    def receive(self, message: Publish, now: Now) -> list[Publish]:
        try:
            if message.topic == self._presence.topic:
                self._presence.hear(message, now)
            elif message.topic == self._topics(LIST, self._name) and not message.retain:
                self.site.tick(now)
                return self._publish(CHANNELS, Channels(names=sorted(self.site.buffer.slots)))
            elif message.topic == self._topics(DOWN, self._name) and not message.retain:
                ours = wire.boot_of(message.payload) in (self._presence.boot, wire.ANY_BOOT)
                if ours and (order := self._reader.read(message.payload)):
                    return self._obey(order, now) + self.tick(now)
        except ProtocolError as error:
            self.site.skips.add("bad uplink message", now.steady, example=error)
        return []

    def tick(self, now: Now) -> list[Publish]:
        site, grid = self.site, self.site.plan.grid
        site.tick(now)
        self._answerer.tick(now.steady)
        if not self._online:
            return []
        said: list[Message | None] = []
        # Nothing with a time on it leaves until we know the time, and the backlog goes first.
        if self._planned and site.clock.measured and self._presence.established(now):
            said += self._sender.batches(now.steady)
            if self._sender.caught_up:
                said.append(self._answerer.freeze(site, now))
        if self._planned:
            unsure = self._sender.unsure(now.steady, grid.flush * grid.seconds)
            said.append(site.clock.ping(now, wanted=unsure))
        return self._status(now) + self._publish(UP, *said)

    def _obey(self, order: Message, now: Now) -> list[Publish]:
        match order:
            case Plan():
                return self._publish(UP, self._follow(order, now))
            case Pong():
                self.site.set_clock(order, now)
            case Ack():
                self._sender.acknowledge(order, now.steady)
            case Open():
                return self._publish(UP, self._answerer.open(order, now.steady))
            case Ask():
                return self._publish(UP, self._answerer.answer(order))
            case Introduce():
                self._presence.owed = True
            case _:
                raise ProtocolError(f"a gateway does not take {type(order).__name__} messages")
        return []

    def _follow(self, plan: Plan, now: Now) -> Planned:
        old = self.site.plan
        if not self._planned or plan.session != old.session:
            self._planned = True
            self._sender.pause()
            self.site.clock.doubt()
        if plan.session != old.session or plan.serial > old.serial:
            self.site.follow(plan, now)
            if plan.forward.keys() != old.forward.keys():
                log.info(
                    "forwarding %d of %d channels", len(plan.forward), len(self.site.buffer.slots)
                )
        return Planned(session=self.site.plan.session, serial=self.site.plan.serial)

    def _publish(self, kind: str, *messages: Message | None) -> list[Publish]:
        return [
            Publish(self._topics(kind, self._name), payload)
            for message in messages
            if message is not None
            for payload in wire.encode(message, self._presence.boot)
        ]

    def _status(self, now: Now) -> list[Publish]:
        site, names = self.site, self.site.buffer.slots
        about = (site.plan.unknown, len(names))
        if about != self._suggestions[0]:
            self._suggestions = (about, {t: closest(t, names) for t in site.plan.unknown if names})
        facts = {
            "channels": len(names),
            "skipped": dict(site.skips.counts),
            "skew": round(site.clock.skew, 1),
            "targets": [target for target in site.plan.targets if target in names],
            "closest": self._suggestions[1],
            "problem": self.problem,
        }
        return self._reporter.report(facts, site.mailbox.messages, now, planned=self._planned)
