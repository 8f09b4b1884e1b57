"""The one JSON walk. It notes where things are, so that each shape of record is walked only once.

A record is flattened to a list of *cells*: its own values, then those of each container that
matters. A layout says which cells hold the readings, the time and the identity.
"""

from collections.abc import Callable, Hashable
from typing import Any

from . import skips
from .conventions import TEXT_LABEL_FIELDS
from .limits import MAX_DEPTH, MAX_NAME_CHARS
from .policy import Policy
from .rules import Path
from .values import is_text
from .vendors import BATCH_WRAPPER


class Layout:
    """Where the parts of one shape of record are."""

    __slots__ = (
        *("batches", "checks", "containers", "fields", "form", "identity"),
        *("size", "skipped", "time", "_policy"),
    )

    def __init__(self, record: Any, policy: Policy, depth: int) -> None:
        self.form = policy.form(record if type(record) is dict else {}, depth)
        self.size = 0
        self.containers: list[tuple[int, tuple[str, ...] | int]] = []
        """The cell of each inner container, with an object's keys or an array's length."""
        self.checks: list[tuple[int, Callable[[Any], bool]]] = []
        """What else must hold of a cell for a record to have this shape."""
        self.fields: dict[int, Path] = {}
        self.batches: list[tuple[int, Path, int]] = []
        """The cell of each list of records, its path, and the depth of its items."""
        self.time: int | None = None
        self.identity: list[tuple[int, str, int]] = []
        """The rank, key and cell of each field that names the device, in order."""
        self.skipped: dict[str, int] = {}
        self._policy = policy
        self._walk(record, "", None if self.form.root else (), depth, verbatim=False)
        self.identity.sort()

    def signature(self) -> Hashable:
        """Equal for two layouts that read every record alike."""
        structure = tuple(self.containers), tuple(self.checks), tuple(self.batches)
        meaning = self.time, tuple(self.identity), tuple(self.fields.items())
        return self.form, structure, meaning, tuple(self.skipped.items())

    def flatten(self, record: Any) -> list[Any] | None:
        """The cells of a record with the same top-level keys, or None if it differs within."""
        cells = [*record.values()] if type(record) is dict else [*record]
        for cell, keys in self.containers:
            node = cells[cell]
            if type(node) is dict and tuple(node) == keys:
                cells += node.values()
            elif type(node) is list and len(node) == keys:
                cells += node
            else:
                return None
        for cell, holds in self.checks:
            if not holds(cells[cell]):
                return None
        return cells

    def _walk(self, node: Any, above: str, path: Path | None, depth: int, verbatim: bool) -> None:
        """`above` leads here from the record's top, and `path` from the root, once inside it."""
        if depth >= MAX_DEPTH:
            raise skips.Skip(skips.TOO_DEEP)
        form = self.form
        start, self.size = self.size, self.size + len(node)
        items = node.items() if type(node) is dict else ((str(i), v) for i, v in enumerate(node))
        for cell, (key, child) in enumerate(items, start):
            field = above + key
            if len(field) > MAX_NAME_CHARS:
                self._skip(skips.NAME_TOO_LONG)
            elif field == form.time:
                self.time = cell
            elif form.identity and self._identifies(cell, child, above, key):
                pass
            elif field == form.root:
                self._enter(cell, child, field, (), depth, verbatim)
            elif field == form.wrapper and path is not None and type(child) is dict:
                clash = any(other in child for other in node if other not in (key, form.time))
                self._enter(cell, child, field, (key,) if clash else (), depth, verbatim=True)
            elif path is None:
                self._pass_by(cell, child, field, depth, skips.HOUSEKEEPING)
            elif verbatim or not (
                why := self._policy.reason_to_skip(field, key, child, form.vendors)
            ):
                self._enter(cell, child, field, (*path, key), depth, verbatim)
            else:
                self._pass_by(cell, child, field, depth, why)

    def _identifies(self, cell: int, node: Any, above: str, key: str) -> bool:
        """Notes the cell if it is an identity field, or lies directly in one, as tags do."""
        for rank, field in enumerate(self.form.identity):
            if field in (above + key, above[:-1]):
                if is_container(node):
                    self.checks.append((cell, is_container))
                    return False
                self.identity.append((rank, key, cell))
                guessed = field in TEXT_LABEL_FIELDS and self.form.guessed
                self.checks.append((cell, is_text if guessed else is_scalar))
                return True
        return False

    def _enter(
        self, cell: int, node: Any, field: str, path: Path | None, depth: int, verbatim: bool
    ) -> None:
        if is_scalar(node):
            assert path is not None
            self.fields[cell] = path
        elif path is not None and self._policy.is_batch(node):
            self.batches.append((cell, () if path == (BATCH_WRAPPER,) else path, depth + 2))
            self.checks.append((cell, self._policy.is_batch))
        else:
            self.containers.append((cell, tuple(node) if type(node) is dict else len(node)))
            self._walk(node, field + ".", path, depth + 1, verbatim)

    def _pass_by(self, cell: int, node: Any, field: str, depth: int, reason: str) -> None:
        """Skips a field, but looks inside it if that is the way to the root, time or identity."""
        goals = (self.form.root, self.form.time, *self.form.identity)
        if not any(goal and f"{goal}.".startswith(f"{field}.") for goal in goals):
            self._skip(reason)
        elif is_scalar(node):
            self._skip(reason)
            self.checks.append((cell, is_scalar))
        else:
            self._enter(cell, node, field, None, depth, verbatim=False)

    def _skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


def is_container(node: object) -> bool:
    return not is_scalar(node)


def is_scalar(node: object) -> bool:
    return type(node) is not dict and type(node) is not list
