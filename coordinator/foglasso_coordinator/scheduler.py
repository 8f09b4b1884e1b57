"""Runs the jobs' selections one at a time, and answers those who asked for one."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from foglasso.errors import ProtocolError, closest
from foglasso.uplink.documents import Reselect
from foglasso.uplink.messages import Message
from foglasso.uplink.node import Backoff
from foglasso_coordinator import policy
from foglasso_coordinator.exchange import Exchange
from foglasso_coordinator.fleet import Fleet
from foglasso_coordinator.history import History
from foglasso_coordinator.job import Job
from foglasso_coordinator.selection import Found, Selecting

SETTLE = 1.0  # seconds after a gateway appears in which others are likely to appear too
PATIENCE = 8.0  # seconds that a request waits for a selection to become possible
MAX_REQUESTS = 100

log = logging.getLogger("foglasso")


@dataclass(frozen=True)
class Ended:
    """A selection's end, or the refusal of a request for one."""

    job: Job | None
    requests: list[str]
    found: Found | None = None  # set when it became the job's result
    error: str | None = None


@dataclass(frozen=True)
class _Running:
    job: Job
    reason: str
    requests: list[str]
    exchange: Exchange[Found | str]


class Scheduler:
    def __init__(
        self, jobs: Mapping[str, Job], fleet: Fleet, history: History, deadline: float
    ) -> None:
        self.running: _Running | None = None
        self._jobs, self._fleet, self._history, self._deadline = jobs, fleet, history, deadline
        self._turns = list(jobs.values())
        self._requests: dict[str, tuple[Job, float]] = {}
        self._failures: defaultdict[str, Backoff] = defaultdict(lambda: Backoff(2, 600))
        self._failed: dict[str, str] = {}

    def ask(self, request: Reselect, steady: float) -> Ended | None:
        names = list(self._jobs)
        name = request.job or (names[0] if len(names) == 1 else "default")
        if name not in self._jobs:
            known = ", ".join(closest(name, names, 10))
            return Ended(None, [request.id], error=f"no job is called {name}; --job may be {known}")
        if len(self._requests) >= MAX_REQUESTS:
            raise ProtocolError("too many requests to select")
        if not (self.running and request.id in self.running.requests):
            self._requests.setdefault(request.id, (self._jobs[name], steady))
        return None

    def hear(self, gateway: str, message: Message) -> None:
        if self.running:
            self.running.exchange.hear(gateway, message)

    def abandon(self, steady: float) -> None:
        """Drop the running selection. Those who asked for it get the next one."""
        if running := self.running:
            self._requests |= dict.fromkeys(running.requests, (running.job, steady))
        self.running = None

    def start(self, closed: int, steady: float) -> list[Ended]:
        """Begin a selection if one is due. Returns the requests that have waited in vain."""
        refused = []
        for job in list(self._turns):
            if self.running:
                break
            asked = {key: at for key, (whose, at) in self._requests.items() if whose is job}
            # A burst of new gateways delays us, but gateways that flap must not do so for ever.
            settling = steady < self._fleet.changed_at + SETTLE
            if settling and all(steady < at + SETTLE for at in asked.values()):
                continue
            reason = job.reason(closed, steady)
            if obstacle := job.obstacle():
                expired = [key for key, at in asked.items() if steady > at + PATIENCE]
                refused += [Ended(job, self._take(expired), error=obstacle)] if expired else []
            elif asked:
                self._begin(job, policy.ASKED, self._take(list(asked)), closed, steady)
            elif reason and (job.name not in self._failed or self._failures[job.name].due(steady)):
                self._begin(job, reason, [], closed, steady)
            elif reason:
                job.waiting = self._failed[job.name]
        return refused

    def advance(self, steady: float) -> tuple[list[tuple[str, Message]], Ended | None]:
        if not (running := self.running):
            return [], None
        messages = running.exchange.advance(steady)
        job, outcome = running.job, running.exchange.outcome
        if outcome is None:
            return messages, None
        self.running = None
        if isinstance(outcome, Found) and job.conclude(outcome, running.reason, steady):
            self._failed.pop(job.name, None)
            return [], Ended(job, running.requests, outcome)
        if isinstance(outcome, str):
            job.waiting = outcome
        self._failed[job.name] = job.waiting or ""
        self._failures[job.name].due(steady)
        return [], Ended(job, running.requests, error=job.waiting)

    def _take(self, requests: list[str]) -> list[str]:
        for key in requests:
            del self._requests[key]
        return requests

    def _begin(
        self, job: Job, reason: str, requests: list[str], closed: int, steady: float
    ) -> None:
        log.info("%s: selecting (%s)", job.name, reason)
        job.waiting = None if job.standing else "the first selection is running"
        self._turns.append(self._turns.pop(self._turns.index(job)))
        terms = job.terms(reason, closed, self._deadline)
        steps = Selecting(terms, self._history).steps()
        exchange = Exchange(steps, self._fleet, self._deadline, steady)
        self.running = _Running(job, reason, requests, exchange)
