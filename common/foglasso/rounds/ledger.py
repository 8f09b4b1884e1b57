"""What both ends of a selection must agree on, and the receipt that shows that they do."""

import hashlib

import numpy as np

from foglasso.rounds.protocol import DIGEST_BYTES, Opening, Request
from foglasso.solver.arrays import Floats


def digest(column: Floats) -> bytes:
    """A digest of raw values that is the same for any NaN, either zero and any byte order."""
    values = np.where(np.isnan(column), np.nan, column + 0.0).astype("<f8")
    return hashlib.blake2b(values.tobytes(), digest_size=DIGEST_BYTES).digest()


class Ledger:
    """The state of one shard in one selection. The shard and the coordinator each keep one."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self.turn = -1
        self.vector: Floats | None = None
        self._history = hashlib.blake2b(digest_size=DIGEST_BYTES)
        self._history.update(b"%d %r " % (opening.selection, opening.l1_ratio) + opening.absent)

    def record(self, request: Request) -> None:
        """Move on to this request's turn and vector."""
        self.turn = request.turn
        if request.steps is None:
            return
        moved = request.step * request.steps.astype(np.float64, copy=False)
        if request.carry and self.vector is not None:
            moved += request.carry * self.vector
        self.vector = moved
        if self.opening.metered:
            self._history.update(digest(moved))

    def hold(self, index: int, column: Floats) -> None:
        """Note the raw values of a column that the coordinator now holds."""
        self._history.update(b"%d " % index + digest(column))

    def receipt(self) -> bytes:
        """A digest of everything recorded so far."""
        signed = self._history.copy()
        signed.update(b"%d" % self.turn)
        return signed.digest()
