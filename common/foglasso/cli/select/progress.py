"""A line on standard error that shows what is being done. Only a terminal gets it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from foglasso.cli.terminal import console

Show: TypeAlias = Callable[[str, float | None], None]
"""Says what is being done, and what share of it is over, if that is known."""


@contextmanager
def progress() -> Iterator[Show]:
    """The line, which is wiped at the end."""
    if not sys.stderr.isatty():
        yield lambda doing, share: None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console(stderr=True), transient=True) as bar:
        bar.add_task("Starting", total=None)

        def show(doing: str, share: float | None) -> None:
            (task,) = bar.tasks
            task.total = None if share is None else 1.0
            bar.update(task.id, description=doing, completed=share or 0.0, refresh=True)

        yield show
