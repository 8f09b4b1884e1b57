"""The public sets, with the number of features to select and the paper's values of K."""

from typing import Any, NamedTuple

import numpy as np

from benchmarks.selection_tables import dorothea, public_set

SMALL, LARGE = (3, 5, 7), (20, 40, 60)


class Set(NamedTuple):
    name: str
    file: str
    k: int
    shards: tuple[int, ...]

    def load(self) -> tuple[Any, np.ndarray]:
        """The features, and the classes as integers."""
        if self.file == "dorothea":
            X, y = dorothea()
            return X, y.astype(int)
        frame = public_set(self.file)
        y = frame.pop("target").to_numpy(int)
        return frame.to_numpy(np.float64), y


# k is half the features up to ten, the baseline's 40 for SECOM, and 50 for the widest sets.
SETS = {
    one.name: one
    for one in [
        Set("Iris", "iris", 2, SMALL),
        Set("Wine", "wine", 6, SMALL),
        Set("Breast", "breast_wdbc", 10, SMALL),
        Set("Ionosphere", "ionosphere", 10, SMALL),
        Set("Sonar", "sonar", 10, SMALL),
        Set("SECOM", "secom", 40, SMALL),
        Set("Poker", "poker_train", 5, LARGE),
        Set("Arcene", "arcene", 50, LARGE),
        Set("Dorothea", "dorothea", 50, LARGE),
    ]
}
