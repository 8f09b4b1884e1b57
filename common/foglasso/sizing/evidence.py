"""Whether the target is related to any channel, by more than chance and wandering explain."""

import numpy as np

from foglasso.rounds.probe import ROWS_PER_SPAN
from foglasso.rounds.protocol import Probe
from foglasso.rounds.search import Rounds, Search
from foglasso.solver.arrays import Floats, rms
from foglasso.solver.series import STRETCHES, changes, quick_memory, slow_memory, stretches, totals

FORGETFUL = 2.0  # Rows. Pieces of a target with less memory than this keep nearly all of it.
CHANCE = 1.8  # An unrelated target is more surprising than this in about 4 windows of 100.
OUTRIGHT = 2.0  # So many times the best decoy's lead settles it, whatever the other views say.
RARELY = 0.02  # Of the rows. If the target moves in fewer, all views see the same few steps.


def tracks(target: Floats, predicted: Floats) -> bool:
    """Whether predictions of unseen rows move with the target in all but one of their stretches.

    Chance does that once in 4,000 times. It needs nothing from the shards, and it recognises a
    periodic target, which its own shifts resemble too much for `stands_out`.
    """
    if target.shape[1] <= 3 * STRETCHES or not (scale := rms(target)):
        return False
    real, foretold = (
        stretches(changes(totals(series / scale), 1), STRETCHES) for series in (target, predicted)
    )
    together = np.einsum("tsr,tsr->s", real - real.mean(axis=2, keepdims=True), foretold)
    return bool(np.count_nonzero(together > 1e-9) >= STRETCHES - 1)


def stands_out(search: Search, *, sorted_rows: bool) -> Rounds[bool]:
    """Whether the best channel anywhere correlates more with the target than with its decoys."""
    target = search.target.centred
    probe = _views(target / rms(target), sorted_rows=sorted_rows)
    if not probe.views:
        return False
    step = min(rms(np.diff(target)), rms(target)) / 4  # About 4 bits a row keep each change.
    fields = {"steps": np.rint(target / step).astype(np.int64), "step": step, "probe": probe}
    replies = yield from search.exchange(dict.fromkeys(search.peers, fields))
    answers = [reply.peaks for reply in replies.values() if reply.peaks is not None]
    if not answers:
        return False
    peaks = np.max(answers, axis=0)
    if sorted_rows:  # A sorted table shows in one of its two views, and a counter in the other.
        return _lead(peaks) > 1
    alike = not probe.levels and np.diff(target).any(axis=0).mean() < RARELY
    return _surprise(peaks, 1.0 if alike else probe.views) > CHANCE or _lead(peaks) > OUTRIGHT


def _surprise(peaks: Floats, witnesses: float) -> float:
    """Fisher's combination of the target's ranks among its decoys, in standard deviations.

    The views count as so many independent `witnesses`. A tie goes to the decoy, since among
    many channels that seldom move, every shift of one step has its perfect match.
    """
    chances = (peaks >= peaks[:, :1]).mean(axis=1)
    return float((-np.log(chances) - 1).mean() * np.sqrt(witnesses))


def _lead(peaks: Floats) -> float:
    """The target's greatest lead over its mean decoy in any view, where the best decoy's is 1."""
    leads = peaks - peaks[:, 1:].mean(axis=1, keepdims=True)
    return float(np.max(leads[:, 0] / np.maximum(leads[:, 1:].max(axis=1), 1.0)))


def _views(target: Floats, *, sorted_rows: bool) -> Probe:
    """Judge a target without memory by its values, and any other by its changes."""
    longest = target.shape[1] // ROWS_PER_SPAN
    if sorted_rows:
        # It may be a counter, so its changes count too. Longer ones would mostly show its tails.
        return Probe(levels="sorted", spans=(1,) if longest else ())
    shares = target.var(axis=1)
    quick, slow = quick_memory(target) @ shares, slow_memory(target) @ shares
    if quick < FORGETFUL and slow < 2 * FORGETFUL:
        return Probe(levels="pieces")
    spans = {longest // 16, longest // 4, longest // 2, longest} - {0, 1}
    spans = {span for span in spans if not _only_at_the_ends(target, span)}
    return Probe(spans=(1, *sorted(spans)) if longest else ())


def _only_at_the_ends(target: Floats, span: int) -> bool:
    """A change that an end cuts short resembles any other cut there, and none of its shifts."""
    sizes = np.sum(changes(totals(target), span) ** 2, axis=0)
    return bool(sizes[2 * span : -2 * span].sum() <= 0.1 * sizes.sum())
