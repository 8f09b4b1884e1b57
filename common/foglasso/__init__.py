"""The Lasso of a whole sensor fleet, for a small fraction of the traffic."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foglasso import sklearn as sklearn
    from foglasso.library.result import Result
    from foglasso.library.select import select

__all__ = ["Result", "select"]

# Loaded on first use, so that the command line starts without NumPy.
_HOMES = {"Result": "foglasso.library.result", "select": "foglasso.library.select"}


def __getattr__(name: str) -> Any:
    if name == "sklearn":
        return importlib.import_module("foglasso.sklearn")
    if name not in _HOMES:
        raise AttributeError(f"module 'foglasso' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
