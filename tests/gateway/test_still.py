import numpy as np
import pytest

from foglasso.grid import Grid
from foglasso_gateway.buffer import Buffer
from foglasso_gateway.still import Still

GRID, NOW = Grid(period=1_000_000, window=40), 1_800_000_000


@pytest.mark.parametrize("seed", range(20))
def test_a_still_outlasts_late_readings_new_channels_and_the_passing_of_its_rows(seed):
    dice, buffer, time = np.random.default_rng(seed), Buffer(GRID, NOW, 50, 10**6, print), NOW

    def hear(names, count):
        for _ in range(count):
            value = np.nan if dice.random() < 0.1 else dice.normal()
            buffer.stage(time - dice.uniform(0, 60), (dice.choice(names),), (value,))
        buffer.commit(time)

    hear(list("abcdefgh"), 200)
    slots, stop = dice.permutation(len(buffer.slots)), buffer.ring.closed - dice.integers(20)
    still = Still(buffer.ring, slots, stop - GRID.window, stop)
    before = buffer.ring.read(slots, stop - GRID.window, stop)
    for _ in range(40):
        time += dice.choice([0, 1, 5, 100], p=[0.2, 0.4, 0.35, 0.05])
        hear(list("abcxyz"), dice.integers(3))
        buffer.expire(time)
        if dice.random() < 0.05:
            buffer.ring.clear(dice.choice(slots))
        some = dice.permutation(len(slots))[:3]
        assert np.array_equal(still.columns(slice(None)), before, equal_nan=True)
        assert np.array_equal(still.columns(some), before[some], equal_nan=True)
    assert not np.array_equal(buffer.ring.read(slots, stop - GRID.window, stop), before, True)
