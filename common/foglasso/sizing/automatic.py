"""A selection whose size the data decide: none without evidence, else what predicts best."""

from dataclasses import replace

import numpy as np

from foglasso.rounds.peer import MARGIN
from foglasso.rounds.search import OutOfTime, Rounds, Search
from foglasso.rounds.selection import Selection
from foglasso.sizing.evidence import stands_out, tracks
from foglasso.sizing.final import MAX_K, settle_on_all_rows
from foglasso.sizing.holdout import Holdout, rows_to_hold_out
from foglasso.sizing.pruning import eliminate, pruned
from foglasso.sizing.validation import Model, best, path, predict, validate, worth_more
from foglasso.solver.arrays import Floats, Indices
from foglasso.solver.series import is_sorted
from foglasso.solver.working_set import WorkingSet

FEWEST_ROWS = 10  # With fewer, even a perfect correlation is too often chance.
FIRST_K = 8
CLEARLY = 0.9  # A share of an error.
NOTHING: Indices = np.empty(0, np.intp)

UNRELATED = (
    "No channel follows the target better than one follows a shifted or reshuffled copy of it,"
    " so any selection could be chance; give k to select anyway."
)


class _ShardLost(Exception):
    """What the shard added to the evidence and to the models is void."""


def automatic(search: Search, y: Floats, *, timed: bool) -> Rounds[Selection]:
    """Choose k and select. `timed` says that the rows are in time order, and so not sorted."""
    while True:
        attempt = _Attempt(search, y, timed=timed)
        try:
            return (yield from attempt.run())
        except _ShardLost:
            search = attempt.search.successor(y)
        except OutOfTime:
            return attempt.so_far()


class _Attempt:
    """The choice of k on one set of shards."""

    def __init__(self, search: Search, y: Floats, *, timed: bool) -> None:
        self.search, self._y, self._timed = search, y, timed
        self._missing = len(search.missing)
        self._related = False

    def run(self) -> Rounds[Selection]:
        search, target = self.search, self.search.target
        rows = target.centred.shape[1]
        if not target.centred.any() or not search.peers:
            return search.selection()
        if rows < FEWEST_ROWS:
            return (yield from self._nothing(f"{rows} rows are too few to choose k; give k."))

        # 1. Select a few channels without sight of some rows.
        sorted_rows = not self._timed and is_sorted(target.centred)
        holdout = Holdout(target.centred, rows_to_hold_out(target, sorted_rows=sorted_rows))
        search.regress(holdout)
        most = min((rows - holdout.unseen_target.shape[1]) // 2, MAX_K)
        size = min(FIRST_K, most)
        models = yield from self._models(holdout, size)

        # 2. Unless they plainly predict those rows, ask the shards whether anything is there.
        self._related = bool(models) and tracks(
            holdout.unseen_target, predict(holdout, best(models, holdout).places)
        )
        if not self._related:
            self._related = yield from stands_out(search, sorted_rows=sorted_rows)
            self._check_shards()
        if not self._related:
            return (yield from self._nothing(UNRELATED))

        # 3. Double the size for as long as that may help on the unseen rows.
        while size < most and worth_more(models, size, sorted_rows=sorted_rows):
            size = min(2 * size, most)
            models = yield from self._models(holdout, size)

        # 4. Select so many on all the rows.
        found = yield from self._select(holdout, models)
        self._check_shards()
        return found

    def so_far(self) -> Selection:
        """The best that can be said when time has run out: nothing, unless there is evidence."""
        if self._related:
            self._use_all_rows()
        else:
            self.search = self.search.successor(self._y)
        found = self.search.selection(cut_short=True)
        return replace(found, certified=False, note="Time ran out before k was chosen and proved.")

    def _models(self, holdout: Holdout, size: int) -> Rounds[list[Model]]:
        yield from self.search.settle(size)
        self._check_shards()
        penalty = self.search.held.penalty
        return validate(holdout, penalty, path(holdout, penalty))

    def _select(self, holdout: Holdout, models: list[Model]) -> Rounds[Selection]:
        held, mode = self.search.held, self.search.options.mode
        models = models or [Model(1, NOTHING, 1.0, 0.0)]  # The target moves only on unseen rows.
        chosen = best(models, holdout)
        if mode == "one-shot":
            self.search = self.search.successor(self._y)
            yield from self.search.one_shot(chosen.size)
            return self.search.selection()

        fewer = validate(holdout, held.penalty, eliminate(held, models[-1].places))
        lean = best(fewer or models, holdout)
        self._use_all_rows()
        if mode == "pruned":
            return (yield from pruned(self.search, lean.size, models[-1].size))
        # A few channels that leave only noise are the drivers, however late the Lasso takes them.
        drivers = lean.places if lean.complete and lean.error < CLEARLY * chosen.error else NOTHING
        k = yield from settle_on_all_rows(self.search, chosen, drivers, models[-1].size)
        found = self.search.selection()
        if not (found.certified and found.columns):
            return found
        limited = f"More than {MAX_K} channels may help; give k to select more."
        return replace(found, note=limited if k == MAX_K else None)

    def _nothing(self, why: str) -> Rounds[Selection]:
        """The empty selection, at an alpha that is proved to give it."""
        search, target = self.search, self.search.target.centred
        self._use_all_rows()
        unasked = [name for name, peer in search.peers.items() if peer.reply.turn < 0]
        yield from search.exchange({name: {"steps": target} for name in unasked})
        scores = search.held.penalty.scores(search.held.working.correlations)
        bounds = [sum(peer.compare(target)) for peer in search.peers.values()]
        yield from search.settle(alpha=MARGIN * max([0.0, *scores, *bounds]))
        self._check_shards()
        return replace(search.selection(), note=why)

    def _use_all_rows(self) -> None:
        self.search.regress(WorkingSet(self.search.target.centred))

    def _check_shards(self) -> None:
        if len(self.search.missing) > self._missing:
            raise _ShardLost
