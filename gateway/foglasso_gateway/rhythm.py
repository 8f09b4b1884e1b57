"""How long each channel may be silent before its last value stops standing for the present.

A sensor on a timer is dead once it has missed a few turns. One that reports only changes has
uneven gaps, and its silence means "unchanged" for far longer.
"""

import numpy as np
from numpy.typing import NDArray

MISSED_TURNS = 3
EVEN = 0.25  # two gaps are even when they differ by less than this share
# The share of even gaps that marks a timer. Random changes give 0.14, but a change-only sensor
# that is polled and busy gives more, so one that has never repeated a value needs more proof.
TIMED, TIMED_IF_NEVER_REPEATING = 0.7, 0.95
FEW_GAPS, SOME_GAPS = 4, 20
MEMORY = 10_000  # gaps; past it older ones count for half, so a new rhythm is learnt

_TRAITS = np.dtype(
    [(name, float) for name in ("time", "value", "gap", "gaps", "even", "even_sum", "longest")]
    + [("repeats", bool)],
    align=True,
)

Floats = NDArray[np.float64]
Slots = NDArray[np.integer]


class Rhythms:
    def __init__(self, capacity: int) -> None:
        self.traits = np.zeros(capacity, _TRAITS)

    def learn(self, slots: Slots, times: Floats, values: Floats) -> None:
        """Take readings that are sorted by slot, then by time."""
        traits = self.traits
        fresh = times > traits["time"][slots]
        if not fresh.all():
            slots, times, values = slots[fresh], times[fresh], values[fresh]
        if not len(slots):
            return
        firsts = np.flatnonzero(np.diff(slots, prepend=-1))
        lasts = np.append(firsts[1:], len(slots)) - 1
        known = traits[slots[firsts]]

        def before(series: Floats, trait: str) -> Floats:
            earlier = np.empty_like(series)
            earlier[1:] = series[:-1]
            earlier[firsts] = known[trait]
            known[trait] = series[lasts]
            return earlier

        gaps = times - before(times, "time")
        gaps[gaps == times] = 0  # the first reading of a channel follows no other
        even = np.abs(gaps - before(gaps, "gap")) < EVEN * gaps
        known["repeats"] |= np.logical_or.reduceat(values == before(values, "value"), firsts)
        known["longest"] = np.maximum(known["longest"], np.maximum.reduceat(gaps, firsts))
        fading = np.where(known["gaps"] > MEMORY, 0.5, 1.0)
        for trait, news in (("gaps", gaps > 0), ("even", even), ("even_sum", gaps * even)):
            known[trait] = known[trait] * fading + np.add.reduceat(news, firsts, dtype=float)
        traits[slots[firsts]] = known

    def timed(self, slots: Slots) -> NDArray[np.bool_]:
        known = self.traits[slots]
        share = np.where(known["repeats"], TIMED, TIMED_IF_NEVER_REPEATING)
        timed: NDArray[np.bool_] = known["even"] >= share * (known["gaps"] - 1)
        return timed & (known["gaps"] >= FEW_GAPS)

    def limits(self, slots: Slots, window: float) -> Floats:
        """Age limits in seconds, given the window's length in seconds."""
        known = self.traits[slots]
        patient = np.where(known["gaps"] < SOME_GAPS, window, 50 * known["longest"])
        patient = np.maximum(np.minimum(patient, window), 4 * known["longest"])
        turn = known["even_sum"] / np.maximum(known["even"], 1)
        limits: Floats = np.where(self.timed(slots), MISSED_TURNS * turn, patient)
        return limits
