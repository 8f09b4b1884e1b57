"""The rounds, as a generator that yields requests and is sent replies. It does no I/O."""

from collections.abc import Generator, Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np

from foglasso.rounds.held import Column, Held
from foglasso.rounds.ledger import digest
from foglasso.rounds.options import Options
from foglasso.rounds.pacing import Generous, Thrifty
from foglasso.rounds.peer import Peer, columns_of
from foglasso.rounds.protocol import Opening, Reply, Request
from foglasso.rounds.selection import TWIN, Selection, refit, too_few
from foglasso.rounds.target import Target
from foglasso.solver.arrays import Floats, largest, rms
from foglasso.solver.optimality import is_optimal
from foglasso.solver.working_set import WorkingSet

T = TypeVar("T")
Rounds: TypeAlias = Generator[dict[str, Request], dict[str, Reply], T]
Store: TypeAlias = dict[str, dict[int, Floats]]
"""Raw columns, by shard and index."""

MAX_HELD = 8192  # The Gram matrix of so many columns takes half a gigabyte.
FAINTEST = 1e-12  # Of the target's size. A smaller correlation is round-off.
ONE_SHOT_SLACK = 1e-3  # Of the target's size, on a metered link: about 10 bits a row.


class OutOfTime(Exception):
    """Throw this into the rounds to get their best selection so far."""


