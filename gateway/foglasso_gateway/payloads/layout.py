"""The one JSON walk. It notes where things are, so that a shape of record is walked only once.

A record is flattened to a list of *cells*: itself, then the children of each container that
matters. A layout says which cells hold readings, the time and the identity.
"""

from collections import Counter
from typing import Any

from . import skips
from .limits import MAX_DEPTH, MAX_FIELDS, MAX_NAME_CHARS
from .policy import Policy
from .rules import Path
from .vendors import LABEL_FIELDS, TIME_FIELDS

_RECORD_KEYS = frozenset(TIME_FIELDS + LABEL_FIELDS)


def is_batch(node: Any) -> bool:
    """Whether this is a list of records, which say when or what, and not a plain array."""
    return (
        type(node) is list
        and bool(node)
        and type(node[0]) is dict
        and not _RECORD_KEYS.isdisjoint(node[0])
    )


class Layout:
    """Where the parts of one shape of record are."""

    def __init__(self, record: Any, policy: Policy, depth: int) -> None:
        self.zone = policy.zone
        self.containers: list[tuple[int, tuple[str, ...] | int]] = []
        """The cell of each inner container, with an object's keys or an array's length."""
        self.fields: dict[int, Path] = {}
        self.batches: dict[int, Path] = {}
        self.time: int | None = None
        self.identity: list[tuple[int, str]] = []
        """The cells that name the device, each with the text that goes before its value."""
        self.size = 1
        self._policy = policy
        self._depth = depth
        self._identity: list[tuple[int, str, int]] = []
        self._skipped: skips.Tally = Counter()
        self._walk(record, "", () if policy.root is None else None, depth)
        self.identity = [(cell, label) for _, label, cell in sorted(self._identity)]
        self.skipped = tuple(self._skipped.items())

    def _walk(self, node: Any, above: str, path: Path | None, depth: int) -> None:
        """`above` leads here from the record's top, and `path` from the root, once inside it."""
        if depth >= MAX_DEPTH:
            raise skips.Skip(skips.TOO_DEEP)
        start, self.size = self.size, self.size + len(node)
        if self.size > MAX_FIELDS:
            raise skips.Skip(skips.TOO_MANY_FIELDS)
        policy = self._policy
        items = node.items() if type(node) is dict else ((str(i), v) for i, v in enumerate(node))
        for cell, (key, child) in enumerate(items, start):
            field = above + key
            inner = None if path is None else (*path, key)
            nested = type(child) in (dict, list)
            if len(field) > MAX_NAME_CHARS:
                self._skipped[skips.NAME_TOO_LONG] += 1
            elif field == policy.time and not nested:
                self.time = cell
            elif field in policy.identity and not nested:
                self._identity.append((policy.identity.index(field), "", cell))
            elif above[:-1] in policy.identity and not nested:
                self._identity.append((policy.identity.index(above[:-1]), key + "=", cell))
            elif field == policy.root:
                self._enter(cell, child, field, (), depth)
            elif inner is not None and not (reason := policy.reason_to_skip(field, key)):
                self._enter(cell, child, field, inner, depth)
            elif nested and self._leads_somewhere(field):
                self._enter(cell, child, field, None, depth)
            else:
                self._skipped[skips.HOUSEKEEPING if inner is None else reason or ""] += 1

    def _enter(self, cell: int, node: Any, field: str, path: Path | None, depth: int) -> None:
        if path is not None and is_batch(node):
            self.batches[cell] = path
        elif type(node) in (dict, list):
            self.containers.append((cell, tuple(node) if type(node) is dict else len(node)))
            self._walk(node, field + ".", path, depth + 1)
        elif path is not None:
            self.fields[cell] = path

    def _leads_somewhere(self, field: str) -> bool:
        goals = (self._policy.root, self._policy.time, *self._policy.identity)
        return any(goal and (goal + ".").startswith(field + ".") for goal in goals)
