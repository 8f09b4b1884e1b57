"""What is asked of a table, checked once, whichever way the work is then divided."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from foglasso.errors import InputError
from foglasso.library.inputs import as_groups
from foglasso.library.named import in_column_order
from foglasso.rounds.options import Options
from foglasso.rounds.shard import checked_costs
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.penalty import Penalty


@dataclass(frozen=True)
class Problem:
    """The table's shape and names, and the terms of the selection."""

    rows: int
    width: int
    names: tuple[str, ...] | None
    options: Options
    groups: Indices | None
    costs: Floats | None
    path: bool

    @classmethod
    def checked(
        cls,
        shape: tuple[int, ...],
        names: tuple[str, ...] | None,
        *,
        groups: ArrayLike | None = None,
        costs: ArrayLike | None = None,
        path: bool = False,
        **options: Any,
    ) -> "Problem":
        """From the arguments of `select`, or an `InputError` that names the first bad one."""
        rows, width = shape
        terms = Options.checked(**options)
        groups = in_column_order(groups, names, width, "groups", default=object)
        costs = in_column_order(costs, names, width, "costs", default=lambda: 1.0)
        numbers = None if groups is None else as_groups(groups, width)
        prices = None if costs is None else checked_costs(costs, width)
        choices = width if numbers is None else int(numbers.max()) + 1
        if terms.k is not None and terms.k > choices:
            kind = "columns" if numbers is None else "groups"
            raise InputError(f"k is {terms.k}, but there are only {choices} {kind} to choose from")
        return cls(rows, width, names, terms, numbers, prices, path)

    @property
    def automatic(self) -> bool:
        """Whether k is to be chosen."""
        return self.options.k is None and self.options.alpha is None

    @property
    def penalty(self) -> Penalty:
        costs = np.ones(self.width) if self.costs is None else self.costs
        return Penalty(costs, self.groups, self.options.l1_ratio)

    def infinite(self, column: int) -> InputError:
        """The error for a column that holds an infinity."""
        name = column if self.names is None else repr(self.names[column])
        return InputError(f"column {name} of X holds an infinity; use NaN for missing")
