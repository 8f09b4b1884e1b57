"""A shard's share of the test for a relation: its best correlation with the target and decoys.

A decoy is the target with its rows rearranged. It has the target's values and its memory, but
no relation to any channel, so the decoys show how high the best correlation gets by chance.
Every shard makes the same decoys, and the coordinator keeps the highest peak of each.
"""

import math
from collections.abc import Iterator

import numpy as np

from foglasso.errors import ProtocolError
from foglasso.rounds.protocol import COPIES, Probe
from foglasso.solver.arrays import Floats, Indices, largest
from foglasso.solver.series import ROUND_OFF, STRETCHES, changes, quick_memory, slow_memory, totals
from foglasso.solver.table import BLOCK_CELLS, Table

GUARD = 0.1  # Of the rows. A shorter shift would keep some of a real relation.
MAX_SPANS = 5
ROWS_PER_SPAN = 16  # A longer span leaves too few independent changes to judge.
MAX_CHANGES = 8192  # In one view. Among so many, any correlation worth having stands out.
MAX_CLASSES = 8  # Only the largest classes take part, since each costs as much as a target.
BATCH_CELLS = 1 << 21  # 16 MB of decoys, or of their correlations, at a time.
SHORTLIST = 32  # Columns, where only the best few can be looked at closely.
DRIFTING = 6.0  # Rows of memory. Less is usual in a table whose rows were sorted.
RESOLUTION = 32  # Peaks travel as whole numbers, with so many to the standard error.


def find_peaks(probe: Probe, table: Table, target: Floats | None, excluded: Indices) -> Indices:
    """The (views, `COPIES`) peaks of a (targets, rows) vector, over the columns not excluded."""
    if target is None:
        raise ProtocolError("a probe needs a vector")
    rows = target.shape[1]
    fitting = all(1 <= span <= rows // ROWS_PER_SPAN for span in probe.spans)
    if not fitting or len(probe.spans) > MAX_SPANS:
        raise ProtocolError(f"the spans of a probe are not for {rows} rows")
    target = target[largest(target.var(axis=1), MAX_CLASSES, above=0.0)]
    allowed = np.delete(np.arange(table.width), excluded)
    peaks = np.zeros((probe.views, COPIES))
    if len(target) and len(allowed):
        target = target - target.mean(axis=1, keepdims=True)
        target /= np.linalg.norm(target) / np.sqrt(rows)
        if probe.levels:
            peaks[0] = _level_peaks(table, target, allowed, shuffled=probe.levels == "sorted")
        if probe.spans:
            columns = _shortlist(table, target, allowed) if table.sparse else allowed
            peaks[-len(probe.spans) :] = _change_peaks(table, target, columns, probe.spans)
    return np.rint(peaks * RESOLUTION * math.sqrt(rows)).astype(np.intp)


def _level_peaks(table: Table, target: Floats, allowed: Indices, *, shuffled: bool) -> Floats:
    """Correlate the values themselves, with decoys that are the target in reshuffled pieces."""
    rows = target.shape[1]
    orders = _reshuffles(rows, rows if shuffled else min(STRETCHES, rows))
    peaks = np.empty(COPIES)
    for copy, correlations in enumerate(_correlations(table, target, allowed, orders)):
        if shuffled and copy == 0:
            # Shuffled decoys stand for independent rows, so a column that drifts must be
            # marked down to the number of independent rows that it is worth.
            best = largest(correlations, SHORTLIST, above=-1.0)
            columns = table.standardised(allowed[best])
            left = columns - np.linalg.lstsq(target.T, columns.T, rcond=1e-6)[0].T @ target
            memory = np.maximum(quick_memory(columns), slow_memory(left))
            drifts = memory > min(DRIFTING, rows / ROWS_PER_SPAN / 2)
            correlations = correlations[best] / np.sqrt(np.where(drifts, memory, 1.0))
        peaks[copy] = correlations.max()
    return peaks


def _change_peaks(table: Table, target: Floats, columns: Indices, spans: tuple[int, ...]) -> Floats:
    """Correlate the changes over each span, with decoys that are circular shifts."""
    rows, sums = target.shape[1], totals(target)
    strides = [max(span // 4, -(-rows // MAX_CHANGES)) for span in spans]
    copies = []
    for span, stride in zip(spans, strides, strict=True):
        moves = changes(sums, span, stride)
        moves -= moves.mean(axis=1, keepdims=True)
        moves /= _at_least_round_off(np.linalg.norm(moves))
        copies.append(np.concatenate([moves[:, order] for order in _shifts(moves.shape[1])]))

    peaks = np.zeros((len(spans), COPIES))
    width = max(BLOCK_CELLS // rows, 1)
    for start in range(0, len(columns), width):
        sums = totals(table.standardised(columns[start : start + width]))
        for peak, span, stride, vectors in zip(peaks, spans, strides, copies, strict=True):
            moves = changes(sums, span, stride)
            moves -= moves.mean(axis=1, keepdims=True)
            lengths = _at_least_round_off(np.sqrt(np.einsum("ij,ij->i", moves, moves)))
            products = (vectors @ moves.T / lengths).reshape(COPIES, len(target), -1)
            np.maximum(peak, np.linalg.norm(products, axis=1).max(axis=1), out=peak)
    return peaks


def _shortlist(table: Table, target: Floats, allowed: Indices) -> Indices:
    """The columns of a sparse table worth making dense. Each decoy gets an equal say."""
    ranked = _correlations(table, target, allowed, _shifts(target.shape[1]))
    best = [largest(correlations, SHORTLIST, above=-1.0) for correlations in ranked]
    return allowed[np.unique(np.concatenate(best))]


def _correlations(
    table: Table, target: Floats, allowed: Indices, orders: Iterator[Indices]
) -> Iterator[Floats]:
    """For each order of the target's rows, how strongly each allowed column correlates."""
    batch = max(BATCH_CELLS // (len(target) * max(target.shape[1], allowed[-1] + 1)), 1)
    while vectors := [target[:, order] for _, order in zip(range(batch), orders, strict=False)]:
        for products in np.split(table.correlate(np.concatenate(vectors)), len(vectors)):
            yield np.linalg.norm(products, axis=0)[allowed]


def _shifts(rows: int) -> Iterator[Indices]:
    """The rows in their order, then turned by evenly spread shifts."""
    twice = np.tile(np.arange(rows), 2)
    shifts = np.rint(rows * np.linspace(GUARD, 1 - GUARD, COPIES - 1)).astype(np.intp)
    return (twice[shift : shift + rows] for shift in (0, *shifts))


def _reshuffles(rows: int, pieces: int) -> Iterator[Indices]:
    """The rows in their order, then cut at random and put together in other orders."""
    chance = np.random.RandomState(0)  # Unlike a Generator, the same in every version of NumPy.
    yield np.arange(rows)
    for _ in range(COPIES - 1):
        if pieces == rows:
            yield chance.permutation(rows)
        else:
            cut = np.split(np.arange(rows), np.sort(chance.randint(1, rows, pieces - 1)))
            yield np.concatenate([cut[piece] for piece in chance.permutation(pieces)])


def _at_least_round_off(lengths: Floats | np.floating) -> Floats:
    """Lengths to divide by, such that what is only round-off becomes zero."""
    return np.where(lengths > np.sqrt(ROUND_OFF), lengths, np.inf)
