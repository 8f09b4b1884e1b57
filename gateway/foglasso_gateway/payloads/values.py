"""Which values are readings."""

import math
import re
from functools import lru_cache

from . import skips

_FAILURES = ("nan", "-nan", "null", "none", "unavailable", "unknown", "undefined", "n/a")
_INFINITIES = ("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity")
_WORDS = {
    **dict.fromkeys(("on", "true"), 1.0),
    **dict.fromkeys(("off", "false"), 0.0),
    **dict.fromkeys(_FAILURES + _INFINITIES, math.nan),
}
# Stricter than float(), which also takes "1_000" and the digits of every script.
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?", re.ASCII)
_LONGEST_NUMBER = 64


def reading(value: object, skipped: skips.Tally) -> float | None:
    """A scalar as a number, NaN for a failed read, or None for text. The last two are counted."""
    if isinstance(value, str):
        number = _from_text(value) if len(value) <= _LONGEST_NUMBER else None
    elif isinstance(value, int | float):
        number = float(value) if abs(value) < 1e308 else math.nan
    else:
        number = math.nan if value is None else None
    if number is None:
        skipped[skips.TEXT] += 1
    elif number != number:
        skipped[skips.FAILED_READ] += 1
    return number


@lru_cache(maxsize=1024)
def _from_text(text: str) -> float | None:
    text = text.strip().lower()
    if not _NUMBER.fullmatch(text):
        return _WORDS.get(text)
    number = float(text)
    return number if math.isfinite(number) else math.nan
