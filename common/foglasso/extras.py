"""Optional dependencies, and what a user is told when one is not installed."""

import importlib.util

from foglasso.errors import FoglassoError


class MissingExtraError(FoglassoError, ImportError):
    """A feature needs a package that is not installed."""


def require(module: str, extra: str, feature: str) -> None:
    """Name the extra that brings `module`, if that is absent."""
    if importlib.util.find_spec(module) is None:
        raise MissingExtraError(f"{feature} needs the extra: pip install 'foglasso[{extra}]'")
