"""Users' patterns for channels: `*` and `?` are wild, and every other character is itself."""

import fnmatch
import re
from collections.abc import Callable, Iterable


def matcher(patterns: Iterable[str], gateway: str | None = None) -> Callable[[str], bool]:
    """A test of one gateway's channel names. A pattern fits NAME or GATEWAY@NAME."""
    regex = re.compile(
        "|".join(fnmatch.translate(pattern.replace("[", "[[]")) for pattern in patterns) or "(?!)"
    )
    return lambda name: bool(regex.match(name) or (gateway and regex.match(f"{gateway}@{name}")))
