"""What a coordinator saves, so that after a restart it goes on forwarding and predicting."""

import json
import logging
from pathlib import Path

from pydantic import BaseModel

from foglasso import storage
from foglasso.result import Result, Traffic
from foglasso_coordinator.history import Channel
from foglasso_coordinator.policy import Policy
from foglasso_coordinator.predictor import Score
from foglasso_coordinator.settings import JobSettings

VERSION = 1

log = logging.getLogger("foglasso")


class Standing(BaseModel):
    """A job's present selection, and all that is known of it."""

    settings: JobSettings
    result: Result
    target: Channel
    policy: Policy
    score: Score = Score()
    dead: list[Channel] = []
    widths: dict[str, int] = {}  # the channels that each gateway had

    def current(self, traffic: Traffic) -> Result:
        """The result, with its running figures brought up to date."""
        later = {"later": self.score.r2, "later_rows": self.score.rows}
        r2 = self.result.r2.model_copy(update=later)
        return self.result.model_copy(update={"r2": r2, "traffic": traffic})


class Saved(BaseModel):
    version: int = VERSION
    period: int = 0
    window: int = 0
    jobs: dict[str, Standing] = {}
    since: list[tuple[Channel, int]] = []  # the row from which each channel is forwarded
    costs: dict[str, tuple[int, int]] = {}


def load(path: Path | None) -> Saved:
    if path is None or not path.exists():
        return Saved()
    try:
        document = json.loads(path.read_bytes())
        version = int(document["version"])
        if version <= VERSION:
            return Saved.model_validate(document)
    except (OSError, ValueError, KeyError, TypeError) as error:
        storage.set_aside(path, type(error).__name__)
        return Saved()
    raise storage.too_new(path, version)


def save(path: Path | None, saved: Saved) -> None:
    if path is not None:
        try:
            with storage.replacing(path) as file:
                file.write(saved.model_dump_json().encode())
        except OSError as error:
            log.error("cannot save to %s: %s", path, error)
