"""The columns that the coordinator holds, from all shards, and the problem on them."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from foglasso.rounds.protocol import Reply
from foglasso.solver.arrays import Floats, Mask
from foglasso.solver.penalty import Penalty
from foglasso.solver.standardise import standardise
from foglasso.solver.working_set import WorkingSet

Column: TypeAlias = tuple[str, int]
"""A shard's name, and an index among its columns."""


class Held:
    """Raw columns, and the working set that their rows with a target make."""

    def __init__(self, target: Floats, present: Mask | None, l1_ratio: float) -> None:
        self.working = WorkingSet(target)
        self.columns: list[Column] = []
        self.raw: list[Floats] = []
        self.means = np.empty(0)
        self.scales = np.empty(0)
        self.penalty = Penalty(np.empty(0), None, l1_ratio)
        self._present = present
        self._groups: list[Column] = []
        self._costs: list[float] = []

    def add(self, arrivals: Sequence[tuple[str, Reply, Floats]]) -> None:
        """Take in, for each shard's reply, the raw columns that it kept or fetched."""
        for shard, reply, block in arrivals:
            indices = reply.kept + reply.fetched
            columns = [(shard, index) for index in indices]
            self.columns += columns
            self._groups += [(shard, first) for first in reply.groups] or columns
            self._costs += reply.costs or [1.0] * len(indices)
            self.raw += list(block)
        blocks = [block for _, _, block in arrivals]
        raw = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
        values, means, scales = standardise(raw if self._present is None else raw[:, self._present])
        self.working.add(values)
        self.means = np.concatenate([self.means, means])
        self.scales = np.concatenate([self.scales, scales])
        self._price()

    def move_to(self, working: WorkingSet) -> None:
        """Put the held columns in an empty working set, which replaces the present one."""
        if self.raw:
            raw = np.array(self.raw)
            working.add(standardise(raw if self._present is None else raw[:, self._present]).values)
        self.working = working

    def drop(self, shard: str) -> None:
        """Forget a shard's columns."""
        stay = [place for place, (name, _) in enumerate(self.columns) if name != shard]
        self.columns = [self.columns[place] for place in stay]
        self.raw = [self.raw[place] for place in stay]
        self._groups = [self._groups[place] for place in stay]
        self._costs = [self._costs[place] for place in stay]
        self.means, self.scales = self.means[stay], self.scales[stay]
        self.working.keep(np.array(stay, np.intp))
        self._price()

    def _price(self) -> None:
        groups = None
        if self._groups != self.columns:
            numbers: dict[Column, int] = {}
            groups = np.array([numbers.setdefault(group, len(numbers)) for group in self._groups])
        self.penalty = Penalty(np.array(self._costs), groups, self.penalty.l1_ratio)
