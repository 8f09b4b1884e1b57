"""One selection on a fleet: freeze the window everywhere, then run the rounds on it."""

import logging
import secrets
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from foglasso import rounds, selecting
from foglasso.errors import InputError, ProtocolError
from foglasso.grid import Grid
from foglasso.rounds.protocol import Request
from foglasso.rounds.search import Rounds
from foglasso.uplink.messages import Answer, Ask, Have, Message, Open, Opened
from foglasso.uplink.packing import digest
from foglasso_coordinator.exchange import Step, Steps
from foglasso_coordinator.history import Channel, Floats, History
from foglasso_coordinator.settings import JobSettings

FEWEST_ROWS = 4

log = logging.getLogger("foglasso")


@dataclass(frozen=True)
class Terms:
    settings: JobSettings
    grid: Grid
    end: int
    target: Channel
    gateways: Collection[str]
    warm: Collection[Channel]  # the last selection, most of whose cells we have
    dead: Collection[Channel]
    deadline: float


@dataclass(frozen=True)
class Found:
    terms: Terms
    selection: rounds.Selection
    channels: list[Channel]  # the names of `selection.columns`
    rows: range  # from the first row that has a target to the last
    opened: dict[str, Opened]  # of the gateways that took part to the end


@dataclass
class Selecting:
    """`steps` ends with what was found, or with the reason why nothing could be."""

    terms: Terms
    history: History
    id: int = field(default_factory=lambda: secrets.randbits(32))

    def __post_init__(self) -> None:
        self._start = self.terms.end - self.terms.grid.window
        self._known = {
            channel: self.history[channel].prefix(self._start, self.terms.end)
            for channel in (self.terms.target, *self.terms.warm)
        }
        self._names: dict[tuple[str, int], str] = {}
        self._asked: Counter[str] = Counter()

    def steps(self) -> Steps[Found | str]:
        terms, owner = self.terms, self.terms.target.gateway
        opens = {name: self._open(name) for name in sorted(terms.gateways)}
        replies = yield {name: (sent, partial(_opens, sent)) for name, sent in opens.items()}
        opened = {name: reply for name, reply in replies.items() if isinstance(reply, Opened)}
        opened = dict(sorted(opened.items()))
        warm = {name: self._complete(name, opens[name], opened[name]) for name in opened}
        silent = f"gateway {owner}, which has the target, did not answer"
        at = next((i for (g, i), n in self._names.items() if (g, n) == terms.target), None)
        if at is None:
            return silent if owner not in opened else f"gateway {owner} no longer has the target"
        y = warm[owner].pop(at)
        y[opened[owner].target_rows :] = np.nan
        present = np.flatnonzero(~np.isnan(y)) + self._start
        if len(present) < FEWEST_ROWS:
            return f"the target has only {len(present)} rows in the window"

        widths = {name: reply.width for name, reply in opened.items() if reply.width}
        try:
            selection = yield from self._carry(
                selecting.run(
                    y,
                    widths,
                    terms.settings.options,
                    warm=warm,
                    metered=True,
                    timed=True,
                    selection=self.id,
                )
            )
        except InputError as error:
            return str(error)
        except Exception as error:  # forwarding must go on, whatever became of the mathematics
            log.exception("the selection failed")
            return f"the selection failed: {error!r}"
        if owner in selection.missing:
            return silent
        channels = [Channel(g, self._names[g, index]) for g, index in selection.columns]
        for channel, cells in zip(channels, selection.raw, strict=True):
            self.history[channel].write(self._start, cells)
        stayed = {name: reply for name, reply in opened.items() if name not in selection.missing}
        return Found(terms, selection, channels, range(present[0], present[-1] + 1), stayed)

    def _open(self, gateway: str) -> Open:
        terms = self.terms
        return Open(
            selection=self.id,
            period=terms.grid.period,
            start=self._start,
            rows=terms.grid.window,
            have=tuple(
                Have(name=channel.name, rows=len(cells), digest=digest(cells))
                for channel, cells in self._known.items()
                if channel.gateway == gateway
            ),
            target=terms.target.name if gateway == terms.target.gateway else None,
            exclude=terms.settings.exclude,
            dead=tuple(channel.name for channel in terms.dead if channel.gateway == gateway),
            costs=dict(terms.settings.cost),
            by_device=terms.settings.by_device,
            deadline=terms.deadline,
        )

    def _complete(self, gateway: str, sent: Open, opened: Opened) -> dict[int, Floats]:
        """Join the cells that we had to those that the gateway added."""
        columns = {}
        for have, rest in zip(sent.have, opened.rests, strict=True):
            if rest:
                channel = Channel(gateway, have.name)
                known = self._known[channel][: sent.rows - len(rest.cells)]
                columns[rest.index] = np.concatenate([known, rest.cells])
                self._names[gateway, rest.index] = have.name
                self.history[channel].write(self._start, columns[rest.index])
        return columns

    def _carry(self, inner: Rounds[rounds.Selection]) -> Steps[rounds.Selection]:
        """Put the rounds' requests in envelopes, and take the replies out of theirs."""
        try:
            requests = next(inner)
            while True:
                try:
                    replies = yield self._envelopes(requests)
                except rounds.OutOfTime as late:
                    requests = inner.throw(late)
                    continue
                answers = {name: a for name, a in replies.items() if isinstance(a, Answer)}
                for gateway, answer in answers.items():
                    for index, name in zip(answer.reply.fetched, answer.names, strict=True):
                        self._names[gateway, index] = name
                requests = inner.send({name: answers[name].reply for name in sorted(answers)})
        except StopIteration as end:
            selection: rounds.Selection = end.value
            return selection

    def _envelopes(self, requests: dict[str, Request]) -> Step:
        asks = {
            name: Ask(selection=self.id, serial=self._asked[name], request=request)
            for name, request in requests.items()
        }
        self._asked.update(asks.keys())
        return {name: (ask, partial(_answers, ask)) for name, ask in asks.items()}


def _opens(sent: Open, reply: Message) -> bool:
    if not isinstance(reply, Opened) or reply.selection != sent.selection:
        return False
    indices = [rest.index for rest in reply.rests if rest]
    if (
        len(reply.rests) != len(sent.have)
        or len(set(indices)) < len(indices)
        or any(
            rest.index >= reply.width
            or rest.cells.shape not in [(sent.rows - have.rows,), (sent.rows,)]
            for have, rest in zip(sent.have, reply.rests, strict=True)
            if rest
        )
    ):
        raise ProtocolError("the cells in a reply are not those that were asked for")
    return True


def _answers(ask: Ask, reply: Message) -> bool:
    if not isinstance(reply, Answer) or (reply.selection, reply.serial) != (
        ask.selection,
        ask.serial,
    ):
        return False
    if len(reply.names) != len(reply.reply.fetched):
        raise ProtocolError("a reply does not name each of its columns")
    return True
