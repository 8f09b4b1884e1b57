"""SenML in JSON (RFC 8428): a list of records, whose base fields carry forward."""

from collections.abc import Iterator
from typing import Any

from . import skips
from .events import Reading
from .names import Namer
from .stamps import from_epoch
from .values import as_number, finite

_LABELS = frozenset(("bn", "bt", "bu", "bv", "bs", "bver", "n", "u", "t", "ut"))
_VALUES = frozenset(("v", "vb", "vs", "vd", "s"))
_KEYS = _LABELS | _VALUES
# Smaller times count from now.
_ABSOLUTE = 2**28


def is_senml(items: list[Any]) -> bool:
    """A pack names its records. `[{"t": 21, "v": 3.3}]` is a temperature and a voltage."""
    head = items[0]
    if type(head) is not dict:
        return False
    return type(head.get("bn")) is str or (type(head.get("n")) is str and _KEYS.issuperset(head))


def read_senml(records: list[Any], namer: Namer, now: float) -> Iterator[Reading]:
    base_name, base_time, base_value, base_sum = "", 0.0, 0.0, 0.0
    for record in records:
        try:
            base_name = record.get("bn", base_name)
            base_time = float(record.get("bt", base_time))
            base_value = float(record.get("bv", base_value))
            base_sum = float(record.get("bs", base_sum))
            value = _value(record, base_value, base_sum)
            time = base_time + record.get("t", 0)
            key = record.get("n", "")
            if type(base_name) is not str or type(key) is not str:
                raise TypeError("a name is a string")
        except (AttributeError, TypeError, ValueError):
            namer.memory.skipped[skips.MALFORMED] += 1
            continue
        if value is None:
            if "vs" in record or "vd" in record:
                namer.memory.skipped[skips.TEXT] += 1
        elif name := namer.name(base_name, key, value):
            yield _stamp(time, now), name, value


def _value(record: dict[str, Any], base_value: float, base_sum: float) -> float | None:
    for key, base in (("v", base_value), ("vb", 0.0), ("s", base_sum)):
        if key in record:
            return finite(base + as_number(record[key]))
    return None


def _stamp(time: float, now: float) -> float | None:
    if time >= _ABSOLUTE:
        return from_epoch(time)
    # A reading cannot come from the future: a small positive time is a device's uptime.
    return now + time if -_ABSOLUTE < time < 0 else None
