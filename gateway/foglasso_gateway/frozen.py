"""The gateway's side of one selection: a frozen window, as a shard of the rounds."""

import random

import numpy as np
from pcodec import ChunkConfig, standalone

from foglasso.errors import ProtocolError
from foglasso.patterns import costs_of, matcher
from foglasso.rounds.shard import Shard
from foglasso.uplink.messages import Answer, Ask, Have, Open, Opened, Rest
from foglasso.uplink.packing import digest
from foglasso_gateway.buffer import Buffer
from foglasso_gateway.payloads import device_of
from foglasso_gateway.rhythm import Floats
from foglasso_gateway.ring import blocks
from foglasso_gateway.still import Still

SAMPLED = 32  # channels compressed to estimate what forwarding all of them would cost


class FrozenWindow:
    def __init__(self, gateway: str, buffer: Buffer, terms: Open, heard: tuple[int, int]) -> None:
        """`heard` is the bytes of all sensor messages so far, and the rows of time they took."""
        self._names = sorted(buffer.slots)
        self._index = {name: i for i, name in enumerate(self._names)}
        slots = np.array([buffer.slots[name] for name in self._names], np.intp)
        self._still = Still(buffer.ring, slots, terms.start, terms.start + terms.rows)
        self._answer: Answer | None = None

        dead = [n for n in terms.dead if n in self._index and np.isnan(self._column(n)[-1])]
        barred, excluded = {*dead, terms.target}, matcher(terms.exclude, gateway)
        self._shard = Shard(
            self._still,
            excluded=np.array([name in barred or excluded(name) for name in self._names], bool),
            costs=costs_of(self._names, terms.costs.items(), gateway) if terms.costs else None,
            groups=[device_of(name) for name in self._names] if terms.by_device else None,
        )
        empty = np.ones(terms.rows, bool)
        for part in blocks(len(slots), terms.rows):
            empty &= np.isnan(self._still.columns(part)).all(axis=0)
        used = np.flatnonzero(~empty)
        filled = terms.rows - used[0] if len(used) else 0
        compressed = self._row_bytes(used[0], used[-1] + 1) if len(used) else 0
        self.opened = Opened(
            selection=terms.selection,
            width=len(self._names),
            channels=len(self._names) - (terms.target in self._index),
            filled=filled,
            rests=tuple(self._rest(have) for have in terms.have),
            dead=tuple(dead),
            target_rows=_target_rows(buffer, terms),
            costs=(round(1000 * compressed), 1000 * heard[0] // max(heard[1], filled, 1)),
        )

    def answer(self, ask: Ask) -> Answer | None:
        """Each request moves the shard on, so a repeated one gets the same answer again."""
        expected = self._answer.serial + 1 if self._answer else 0
        if ask.serial > expected:
            raise ProtocolError(f"request {ask.serial} came before request {expected}")
        if ask.serial == expected:
            reply = self._shard.answer(ask.request)
            names = tuple(self._names[index] for index in reply.fetched)
            self._answer = Answer(
                selection=ask.selection, serial=ask.serial, reply=reply, names=names
            )
        return self._answer if ask.serial >= expected - 1 else None

    def _column(self, name: str) -> Floats:
        return self._still.columns(np.array([self._index[name]])).ravel()

    def _rest(self, have: Have) -> Rest | None:
        if have.name not in self._index:
            return None
        column = self._column(have.name)
        known = have.rows if digest(column[: have.rows]) == have.digest else 0
        return Rest(index=self._index[have.name], cells=column[known:])

    def _row_bytes(self, start: int, stop: int) -> float:
        chosen = random.Random(0).sample(self._names, min(SAMPLED, len(self._names)))
        sizes = [_compressed(self._column(name)[start:stop]) for name in chosen]
        return float(np.mean(sizes) * len(self._names) / (stop - start))


def _compressed(column: Floats) -> int:
    with np.errstate(over="ignore"):
        narrow = column.astype(np.float32)
    exact = np.array_equal(narrow, column, equal_nan=True)
    return len(standalone.simple_compress(narrow if exact else column.copy(), ChunkConfig()))


def _target_rows(buffer: Buffer, terms: Open) -> int:
    """A target on a timer ends at its last reading: the repeats after it say nothing new."""
    if terms.target not in buffer.slots:
        return 0
    slot = buffer.slots[terms.target]
    if not buffer.ring.rhythms.timed(np.array([slot]))[0]:
        return terms.rows
    until = buffer.ring.heard_until(slot, terms.start, buffer.ring.end)
    return min(until - terms.start, terms.rows)
