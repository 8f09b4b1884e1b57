"""One selection from start to end, in any mode, at a size that is given or is to be chosen."""

from collections.abc import Mapping

from foglasso.rounds.options import Options
from foglasso.rounds.search import OutOfTime, Rounds, Search
from foglasso.rounds.selection import Selection
from foglasso.sizing.automatic import automatic
from foglasso.sizing.pruning import pruned
from foglasso.solver.arrays import Floats


def run(
    y: Floats,
    widths: Mapping[str, int],
    options: Options,
    *,
    metered: bool,
    timed: bool = False,
    warm: Mapping[str, Mapping[int, Floats]] | None = None,
    selection: int = 0,
) -> Rounds[Selection]:
    """Select among the columns of shards whose `widths` are given by name.

    `y` has a value, or NaN, for each of the shards' rows. `warm` has raw columns that are likely
    to be selected, which the shards check. A shard that is asked, and is absent from the replies,
    is dropped. `metered` spends computation to save bytes. `timed` vouches that the rows are in
    time order, so that a rising target is not taken for a sorted table.
    """
    store = {
        name: {
            index: column
            for index, column in columns.items()
            if 0 <= index < widths.get(name, 0) and len(column) == len(y)
        }
        for name, columns in (warm or {}).items()
    }
    search = Search(y, widths, options, metered=metered, selection=selection, store=store)
    if options.k is None and options.alpha is None:
        return (yield from automatic(search, y, timed=timed))
    try:
        if options.mode == "one-shot":
            yield from search.one_shot(options.k, options.alpha)
        else:
            yield from search.fetch([(name, index) for name in store for index in store[name]])
            if options.mode == "pruned" and options.k:
                return (yield from pruned(search, options.k))
            yield from search.settle(options.k, options.alpha)
    except OutOfTime:
        return search.selection(cut_short=True)
    return search.selection()
