"""What `select` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foglasso.errors import InputError
from foglasso.library.inputs import as_table, names_of
from foglasso.library.named import places
from foglasso.library.path import Path
from foglasso.library.planning import Split
from foglasso.solver.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class Result:
    """The selected columns, by falling weight, and the model on them.

    With one target or two classes, `weights` and `coef` have one number for each selected column,
    and a positive one points to `classes[1]`. Otherwise they are (columns, targets or classes).
    """

    indices: Indices
    names: tuple[str, ...] | None
    """The selected columns' names, if the table had names."""
    weights: Floats
    """The penalised weights, on standardised columns."""
    coef: Floats
    intercept: float | Floats
    """`coef` and `intercept` predict the target from raw values."""
    alpha: float
    certified: bool
    """Whether the optimality conditions were proved on every column."""
    r2: float
    """Of `coef` and `intercept`, on the rows that they were fitted to."""
    note: str | None
    classes: tuple[Any, ...] | None
    """The class labels, in order of first appearance."""
    twins: Indices
    """The selected columns that merely repeat the target."""
    rows: int
    """How many rows had a target."""
    width: int
    """How many columns there were to choose from."""
    split: Split
    """How the work was divided."""
    shards: int
    rounds: int
    fetched: int
    """How many columns the final problem had: the union, in one-shot mode."""
    means: Floats = field(repr=False)
    """What stands in for a missing cell of each selected column."""
    shortlist_certified: bool | None = None
    """In mode "pruned", whether the Lasso that it pruned was certified."""
    path: Path | None = field(default=None, repr=False)
    """The solutions at higher alphas, if they were asked for."""

    def predict(self, X: Any) -> Any:
        """The target, or the class, for each row of a table with all the original columns.

        Where both tables have names, the selected columns are enough, in any order.
        """
        table, names = as_table(X), names_of(X)
        if names and self.names is not None and len(set(names)) == len(names):
            chosen = table[:, places(self.names, names, "the prediction")]
        elif table.shape[1] == self.width:
            chosen = table[:, self.indices]
        else:
            raise InputError(f"X has {table.shape[1]} columns, but the selection had {self.width}")
        chosen = chosen if isinstance(chosen, np.ndarray) else chosen.toarray()
        fitted = np.where(np.isnan(chosen), self.means, chosen) @ self.coef + self.intercept
        if self.classes is None:
            return fitted
        codes = (fitted > 0.5).astype(np.intp) if fitted.ndim == 1 else fitted.argmax(axis=1)
        return np.array(self.classes)[codes]
