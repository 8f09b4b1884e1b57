"""What a coordinator is told: the fleet's grid, and one job or several."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from foglasso.grid import MAX_WINDOW, MICRO, Grid
from foglasso.monitor.settings import Http, HttpSettings
from foglasso.rounds.options import Options
from foglasso.settings import Broker, Costs, Duration, Metavar, Name, Patterns, Prefix, Settings
from foglasso.uplink.messages import MAX_DEADLINE

FLUSH_ROWS, FLUSH_SECONDS = 60, 300  # by default, whichever comes sooner


class JobSettings(Settings, Options):
    target: Annotated[str | None, Metavar("CHANNEL")] = Field(
        None, min_length=1, description="The channel to predict: NAME, or GATEWAY@NAME."
    )
    every: Annotated[int | None, Metavar("ROWS")] = Field(
        None, ge=1, description="Select at this cadence, and not only when it is needed."
    )
    exclude: Patterns = Field((), description="Never select these; * and ? are wild. Repeatable.")
    cost: Costs = Field((), description="Multiply these channels' penalty. Repeatable.")
    by_device: bool = Field(False, description="Select whole devices: a group Lasso.")

    @property
    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in Options.model_fields})


class CoordinatorSettings(HttpSettings, JobSettings):
    broker: Broker = Field(description="The uplink broker.")
    prefix: Prefix = "foglasso"
    period: Duration = Field(60, ge=0.001, le=86_400, description="The length of a row.")
    window: Annotated[int, Metavar("ROWS")] = Field(
        1440, ge=8, le=MAX_WINDOW, description="The rows that a selection sees."
    )
    flush: Annotated[Duration | None, Metavar("DURATION")] = Field(
        None, description="Time between forwarded batches.  [default: 60 rows, at most 5m]"
    )
    grace: Duration = Field(2, le=3600, description="How long a row waits for readings.")
    deadline: Duration = Field(
        60,
        le=MAX_DEADLINE,
        description="For a whole selection. A gateway has a quarter of it for each answer.",
    )
    keep: Patterns = Field((), description="Forward each change of these at once. Repeatable.")
    state: Annotated[Path | None, Metavar("DIR")] = Field(
        None, description="Where results are saved.  [default: the user's state folder]"
    )
    http: Http = Field(None, description="Serve a live page and /metrics; on loopback, by default.")
    home_assistant: bool = Field(False, description="Announce sensors to Home Assistant.")
    home_assistant_prefix: Annotated[Prefix, Metavar("PREFIX")] = Field(
        "homeassistant", description="Its discovery prefix."
    )
    jobs: dict[Name, JobSettings] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _jobs_inherit(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Settings outside the jobs' tables are their defaults, and with a target are a job."""
        jobs = values.get("jobs", {})
        if not isinstance(jobs, dict) or not all(isinstance(job, dict) for job in jobs.values()):
            raise ValueError("jobs: expected tables such as [jobs.NAME]")
        shared = {key: values[key] for key in JobSettings.model_fields if key in values}
        unsized = {key: value for key, value in shared.items() if key not in ("k", "alpha")}
        tables: dict[str, dict[str, Any]] = ({"default": {}} if "target" in values else {}) | jobs
        merged = {
            name: (unsized if job.keys() & {"k", "alpha"} else shared)
            | {key.replace("-", "_"): value for key, value in job.items()}
            for name, job in tables.items()
        }
        return values | {"jobs": merged}

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.jobs:
            raise ValueError("--target is required; `foglasso channels` lists the channels")
        for name, job in self.jobs.items():
            if not job.target:
                raise ValueError(f"jobs.{name}.target is required")
        if self.flush and self.flush > self.window * self.period:
            raise ValueError("--flush cannot be longer than the window")
        return self

    @property
    def grid(self) -> Grid:
        rows = min(FLUSH_ROWS, FLUSH_SECONDS / self.period, self.window // 4)
        return Grid(
            period=round(self.period * MICRO),
            window=self.window,
            flush=max(round(self.flush / self.period if self.flush else rows), 1),
            grace=self.grace,
        )
