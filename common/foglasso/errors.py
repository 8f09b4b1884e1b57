"""Errors say whose fault it is, under one base class."""

import difflib
from collections.abc import Iterable


class FoglassoError(Exception):
    """Something that a user can mend. The message is one line that names the cause."""


class InputError(FoglassoError, ValueError):
    """The caller's data, file or setting cannot be used."""


class ProtocolError(FoglassoError):
    """A peer sent a message that is malformed, or that does not fit the exchange."""


class BrokerError(FoglassoError):
    """A broker cannot be reached, or turned us away."""


class NameTakenError(FoglassoError):
    """Another running gateway or coordinator has this one's name."""


def closest(name: str, names: Iterable[str], count: int = 3) -> list[str]:
    """The names that someone who typed `name` most likely meant, best first."""
    wanted = name.casefold()
    matcher = difflib.SequenceMatcher(b=wanted)

    def likeness(candidate: str) -> tuple[bool, float]:
        matcher.set_seq1(candidate.casefold())
        return wanted in candidate.casefold(), matcher.ratio()

    return sorted(names, key=likeness, reverse=True)[:count]
