"""The binary messages between a gateway and the coordinator.

Fields travel by position, and messages by their place in `KINDS`: add to the end of either.
"""

from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, PlainValidator, model_validator

from foglasso.grid import MAX_WINDOW, MICRO, Grid
from foglasso.rounds.protocol import Reply, Request
from foglasso.settings import Cost
from foglasso.uplink.packing import MAX_SERIES

LAST_SECOND = 1 << 33  # the year 2242: every time on the wire can be printed as a date
MAX_DEADLINE = 3000  # seconds


def _cells(value: Any) -> NDArray[np.float64]:
    if not isinstance(value, np.ndarray) or value.dtype != np.float64 or np.isinf(value).any():
        raise ValueError("expected an array of finite or missing cells")
    return value


Cells = Annotated[NDArray[np.float64], PlainValidator(_cells)]
Count = Annotated[int, Field(ge=0, le=LAST_SECOND * MICRO)]
Time = Annotated[float, Field(ge=0, le=LAST_SECOND)]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


# What to buffer and forward, and what time it is.


class Plan(Message):
    """Down: everything that a gateway needs to know between selections."""

    session: int  # changes when the coordinator restarts, or its clock jumps
    serial: int
    grid: Grid = Grid()
    targets: tuple[str, ...] = ()  # say in your status whether you have these
    unknown: tuple[str, ...] = ()  # nobody has these: suggest some names
    forward: dict[str, Count] = {}  # channel: the first row wanted
    keep: tuple[str, ...] = ()


class Planned(Message):
    """Up: this plan is in force."""

    session: int
    serial: int


class Ping(Message):
    """Up: asks for a `Pong`, and for an `Ack`."""

    serial: int


class Pong(Message):
    serial: int
    time: Time


class Introduce(Message):
    """Down, to whichever process has the name: publish your status again."""


# Forwarding.


class Layout(Message):
    period: Count  # zero for the unaveraged readings of kept channels
    names: tuple[str, ...]


class Batch(Message):
    """Up: consecutive rows, as a (channels, rows) array."""

    serial: Count
    start: Count  # a row, or with a period of zero a time in microseconds
    cells: Cells
    layout: Layout | None = None  # absent when it is that of the last batch of rows
    oldest: bool = False  # no earlier batch is left in the outbox
    gap: tuple[Count, Count] | None = None  # the microseconds that a full outbox dropped

    @model_validator(mode="after")
    def _is_a_table(self) -> Self:
        if self.cells.ndim != 2 or not self.cells.size:
            raise ValueError("a batch needs channels and rows")
        return self


class Ack(Message):
    """Down: every batch before `serial` was published."""

    serial: Count
    again: bool = False  # send everything from there on once more


# A selection.


class Have(Message):
    """The coordinator knows this many of the window's first cells of a channel."""

    name: str
    rows: Count = 0
    digest: int = 0


class Open(Message):
    """Down: freeze a window."""

    selection: int
    period: Count
    start: Count
    rows: int = Field(ge=1, le=MAX_WINDOW)
    have: tuple[Have, ...] = ()
    target: str | None = None  # set for the gateway that has it
    exclude: tuple[str, ...] = ()
    dead: tuple[str, ...] = ()  # excluded unless they have come back
    costs: dict[str, Cost] = {}
    by_device: bool = False
    deadline: float = Field(60.0, gt=0, le=MAX_DEADLINE)  # after it the window may be let go


class Rest(Message):
    """The cells that a `Have` lacks: all of them, if its digest was not the gateway's."""

    index: Count
    cells: Cells


class Opened(Message):
    """Up: the window is frozen."""

    selection: int
    width: int = Field(ge=0, le=MAX_SERIES)  # columns of the shard
    channels: Count  # of them, the live ones other than the target
    filled: Count  # rows since the first one that has a reading
    rests: tuple[Rest | None, ...] = ()  # one for each `Have`; None for an unknown name
    dead: tuple[str, ...] = ()
    target_rows: Count = 0  # the target fell silent after this many rows
    # About how many bytes 1,000 rows of every channel would cost: compressed, and as heard.
    costs: tuple[Count, Count] = (0, 0)


class Ask(Message):
    """Down: one request of the rounds."""

    selection: int
    serial: Count
    request: Request


class Answer(Message):
    selection: int
    serial: Count
    reply: Reply
    names: tuple[str, ...] = ()  # of the columns in the reply


# For `foglasso channels`.


class Channels(Message):
    """The reply to any message on the gateway's `list` topic."""

    names: tuple[str, ...]


class Part(Message):
    """A piece of a message that is too large for a hosted broker."""

    whole: int  # the checksum of all the pieces together
    index: Count
    count: Count
    data: bytes


KINDS: tuple[type[Message], ...] = (
    *(Plan, Planned, Ping, Pong, Introduce, Batch, Ack),
    *(Open, Opened, Ask, Answer, Channels, Part),
)
