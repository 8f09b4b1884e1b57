"""The JSON that users read: results, readings, predictions and statuses."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from foglasso.errors import ProtocolError
from foglasso.uplink.node import Publish

MAX_DOCUMENT = 1 << 20  # bytes; far above a result with a thousand channels


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def to(self, topic: str, *, retain: bool = False) -> Publish:
        return Publish(topic, self.model_dump_json().encode(), retain)

    @classmethod
    def read(cls, payload: bytes) -> Self:
        if len(payload) > MAX_DOCUMENT:
            raise ProtocolError(f"a document cannot be {len(payload)} bytes long")
        try:
            return cls.model_validate_json(payload)
        except ValidationError as error:
            first = error.errors()[0]
            raise ProtocolError(f"bad {cls.__name__}: {first['msg']} at {first['loc']}") from error


class Status(Document):
    """What a process says of itself. Fields at their defaults may be left out."""

    state: Literal["online", "offline"]
    boot: int = Field(gt=0, lt=1 << 32, description="Random, and new at each start.")
    uptime: int = Field(0, description="Seconds.")
    rival: int | None = Field(None, description="The boot of a newer process with this name.")


class GatewayStatus(Status):
    channels: int = Field(ge=0)
    messages: int = Field(0, ge=0, description="Sensor messages heard since the start.")
    skipped: dict[str, int] = Field({}, description="What was not used, by reason.")
    skew: float = Field(0, description="Seconds that its clock is ahead of the coordinator's.")
    targets: tuple[str, ...] = Field((), description="The jobs' targets that it has.")
    closest: dict[str, tuple[str, ...]] = Field({}, description="Names like unknown targets.")
    planned: bool = Field(False, description="A coordinator has answered on this connection.")
    problem: str | None = Field(None, description="Why it hears no sensors.")

    def to(self, topic: str, *, retain: bool = False) -> Publish:
        return Publish(topic, self.model_dump_json(exclude_defaults=True).encode(), retain)


class CoordinatorStatus(Status):
    waiting: dict[str, str | None] = Field({}, description="For each job, what holds it up.")
    skipped: dict[str, int] = {}


class Readings(Document):
    gateway: str
    times: list[datetime]
    values: dict[str, list[float | None]]
    kept: bool = Field(False, description="Single readings of --keep channels, not cells.")


class Gap(Document):
    """Rows that a gateway dropped, because its outbox was full."""

    gateway: str
    start: datetime
    end: datetime


class Prediction(Document):
    time: datetime
    predicted: float
    measured: float | None
    missing: list[str]


class Reselect(Document):
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    job: str | None = None
