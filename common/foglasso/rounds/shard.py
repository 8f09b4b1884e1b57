"""A shard: some of the columns, and the answers to a coordinator's requests about them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foglasso.errors import InputError, ProtocolError
from foglasso.rounds.ledger import Ledger, digest
from foglasso.rounds.picking import local_lasso
from foglasso.rounds.probe import find_peaks
from foglasso.rounds.protocol import COSTS, DIGEST_BYTES, MAX_TARGETS, Opening, Reply, Request
from foglasso.solver.arrays import Floats, Indices, Mask, largest
from foglasso.solver.penalty import Penalty
from foglasso.solver.standardise import SAFE
from foglasso.solver.table import Table

NOTHING: Indices = np.empty(0, np.intp)


class Shard:
    """Answers requests about a (rows, columns) table, as `Table` takes it, with NaN for missing.

    The table is only read, and must not change. On a metered link it is not copied either.
    `costs`, `groups` (any labels) and `excluded` (booleans) have one entry for each column.
    """

    def __init__(
        self,
        table: Any,
        *,
        costs: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
    ) -> None:
        self._data = table
        self.rows, self.width = table.shape
        self._costs = np.ones(self.width) if costs is None else checked_costs(costs, self.width)
        self._excluded = NOTHING if excluded is None else np.flatnonzero(np.asarray(excluded))
        self._groups = None
        if groups is not None:
            self._groups = np.unique(np.asarray(groups), return_inverse=True)[1]
            self._groups[self._excluded] = -1 - self._excluded  # They leave their groups.
        self._ledger: Ledger | None = None
        self._scores: Floats = np.empty(0)

    def answer(self, request: Request) -> Reply:
        """The reply to the next request. Raises `ProtocolError` if the request does not fit."""
        self._check(request)
        if request.turn == 0 or self._ledger is None:
            self._ledger = self._open(request.opening)
        ledger, penalty = self._ledger, self._penalty
        ledger.record(request)
        if request.steps is not None and ledger.vector is not None:
            scores = penalty.scores(self._table.correlate(ledger.vector))
            scores[self._scores < 0] = -1.0
            self._scores = scores

        kept = self._hold(self._up_to_date(request)) if request.offers else NOTHING
        fetched = self._hold(penalty.block_of[list(request.fetch)]) if request.fetch else NOTHING
        crowd = int(np.count_nonzero(self._scores > request.threshold)) if request.picks else 0
        picks, scores = self._pick(request, ledger, crowd)
        if request.ship:
            fetched = np.concatenate([fetched, self._hold(picks)])
            picks, scores = picks[:0], scores[:0]

        held = np.concatenate([kept, fetched])
        raw = self._table.raw(held)
        if ledger.opening.metered:
            for index, column in zip(held.tolist(), raw, strict=True):
                ledger.hold(index, column)
        costs = penalty.costs[held]
        return Reply(
            turn=request.turn,
            receipt=ledger.receipt(),
            best=self._scores.max(initial=-1.0),
            picks=penalty.first[picks].tolist(),
            scores=scores.tolist(),
            crowd=crowd,
            fetched=fetched.tolist(),
            columns=raw[len(kept) :] if len(fetched) else None,
            kept=kept.tolist(),
            costs=costs.tolist() if (costs != 1).any() else (),
            groups=penalty.first[penalty.block_of[held]].tolist() if penalty.grouped else (),
            cheapest=self._cheapest,
            peaks=request.probe
            and find_peaks(request.probe, self._table, ledger.vector, self._excluded),
        )

    def _open(self, opening: Opening) -> Ledger:
        self._table = Table(self._data, self._present(opening), cache=not opening.metered)
        self._penalty = Penalty(self._costs, self._groups, opening.l1_ratio)
        self._cheapest = float(self._costs.min()) if self.width else 1.0
        # One for each block under the present vector; -1 once it is held or excluded.
        self._scores = np.zeros(len(self._penalty.first))
        self._scores[self._penalty.block_of[self._excluded]] = -1.0
        return Ledger(opening)

    def _present(self, opening: Opening) -> Mask | None:
        if not opening.absent:
            return None
        return np.unpackbits(~np.frombuffer(opening.absent, np.uint8), count=self.rows).view(bool)

    def _hold(self, blocks: Indices) -> Indices:
        """Set aside those of these blocks that are still free, and give their columns."""
        blocks = np.array(sorted(set(blocks[self._scores[blocks] >= 0].tolist())), np.intp)
        self._scores[blocks] = -1.0
        return self._penalty.columns_of(blocks)

    def _up_to_date(self, request: Request) -> Indices:
        """The blocks of which the coordinator has every column, as it is here."""
        lacking = np.ones(self.width, bool)
        for place, index in enumerate(request.offers):
            offered = request.digests[place * DIGEST_BYTES : (place + 1) * DIGEST_BYTES]
            lacking[index] = offered != digest(self._table.raw(np.array([index]))[0])
        return np.flatnonzero(np.bincount(self._penalty.block_of, lacking) == 0)

    def _pick(self, request: Request, ledger: Ledger, crowd: int) -> tuple[Indices, Floats]:
        count, threshold = min(request.picks, crowd), request.threshold
        if count and request.ship and not request.thorough:
            # Runners-up often violate next, and shipping them now can save a pass.
            count, threshold = min(request.picks, 2 * crowd + 4), 0.0
        best = largest(self._scores, count, above=threshold) if count else NOTHING
        careful = request.thorough or (ledger.opening.metered and crowd > 2)
        if count and careful and ledger.vector is not None:
            picks, scores = local_lasso(
                self._table,
                self._penalty,
                ledger.vector,
                self._scores,
                request.picks,
                request.threshold,
                thorough=request.thorough,
            )
            if len(picks):  # A tie across the count can leave none.
                return picks, scores
        return best, self._scores[best]

    def _check(self, request: Request) -> None:
        ledger = self._ledger if request.turn else Ledger(request.opening)
        if ledger is None or request.turn != ledger.turn + 1:
            raise ProtocolError(f"request {request.turn} is out of turn")
        opening, steps = ledger.opening, request.steps
        if len(opening.absent) not in (0, (self.rows + 7) // 8):
            raise ProtocolError(f"the row mask is not for {self.rows} rows")
        present = self._present(opening)
        rows = self.rows if present is None else np.count_nonzero(present)
        if rows < 2 or not 1 / SAFE < opening.l1_ratio <= 1:
            raise ProtocolError("a selection needs two rows, and an l1_ratio in (0, 1]")
        named = request.fetch + request.offers
        if len(named) > 2 * self.width or not all(0 <= index < self.width for index in named):
            raise ProtocolError(f"a column is not among this shard's {self.width}")
        if len(request.digests) != DIGEST_BYTES * len(request.offers):
            raise ProtocolError("each offered column needs one digest")
        if request.picks < 0 or request.threshold < 0:
            raise ProtocolError("picks and threshold cannot be negative")
        if steps is None:
            return
        if steps.ndim != 2 or not 0 < len(steps) <= MAX_TARGETS or steps.shape[1] != rows:
            raise ProtocolError(f"a vector of shape {steps.shape} is not for {rows} rows")
        size = abs(request.step) * max(float(steps.max()), -float(steps.min()))
        if request.carry:
            if ledger.vector is None or ledger.vector.shape != steps.shape:
                raise ProtocolError("there is no vector of this shape to carry over")
            size += abs(request.carry) * float(np.abs(ledger.vector).max())
        if not size < 1e6 * SAFE:
            raise ProtocolError("the vector is not finite, or is absurdly large")


def checked_costs(costs: ArrayLike, width: int) -> Floats:
    """One cost for each of `width` columns, or an `InputError`."""
    values = np.asarray(costs)
    if values.shape != (width,) or values.dtype.kind not in "iuf":
        raise InputError(f"costs must be {width} numbers, one for each column")
    bad = np.flatnonzero(~((values >= COSTS[0]) & (values <= COSTS[1])))
    if len(bad):
        raise InputError(
            f"costs must lie between {COSTS[0]:g} and {COSTS[1]:g}, "
            f"but that of column {bad[0]} is {values[bad[0]]}"
        )
    return values.astype(np.float64)
