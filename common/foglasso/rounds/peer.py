"""The coordinator's side of one shard: what it has been told, and what that proves."""

import math
from typing import Any

import numpy as np

from foglasso.rounds.ledger import Ledger
from foglasso.rounds.protocol import COPIES, COSTS, Opening, Reply, Request
from foglasso.solver.arrays import Floats, rms

MARGIN = 1 + 1e-9  # A column violates the optimality conditions above `alpha * MARGIN`.
FINEST = 2.0**-20  # Of the residual's size. Past about 20 bits, send the float64 vector.


class Peer:
    """Writes the requests for one shard, and checks its replies."""

    def __init__(self, width: int, rows: int, opening: Opening) -> None:
        self.width = width
        self.held: set[int] = set()
        self.reply = Reply(turn=-2)
        self._rows = rows
        self._ledger = Ledger(opening)
        self._asked = Request()

    def ask(self, **fields: Any) -> Request:
        """The next request, with these fields."""
        turn = self._ledger.turn + 1
        if turn == 0:
            fields["opening"] = self._ledger.opening
        self._asked = Request(turn=turn, **fields)
        self._ledger.record(self._asked)
        return self._asked

    def compare(self, residual: Floats) -> tuple[float, float]:
        """The shard's best score as its vector foretells it, and the most that this can be off.

        A standardised column's score moves by at most the root mean square of a change in the
        vector, over its cost. That is the Cauchy-Schwarz inequality.
        """
        if self._ledger.vector is None:
            return math.inf, math.inf
        carry, change = self._split(residual)
        return abs(carry) * self.reply.best, rms(change) / self.unit

    def proves(self, residual: Floats, alpha: float) -> bool:
        """Whether no column that the coordinator lacks can score above alpha."""
        if self.reply.turn != self._ledger.turn:  # Its last answer was about another vector.
            return False
        if self.reply.best < 0:
            return True
        best, slack = self.compare(residual)
        return best + slack <= alpha * MARGIN

    def towards(self, residual: Floats, slack: float) -> dict[str, Any]:
        """The fields of a request that brings the shard's scores to within about `slack`."""
        if slack * self.unit <= FINEST * rms(residual):
            return {"steps": residual}
        carry, change = self._split(residual)
        # Rounding to a step leaves an error of a step over the root of 12, on each target.
        step = slack * self.unit * math.sqrt(12 / len(residual))
        return {"steps": np.rint(change / step).astype(np.int32), "step": step, "carry": carry}

    def accept(self, reply: Reply, offered: dict[int, Floats]) -> bool:
        """Take in the reply to the last request. False if it does not fit, or is out of date."""
        if not self._fits(reply):
            return False
        if self._ledger.opening.metered:
            for index in reply.kept:
                self._ledger.hold(index, offered[index])
            for index, column in zip(reply.fetched, columns_of(reply), strict=True):
                self._ledger.hold(index, column)
        self.held.update(reply.kept, reply.fetched)
        self.reply = reply
        return reply.receipt == self._ledger.receipt()

    @property
    def unit(self) -> float:
        """The change in the vector that can move a score by 1."""
        return self.reply.cheapest * self._ledger.opening.l1_ratio

    def _split(self, residual: Floats) -> tuple[float, Floats]:
        """The residual as a multiple of the shard's vector, plus a change."""
        vector = self._ledger.vector
        if vector is None or not (length := np.vdot(vector, vector)):
            return 0.0, residual
        carry = float(np.vdot(residual, vector) / length)
        return carry, residual - carry * vector

    def _fits(self, reply: Reply) -> bool:
        asked, columns = self._asked, reply.columns
        new = reply.kept + reply.fetched
        named = new + reply.picks
        if columns is None:
            whole = not reply.fetched
        else:
            whole = columns.shape == (len(reply.fetched), self._rows) and columns.dtype == float
            whole = whole and not (self._ledger.opening.metered and np.isinf(columns).any())
        picked = bool(reply.picks or (asked.ship and reply.fetched))
        costs = (*reply.costs, reply.cheapest)
        return (
            whole
            and reply.turn == asked.turn
            and 0 <= min(named, default=0) <= max(named, default=0) < max(self.width, 1)
            and len(set(named) - self.held) == len(named)
            and set(reply.kept) <= set(asked.offers)
            and set(asked.fetch) <= set(new)
            and len(reply.picks) == len(reply.scores) <= asked.picks
            and (picked or not asked.picks or reply.best <= asked.threshold)
            and len(reply.costs) in (0, len(new))
            and COSTS[0] / 2 <= min(costs) <= max(costs) <= COSTS[1] * 2
            and len(reply.groups) in (0, len(new))
            and set(reply.groups) <= set(new)
            and (reply.peaks is None or reply.peaks.dtype.kind == "i")
            and getattr(reply.peaks, "shape", ())
            == ((asked.probe.views, COPIES) if asked.probe else ())
        )


def columns_of(reply: Reply) -> Floats:
    """The raw columns in a reply, which may be none."""
    return np.empty((0, 0)) if reply.columns is None else reply.columns
