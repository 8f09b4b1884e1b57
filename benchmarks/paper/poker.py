"""Poker hands, dealt at random and ranked by the rules, in the layout of the UCI set."""

import numpy as np

ROYAL = [1, 10, 11, 12, 13]


def deal(count: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The suit (1 to 4) and rank (1 to 13) of five cards, and each hand's class."""
    rng = np.random.default_rng(seed)
    cards = rng.permuted(np.tile(np.arange(52, dtype=np.uint8), (count, 1)), axis=1)[:, :5]
    hands = np.stack([cards // 13 + 1, cards % 13 + 1], axis=2).reshape(count, 10)
    return hands.astype(np.float64), rank(hands)


def rank(hands: np.ndarray) -> np.ndarray:
    """From 0 for nothing to 9 for a royal flush."""
    suits, ranks = hands[:, ::2], np.sort(hands[:, 1::2], axis=1)
    pairs = ((ranks[:, :, None] == ranks[:, None, :]).sum(axis=(1, 2)) - 5) // 2
    flush, royal = (suits == suits[:, :1]).all(axis=1), (ranks == ROYAL).all(axis=1)
    straight = royal | ((pairs == 0) & (ranks[:, 4] - ranks[:, 0] == 4))
    tests = [flush & royal, flush & straight, pairs == 6, pairs == 4, flush, straight]
    return np.select(tests, [9, 8, 7, 6, 5, 4], pairs)
