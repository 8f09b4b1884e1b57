"""Public data and cases, which live beside the project and may be absent."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    """The path of a shared file. Skips the test, or the module, when it is not there."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is absent", allow_module_level=True)
    return path
