"""Shards of a caller's table, and the crew that keeps them: this process, or Dask's workers."""

from collections.abc import Callable, Mapping, Sequence
from operator import methodcaller
from typing import Any, Protocol

import numpy as np

from foglasso.library.inputs import as_table, first_infinite
from foglasso.rounds.protocol import Reply, Request
from foglasso.rounds.shard import Shard
from foglasso.solver.arrays import Floats, Indices, Mask
from foglasso.solver.table import Table


class Piece:
    """One shard's columns, and what has been worked out about them. Only the columns travel."""

    def __init__(self, table: Any, costs: Floats | None, groups: Indices | None) -> None:
        self._data = as_table(table).astype(np.float64, copy=False)
        self._costs, self._groups = costs, groups
        self._shard = Shard(self._data, costs=costs, groups=groups)
        self._table: Table | None = None
        self._answered = 0

    def answer(self, requests: Sequence[Request], number: int) -> Reply | None:
        """The reply to the last request, which is the shard's `number`th. None if some are lost."""
        if requests[0].turn and self._answered != number - len(requests):
            return None
        replies = [self._shard.answer(request) for request in requests]
        self._answered = number
        return replies[-1]

    def correlate(self, present: Mask | None, vector: Floats) -> Floats:
        """The products of a vector with the standardised columns."""
        self._table = self._table or Table(self._data, present, cache=True)
        products: Floats = self._table.correlate(vector[None])[0]
        return products

    def column(self, index: int) -> Floats:
        """One column's raw values."""
        chosen = self._data[:, [index]]
        return np.ravel(chosen if isinstance(chosen, np.ndarray) else chosen.toarray())

    def infinite(self) -> int | None:
        """The first column that holds an infinity."""
        return first_infinite(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Piece, (self._data, self._costs, self._groups)

    def __sizeof__(self) -> int:
        """Dask weighs this before it moves a piece, or spills it to disk."""
        dense = isinstance(self._data, np.ndarray)
        return int(self._data.nbytes if dense else 12 * self._data.nnz)


Call = Callable[[Piece], Any]
Recipe = tuple[Any, Floats | None, Indices | None]
"""The arguments of a `Piece`."""


class Crew(Protocol):
    """Keeps named pieces, and makes one call on each of some of them."""

    def __call__(self, calls: Mapping[str, Call]) -> dict[str, Any]: ...


def in_process(recipes: Mapping[str, Recipe]) -> Crew:
    """A crew that takes the pieces in turn."""
    pieces = {name: Piece(*recipe) for name, recipe in recipes.items()}
    return lambda calls: {name: call(pieces[name]) for name, call in calls.items()}


class Carrier:
    """Carries the rounds to a crew. A piece that was rebuilt is told again what it has missed."""

    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._since_opening: dict[str, list[Request]] = {}
        self._numbers: dict[str, int] = {}

    def __call__(self, requests: dict[str, Request]) -> dict[str, Reply]:
        for name, request in requests.items():
            earlier = self._since_opening[name] if request.turn else []
            self._since_opening[name] = [*earlier, request]
            self._numbers[name] = self._numbers.get(name, 0) + 1
        replies = self._ask({name: [request] for name, request in requests.items()})
        forgotten = [name for name, reply in replies.items() if reply is None]
        return replies | self._ask({name: self._since_opening[name] for name in forgotten})

    def _ask(self, requests: dict[str, list[Request]]) -> dict[str, Any]:
        calls = {
            name: methodcaller("answer", asked, self._numbers[name])
            for name, asked in requests.items()
        }
        return self._crew(calls) if calls else {}
