"""InfluxDB line protocol: `measurement,tag=value field=value time`, one point to a line."""

import re
from collections.abc import Iterator
from functools import lru_cache

from . import skips
from .events import Reading
from .limits import MAX_FIELDS, MAX_NAME_CHARS
from .names import Namer, label
from .stamps import from_epoch
from .values import as_number

# No repeat backtracks. Groups are atomic, not possessive, which Python 3.11.2 gets wrong.
_WORD = r"(?>(?:[^\\,= \n]++|\\.)+)"
_VALUE = r'(?:"(?>(?:[^"\\]++|\\[\s\S])*)"|[^,\s"]++)'
_LINE = re.compile(
    rf"[ \t]*+(?:#.*+"
    rf"|({_WORD}(?>(?:,{_WORD}={_WORD})*)) ++({_WORD}={_VALUE}(?>(?:,{_WORD}={_VALUE})*))"
    rf"(?: ++(-?[0-9]{{1,20}}))?[ \t\r]*+$"
    rf"|(.*+))\n?",
    re.MULTILINE,
)
_PAIR = re.compile(rf"({_WORD})=({_VALUE})")
_SERIES_PART = re.compile(_WORD)
_ESCAPE = re.compile(r"\\([\\,= ])")
_BOOLEANS = {"t": 1.0, "T": 1.0, "f": 0.0, "F": 0.0}
# A log line such as "12:00:01 temp=21" would otherwise make a new series every second.
_CLOCK = re.compile(r"[-0-9T]*[0-9]:[0-9][-0-9:.Z+]*")


def read_lines(text: str, namer: Namer) -> Iterator[Reading]:
    """The numeric and boolean fields of each line. Any other line counts as text."""
    if len(text) > MAX_FIELDS and text.count(",") + text.count("\n") >= MAX_FIELDS:
        raise skips.Skip(skips.TOO_MANY_FIELDS)
    skipped = namer.memory.skipped
    for series, fields, time, other in _LINE.findall(text):
        if len(series) > MAX_NAME_CHARS:
            skipped[skips.NAME_TOO_LONG] += 1
        elif series and (above := _series_name(series)):
            stamp = from_epoch(int(time)) if time else None
            for key, token in _PAIR.findall(fields):
                value = _value(token)
                if value is None:
                    skipped[skips.TEXT] += 1
                elif name := namer.name(above, _unescape(key), value):
                    yield stamp, name, value
        elif series or other.strip():
            skipped[skips.TEXT] += 1


@lru_cache(maxsize=4096)
def _series_name(series: str) -> str | None:
    """The measurement and the sorted tags, named as Telegraf's JSON would name them."""
    measurement, *words = map(_unescape, _SERIES_PART.findall(series))
    if _CLOCK.fullmatch(measurement):
        return None
    tags = sorted(zip(words[::2], words[1::2], strict=True))
    return "".join(f"{part}." for part in (measurement, *(label(*tag) for tag in tags)))


def _value(token: str) -> float | None:
    if token in _BOOLEANS:
        return _BOOLEANS[token]
    number: float | None = as_number(token[:-1] if token[-1] in "iu" else token)
    return number


def _unescape(word: str) -> str:
    return _ESCAPE.sub(r"\1", word) if "\\" in word else word
