"""`foglasso watch`."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import NoReturn

import click
from pydantic import Field
from rich.console import Group, RenderableType
from rich.live import Live

from foglasso.cli.options import settings_command
from foglasso.cli.render import around
from foglasso.cli.terminal import console, line, table
from foglasso.errors import BrokerError, ProtocolError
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
REFRESH = 0.5  # seconds
OTHER_LINES = 16  # of the screen, that a job may need beside its table's rows
FEWEST_PICKS = 3

Key = tuple[str, str]  # a topic's kind, and its job


class WatchSettings(ClientSettings):
    as_json: bool = Field(False, alias="json", description="Print a line of JSON for each result.")


@settings_command(
    WatchSettings,
    example="foglasso watch --broker mqtt://localhost\n"
    "foglasso watch --broker mqtt://localhost | jq .selected",
)
def command(settings: WatchSettings) -> None:
    """Follow the results: a live table, or one line of JSON for each when piped or with --json."""
    screen = console()
    if settings.as_json or not screen.file.isatty():
        _print_lines(settings)
    topics, latest = settings.topics, dict[Key, Document | None]()
    extras = [topics(PREDICTIONS, "+"), topics(COORDINATOR)]
    with _following(settings, extras) as follower, Live(console=screen, auto_refresh=False) as live:
        while True:
            latest.update(follower.documents(topics))
            live.update(_view(latest, follower.problem, screen.height), refresh=True)


class _Follower(Listener):
    problem: str | None = None  # why the broker cannot be heard

    def documents(self, topics: Topics) -> Iterator[tuple[Key, Document | None]]:
        """What arrives in a moment. None means that a retained document was cleared."""
        for message in self.messages(REFRESH):
            kind, job = topics.split(message.topic)
            with contextlib.suppress(ProtocolError, KeyError):
                yield (
                    (kind, job),
                    DOCUMENTS[kind].read(message.payload) if message.payload else None,
                )
        while not self._states.empty():
            self.problem = self._states.get()


@contextlib.contextmanager
def _following(settings: ClientSettings, extras: Sequence[str] = ()) -> Iterator[_Follower]:
    """The results, and the extra topics too unless the broker refuses them to this user."""
    results = settings.topics(RESULTS, "+")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(follower := _Follower(settings.broker, [results, *extras]))
        except BrokerError:
            if not extras:
                raise
            follower = stack.enter_context(_following(settings))
        yield follower


def _print_lines(settings: ClientSettings) -> NoReturn:
    with _following(settings) as follower:
        while True:
            before = follower.problem
            for _, document in follower.documents(settings.topics):
                if isinstance(document, Result):  # in ASCII, so that no name can steer a terminal
                    click.echo(json.dumps(document.model_dump(mode="json")))
            if follower.problem and follower.problem != before:
                console(stderr=True).print(line(f"{follower.problem}; trying again"))


def _view(latest: dict[Key, Document | None], problem: str | None, height: int) -> Group:
    status = latest.get((COORDINATOR, ""))
    waiting = status.waiting if isinstance(status, CoordinatorStatus) else {}
    results = {job: found for (_, job), found in latest.items() if isinstance(found, Result)}
    jobs = sorted(results.keys() | waiting.keys())
    parts: list[RenderableType] = []
    if problem:
        parts.append(line(f"{problem}; trying again", "yellow"))
    elif isinstance(status, CoordinatorStatus) and status.state == "offline":
        parts.append(line("The coordinator is offline.", "yellow"))
    elif not jobs:  # hearing no status proves nothing, since an ACL may hide it
        parts.append(line("No result has arrived yet.", "yellow"))
    for job in jobs:
        parts += ["", line(f"Job {job}", "bold")]
        if result := results.get(job):
            room = max(height // len(jobs) - OTHER_LINES, FEWEST_PICKS)
            parts.append(around(_heaviest(result, room), result))
            if isinstance(row := latest.get((PREDICTIONS, job)), Prediction):
                parts.append(line(_prediction(row)))
        if waiting.get(job):
            parts.append(line(f"Waiting: {waiting[job]}", "yellow"))
    return Group(*parts)


def _heaviest(result: Result, room: int) -> RenderableType:
    """As many channels as leave the screen room for the accuracy and the traffic."""
    picks = sorted(result.selected, key=lambda pick: -abs(pick.weight))
    rows = [[pick.channel, pick.gateway or "", f"{pick.weight:+.4g}"] for pick in picks[:room]]
    rest = [[f"and {len(picks) - room:,} more"]] if len(picks) > room else []
    return table(["channel", "gateway"], ["weight"], rows + rest)


def _prediction(row: Prediction) -> str:
    measured = "nothing" if row.measured is None else f"{row.measured:.6g}"
    return f"{row.time:%Y-%m-%d %H:%M:%S} UTC: predicted {row.predicted:.6g}, measured {measured}"
