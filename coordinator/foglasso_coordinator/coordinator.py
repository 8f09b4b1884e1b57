"""The coordinator as a node: routes each message to its part, and publishes what comes of it."""

import logging
from pathlib import Path

from foglasso.errors import ProtocolError
from foglasso.result import Outcome, Traffic
from foglasso.text import printable
from foglasso.uplink import topics as kinds
from foglasso.uplink import wire
from foglasso.uplink.documents import CoordinatorStatus, Reselect
from foglasso.uplink.messages import Answer, Batch, Message, Opened, Ping, Planned, Pong
from foglasso.uplink.node import Backoff, Now, Publish, mqtt_bytes
from foglasso.uplink.presence import Presence
from foglasso.uplink.skips import Skips
from foglasso_coordinator import forwarded, state
from foglasso_coordinator.fleet import Fleet, Member
from foglasso_coordinator.history import Channel, History
from foglasso_coordinator.job import Job
from foglasso_coordinator.ledger import Ledger
from foglasso_coordinator.planner import Planner
from foglasso_coordinator.scheduler import Ended, Scheduler
from foglasso_coordinator.settings import CoordinatorSettings

SUGGEST = 3.0  # seconds that a new gateway has to hear a target, before we ask for like names
JUMP = 0.5  # seconds of sudden change in our wall clock, after which gateways must ask again

log = logging.getLogger("foglasso")


