"""State files that survive a power cut: whole or not at all, and set aside when damaged."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from foglasso.errors import InputError

log = logging.getLogger("foglasso")


def make_directory(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--state: cannot use {path}: {error.strerror}") from error
    if not os.access(path, os.W_OK):
        raise InputError(f"--state: cannot write to {path}")
    return path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file in place of `path`. If that fails, the old one stays."""
    draft = path.with_suffix(".new")
    with draft.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def set_aside(path: Path, why: object) -> None:
    """Keep a file that cannot be read, under a name that no earlier one has."""
    count = len(list(path.parent.glob(f"{path.name}.damaged*")))
    kept = path.replace(path.with_name(f"{path.name}.damaged{count or ''}"))
    log.error("%s cannot be read (%s); moved it to %s and carried on", path, why, kept.name)


def too_new(path: Path, found: int) -> InputError:
    return InputError(f"{path} is from a newer foglasso (format {found}); upgrade this one")
