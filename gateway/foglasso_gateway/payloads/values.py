"""Which values are readings."""

import math
from functools import lru_cache
from typing import Any

_WORDS = {
    **dict.fromkeys(("on", "true"), 1.0),
    **dict.fromkeys(("off", "false"), 0.0),
    **dict.fromkeys(("null", "none", "unavailable", "unknown", "undefined", "n/a"), math.nan),
}
# Longer text is never a number, and stays out of the cache.
_LONGEST_NUMBER = 64


def as_number(value: Any) -> Any:
    """A string as a number, or None if it is text. Null is NaN. Anything else is left alone."""
    if type(value) is str:
        return _from_text(value) if len(value) <= _LONGEST_NUMBER else None
    return math.nan if value is None else value


def is_text(value: object) -> bool:
    """Whether the value is a string that spells no reading."""
    return as_number(value) is None


def finite(number: float) -> float:
    """An infinity is a failed read."""
    return number if math.isfinite(number) else math.nan


@lru_cache(maxsize=1024)
def _from_text(text: str) -> float | None:
    try:
        # float() alone would take "1_000", and the digits of every script.
        return finite(float(text)) if text.isascii() and "_" not in text else None
    except ValueError:
        return _WORDS.get(text.strip().lower())
