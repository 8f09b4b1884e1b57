"""Selection on a table whose columns are cut into shards: the rounds, as a fleet runs them."""

from operator import methodcaller
from typing import Any

import numpy as np

from foglasso.library.inputs import cut
from foglasso.library.path import trace
from foglasso.library.pieces import Carrier, Crew, Recipe, in_process
from foglasso.library.problem import Problem
from foglasso.library.products import spread_lars
from foglasso.library.result import Result
from foglasso.rounds.drive import drive
from foglasso.rounds.held import Column
from foglasso.rounds.search import Search
from foglasso.selecting import run
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.standardise import InfiniteColumn


def by_columns(
    problem: Problem,
    table: Any,
    target: Floats,
    labels: tuple[Any, ...] | None,
    shards: int,
    client: Any = None,
    *,
    products: bool = False,
) -> Result:
    """Run the rounds here, or on the workers of `client`.

    With `products`, one LARS over all the shards finds the columns, and the rounds only prove it.
    """
    parts = {str(at): part for at, part in enumerate(cut(problem.width, shards, problem.groups))}
    widths = {name: len(part) for name, part in parts.items()}
    crew = _crew({name: _recipe(problem, table, part) for name, part in parts.items()}, client)
    carry = Carrier(crew)

    def place(column: Column) -> int:
        return int(parts[column[0]][column[1]])

    try:
        entered = spread_lars(problem, target, parts, crew) if products else None
        found = drive(run(target, widths, problem.options, metered=False, warm=entered), carry)
    except InfiniteColumn:
        firsts = crew(dict.fromkeys(parts, methodcaller("infinite"))).items()
        raise problem.infinite(
            min(place(first) for first in firsts if first[1] is not None)
        ) from None
    path = None
    if problem.path:
        search = Search(target, widths, problem.options, metered=False)
        path = drive(trace(search, found.columns, found.alpha, place), carry)

    indices = np.array([place(column) for column in found.columns], np.intp)
    return Result(
        indices=indices,
        names=problem.names and tuple(problem.names[index] for index in indices),
        weights=found.weights,
        coef=found.coef,
        intercept=found.intercept,
        alpha=found.alpha,
        certified=found.certified,
        shortlist_certified=found.shortlist_certified,
        r2=found.r2,
        note=found.note,
        classes=labels,
        twins=np.array([place(column) for column in found.twins], np.intp),
        rows=found.rows,
        width=problem.width,
        split="products" if products else "columns",
        shards=len(parts),
        rounds=found.rounds,
        fetched=found.fetched,
        means=found.means,
        path=path,
    )


def _recipe(problem: Problem, table: Any, part: Indices) -> Recipe:
    """These columns of the table, as a view where they lie side by side, with their terms."""
    start, stop = int(part[0]), int(part[-1]) + 1
    columns = slice(start, stop) if stop - start == len(part) else part
    return (
        table if len(part) == problem.width else table[:, columns],
        None if problem.costs is None else problem.costs[columns],
        None if problem.groups is None else problem.groups[columns],
    )


def _crew(recipes: dict[str, Recipe], client: Any) -> Crew:
    if client is None:
        return in_process(recipes)
    from foglasso.library.cluster import Cluster

    return Cluster(client, recipes)
