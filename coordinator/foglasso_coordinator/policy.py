"""When to select again. A selection is kept while it predicts new rows as well as before."""

import statistics

from pydantic import BaseModel

MAX_AGE = 8  # windows
BLOCKS = 4  # errors are judged in blocks of this share of a window
REMEMBERED = 16  # blocks
WORSE = 2.0  # a block is bad when its error is this many times the usual high one
SOMEWHAT_WORSE = 1.3  # or this many times, if the target's mean would have done better
BAD_BLOCKS = 2  # in a row; one alone is more often an event than a change

FIRST = "the first selection"
FILLED = "the window filled"
ASKED = "asked for"
CADENCE = "--every"
DRIFT = "the error drifted"
FOLLOW_UP = "a whole window has passed since the last change"
DIED = "a chosen channel died"
FLEET = "the fleet changed"
OLD = f"{MAX_AGE} windows have passed"


class Policy(BaseModel):
    """Knows rows and errors only. Saved with the result."""

    window: int
    every: int | None
    end: int = 0  # of the last selection's window
    full: bool = False
    follow_up: int | None = None
    variance: float = 0.0  # of the target
    errors: list[float] = []  # mean squared errors of past blocks, all out of sample
    bad: int = 0
    bad_since: int = 0
    block: tuple[int, int, float] = (0, 0, 0.0)  # first row, rows, sum of squared errors

    def observe(self, row: int, squared_error: float) -> None:
        first, count, total = self.block if self.block[1] else (row, 0, 0.0)
        self.block = (first, count + 1, total + squared_error)
        if count + 1 < self.window / BLOCKS:
            return
        error, self.block = self.block[2] / self.block[1], (0, 0, 0.0)
        self.bad = self.bad + 1 if error > self._limit() else 0
        if self.bad == 1:
            self.bad_since = first
        self.errors = [*self.errors, error][-REMEMBERED:]

    def reason(self, closed: int, first_row: int) -> str | None:
        """Why to select now, if the rows or the errors give a reason."""
        if not self.full and closed >= first_row + self.window:
            return FILLED
        if self.every:
            return CADENCE if closed >= self.end + self.every else None
        if self.follow_up is not None:
            return FOLLOW_UP if closed >= self.follow_up else None
        if self.bad >= BAD_BLOCKS and self.full:
            return DRIFT
        return OLD if closed >= self.end + MAX_AGE * self.window else None

    def selected(self, end: int, variance: float, *, full: bool, changed_at: int | None) -> None:
        """A window that straddles a change is followed by one that lies wholly after it."""
        if self.bad >= BAD_BLOCKS and self.full:
            changed_at = max(changed_at or 0, self.bad_since)
        self.end, self.variance, self.full = end, variance, full or self.full
        follow_up = max(self.follow_up or 0, changed_at + self.window if changed_at else 0)
        self.follow_up = follow_up if follow_up > end else None
        self.bad, self.block = 0, (0, 0, 0.0)

    def look_again(self, changed_at: int) -> None:
        self.follow_up = self.follow_up or changed_at + self.window

    def _limit(self) -> float:
        earlier = self.errors[: len(self.errors) - self.bad]
        if not earlier:
            return self.variance  # with nothing to go by, only "no better than the mean" is bad
        high = statistics.quantiles(earlier, method="inclusive")[-1] if earlier[1:] else earlier[0]
        limit = WORSE * high
        if high < self.variance:  # a weak model's error cannot double, even when it turns useless
            limit = min(limit, max(self.variance, SOMEWHAT_WORSE * high))
        return max(limit, 1e-4 * self.variance)
