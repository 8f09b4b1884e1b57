"""`foglasso watch`."""

import contextlib
import math
from collections.abc import Iterator

import click
from rich.console import Group, RenderableType
from rich.live import Live

from foglasso.cli.options import settings_command
from foglasso.cli.render import render
from foglasso.cli.terminal import console, line
from foglasso.errors import ProtocolError
from foglasso.result import Result
from foglasso.uplink.documents import CoordinatorStatus, Document, Prediction
from foglasso.uplink.listener import Listener
from foglasso.uplink.topics import COORDINATOR, PREDICTIONS, RESULTS, Topics
from foglasso_coordinator.clients.settings import ClientSettings

DOCUMENTS: dict[str, type[Document]] = {
    RESULTS: Result,
    PREDICTIONS: Prediction,
    COORDINATOR: CoordinatorStatus,
}


@settings_command(
    ClientSettings,
    example="foglasso watch --broker mqtt://localhost\n"
    "foglasso watch --broker mqtt://localhost | jq .selected",
)
def command(settings: ClientSettings) -> None:
    """Follow the results: a live table, or one line of JSON for each when piped or with --json."""
    topics, screen = settings.topics, console()
    if settings.as_json or not screen.file.isatty():
        with Listener(settings.broker, [topics(RESULTS, "+")]) as listener:
            for _, document in _documents(listener, topics):
                if isinstance(document, Result):
                    click.echo(document.model_dump_json())
        return
    latest: dict[tuple[str, str], Document] = {}
    wanted = [topics(RESULTS, "+"), topics(PREDICTIONS, "+"), topics(COORDINATOR)]
    with (
        Listener(settings.broker, wanted) as listener,
        Live(console=screen, get_renderable=lambda: _view(dict(latest)), refresh_per_second=2),
    ):
        latest.update(_documents(listener, topics))


def _documents(listener: Listener, topics: Topics) -> Iterator[tuple[tuple[str, str], Document]]:
    while True:
        for message in listener.messages(math.inf):
            kind, job = topics.split(message.topic)
            with contextlib.suppress(ProtocolError):
                if kind in DOCUMENTS:
                    yield (kind, job), DOCUMENTS[kind].read(message.payload)


def _view(latest: dict[tuple[str, str], Document]) -> Group:
    status = latest.get((COORDINATOR, ""))
    online = isinstance(status, CoordinatorStatus) and status.state == "online"
    waiting = status.waiting if isinstance(status, CoordinatorStatus) else {}
    parts: list[RenderableType] = [] if online else [line("No coordinator is online.", "yellow")]
    for job in sorted({job for kind, job in latest if kind == RESULTS} | waiting.keys()):
        parts += ["", line(f"Job {job}", "bold")]
        if isinstance(result := latest.get((RESULTS, job)), Result):
            parts.append(render(result))
        if isinstance(row := latest.get((PREDICTIONS, job)), Prediction):
            measured = "nothing" if row.measured is None else f"{row.measured:.6g}"
            when = f"{row.time:%Y-%m-%d %H:%M:%S} UTC"
            parts.append(line(f"{when}: predicted {row.predicted:.6g}, measured {measured}"))
        if waiting.get(job):
            parts.append(line(f"Waiting: {waiting[job]}", "yellow"))
    return Group(*parts)
