"""How much to ask and to fetch in each round. Nothing here can make a certificate wrong.

Both pacings take the shards that are still in doubt, the residual and alpha of the held
columns, and about how many blocks the model will have.
"""

import math
from collections.abc import Mapping
from typing import Any

from foglasso.rounds.held import Column
from foglasso.rounds.peer import MARGIN, Peer
from foglasso.solver.arrays import Floats, rms

COARSE = 0.4  # The slack of an exploring round, over the residual's size: under 2 bits a row.
SAFETY = 0.7  # The share of a shard's gap to alpha that rounding may use up.
FINE = 0.03  # Below this slack, over the residual's size, a close call takes many more bits.
LAST = 1.6  # Columns that would fill no more batches than this come at once, which saves a round.
FEW = 2  # So many columns in doubt cost less to fetch than to tell apart by precision.


class Generous:
    """Where passes over the table are the cost: exact residuals, and many columns at once."""

    def questions(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> dict[str, dict[str, Any]]:
        """The fields of each shard's request."""
        held = sum(len(peer.held) for peer in peers.values())
        rest = sum(peer.width for peer in peers.values()) - held
        batch = (0.75 if held else 1.5) * size + 16
        picks = math.ceil((rest if rest <= LAST * batch else batch) / len(peers))
        fields = {"steps": residual, "threshold": alpha * MARGIN, "picks": picks, "ship": True}
        return dict.fromkeys(peers, fields)

    def wanted(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> list[Column]:
        """Nothing: the picks came with the replies."""
        return []


class Thrifty:
    """Where bytes are the cost: coarse residuals until the end, and the best few columns.

    Each round fetches a column, or at least halves the slack of every shard that it asks.
    """

    def __init__(self) -> None:
        self._residual: Floats | None = None
        self._coarse = COARSE
        self._fetched = False

    def questions(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> dict[str, dict[str, Any]]:
        """The fields of the request to each shard that is worth asking now."""
        scale = rms(residual)
        settled = self._residual is not None and rms(residual - self._residual) <= 1e-9 * scale
        self._residual = residual
        if settled and self._fetched:
            self._coarse /= 4  # What seemed to violate did not: rounding misleads on this data.

        views = {name: peer.compare(residual) for name, peer in peers.items()}
        suspects = _suspects(views, residual, alpha)
        questions = {}
        for name in suspects or peers:
            peer, (best, slack) = peers[name], views[name]
            aim = min(self._coarse * scale / peer.unit, slack / 2)
            if settled or not suspects:  # Try for a proof, by up to 3 more bits at a time.
                aim = min(aim, max(SAFETY * (alpha - best), slack / 8))
            questions[name] = {
                **peer.towards(residual, aim),
                "threshold": max(alpha - _noise(aim, residual), 0.0),
                "picks": math.ceil(size / len(suspects or peers)) + 1,
            }
        return questions

    def wanted(
        self, peers: Mapping[str, Peer], residual: Floats, alpha: float, size: int
    ) -> list[Column]:
        """The picks to fetch: the best that seem to violate, or a few too close to call."""
        ranked: list[tuple[float, Column]] = []
        for name, peer in peers.items():
            reply, (best, slack) = peer.reply, peer.compare(residual)
            sure = best > alpha * MARGIN + _noise(slack, residual)
            close = best > alpha or slack * peer.unit < FINE * rms(residual)
            if sure or (close and reply.crowd <= FEW and not peer.proves(residual, alpha)):
                least = min(alpha, max(reply.scores, default=alpha))
                picks = zip(reply.scores, reply.picks, strict=True)
                ranked += [(score, (name, pick)) for score, pick in picks if score >= least]
        ranked.sort(reverse=True)
        self._fetched = bool(ranked)
        return [column for _, column in ranked[: size // 2 + 1]]


def _suspects(
    views: Mapping[str, tuple[float, float]], residual: Floats, alpha: float
) -> list[str]:
    """The shards to hear first, since a proof is wasted if a violator then moves the residual.

    What half of a fleet finds moves the residual about as well as what all of it finds.
    """
    likely = [
        (-(best + slack / 3), name)
        for name, (best, slack) in views.items()
        if best + 2 * _noise(slack, residual) > alpha
    ]
    return [name for _, name in sorted(likely)[: max(math.ceil(len(views) / 2), 4)]]


def _noise(slack: float, residual: Floats) -> float:
    """How far rounding usually moves a score, where `slack` is the furthest that it can."""
    return 1.5 * slack / math.sqrt(residual.shape[1])
