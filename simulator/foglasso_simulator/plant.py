"""The numbers of a made-up plant, in which a known few channels drive one power meter.

Behind every channel is a signal of unit variance with three parts: what the plant has in common
(the day, the plant's load and its site's load), the state of its device, and its own slow noise.
A sensor adds white noise to that signal, scales it to its unit and rounds it. The meter follows
the drivers' signals and not their readings, so it goes on when a driver's device drops out.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foglasso.errors import InputError

Floats = NDArray[np.float64]

DAY = 1440  # rows
LOAD_CYCLES = (45, 240)  # rows in the shortest and the longest production cycle
DEVICE_SHARE = 0.2  # of the variance that is not common, the part that a device's fields share
SENSOR_NOISE = 0.1  # in standard deviations of the signal
METER_NOISE = 0.2  # in standard deviations of what the drivers explain
DROPOUT_EVERY, DROPOUT_LASTS = 2000, 8  # mean rows, for each device

SITES = ("east", "west", "north", "south", "hall", "yard", "roof", "dock")


class Quantity(NamedTuple):
    """What a field measures: its usual level, its standard deviation and its decimals."""

    level: float
    spread: float
    decimals: int


SWITCH = Quantity(0, 0, 0)  # reads 1 while its signal is high, and otherwise 0
TWIN = "_backup"  # ends the name of a second sensor on the signal of the field before it

METER = Quantity(480, 45, 1)
QUANTITIES = {
    "amps": Quantity(32, 3.5, 2),
    "bar": Quantity(6.2, 0.5, 2),
    "co2": Quantity(680, 70, 0),
    "flow": Quantity(84, 9, 1),
    "humidity": Quantity(46, 5, 1),
    "kw": Quantity(18, 2.2, 2),
    "level": Quantity(58, 7, 1),
    "lux": Quantity(420, 55, 0),
    "open": SWITCH,
    "rpm": Quantity(1450, 110, 0),
    "running": SWITCH,
    "temp": Quantity(38, 3, 1),
    "vibration": Quantity(2.8, 0.35, 2),
    "volts": Quantity(400, 4, 1),
}
KINDS = {
    "pump": ("rpm", "kw", "flow", "bar", "running"),
    "fan": ("rpm", "kw", "vibration"),
    "motor": ("amps", "volts", "rpm", "temp", "vibration"),
    "chiller": ("kw", "flow", "temp", "temp" + TWIN, "running"),
    "compressor": ("kw", "bar", "bar" + TWIN, "temp", "amps"),
    "tank": ("level", "temp", "open"),
    "room": ("temp", "humidity", "co2", "lux"),
}


@dataclass(frozen=True)
class Device:
    """Something that publishes its `fields` on one topic. They are `columns` of a plant's rows."""

    site: str
    topic: str
    fields: tuple[str, ...]
    columns: slice


class Plant:
    """A seeded plant, as a stream of rows with one column for each of `channels`.

    `common` is the average share of a channel's variance that comes from the daily and load
    cycles. Near 1, channels look alike and any of them is a fair proxy for the drivers.
    """

    def __init__(
        self,
        channels: int = 2000,
        sites: int = 8,
        drivers: int = 20,
        seed: int = 0,
        common: float = 0.3,
    ) -> None:
        if not 1 <= sites <= channels:
            raise InputError(f"{channels} channels cannot be spread over {sites} sites")
        if not 0 <= common < 1:
            raise InputError(f"common must be at least 0 and below 1, not {common}")
        if seed < 0:
            raise InputError(f"the seed must not be negative, not {seed}")
        layout, self._wiring, self._chance = map(
            np.random.default_rng, np.random.SeedSequence(seed).spawn(3)
        )
        self.sites = [SITES[i] if i < len(SITES) else f"site-{i + 1}" for i in range(sites)]
        self.devices = list(_install(self.sites, channels, layout))
        self.channels = [f"{d.topic}:{field}" for d in self.devices for field in d.fields]
        self.target = self.channels[0]

        fields = [field for device in self.devices for field in device.fields]
        twins = np.array([field.endswith(TWIN) for field in fields])
        self._device = np.repeat(range(len(self.devices)), [len(d.fields) for d in self.devices])
        place = {site: i for i, site in enumerate(self.sites)}
        site = np.array([place[device.site] for device in self.devices])[self._device]
        self._source = np.arange(channels) - twins
        self._signals = _Signals(site, self._device, common, layout)
        self._sensors = _Sensors(fields, self._source, layout)
        self._silent = np.zeros(len(self.devices), dtype=bool)

        # No data could tell a driver from its twin, so a twinned signal is never one.
        alone = np.bincount(self._source, minlength=channels) == 1
        self._eligible = np.flatnonzero(alone & ~self._sensors.switches)[1:]
        if not 1 <= drivers <= len(self._eligible):
            raise InputError(
                f"a plant of {channels} channels has room for {len(self._eligible)} drivers"
                f" and needs at least one, not {drivers}"
            )
        self._wire(self._wiring.choice(self._eligible, drivers, replace=False))

    @property
    def drivers(self) -> list[str]:
        """The channels that drive the target now."""
        return [self.channels[column] for column in self._drivers]

    def rewire(self) -> None:
        """From now on other channels drive the target: all new, if the plant has enough."""
        idle = self._wiring.permutation(np.setdiff1d(self._eligible, self._drivers))
        queue = np.concatenate([idle, self._wiring.permutation(self._drivers)])
        self._wire(queue[: len(self._drivers)])

    def rows(self, n: int) -> Floats:
        """The next `n` rows, with NaN where a device has dropped out."""
        rows = np.empty((n, len(self.channels)))
        for row in rows:
            signals = self._signals.step(self._chance)[self._source]
            driven = signals[self._drivers] @ self._weights
            signals[0] = driven + METER_NOISE * self._chance.standard_normal()
            row[:] = self._sensors.read(signals, self._chance)
            row[self._drop_out()[self._device]] = np.nan
        return rows

    def _wire(self, columns: NDArray[np.intp]) -> None:
        """Most drivers raise the meter, a few lower it, and some count twice as much as others."""
        self._drivers = np.sort(columns)
        signs = self._wiring.choice([1, -1], len(columns), p=[0.7, 0.3])
        weights = signs * self._wiring.uniform(1, 2, len(columns))
        self._weights = weights / self._signals.spread(self._drivers, weights)

    def _drop_out(self) -> NDArray[np.bool_]:
        """Which devices are silent in this row. The meter never is."""
        odds = np.where(self._silent, 1 / DROPOUT_LASTS, 1 / DROPOUT_EVERY)
        self._silent[1:] ^= (self._chance.random(len(odds)) < odds)[1:]
        return self._silent


