"""What a coordinator asks of a shard, and what the shard answers.

Within one selection, both sides keep the same *vector*, an approximation of the residual, and
the same set of *held* columns. A request carries only what changes them.
"""

from typing import Literal, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict

COSTS = (1e-6, 1e6)  # A wider range than this would cost the certificate its digits.
MAX_TARGETS = 256  # Each class adds a vector as long as the table; more is likely a mistake.
DIGEST_BYTES = 8  # Digests guard against accidents, not forgery: a peer can lie about its data.
COPIES = 48  # Of the target in a probe: itself, then decoys. More would hardly sharpen the test.

Levels: TypeAlias = Literal["pieces", "sorted"]


class Part(BaseModel):
    """A frozen message, or a piece of one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", arbitrary_types_allowed=True, allow_inf_nan=False
    )


class Opening(Part):
    """The terms of a selection, sent once. They make the shard forget any earlier one."""

    metered: bool = False
    """Bytes are dear: pick with care, by a local Lasso, and sign each reply with a receipt."""
    selection: int = 0
    absent: bytes = b""
    """One bit for each row, set where there is no target. Empty when every row has one."""
    l1_ratio: float = 1.0


class Probe(Part):
    """The views in which to correlate the columns with the vector, and with decoys of it."""

    levels: Levels | None = None
    """View the values themselves. Decoys reshuffle pieces, or every row of a sorted table."""
    spans: tuple[int, ...] = ()
    """View the changes over each of these numbers of rows. Decoys are circular shifts."""

    @property
    def views(self) -> int:
        return bool(self.levels) + len(self.spans)


class Request(Part):
    """Move the vector to `carry * vector + step * steps`, hold columns, then pick."""

    turn: int = 0
    """How many requests this shard has answered since the opening."""
    fetch: tuple[int, ...] = ()
    steps: np.ndarray | None = None
    """(targets, rows that have a target): small integers, or float64 for an exact vector."""
    step: float = 1.0
    carry: float = 0.0
    threshold: float = 0.0
    """Only columns that score above this may be picked."""
    picks: int = 0
    """The most columns, or groups, to pick."""
    opening: Opening = Opening()
    """Read on turn 0 only."""
    offers: tuple[int, ...] = ()
    """Columns that the coordinator believes it already has."""
    digests: bytes = b""
    """The digest of each offered column, end to end."""
    ship: bool = False
    """Send the picked columns at once, with some runners-up if there is room among the picks."""
    thorough: bool = False
    """Pick exactly the shard's own Lasso of the vector, as the one-shot algorithm does."""
    probe: Probe | None = None


class Reply(Part):
    """A shard's picks under the present vector, and the columns that it was asked for."""

    turn: int = 0
    receipt: bytes = b""
    """A digest of the selection's id, the turn, the rows, the vector and the held raw columns."""
    best: float = 0.0
    """The highest score among the columns that are not held, nor in this reply; -1 for none."""
    picks: tuple[int, ...] = ()
    """Columns that are not held, best first. A group goes by its first column."""
    scores: tuple[float, ...] = ()
    crowd: int = 0
    """How many columns, or groups, score above the threshold."""
    fetched: tuple[int, ...] = ()
    columns: np.ndarray | None = None
    """(len(fetched), all rows): raw values, with NaN where one is missing."""
    kept: tuple[int, ...] = ()
    """The offered columns that are up to date and may be selected."""
    costs: tuple[float, ...] = ()
    """The cost of each column of `kept + fetched`. Empty when all are 1."""
    groups: tuple[int, ...] = ()
    """The first column of the group of each of `kept + fetched`. Empty without groups."""
    cheapest: float = 1.0
    """The lowest cost on the shard, which bounds how far rounding can move a score."""
    peaks: np.ndarray | None = None
    """For a probe, (views, `COPIES`) whole numbers: the best correlation with each copy."""
