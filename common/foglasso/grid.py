"""The fleet's time grid: rows of one period, counted from the Unix epoch."""

import math
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field

MICRO = 1_000_000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MAX_WINDOW = 100_000  # rows: ten weeks of minutes, and 0.8 MB for one fetched column


class Grid(BaseModel):
    """Times are whole microseconds, so a stamp on a row's edge falls in the same row everywhere."""

    model_config = ConfigDict(frozen=True)

    period: int = Field(60 * MICRO, ge=1000, le=86_400 * MICRO)
    window: int = Field(1440, ge=4, le=MAX_WINDOW)
    flush: int = Field(5, ge=1)  # rows in a forwarded batch
    grace: float = Field(2.0, ge=0, le=3600)  # seconds that a row stays open after its end

    @property
    def seconds(self) -> float:
        return self.period / MICRO

    @property
    def slack(self) -> int:
        """Rows kept from before the window: half a minute in which to ask for it."""
        return min(self.rows(30), 1500) + 1

    def row(self, time: float) -> int:
        return round(time * MICRO) // self.period

    def rows(self, seconds: float) -> int:
        return math.ceil(seconds / self.seconds)

    def closed(self, time: float) -> int:
        """The first row that may not be used yet."""
        return self.row(time - self.grace)

    def start(self, row: int) -> datetime:
        return moment(row * self.period)


def moment(microseconds: int) -> datetime:
    return EPOCH + timedelta(microseconds=microseconds)
