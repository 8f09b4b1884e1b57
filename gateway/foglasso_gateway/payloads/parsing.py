"""JSON as devices write it."""

import math
import re
from typing import Any

import orjson

from . import skips

# Strings are matched only to step over them.
_STRING_OR_NOT_FINITE = re.compile(
    r'"(?>(?:[^"\\]++|\\.)*)"?'
    r"|(?<![\w.+-])[+-]?(?:nan|inf(?:inity)?|[\d.]++e\+?\d{3,}|\d{300}[\d.e+-]*+)",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
PADDING = "\ufeff\0 \t\r\n"
"""What firmware leaves around a payload: a byte-order mark, a C string's end, a line's end."""


def parse_json(payload: bytes) -> Any:
    """The document, in which every number is finite: NaN and the infinities become null."""
    try:
        return orjson.loads(payload)
    except orjson.JSONDecodeError:
        text = payload.decode(errors="replace").strip(PADDING)
    try:
        return orjson.loads(_STRING_OR_NOT_FINITE.sub(_null_unless_finite, text))
    except ValueError:
        raise skips.Skip(skips.MALFORMED) from None


def _null_unless_finite(match: re.Match[str]) -> str:
    token = match[0]
    return token if token[0] == '"' or math.isfinite(float(token)) else "null"
