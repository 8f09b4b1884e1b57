"""The JSON of one topic, as samples: finds each record's shape, and learns the new ones."""

from typing import Any

from . import skips
from .events import Sample, by_stamp, readings_of
from .layout import Layout
from .limits import MAX_SHAPES
from .memory import remember
from .names import Namer
from .rules import Path
from .senml import is_senml, read_senml
from .shape import Shape
from .stamps import parse_stamp


class Documents:
    """Reads one topic's JSON messages."""

    __slots__ = ("_first_labels", "_namer", "_shapes")

    def __init__(self, namer: Namer) -> None:
        self._namer = namer
        self._shapes: dict[tuple[int, object], list[Shape]] = {}
        """By a record's depth, and its keys or its length."""
        self._first_labels: dict[tuple[str, ...], Path] = {}

    def read(self, document: Any, now: float) -> list[Sample]:
        samples: list[Sample] = []
        if not document:
            raise skips.Skip(skips.EMPTY)
        if type(document) is dict:
            self._read_record(document, 0, (), None, now, samples)
        elif is_senml(document):
            return by_stamp(read_senml(document, self._namer, now))
        elif self._namer.policy.is_batch(document):
            self._read_batch(document, 1, (), None, now, samples)
        else:
            self._read_record(document, 0, (), None, now, samples)
        if len(samples) > 1 and len({sample[0] for sample in samples}) < len(samples):
            return by_stamp(readings_of(samples))
        return samples

    def _read_batch(
        self,
        items: Any,
        depth: int,
        above: Path,
        stamp: float | None,
        now: float,
        into: list[Sample],
    ) -> None:
        for item in items:
            if type(item) is dict:
                self._read_record(item, depth, above, stamp, now, into)
            else:
                self._namer.memory.skipped[skips.MALFORMED] += 1

    def _read_record(
        self,
        record: Any,
        depth: int,
        above: Path,
        stamp: float | None,
        now: float,
        into: list[Sample],
    ) -> None:
        """`above` starts the names, and `stamp` serves unless the record has a time field."""
        key = depth, tuple(record) if type(record) is dict else len(record)
        for shape in self._shapes.get(key, ()):
            layout = shape.layout
            cells = layout.flatten(record)
            if cells is None:
                continue
            start = above + self._labels(shape, cells) if layout.identity else above
            found = shape.read(cells, start)
            if found is None:
                continue
            if layout.time is not None:
                stamp = parse_stamp(cells[layout.time], now, self._namer.policy.zone)
            if found[0]:
                into.append((stamp, *found))
            for cell, path, inner in layout.batches:
                self._read_batch(cells[cell], inner, start + path, stamp, now, into)
            return
        self._learn(key, record, depth)
        self._read_record(record, depth, above, stamp, now, into)

    def _learn(self, key: tuple[int, object], record: Any, depth: int) -> None:
        namer, memory = self._namer, self._namer.memory
        layout = Layout(record, namer.policy, depth)
        # Devices of one model have one layout, which need not be kept once for each.
        key, shared = memory.layouts.setdefault((key, layout.signature()), (key, layout))
        if shared is layout:
            objects = [record, *(keys for _, keys in layout.containers)]
            keys = (key for keys in objects if isinstance(keys, dict | tuple) for key in keys)
            memory.spend(1500 + 150 * layout.size, keys)
        memory.spend(500, ())
        tentative = layout.form.guessed and depth == 0
        shapes = self._shapes.setdefault(key, [])
        shapes.insert(0, Shape(shared, namer, identified=not tentative))
        del shapes[MAX_SHAPES:]

    def _labels(self, shape: Shape, cells: list[Any]) -> Path:
        """A guessed identity stays out of the names until the topic has shown a second device."""
        labels = shape.labels(cells)
        memory, topic = self._namer.memory, self._namer.topic
        if shape.identified or topic in memory.shared_topics:
            return labels
        if self._first_labels.setdefault(shape.layout.form.identity, labels) == labels:
            return ()
        remember(memory.shared_topics, topic, None)
        return labels
