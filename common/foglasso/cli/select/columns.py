"""What the flags say about a file's columns: which take part, at what cost, in which groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foglasso.cli.select.settings import SelectSettings
from foglasso.errors import InputError, closest
from foglasso.library.targets import HIGHEST_CODE, are_codes
from foglasso.patterns import costs_of, matcher
from foglasso.solver.arrays import Floats, Indices
from foglasso.tables import Chunks, Table
from foglasso.tables.names import listing

FEW_VALUES = 30  # A target with no more whole values than this may be classes after all.


@dataclass(frozen=True)
class Candidates:
    """The channels that may be selected."""

    places: Indices | slice
    names: tuple[str, ...]
    costs: Floats | None
    groups: list[str] | None
    left_out: dict[str, str]

    @classmethod
    def of(cls, table: Table, settings: SelectSettings) -> "Candidates":
        """A pattern that fits no column of the file is refused, as the slip that it likely is."""
        known = [*table.names, *table.left_out, table.target_name or ""]
        priced = [pattern for pattern, _ in settings.cost]
        for flag, patterns in (
            ("exclude", settings.exclude),
            ("cost", priced),
            ("group", settings.group),
        ):
            for pattern in patterns:
                if not any(map(matcher([pattern]), known)):
                    hint = listing(closest(pattern, known))
                    raise InputError(f"--{flag} {pattern!r} fits no column; the closest are {hint}")
        barred = matcher(settings.exclude)
        excluded = {name: "excluded" for name in table.names if barred(name)}
        places = np.flatnonzero([name not in excluded for name in table.names])
        names = tuple(table.names[place] for place in places)
        left_out = table.left_out | excluded
        if not names:
            reasons = listing(f"{name}: {why}" for name, why in left_out.items())
            raise InputError(f"{table.source}: no column is left to choose from ({reasons})")
        costs = np.array(costs_of(names, settings.cost)) if settings.cost else None
        groups = _groups(names, settings)
        return cls(places if excluded else slice(None), names, costs, groups, left_out)


def judge_target(chunks: Chunks, settings: SelectSettings) -> tuple[bool, list[str]]:
    """Whether the target holds classes, and a note wherever that was a guess."""
    assert chunks.head.target is not None
    if chunks.head.target.dtype == object:
        if settings.target_as == "numbers":
            raise InputError(f"the target {chunks.head.target_name!r} holds text, not numbers")
        return True, []
    if settings.target_as:
        return settings.target_as == "classes", []
    distinct, rows = np.empty(0), 0
    for values in chunks.targets():
        values = values[~np.isnan(values)]
        if (values != np.floor(values)).any():
            return False, []
        distinct, rows = np.union1d(distinct, values), rows + len(values)
        if len(distinct) > max(FEW_VALUES, HIGHEST_CODE + 1):
            return False, []
    if len(distinct) < 3:
        return False, []
    classes = are_codes(distinct, rows)
    taken, other = ("classes", "numbers") if classes else ("numbers", "classes")
    return classes, [
        f"Took the target's {len(distinct)} whole values for {taken}; "
        f"--target-as {other} says otherwise."
    ]


def _groups(names: Sequence[str], settings: SelectSettings) -> list[str] | None:
    """Each column's group, named by the last pattern that fits it, or by its stem, or itself."""
    mark, groups = settings.group_by, list(names)
    if mark:
        if not any(mark in name for name in names):
            raise InputError(f"--group-by: no column's name holds {mark!r}")
        groups = [f"{name.rpartition(mark)[0]}{mark}*" if mark in name else name for name in names]
    for pattern in settings.group:
        fits = matcher([pattern])
        groups = [pattern if fits(name) else old for name, old in zip(names, groups, strict=True)]
    return groups if mark or settings.group else None
