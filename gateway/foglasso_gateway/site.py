"""The half of a gateway that needs no uplink: hearing, buffering, and filling the outbox."""

import logging
from collections.abc import Iterable
from pathlib import Path

from foglasso.uplink.messages import Plan, Pong
from foglasso.uplink.node import Now
from foglasso.uplink.skips import Skips
from foglasso_gateway import snapshot
from foglasso_gateway.buffer import Buffer
from foglasso_gateway.clock import SLOWEST_TRIP, FleetClock
from foglasso_gateway.forwarder import Forwarder
from foglasso_gateway.intake import Intake
from foglasso_gateway.mailbox import Heard, Mailbox
from foglasso_gateway.outbox import Outbox
from foglasso_gateway.payloads import Decoder
from foglasso_gateway.settings import GatewaySettings

QUIET = 0.5  # seconds without a long-overdue reading, after which a backlog counts as ended
COMMIT = 1.0  # least seconds between routine stores of gathered readings
HARMLESS = 0.25  # seconds; a clock error below it, or below half a period, is not undone
SNAPSHOTS = (10.0, 6 * 3600.0)  # least and most seconds between them; else a quarter window

log = logging.getLogger("foglasso")


class Site:
    def __init__(self, settings: GatewaySettings, state: Path | None, now: Now) -> None:
        self._settings = settings
        self._snapshot = state / "buffer.npz" if state else None
        self._decoder = Decoder(settings.rules, settings.prefix)
        self.skips, self.mailbox = Skips(), Mailbox()
        self.outbox = Outbox(state and state / "outbox.db", settings.outbox, settings.max_outbox)
        self.plan = Plan.model_validate(self.outbox.note("plan") or {"session": 0, "serial": 0})
        grid = self.plan.grid
        self.clock = FleetClock(now)
        self.clock.not_before((self.outbox.note("next row") or 0) * grid.seconds, now)
        self._forwarder = Forwarder(settings.name, self.outbox, self.skips, self.plan)
        self._new_buffer(now)
        if self._snapshot:
            snapshot.restore(self.buffer, self._snapshot)
        self.clock.not_before(self.buffer.ring.closed * grid.seconds, now)
        self._refused = 0
        self.started = self._committed = self._expired = self._saved = now.steady

    def settled(self, now: Now) -> bool:
        return now.steady > self._intake.backlog_at + QUIET

    def tick(self, now: Now) -> None:
        self.clock.watch(now)
        self._forwarder.tick(now.steady)
        self._read(self.mailbox.take())
        if refused := self.mailbox.refused - self._refused:
            self.skips.add("overloaded", now.steady, refused)
            self._refused += refused

        time, grid = self.clock.time(now.steady), self.plan.grid
        window = grid.window * grid.seconds
        catching_up = self._committed < self._intake.backlog_at and self.settled(now)
        if catching_up or now.steady >= self._committed + max(COMMIT, grid.seconds):
            self._commit(now)
        if self._forwarder.due(self.buffer, time, settled=self.settled(now)):
            self._commit(now)
            self._forwarder.flush(self.buffer)
        if now.steady >= self._expired + max(window / 100, COMMIT):
            self._commit(now)
            self.buffer.expire(time)
            self._expired = now.steady
        if now.steady >= self._saved + min(max(window / 4, SNAPSHOTS[0]), SNAPSHOTS[1]):
            self._save(now)

    def follow(self, plan: Plan, now: Now) -> None:
        self._commit(now)
        old, buffer, self.plan = self.plan, self.buffer, plan
        if plan.grid.period != old.grid.period:
            self._forwarder.flush(buffer, buffer.ring.closed)
            self._new_buffer(now)
            self._read_again(now)
        elif plan.grid != old.grid:
            self._new_buffer(now)
            self.buffer.adopt(buffer.slots, buffer.ring.contents())
            self._commit(now)
        self.buffer.watch(plan.forward, plan.targets)
        self.outbox.set_note("plan", plan.model_dump(mode="json"))
        self._forwarder.follow(plan, self.buffer)

    def set_clock(self, pong: Pong, now: Now) -> None:
        """Take the fleet's time. Rows made on a wrong clock are never mixed with right ones."""
        self._commit(now)
        step = self.clock.pong(pong, now)
        if step is None:
            return
        first_time = self.mailbox.remembered is not None
        if abs(step) > max(self.plan.grid.seconds / 2, HARMLESS if first_time else SLOWEST_TRIP):
            log.warning("our time was %+.1f s off the coordinator's; corrected", -step)
            self._new_buffer(now)
            # No batch leaves, and no snapshot is saved, before the first time.
            if first_time:
                if self._snapshot:
                    snapshot.restore(self.buffer, self._snapshot, latest=pong.time)
                self._forwarder.start_again(None if self.mailbox.complete else step)
            self._forwarder.resume(self.plan.grid.closed(pong.time), self.buffer.ring.closed)
            self._read_again(now)
        self.mailbox.remembered = None

    def close(self, now: Now) -> None:
        self.tick(now)
        self._commit(now)
        self._forwarder.flush(self.buffer, self.buffer.ring.closed)
        self._save(now)
        self.outbox.close()

    def _new_buffer(self, now: Now) -> None:
        self.buffer = Buffer(
            self.plan.grid,
            self.clock.time(now.steady),
            self._settings.max_channels,
            self._settings.max_buffer,
            lambda reason, count: self.skips.add(reason, self._committed, count),
        )
        self.buffer.watch(self.plan.forward, self.plan.targets)
        self._intake = Intake(self._decoder, self.buffer, self.clock, self.skips)

    def _read(self, messages: Iterable[Heard]) -> None:
        self._intake.read(messages, self._forwarder.keep if self.plan.keep else None)

    def _read_again(self, now: Now) -> None:
        if self.mailbox.remembered:
            self.skips.counts.clear()
            self._commit(now)
            self._read(self.mailbox.remembered)
            self._commit(now)

    def _commit(self, now: Now) -> None:
        self._committed = now.steady
        self.buffer.commit(self.clock.time(now.steady))

    def _save(self, now: Now) -> None:
        self._saved = now.steady
        if self._snapshot and self.mailbox.remembered is None:
            self._commit(now)
            snapshot.save(self.buffer, self._snapshot)
