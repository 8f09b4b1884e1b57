"""Columns that a caller points to by name."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from foglasso.errors import InputError, closest

PerColumn: TypeAlias = ArrayLike | Mapping[Any, Any] | None


def places(wanted: Iterable[Any], names: tuple[str, ...], what: str) -> list[int]:
    """Where each wanted name stands among the names. `what` says who wants it, in an error."""
    place = {name: at for at, name in enumerate(names)}
    try:
        return [place[str(name)] for name in wanted]
    except KeyError as error:
        (name,) = error.args
        hint = ", ".join(map(repr, closest(name, names)))
        raise InputError(f"X has no column {name!r} for {what}; the closest are {hint}") from None


def in_column_order(
    given: Any, names: tuple[str, ...] | None, width: int, what: str, default: Callable[[], Any]
) -> Any:
    """A value for each column, from a mapping or a Series of names. Anything else stays as it is.

    Columns without names go by their numbers.
    """
    pairs = dict(given.items()) if hasattr(given, "items") else {}
    by_name = names and pairs and all(isinstance(key, str) for key in pairs)
    if not (by_name or isinstance(given, Mapping)):
        return given
    at = places(pairs, names or tuple(map(str, range(width))), what)
    values = dict(zip(at, pairs.values(), strict=True))
    return [values[column] if column in values else default() for column in range(width)]
