"""The result of a selection, as published on the results topic and printed by the commands."""

from datetime import datetime

from pydantic import Field

from foglasso.uplink.documents import Document


class Window(Document):
    start: datetime | None = None
    end: datetime | None = Field(None, description="Exclusive.")
    rows: int = Field(description="Rows that have a target, and so were used.")


class Selected(Document):
    channel: str
    gateway: str | None = None
    weight: float = Field(description="The Lasso's, on standardised channels.")
    coef: float = Field(description="Multiplies the raw value, to predict the target.")
    mean: float = Field(description="Stands in for a missing value.")


class Gateways(Document):
    answered: list[str]
    missing: list[str] = Field(description="Known gateways that did not take part.")


class Accuracy(Document):
    fitted: float | None = Field(description="R² on the window itself, which flatters.")
    later: float | None = Field(None, description="R² on the rows that have arrived since.")
    later_rows: int = 0
    previous: float | None = Field(None, description="The selection before this one's `later`.")


class Traffic(Document):
    """Counted since the coordinator started."""

    uplink_bytes: int = Field(description="MQTT bytes to and from all gateways.")
    baseline_bytes: int
    baseline: str = "every channel, compressed losslessly a window at a time (estimated)"
    saving: float = Field(description="baseline_bytes / uplink_bytes")
    bridged_bytes: int = Field(
        description="Every sensor message as it is, over the same rows (estimated)."
    )
    note: str | None = Field(None, description="Set when foglasso costs more than the baseline.")


class Result(Document):
    """The channels that best predict a job's target."""

    job: str
    target: str
    mode: str
    certified: bool = Field(description="Proved to be the Lasso solution at `alpha`.")
    shortlist_certified: bool | None = Field(None, description="Mode `pruned` only.")
    alpha: float
    window: Window
    channels: int = Field(description="How many there were to choose from.")
    rounds: int
    selected: list[Selected]
    intercept: float
    r2: Accuracy
    gateways: Gateways | None = None
    twins: list[str] = Field([], description="Chosen channels that merely repeat the target.")
    dead: list[str] = Field([], description="Excluded, because they died while selected.")
    reason: str | None = Field(None, description="Why this selection was made.")
    traffic: Traffic | None = None
    note: str | None = Field(None, description="Explains an empty, short or uncertified result.")

    @property
    def summary(self) -> str:
        proof = "certified" if self.certified else f"not certified (mode {self.mode})"
        return (
            f"{len(self.selected):,} of {self.channels:,} channels chosen for {self.target}: "
            f"{proof}, at alpha {self.alpha:.4g}, from {self.window.rows:,} rows"
        )


class Outcome(Document):
    """The coordinator's reply to `foglasso reselect`."""

    result: Result | None = None
    error: str | None = None
