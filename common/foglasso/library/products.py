"""The paper's distributed Lasso: one LARS here, with its matrix products made by the crew."""

from collections.abc import Mapping
from operator import methodcaller

import numpy as np

from foglasso.errors import InputError
from foglasso.library.pieces import Crew
from foglasso.library.problem import Problem
from foglasso.rounds.search import Store
from foglasso.rounds.target import Target
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.lars import lars, stop_at
from foglasso.solver.solve import is_straight
from foglasso.solver.standardise import standardise


def spread_lars(problem: Problem, y: Floats, parts: Mapping[str, Indices], crew: Crew) -> Store:
    """Follow the path over all the columns, and return the raw ones that entered it.

    Each column that enters costs two round trips: one to fetch it, one for its products.
    """
    options, (centred, _, present) = problem.options, Target.of(y)
    if not is_straight(centred, problem.penalty) or problem.automatic or options.mode != "exact":
        raise InputError(
            "split 'products' is one plain LARS: it needs k or alpha, mode 'exact', "
            "one target or two classes, and neither groups nor an l1_ratio"
        )
    costs = problem.penalty.costs
    homes = [(name, index) for name, part in parts.items() for index in range(len(part))]
    entered: Store = {name: {} for name in parts}

    def products(vector: Floats) -> Floats:
        heard = crew(dict.fromkeys(parts, methodcaller("correlate", present, vector)))
        joined: Floats = np.concatenate([heard[name] for name in parts])
        return joined / costs

    def gram_row(column: int) -> Floats:
        name, index = homes[column]
        raw = entered[name][index] = crew({name: methodcaller("column", index)})[name]
        values = standardise((raw if present is None else raw[present])[None]).values
        return products(values[0] / costs[column])

    stop_at(lars(products(centred[0]), gram_row, options.alpha or 0.0), options.k)
    return entered
