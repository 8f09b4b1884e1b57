"""Users' patterns for channels: `*` and `?` are wild, and every other character is itself."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence


def matcher(patterns: Iterable[str], gateway: str | None = None) -> Callable[[str], bool]:
    """A test of one gateway's channel names. A pattern fits NAME or GATEWAY@NAME."""
    regex = re.compile(
        "|".join(fnmatch.translate(pattern.replace("[", "[[]")) for pattern in patterns) or "(?!)"
    )
    return lambda name: bool(regex.match(name) or (gateway and regex.match(f"{gateway}@{name}")))


def costs_of(
    names: Sequence[str], rules: Iterable[tuple[str, float]], gateway: str | None = None
) -> list[float]:
    """The last pattern that fits a name sets its cost, which is otherwise 1."""
    costs = [1.0] * len(names)
    for pattern, cost in rules:
        fits = matcher([pattern], gateway)
        costs = [cost if fits(name) else old for name, old in zip(names, costs, strict=True)]
    return costs
