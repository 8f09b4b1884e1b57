"""What the page shows and the coordinator does not keep: past predictions and selections."""

from collections import deque
from datetime import datetime
from typing import NamedTuple

from foglasso.monitor.tap import Tap
from foglasso.uplink.documents import Document, Prediction
from foglasso.uplink.node import Node, Now, Publish
from foglasso.uplink.topics import PREDICTIONS, RESULTS
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.history import Channel
from foglasso_coordinator.state import Standing

ROWS = 400  # predictions kept for each job: about as many as a chart can show apart
CHANGES = 20
NAMES = 8  # of the channels that came, and of those that went, in one change


class Point(NamedTuple):
    time: float  # Unix time
    predicted: float
    measured: float | None


class Change(Document):
    """One selection, beside the one before it."""

    time: datetime | None  # the end of its window
    reason: str | None
    certified: bool
    size: int
    kept: int | None  # None for the first that we saw
    added: list[Channel]
    dropped: list[Channel]
    dropped_count: int
    previous_r2: float | None


class Record:
    """One job's recent past."""

    def __init__(self) -> None:
        self.points: deque[Point] = deque(maxlen=ROWS)
        self.changes: deque[Change] = deque(maxlen=CHANGES)
        self.latest: Prediction | None = None
        self.selections = 0
        self._standing: Standing | None = None

    def predicted(self, prediction: Prediction) -> None:
        time = prediction.time.timestamp()
        while self.points and self.points[-1].time >= time:  # our clock was put back
            self.points.pop()
        self.points.append(Point(time, prediction.predicted, prediction.measured))
        self.latest = prediction

    def published(self, standing: Standing | None) -> None:
        """A result is also published again when only its score is new, which is no change."""
        if standing is None or standing is self._standing:
            return
        result, old, new = standing.result, _chosen(self._standing), _chosen(standing)
        dropped = [channel for channel in old if channel not in new]
        change = Change(
            time=result.window.end,
            reason=result.reason,
            certified=result.certified,
            size=len(new),
            kept=len(old) - len(dropped) if self._standing else None,
            added=[channel for channel in new if channel not in old][:NAMES],
            dropped=dropped[:NAMES],
            dropped_count=len(dropped),
            previous_r2=result.r2.previous,
        )
        self.changes.append(change)
        self.selections += 1
        self._standing = standing


class Journal(Tap):
    """`node` is the coordinator, or something that has been put around it."""

    def __init__(self, node: Node, coordinator: Coordinator) -> None:
        super().__init__(node)
        self.coordinator = coordinator
        self.records = {name: Record() for name in coordinator.jobs}

    def said(self, messages: list[Publish], now: Now) -> list[Publish]:
        for message in messages:
            kind, job = self.coordinator.topics.split(message.topic)
            if kind == PREDICTIONS:
                self.records[job].predicted(Prediction.model_validate_json(message.payload))
            elif kind == RESULTS and job in self.records:
                self.records[job].published(self.coordinator.jobs[job].standing)
        return messages


def _chosen(standing: Standing | None) -> dict[Channel, None]:
    """An ordered set, with the heaviest first."""
    picks = sorted(standing.result.selected if standing else (), key=lambda p: -abs(p.weight))
    return dict.fromkeys(Channel(pick.gateway or "", pick.channel) for pick in picks)
