"""A selection whose size the data decide: none without evidence, else what predicts best."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from foglasso.rounds.held import Column
from foglasso.rounds.search import OutOfTime, Rounds, Search
from foglasso.rounds.selection import Selection
from foglasso.sizing.evidence import stands_out, tracks
from foglasso.sizing.pruning import eliminate, least_squares, pruned
from foglasso.sizing.validation import Model, Validation, rows_to_hold_out
from foglasso.solver.arrays import Floats, rms

FEWEST_ROWS = 8  # With fewer, even a perfect correlation is too often chance.
FIRST_K = 8
MAX_K = 256  # Whoever needs more channels than this can say so.
WORTH_MORE = 0.95  # Double the size again while the last doubling cut the error to this share.
AS_GOOD = 1.05  # The final selection may fit this much worse than the one that was validated.
MAX_RAISES = 3

UNRELATED = (
    "No channel follows the target more closely than it follows the target's own rows shifted or"
    " reshuffled, so any selection would be chance; give k to select anyway."
)


class Automatic:
    """One selection without k. It runs several searches in turn, which share a store of columns.

    `timed` says that the rows are in time order, so that a rising target was not sorted.
    """

    def __init__(self, search: Search, y: Floats, *, timed: bool) -> None:
        self._search, self._y, self._timed = search, np.asarray(y, dtype=np.float64), timed
        self._related = False

    def run(self) -> Rounds[Selection]:
        """Choose k and select. What a lost shard contributed is void, so then it starts again."""
        try:
            while True:
                lost = len(self._search.missing)
                found = yield from self._attempt()
                if len(found.missing) == lost or not self._search.peers:
                    return found
                yield from self._open(self._y)
        except OutOfTime:
            if not self._related:
                self._search = self._search.successor(self._y)
            found = self._search.selection(cut_short=True)
            return replace(found, certified=False, note="Time ran out before the proof.")

    def _attempt(self) -> Rounds[Selection]:
        target, self._related = self._search.target, False
        rows = target.centred.shape[1]
        if not target.centred.any() or not self._search.peers:
            return self._search.selection()
        if rows < FEWEST_ROWS:
            return (yield from self._nothing(f"{rows} rows are too few to choose k; give k."))

        # 1. Select a few channels without sight of some rows.
        unseen = rows_to_hold_out(target, timed=self._timed)
        training = self._y.copy()
        training[unseen] = np.nan
        most = min(max((rows - len(unseen)) // 2, 1), MAX_K)
        size = min(FIRST_K, most)
        yield from self._open(training)
        yield from self._search.settle(size)
        validation = Validation(self._search, self._y, unseen)
        models = validation.models(validation.path())

        # 2. Unless they plainly predict those rows, ask the shards whether anything is there.
        if not models or not tracks(validation.target, validation.predict(validation.best(models))):
            picked = self._search.held.columns
            yield from self._open(self._y)
            if not (yield from stands_out(self._search, timed=self._timed)):
                return (yield from self._nothing(UNRELATED))
            if not models:
                return (yield from self._select(1))
            yield from self._open(training, picked)
        self._related = True

        # 3. Double the size for as long as that helps on the unseen rows.
        while size < most and _improves(models, size):
            size = min(2 * size, most)
            yield from self._search.settle(size)
            validation = Validation(self._search, self._y, unseen)
            models = validation.models(validation.path())
        if not models or not self._search.held.columns:
            return self._search.selection()
        best = validation.best(models)

        # 4. Select so many on all the rows.
        picked = self._search.held.columns
        if self._search.options.mode == "pruned":
            lean = validation.best(
                validation.models(eliminate(self._search.held, models[-1].places))
            )
            yield from self._open(self._y, picked)
            return (yield from pruned(self._search, lean.size, at_least=best.size))
        yield from self._open(self._y, () if self._search.options.mode == "one-shot" else picked)
        found = yield from self._select(best.size, best.columns)
        if found.note is None and best.size == MAX_K:
            return replace(found, note=f"More than {MAX_K} may help; give k to select more.")
        return found

    def _select(self, k: int, validated: Iterable[Column] = ()) -> Rounds[Selection]:
        """Channels enter in another order on all the rows, so k may have to rise a little."""
        search = self._search
        if search.options.mode == "pruned":
            return (yield from pruned(search, k))
        if search.options.mode == "one-shot":
            yield from search.one_shot(k)
            return search.selection()
        yield from search.settle(k)
        for _ in range(MAX_RAISES):
            if self._misfit(search.selection().columns) <= AS_GOOD * self._misfit(validated):
                break
            k = math.ceil(1.2 * k)
            yield from search.settle(k)
        found = search.selection()
        return replace(found, note=None) if found.certified and found.columns else found

    def _misfit(self, columns: Iterable[Column]) -> float:
        """The share of the target's variance that least squares on these columns leaves."""
        held, wanted = self._search.held, set(columns)
        places = np.flatnonzero([column in wanted for column in held.columns])
        explained = np.vdot(
            least_squares(held.working, places), held.working.correlations[:, places]
        )
        return max(1 - float(explained) / rms(held.working.target) ** 2, 1e-9)

    def _nothing(self, why: str) -> Rounds[Selection]:
        """The empty selection, at an alpha that is proved to give it."""
        search = self._search
        target = search.target.centred
        unasked = [name for name, peer in search.peers.items() if peer.reply.turn < 0]
        yield from search.exchange({name: {"steps": target} for name in unasked})
        bounds = [sum(peer.compare(target)) for peer in search.peers.values()]
        yield from search.settle(alpha=max([*bounds, 0.0]))
        found = search.selection()
        return replace(found, note=why) if search.peers else found

    def _open(self, y: Floats, columns: Iterable[Column] = ()) -> Rounds[None]:
        """Start a search of `y` that holds these columns."""
        self._search = self._search.successor(y)
        yield from self._search.fetch(columns)


def _improves(models: list[Model], size: int) -> bool:
    """Whether the larger half of the sizes up to `size` predicts clearly better than the smaller."""
    small = [model.error for model in models if 2 * model.size <= size]
    large = [model.error for model in models if 2 * model.size > size]
    return bool(large) and min(large) < WORTH_MORE * min(small, default=math.inf)
