"""Reads the records of one layout on one topic, with as few Python steps as can be."""

import struct
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from . import skips
from .layout import Layout, is_scalar
from .limits import MAX_NAME_CHARS
from .names import Namer, label
from .rules import Path
from .values import as_number

_Picker = Callable[[list[Any]], Sequence[Any]]
_View = tuple[tuple[str, ...], _Picker, struct.Struct, tuple[tuple[str, int], ...]]
"""Channels' names, the picker of their cells, as many doubles, and the skips by reason."""

_NUMBERS = (float, int, bool)


class Shape:
    """A layout, with the names that it has produced."""

    __slots__ = ("_irregular", "_namer", "_views", "identified", "layout")

    def __init__(self, layout: Layout, namer: Namer, identified: bool) -> None:
        self.layout = layout
        self.identified = identified
        """Whether the identity goes into the names."""
        self._namer = namer
        self._irregular: Sequence[int] = ()
        """The cells that held a string or null last time. The rest are expected to be numbers."""
        self._views: dict[tuple[Path, tuple[int, ...]], _View] = {}

    def labels(self, cells: list[Any]) -> Path:
        """What the record says of its device, as a part of a name."""
        identity = self.layout.identity
        labels = [label(key, cells[at]) for _, key, at in identity if cells[at] is not None]
        return (".".join(labels)[: MAX_NAME_CHARS + 1],) if labels else ()

    def read(
        self, cells: list[Any], above: Path
    ) -> tuple[tuple[str, ...], tuple[float, ...]] | None:
        """Names and values, or None if a field has turned into a container."""
        skipped = self._namer.memory.skipped
        texts: tuple[int, ...] = ()
        failures = 0
        numbers = cells
        if self._irregular:
            numbers, found = cells.copy(), []
            for cell in self._irregular:
                numbers[cell] = number = as_number(cells[cell])
                if number is None:
                    found.append(cell)
                elif number != number:
                    failures += 1
            texts = tuple(found)
        names, pick, doubles, others = self._views.get((above, texts)) or self._view(above, texts)
        try:
            # Packing checks that each cell is a number, and makes it a float, all in C.
            values = doubles.unpack(doubles.pack(*pick(numbers)))
        except struct.error:
            return self._reread(cells, above)
        for reason, count in others:
            skipped[reason] += count
        if failures:
            skipped[skips.FAILED_READ] += failures
        return names, values

    def _reread(
        self, cells: list[Any], above: Path
    ) -> tuple[tuple[str, ...], tuple[float, ...]] | None:
        irregular = [cell for cell in self.layout.fields if type(cells[cell]) not in _NUMBERS]
        if not all(is_scalar(cells[cell]) for cell in irregular):
            return None
        self._irregular = irregular
        return self.read(cells, above)

    def _view(self, above: Path, texts: tuple[int, ...]) -> _View:
        fields = self.layout.fields
        skipped = Counter(self.layout.skipped)
        without = set(texts)
        kept: dict[str, int] = {}
        for cell, name in zip(fields, self._namer.names(above, [*fields.values()]), strict=True):
            if reason := skips.TEXT if cell in without else self._namer.refusal(name):
                skipped[reason] += 1
            else:
                kept[name] = cell
        self._namer.memory.spend(500 + 40 * len(texts), (*kept, *above))
        view = tuple(kept), _picker([*kept.values()]), _doubles(len(kept)), tuple(skipped.items())
        self._views[above, texts] = view
        return view


def _picker(cells: list[int]) -> _Picker:
    """A slice is quicker, and unlike `itemgetter(cell)` it gives a sequence for one cell too."""
    start, stop = (cells[0], cells[-1] + 1) if cells else (0, 0)
    if cells == list(range(start, stop)):
        return itemgetter(slice(start, stop))
    return itemgetter(*cells)


@lru_cache(maxsize=256)
def _doubles(count: int) -> struct.Struct:
    return struct.Struct(f"{count}d")
