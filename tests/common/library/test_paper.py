"""The paper's experiments rest on these."""

import numpy as np
import pandas as pd

from benchmarks.paper.poker import deal, rank
from tests.shared import shared


def test_hands_are_ranked_as_in_the_public_set():
    hands = pd.read_parquet(shared("data/poker_train.parquet"))
    classes = hands.pop("target")
    assert rank(hands.to_numpy(int)).tolist() == classes.tolist()


def test_no_card_is_dealt_twice():
    hands, _ = deal(2000)
    cards = np.sort(13 * hands[:, ::2] + hands[:, 1::2])
    assert (np.diff(cards) > 0).all()
    assert len(np.unique(cards)) == 52