class Coordinator:
    def __init__(self, settings: CoordinatorSettings, directory: Path | None, now: Now) -> None:
        """With no state `directory`, nothing outlives the process."""
        self.grid, self.topics = settings.grid, kinds.Topics(settings.prefix)
        self.fleet, self.skips, self._ledger = Fleet(), Skips(), Ledger()
        self._history = History(self.grid)
        self.jobs = {
            name: Job(name, job, self.grid, self.fleet, self._history)
            for name, job in settings.jobs.items()
        }
        self._planner = Planner(self.jobs.values(), self.grid, settings.keep)
        self._scheduler = Scheduler(self.jobs, self.fleet, self._history, settings.deadline)
        self._presence = Presence("a coordinator", self.topics(kinds.COORDINATOR), now)
        self._path = directory / "coordinator.json" if directory else None
        self._connected_at: float | None = None
        self._in_charge_since: float | None = None
        self._offset = now.wall - now.steady
        self._said = CoordinatorStatus(state="offline", boot=self._presence.boot)
        self._statuses = Backoff(0.5, 5)
        self.will = self._said.to(self._presence.topic, retain=True)
        self._outdated = self._restore(state.load(self._path), now)

    @property
    def subscriptions(self) -> list[str]:
        own = [self.topics(kinds.RESELECT), self._presence.topic]
        return [self.topics(kinds.STATUS, "+"), self.topics(kinds.UP, "+"), *own]

    @property
    def online(self) -> bool:
        return self._connected_at is not None

    def connected(self, now: Now) -> list[Publish]:
        self._connected_at = self.fleet.changed_at = now.steady
        self._presence.owed = True
        return self._status(now)

    def disconnected(self, now: Now) -> None:
        self._connected_at = None
        self._scheduler.abandon(now.steady)
        for member in self.fleet.values():
            member.leave(now.steady)

    def receive(self, message: Publish, now: Now) -> list[Publish]:
        kind, name = self.topics.split(message.topic)
        try:
            if kind == kinds.STATUS:
                self._hear_status(name, message, now)
            elif kind == kinds.COORDINATOR:
                self._presence.hear(message, now)
            elif kind == kinds.UP and not message.retain and name in self.fleet:
                self._ledger.uplink_bytes += mqtt_bytes(message)
                if self._in_charge_since == self._connected_at:
                    return self._hear_gateway(self.fleet[name], message.payload, now)
            elif kind == kinds.RESELECT and not message.retain:
                refusal = self._scheduler.ask(Reselect.read(message.payload), now.steady)
                return self._report(refusal, now) if refusal else self.tick(now)
        except ProtocolError as error:
            self.skips.add("bad message", now.steady, example=f"{message.topic}: {error}")
        return []

    def tick(self, now: Now) -> list[Publish]:
        if self._connected_at is None:
            return []
        if abs(now.wall - now.steady - self._offset) > JUMP:
            self._start_over(now)
        # Let a coordinator that already has this prefix object, before we disturb its fleet.
        if not self._presence.established(now):
            return self._status(now)
        closed, out = self.grid.closed(now.wall), self._republish(now)
        for job in self.jobs.values():
            job.locate()
            topic = self.topics(kinds.PREDICTIONS, job.name)
            out += [p.to(topic) for p in job.predict(closed, now.steady, self._connected_at)]
            if job.score_is_news:
                out += self._result(job, now)
        for refusal in self._scheduler.start(closed, now.steady):
            out += self._report(refusal, now)
        return out + self._instruct(now) + self._select(now) + self._status(now)

    def traffic(self, now: Now) -> Traffic:
        return self._ledger.traffic(self.grid.closed(now.wall))

    def save(self) -> None:
        saved = state.Saved(
            period=self.grid.period,
            window=self.grid.window,
            jobs={name: job.standing for name, job in self.jobs.items() if job.standing},
            since=list(self._planner.since.items()),
            costs=self._ledger.costs,
        )
        state.save(self._path, saved)

    def _restore(self, saved: state.Saved, now: Now) -> list[str]:
        """Take up the jobs whose settings have not changed. Returns the names of the others."""
        same_grid = (saved.period, saved.window) == (self.grid.period, self.grid.window)
        outdated = []
        for name, standing in saved.jobs.items():
            if same_grid and name in self.jobs and standing.settings == self.jobs[name].settings:
                self.jobs[name].restore(standing)
                self._planner.since |= {
                    c: row for c, row in saved.since if c in self.jobs[name].predictor.channels
                }
                self._ledger.costs = saved.costs
                self._ledger.counted_until = self.grid.closed(now.wall)
                for gateway in standing.widths:
                    self.fleet.member(gateway, now.steady)
            else:
                outdated.append(name)
        return outdated

    def _start_over(self, now: Now) -> None:
        log.warning("our clock jumped by %+.1f s", now.wall - now.steady - self._offset)
        self._offset, closed = now.wall - now.steady, self.grid.closed(now.wall)
        self._scheduler.abandon(now.steady)
        self._planner.renew(closed)
        self._history.clear()
        self._ledger.counted_until = self._ledger.counted_until and closed
        for job in self.jobs.values():
            job.start_over(closed)

    def _hear_status(self, name: str, message: Publish, now: Now) -> None:
        self.fleet.hear(name, message.payload, now.steady)
        if not message.retain:
            self._ledger.uplink_bytes += 2 * mqtt_bytes(message)  # its gateway reads it too
        if status := self.fleet.online().get(name):
            for job in self.jobs.values():
                job.notice(name, status.channels, self.grid.closed(now.wall))

    def _hear_gateway(self, member: Member, payload: bytes, now: Now) -> list[Publish]:
        if wire.boot_of(payload) != member.boot or not member.online:
            return self._send(member.name, member.call(now.steady), boot=wire.ANY_BOOT)
        match message := member.reader.read(payload):
            case Planned():
                member.confirm(message)
            case Ping():
                pong = Pong(serial=message.serial, time=now.wall)
                return self._send(member.name, pong, member.inbox.again(now.steady))
            case Batch():
                return self._hear_batch(member, message, now)
            case Opened() | Answer():
                self._scheduler.hear(member.name, message)
                return self._select(now)
            case Message():
                raise ProtocolError(
                    f"a coordinator does not take {type(message).__name__} messages"
                )
        return []

    def _hear_batch(self, member: Member, batch: Batch, now: Now) -> list[Publish]:
        layout, ack = member.inbox.take(batch, now.steady)
        out = []
        if layout:
            member.batch_at = now.steady
            out = forwarded.publish(member.name, batch, layout, self.topics)
            in_step = layout.period == self.grid.period and batch.start <= self.grid.row(now.wall)
            for name, cells in zip(layout.names, batch.cells, strict=True):
                if in_step and Channel(member.name, name) in self._history:
                    self._history[Channel(member.name, name)].write(batch.start, cells)
        # The acknowledgement goes last: it must not reach the broker without the readings.
        return out + self._send(member.name, ack)

    def _replan(self, now: Now) -> None:
        self._planner.update(self.grid.closed(now.wall))
        in_use = [job.predictor.channels for job in self.jobs.values()]
        self._history.follow(set(self._planner.since).union(*in_use))

    def _instruct(self, now: Now) -> list[Publish]:
        self._replan(now)
        suggest = now.steady > self.fleet.changed_at + SUGGEST
        out = []
        for name, member in self.fleet.items():
            terms = self._planner.terms(name, suggest=suggest)
            out += self._send(name, member.instruct(terms, now.steady))
        return out

    def _select(self, now: Now) -> list[Publish]:
        requests, ended = self._scheduler.advance(now.steady)
        out = [publish for name, request in requests for publish in self._send(name, request)]
        return out + self._report(ended, now) if ended else out

    def _report(self, ended: Ended, now: Now) -> list[Publish]:
        job, out, outcome = ended.job, [], Outcome(error=ended.error)
        if job and job.standing and ended.found:
            self._ledger.measured(ended.found.opened, ended.found.terms.end)
            self._replan(now)
            out = self._result(job, now)
            outcome = Outcome(result=job.standing.result)
            log.info("%s: %s", job.name, printable(job.standing.result.summary))
        return out + [outcome.to(self.topics(kinds.REPLIES, key)) for key in ended.requests]

    def _result(self, job: Job, now: Now) -> list[Publish]:
        assert job.standing
        result = job.standing.result = job.standing.current(self.traffic(now))
        self.save()
        return [result.to(self.topics(kinds.RESULTS, job.name), retain=True)]

    def _republish(self, now: Now) -> list[Publish]:
        """After each connection, since the broker may have lost what was retained."""
        if self._in_charge_since == self._connected_at:
            return []
        self._in_charge_since = self._connected_at
        out = [Publish(self.topics(kinds.RESULTS, name), b"", True) for name in self._outdated]
        self._outdated = []
        return out + [
            job.standing.result.to(self.topics(kinds.RESULTS, name), retain=True)
            for name, job in self.jobs.items()
            if job.standing
        ]

    def _send(
        self, gateway: str, *messages: Message | None, boot: int | None = None
    ) -> list[Publish]:
        boot = self.fleet[gateway].boot if boot is None else boot
        out = [
            Publish(self.topics(kinds.DOWN, gateway), payload)
            for message in messages
            if message is not None
            for payload in wire.encode(message, boot)
        ]
        self._ledger.uplink_bytes += sum(map(mqtt_bytes, out))
        return out

    def _status(self, now: Now) -> list[Publish]:
        waiting = {name: job.waiting for name, job in self.jobs.items()}
        news = (waiting, self.skips.counts) != (self._said.waiting, self._said.skipped)
        if not (self._presence.due(now) or (news and self._statuses.due(now.steady))):
            return []
        for name, why in waiting.items():
            if why and why != self._said.waiting.get(name):
                log.info("%s: waiting: %s", name, printable(why))
        fields = self._presence.fields(now)
        self._said = CoordinatorStatus(**fields, waiting=waiting, skipped=dict(self.skips.counts))
        return [self._said.to(self._presence.topic, retain=True)]