class Search:
    """The coordinator's side of one selection. It can be settled at one size after another.

    A column that is in `store` is offered to its shard instead of being fetched, and on a
    metered link fetched columns are put there. Searches on the same window can share a store.
    """

    def __init__(
        self,
        y: Floats,
        widths: Mapping[str, int],
        options: Options,
        *,
        metered: bool,
        selection: int = 0,
        store: Store | None = None,
    ) -> None:
        self.options, self.metered, self.target = options, metered, Target.of(y)
        self.store: Store = {} if store is None else store
        centred, _, present = self.target
        opening = Opening(
            metered=metered,
            selection=selection,
            absent=b"" if present is None else np.packbits(~present).tobytes(),
            l1_ratio=options.l1_ratio,
        )
        self.peers = {name: Peer(width, len(y), opening) for name, width in widths.items() if width}
        self.held = Held(centred, present, options.l1_ratio)
        self.missing: list[str] = []
        self.rounds = self.fetched = 0
        self.residual = centred
        self._shape, self._id = np.shape(y), selection
        self._size: tuple[int | None, float] = options.k, options.alpha or 0.0
        self._stale = True

    @property
    def alpha(self) -> float:
        """The alpha of the present solution."""
        return self.held.working.solution.alpha

    def successor(self, y: Floats) -> "Search":
        """A search of another target that takes over this one's shards, store and counts."""
        widths = {name: peer.width for name, peer in self.peers.items()}
        search = Search(
            y, widths, self.options, metered=self.metered, selection=self._id, store=self.store
        )
        search.missing, search.rounds = self.missing, self.rounds
        search.fetched = self.fetched if self.metered else 0
        return search

    def regress(self, working: WorkingSet) -> None:
        """From now on solve the problem of this empty working set, on the same held columns."""
        self.held.move_to(working)
        self._stale = True

    def settle(self, k: int | None = None, alpha: float | None = None) -> Rounds[None]:
        """Run rounds until the solution for `k`, or at `alpha`, is proved on every shard."""
        self._size, self._stale = (k, alpha or 0.0), True
        pacing = Thrifty() if self.metered else Generous()
        while len(self.held.columns) < MAX_HELD and (doubtful := self._doubtful()):
            in_use = np.count_nonzero(self.held.penalty.norms(self.held.working.solution.weights))
            state = self.residual, self.alpha, k or max(int(in_use), 8)
            self.rounds += 1
            replies = yield from self.exchange(pacing.questions(doubtful, *state))
            yield from self.fetch(pacing.wanted({name: doubtful[name] for name in replies}, *state))

    def one_shot(self, k: int | None = None, alpha: float | None = None) -> Rounds[None]:
        """The paper's algorithm: hold the union of the shards' own selections."""
        self._size, self._stale = (k, alpha or 0.0), True
        target = self.target.centred
        slack = ONE_SHOT_SLACK * rms(target) if self.metered else 0.0
        fields = {"threshold": alpha or FAINTEST * rms(target), "ship": True, "thorough": True}
        self.rounds += 1
        yield from self.exchange(
            {
                name: {**peer.towards(target, slack), **fields, "picks": k or peer.width}
                for name, peer in self.peers.items()
            }
        )

    def fetch(self, columns: Iterable[Column]) -> Rounds[None]:
        """Come to hold these columns. One that is stale in the store is only forgotten."""
        questions: dict[str, dict[str, Any]] = {}
        for name, index in columns:
            if name not in self.peers:
                continue
            fields = questions.setdefault(name, {"fetch": [], "offers": [], "digests": b""})
            stored = self.store.get(name, {}).get(index)
            if stored is None:
                fields["fetch"].append(index)
            else:
                fields["offers"].append(index)
                fields["digests"] += digest(stored)
        yield from self.exchange(questions)

    def exchange(self, questions: Mapping[str, Mapping[str, Any]]) -> Rounds[dict[str, Reply]]:
        """One round trip, given the fields of each request. Returns the replies that fit.

        Silence is never taken for "no picks": that shard is dropped, and its columns with it.
        """
        if not questions:
            return {}
        requests = {name: self.peers[name].ask(**fields) for name, fields in questions.items()}
        received = yield requests
        replies, arrivals = {}, []
        for name, request in requests.items():
            reply, store = received.get(name), self.store.setdefault(name, {})
            if reply is None or not self.peers[name].accept(reply, store):
                del self.peers[name]
                self.held.drop(name)
                self.missing.append(name)
                self._stale = True
                continue
            replies[name] = reply
            raw = columns_of(reply)
            self.fetched += len(raw)
            for index in set(request.offers) - set(reply.kept):
                del store[index]
            if self.metered:
                store.update(zip(reply.fetched, raw, strict=True))
            if reply.kept:
                raw = np.array([*(store[index] for index in reply.kept), *raw])
            if len(raw):
                arrivals.append((name, reply, raw))
        if arrivals:
            self.held.add(arrivals)
            self._stale = True
        return replies

    def selection(self, cut_short: bool = False) -> Selection:
        """The best selection on the columns held so far, certified if it has been proved."""
        proved = not self._doubtful()
        held, working = self.held, self.held.working
        alpha, weights = working.solution
        rows = working.target.shape[1]
        left = working.correlate(self.residual)
        optimal = is_optimal(held.penalty, left, weights, alpha)

        lengths = np.linalg.norm(weights, axis=0)
        chosen = largest(lengths, len(lengths), above=0.0)
        gram, correlations = working.gram[chosen][:, chosen], working.correlations[:, chosen]
        fitted = refit(gram, correlations, weights[:, chosen], self.options.refit)
        coef = fitted / held.scales[chosen]
        intercept = self.target.means - coef @ held.means[chosen]
        spread = rms(working.target)
        explained = np.vdot(fitted, 2 * correlations - fitted @ gram)
        columns = tuple(held.columns[place] for place in chosen.tolist())
        twins = np.flatnonzero(np.linalg.norm(correlations, axis=0) > TWIN * spread)
        shape = (len(chosen), *self._shape[1:])
        return Selection(
            columns=columns,
            weights=weights[:, chosen].T.reshape(shape),
            coef=coef.T.reshape(shape),
            intercept=intercept if self._shape[1:] else float(intercept[0]),
            means=held.means[chosen],
            raw=tuple(held.raw[place] for place in chosen.tolist()),
            twins=tuple(columns[place] for place in twins),
            alpha=alpha,
            certified=proved and optimal and not (self.missing and not self.peers),
            r2=min(float(explained) / spread**2, 1.0) if spread else 0.0,
            rows=rows,
            rounds=self.rounds,
            fetched=self.fetched,
            missing=tuple(self.missing),
            note=self._note(proved, optimal, cut_short),
        )

    def _doubtful(self) -> dict[str, Peer]:
        """Solve on the held columns, and give the shards that may still have a violator."""
        spread = rms(self.target.centred)
        if self._stale:
            k, alpha = self._size
            self.residual = self.held.working.solve(
                self.held.penalty, k, alpha or FAINTEST * spread
            )
            self._stale = False
        return {
            name: peer
            for name, peer in self.peers.items()
            if spread and not peer.proves(self.residual, self.alpha)
        }

    def _note(self, proved: bool, optimal: bool, cut_short: bool) -> str | None:
        k, alpha = self._size
        count = np.count_nonzero(self.held.penalty.norms(self.held.working.solution.weights))
        kind = "groups" if self.held.penalty.grouped else "channels"
        if not self.target.centred.any():
            return "The target is constant, so there is nothing to explain."
        if self.missing and not self.peers:
            return "No shard answered."
        if not proved and cut_short:
            return "Time ran out before the selection was proved."
        if not proved and self.options.mode == "one-shot":
            return "One-shot mode does not check the channels that the shards left out."
        if not proved:
            return f"The selection was not proved within the limit of {MAX_HELD} candidates."
        if not optimal:
            return "The channels are too nearly dependent for float64 to prove this selection."
        if k is not None and count < k:
            return too_few(int(count), k, kind)
        if k is None and self.alpha > alpha:
            return f"Alpha was raised to {self.alpha:.3g}, below which only round-off is fitted."
        if not count:
            return f"No channel correlates with the target enough for an alpha of {alpha:.3g}."
        return None
