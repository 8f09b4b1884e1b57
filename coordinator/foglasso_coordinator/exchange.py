"""Carries a generator's requests to gateways and their replies back, with retries and deadlines."""

from collections.abc import Callable, Generator
from typing import Generic, TypeVar

from foglasso.rounds import OutOfTime
from foglasso.uplink.messages import Message
from foglasso.uplink.node import Backoff
from foglasso_coordinator.fleet import Fleet

T = TypeVar("T")
Fits = Callable[[Message], bool]  # whether a message is the awaited reply; may raise
Step = dict[str, tuple[Message, Fits]]
Steps = Generator[Step, dict[str, Message], T]

TURNS = 4  # a gateway has this share of the deadline for each reply


class Exchange(Generic[T]):
    def __init__(self, steps: Steps[T], fleet: Fleet, deadline: float, steady: float) -> None:
        self.outcome: T | None = None
        self._steps, self._fleet = steps, fleet
        self._boots = {name: member.boot for name, member in fleet.items()}
        self._turn, self._ends = deadline / TURNS, steady + deadline
        self._begin(next(steps), steady)

    def hear(self, gateway: str, message: Message) -> None:
        """Repeated, late and stale messages fit nothing, and so change nothing."""
        if gateway in self._awaited and self._awaited[gateway][1](message):
            del self._awaited[gateway]
            self._replies[gateway] = message

    def advance(self, steady: float) -> list[tuple[str, Message]]:
        """What to send now. When `outcome` is set, the exchange is over."""
        try:
            while True:
                self._drop_absent(steady)
                if steady >= self._ends and self._awaited:
                    self._begin(self._steps.throw(OutOfTime()), steady)
                elif not self._awaited:
                    self._begin(self._steps.send(self._replies), steady)
                elif self._retries.due(steady):
                    return [(name, request) for name, (request, _) in self._awaited.items()]
                else:
                    return []
        except StopIteration as end:
            self.outcome = end.value
            return []

    def _begin(self, step: Step, steady: float) -> None:
        self._awaited, self._replies = dict(step), dict[str, Message]()
        self._step_ends = steady + self._turn
        self._retries = Backoff(min(2, self._turn / 5), self._turn / 4)

    def _drop_absent(self, steady: float) -> None:
        for name in list(self._awaited):
            member = self._fleet.get(name)
            if not member or member.boot != self._boots[name] or steady >= self._step_ends:
                del self._awaited[name]
