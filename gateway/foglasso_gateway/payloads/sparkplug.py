"""Sparkplug B: births define the metrics, data may carry only their aliases, deaths end them."""

import math
import re
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from . import skips
from .events import Offline, Reading, Sample, by_stamp
from .limits import MAX_DEPTH, MAX_FIELDS, MAX_NAME_CHARS
from .memory import remember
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


class Sparkplug:
    """Remembers the births of all nodes and devices. It never asks for one: that is a command."""

    def __init__(self) -> None:
        from .sparkplug_schema import parse_payload  # most gateways never need protobuf

        self._parse = parse_payload
        self._birth_numbers = count()
        self._births: OrderedDict[str, int] = OrderedDict()
        """The number of each data topic's last birth. What earlier ones defined is void."""
        self._sessions: OrderedDict[str, int | None] = OrderedDict()
        """The `bdSeq` of each node's last birth."""
        self._metrics: OrderedDict[tuple[int, int | str], tuple[str, int]] = OrderedDict()
        """Name and datatype, by the birth's number and the alias or name."""

    def read(
        self, address: Address, payload: bytes, retained: bool, namer: Namer
    ) -> Sequence[Sample | Offline]:
        message = self._parse(payload)
        if _size(message.metrics, depth=1) > MAX_FIELDS:
            raise skips.Skip(skips.TOO_MANY_FIELDS)
        if address.verb == "DEATH":
            return self._death(address, message, namer)
        born = address.verb == "BIRTH"
        if born:
            remember(self._births, address.data_topic, next(self._birth_numbers))
            remember(self._sessions, address.data_topic, _session(message))
        birth = self._births.get(address.data_topic, -1)
        if birth < self._births.get(address.node_topic, -1):
            birth = -1  # the node has been born again, and this device not yet
        stamp = from_epoch(message.timestamp)
        samples = by_stamp(self._readings(message.metrics, "", stamp, birth, born, namer))
        if retained:
            raise skips.Skip(skips.RETAINED)
        return samples

    def _death(self, address: Address, message: Any, namer: Namer) -> Sequence[Offline]:
        """The will of an earlier connection can arrive after the next birth, and means nothing."""
        namer.memory.skipped[skips.AVAILABILITY] += 1
        dying, living = _session(message), self._sessions.get(address.data_topic)
        stale = dying is not None and living is not None and dying != living
        return () if stale else (Offline(address.prefixes),)

    def _readings(
        self, metrics: Any, above: str, stamp: float | None, birth: int, born: bool, namer: Namer
    ) -> Iterator[Reading]:
        skipped = namer.memory.skipped
        for metric in metrics:
            path, datatype = (
                self._define(metric, above, birth) if born else self._recall(metric, above, birth)
            )
            # In a birth, a metric's own time is that of its last change, however long ago.
            own = None if born else from_epoch(metric.timestamp)
            kind = metric.WhichOneof("value")
            if not path:
                skipped[skips.NO_BIRTH] += 1
            elif path == "bdSeq" or path.startswith(_CONTROLS):
                skipped[skips.HOUSEKEEPING] += 1
            elif kind == "template_value":
                template = metric.template_value
                if not template.is_definition:
                    members = template.metrics
                    yield from self._readings(members, f"{path}/", own or stamp, birth, born, namer)
            elif datatype > _LAST_NUMERIC_TYPE or not (kind or metric.is_null):
                skipped[skips.TEXT] += 1
            elif (value := _value(metric, kind, datatype)) is None:
                skipped[skips.NO_BIRTH] += 1
            else:
                folder, slash, key = path.rpartition("/")
                if name := namer.name(folder + slash, key, value):
                    yield own or stamp, name, value

    def _define(self, metric: Any, above: str, birth: int) -> tuple[str, int]:
        definition = _path(metric, above), metric.datatype
        if metric.HasField("alias"):
            remember(self._metrics, (birth, metric.alias), definition)
        if metric.datatype in _SIGNED_BITS or not metric.HasField("alias"):
            remember(self._metrics, (birth, definition[0]), definition)
        return definition

    def _recall(self, metric: Any, above: str, birth: int) -> tuple[str, int]:
        path = _path(metric, above)
        known = self._metrics.get((birth, metric.alias)) if metric.HasField("alias") else None
        name, datatype = known or self._metrics.get((birth, path), (path, 0))
        return path or name, metric.datatype or datatype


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
