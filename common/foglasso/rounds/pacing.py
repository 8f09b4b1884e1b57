"""How much to ask and to fetch in each round. Nothing here can make a certificate wrong."""

import math
from collections.abc import Mapping
from typing import Any

from foglasso.rounds.held import Column
from foglasso.rounds.peer import MARGIN, Peer
from foglasso.solver.arrays import Floats, rms

COARSE = 0.25  # The slack of an exploring round, over the residual's size: about 2 bits a row.
SAFETY = 0.7  # The share of a shard's gap to alpha that rounding may use up.
NOISE = 1.5  # Rounding typically moves a score by the slack over the root of the rows.
FEW = 2  # So many columns in doubt cost less to fetch than to tell apart by precision.
BATCH = 0.5
PICKS = 1
CALM = 0.25
CLOSE = 0.03


class Generous:
    """Where passes over the table are the cost: exact residuals, and many columns at once."""

    def questions(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> dict[str, dict[str, Any]]:
        """The fields of each doubtful shard's request, for a model of about `size` blocks."""
        picks = math.ceil((1.5 * size + 16) / len(peers))
        fields = {"steps": residual, "threshold": 0.9 * alpha, "picks": picks, "ship": True}
        return dict.fromkeys(peers, fields)

    def wanted(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> list[Column]:
        """Nothing: the picks came with the replies."""
        return []


class Thrifty:
    """Where bytes are the cost: coarse residuals until the end, and the best few columns."""

    def __init__(self) -> None:
        self._residual: Floats | None = None
        self._coarse = COARSE
        self._violators = math.inf

    def questions(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> dict[str, dict[str, Any]]:
        """The fields of each doubtful shard's request, for a model of about `size` blocks."""
        scale = rms(residual)
        moved = self._residual is None or rms(residual - self._residual) > 1e-9 * scale
        self._residual = residual
        if not moved and self._violators:
            self._coarse /= 4  # What seemed to violate did not: rounding misleads on this data.
        nearly_done = not moved or self._violators <= CALM * size
        questions = {}
        for name, peer in peers.items():
            best, slack = peer.compare(residual)
            aim = self._coarse * scale / peer.unit
            if nearly_done and best < alpha:
                aim = min(aim, max(SAFETY * (alpha - best), slack / 32))
            elif not moved:
                aim = min(aim, slack / (2 if self._violators else 32))
            aim = min(aim, slack / 2)
            questions[name] = {
                **peer.towards(residual, aim),
                "threshold": max(alpha - _noise(aim, residual), 0.0),
                "picks": max(math.ceil(size / len(peers)) + PICKS, FEW),
            }
        return questions

    def wanted(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> list[Column]:
        """The picks to fetch: the best that surely violate, or else a few too close to call."""
        sure: list[tuple[float, Column]] = []
        close: list[Column] = []
        for name, peer in peers.items():
            reply, (best, slack) = peer.reply, peer.compare(residual)
            if best > alpha * MARGIN + _noise(slack, residual):
                ranked = zip(reply.scores, reply.picks, strict=True)
                sure += [(score, (name, pick)) for score, pick in ranked if score > alpha]
            elif reply.crowd <= FEW and slack * peer.unit < CLOSE * rms(residual):
                if not peer.proves(residual, alpha):
                    close += [(name, pick) for pick in reply.picks]
        self._violators = len(sure)
        sure.sort(reverse=True)
        return [column for _, column in sure[: math.ceil(BATCH * size) + 1]] or close


def _noise(slack: float, residual: Floats) -> float:
    return NOISE * slack / math.sqrt(residual.shape[1])