def _install(sites: list[str], channels: int, rng: np.random.Generator) -> Iterator[Device]:
    """The meter, then devices of random kinds until each site has its share of the channels."""
    yield Device(sites[0], f"{sites[0]}/meter", ("kw",), slice(0, 1))
    kinds, column = list(KINDS), 1
    for place, site in enumerate(sites, start=1):
        end = channels * place // len(sites)
        numbers = {kind: itertools.count(1) for kind in kinds}
        while column < end:
            kind = kinds[rng.integers(len(kinds))]
            fields = KINDS[kind][: end - column]
            topic = f"{site}/{kind}{next(numbers[kind])}"
            yield Device(site, topic, fields, slice(column, column + len(fields)))
            column += len(fields)


class _Drift:
    """AR(1) series of unit variance, each of which keeps `memory` of its last value."""

    def __init__(self, memory: Floats, rng: np.random.Generator) -> None:
        self._memory, self._fresh = memory, np.sqrt(1 - memory**2)
        self._values = rng.standard_normal(len(memory))

    def step(self, rng: np.random.Generator) -> Floats:
        shocks = rng.standard_normal(len(self._values))
        self._values = self._memory * self._values + self._fresh * shocks
        return self._values


class _Signals:
    """What the sensors measure: for each channel, a weighted sum of factors of unit variance."""

    def __init__(
        self,
        site: NDArray[np.intp],
        device: NDArray[np.intp],
        common: float,
        rng: np.random.Generator,
    ) -> None:
        channels, loads, devices = len(site), site[-1] + 2, device[-1] + 1
        self._row = int(rng.integers(DAY))
        self._cycles = rng.uniform(*LOAD_CYCLES, loads)
        self._loads = _Drift(np.full(loads, 0.98), rng)
        self._own = _Drift(rng.uniform(0.5, 0.95, devices + channels), rng)

        # The factors are the day's sine and cosine, the plant's load, each site's load, each
        # device's state and each channel's own noise. A channel feels six of them.
        first = np.zeros(channels, dtype=np.intp)
        own = devices + np.arange(channels)
        self._felt = np.array(
            [first, first + 1, first + 2, 3 + site, 2 + loads + device, 2 + loads + own]
        )
        share = common + min(common, 1 - common) * rng.uniform(-0.5, 0.5, channels)
        leaning = rng.normal([[0.6], [0.0], [0.6], [0.6]], 0.6, (4, channels))
        leaning *= np.sqrt(share) / np.linalg.norm(leaning, axis=0)
        private = np.sqrt(np.outer([DEVICE_SHARE, 1 - DEVICE_SHARE], 1 - share))
        self._loadings = np.vstack([leaning, private])

    def step(self, rng: np.random.Generator) -> Floats:
        """Every channel's signal in the next row."""
        self._row += 1
        hour = math.tau * self._row / DAY
        day = [math.sqrt(2) * math.sin(hour), math.sqrt(2) * math.cos(hour)]
        loads = np.sin(math.tau * self._row / self._cycles) + self._loads.step(rng) / math.sqrt(2)
        factors = np.concatenate([day, loads, self._own.step(rng)])
        signals: Floats = np.einsum("fc,fc->c", self._loadings, factors[self._felt])
        return signals

    def spread(self, columns: NDArray[np.intp], weights: Floats) -> float:
        """The standard deviation of a weighted sum of some channels' signals."""
        loadings = self._loadings[:, columns] * weights
        return float(np.linalg.norm(np.bincount(self._felt[:, columns].ravel(), loadings.ravel())))


class _Sensors:
    """Turns signals into readings. The first field is the meter's."""

    def __init__(
        self, fields: list[str], source: NDArray[np.intp], rng: np.random.Generator
    ) -> None:
        quantities = [METER, *(QUANTITIES[field.removesuffix(TWIN)] for field in fields[1:])]
        level, spread, decimals = np.array(quantities, dtype=float).T
        self.switches = spread == 0
        self._level = level + spread * rng.uniform(-2, 2, len(fields))[source]
        self._spread = spread * rng.uniform(0.6, 1.2, len(fields))[source]
        self._trips_at = rng.uniform(-1, 0.5, len(fields))
        self._steps = 10**decimals

    def read(self, signals: Floats, rng: np.random.Generator) -> Floats:
        felt = signals + SENSOR_NOISE * rng.standard_normal(len(signals))
        amounts = np.maximum(self._level + self._spread * felt, 0)
        # A whole number over a power of ten is the float that its decimal text parses to.
        rounded = np.rint(amounts * self._steps) / self._steps
        return np.where(self.switches, signals > self._trips_at, rounded)
