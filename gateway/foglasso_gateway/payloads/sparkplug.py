"""Sparkplug B: births define the metrics, data may carry only their aliases, deaths end them."""

import math
import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from . import skips
from .events import Offline, Reading, Sample, by_stamp
from .limits import MAX_DEPTH, MAX_FIELDS, MAX_NAME_CHARS, MAX_REMEMBERED
from .names import Namer
from .stamps import from_epoch
from .values import finite

_TOPIC = re.compile(r"(spBv1\.0/[^/]+)/([ND])(BIRTH|DATA|DEATH)/([^/]+)(/[^/]+)?")
_CONTROLS = ("Node Control/", "Device Control/", "Properties/")
_SIGNED_BITS = {1: 8, 2: 16, 3: 32, 4: 64}
_LAST_NUMERIC_TYPE = 11


class Address(NamedTuple):
    """What a topic says."""

    verb: str
    data_topic: str
    """Channels are named after it, so that a birth and its data agree."""
    node_topic: str
    """The data topic of the edge node."""
    prefixes: tuple[str, ...]
    """Of the channels that a death ends. A node takes its devices with it."""


def address_of(topic: str) -> Address | None:
    match = _TOPIC.fullmatch(topic)
    if match is None:
        return None
    group, kind, verb, node, device = match.groups("")
    data_topic = f"{group}/{kind}DATA/{node}{device}"
    devices = (f"{group}/DDATA/{node}/",) if kind == "N" else ()
    return Address(verb, data_topic, f"{group}/NDATA/{node}", (f"{data_topic}:", *devices))


@dataclass
class _Birth:
    """What a node or a device last declared."""

    number: int = -1
    """Its place among all the births heard."""
    session: int | None = None
    """The `bdSeq` of a node's connection."""
    metrics: dict[int | str, tuple[str, int]] = field(default_factory=dict)
    """Name and datatype, by alias and by name."""
    size: int = 0

    def define(self, metric: Any, above: str) -> tuple[str, int]:
        path = _path(metric, above)
        definition = self.metrics[path] = path, metric.datatype
        if metric.HasField("alias"):
            self.metrics[metric.alias] = definition
        return definition

    def recall(self, metric: Any, above: str) -> tuple[str, int]:
        path = _path(metric, above)
        key = metric.alias if not path and metric.HasField("alias") else path
        path, datatype = self.metrics.get(key, (path, 0))
        return path, metric.datatype or datatype


class Sparkplug:
    """Remembers the births of all nodes and devices. It never asks for one: that is a command."""

    def __init__(self) -> None:
        from .sparkplug_schema import parse_payload  # most gateways never need protobuf

        self._parse = parse_payload
        self._numbers = count()
        self._births: OrderedDict[str, _Birth] = OrderedDict()
        """By data topic, with the one that was heard longest ago first."""
        self._remembered = 0

    def read(
        self, address: Address, payload: bytes, retained: bool, namer: Namer
    ) -> Sequence[Sample | Offline]:
        message = self._parse(payload)
        size = _size(message.metrics, depth=1)
        if size > MAX_FIELDS:
            raise skips.Skip(skips.TOO_MANY_FIELDS)
        if address.verb == "DEATH":
            namer.memory.skipped[skips.AVAILABILITY] += 1
            return () if self._is_stale(address, message) else (Offline(address.prefixes),)
        born = address.verb == "BIRTH"
        birth = self._begin(address, message, size, retained) if born else self._find(address)
        stamp = from_epoch(message.timestamp)
        samples = by_stamp(_readings(message.metrics, "", stamp, birth, born, namer))
        if retained:
            raise skips.Skip(skips.RETAINED)
        return samples

    def _begin(self, address: Address, message: Any, size: int, retained: bool) -> _Birth:
        """Retained births are replayed in any order, so none counts as later than another."""
        birth = _Birth(-1 if retained else next(self._numbers), _session(message), size=size + 1)
        self._remembered += birth.size - self._births.pop(address.data_topic, _Birth()).size
        while self._births and self._remembered > MAX_REMEMBERED:
            self._remembered -= self._births.popitem(last=False)[1].size
        self._births[address.data_topic] = birth
        return birth

    def _find(self, address: Address) -> _Birth:
        """A device's aliases are void once its node has been born again."""
        birth, node = self._births.get(address.data_topic), self._births.get(address.node_topic)
        if birth is None or (node and birth.number < node.number):
            return _Birth()
        self._births.move_to_end(address.data_topic)
        return birth

    def _is_stale(self, address: Address, death: Any) -> bool:
        """The will of an earlier connection can arrive after the next birth."""
        dying, living = _session(death), self._births.get(address.data_topic, _Birth()).session
        return dying is not None and living is not None and dying != living


def _readings(
    metrics: Any, above: str, stamp: float | None, birth: _Birth, born: bool, namer: Namer
) -> Iterator[Reading]:
    skipped = namer.memory.skipped
    for metric in metrics:
        path, datatype = birth.define(metric, above) if born else birth.recall(metric, above)
        # In a birth, a metric's own time is that of its last change, however long ago.
        time = stamp if born else from_epoch(metric.timestamp) or stamp
        kind = metric.WhichOneof("value")
        if not path:
            skipped[skips.NO_BIRTH] += 1
        elif path == "bdSeq" or path.startswith(_CONTROLS):
            skipped[skips.HOUSEKEEPING] += 1
        elif kind == "template_value":
            template = metric.template_value
            if not template.is_definition:
                yield from _readings(template.metrics, f"{path}/", time, birth, born, namer)
        elif datatype > _LAST_NUMERIC_TYPE or not (kind or metric.is_null):
            skipped[skips.TEXT] += 1
        elif (value := _value(metric, kind, datatype)) is None:
            skipped[skips.NO_BIRTH] += 1
        else:
            folder, slash, key = path.rpartition("/")
            if name := namer.name(folder + slash, key, value):
                yield time, name, value


def _path(metric: Any, above: str) -> str:
    name: str = metric.name.decode(errors="replace")
    return name and (above + name)[: MAX_NAME_CHARS + 1]


def _value(metric: Any, kind: str, datatype: int) -> float | None:
    """None when the sign is in doubt. Senders differ on whether they extend it to the field."""
    if metric.is_null:
        return math.nan
    number = getattr(metric, kind)
    if type(number) is int:
        width = 32 if kind == "int_value" else 64
        if not datatype and number >> (width - 1):
            return None
        if datatype in _SIGNED_BITS:
            half = 1 << (min(_SIGNED_BITS[datatype], width) - 1)
            number = (number + half) % (2 * half) - half
    return finite(float(number))


def _session(message: Any) -> int | None:
    numbers = (m.long_value or m.int_value for m in message.metrics if m.name == b"bdSeq")
    return next(numbers, None)


def _size(metrics: Any, depth: int) -> int:
    """The number of metrics, with the members of templates."""
    if depth > MAX_DEPTH:
        raise skips.Skip(skips.TOO_DEEP)
    if len(metrics) > MAX_FIELDS:
        return len(metrics)
    templates = (metric.template_value for metric in metrics if metric.HasField("template_value"))
    return len(metrics) + sum(_size(template.metrics, depth + 1) for template in templates)
