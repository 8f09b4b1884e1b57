"""The rounds: how a coordinator and its shards reach the Lasso of all their columns."""

from foglasso.rounds.search import OutOfTime, Rounds
from foglasso.rounds.selection import Selection

__all__ = ["OutOfTime", "Rounds", "Selection"]
