"""What the same rows would cost on the uplink without foglasso, and at the very least with it."""

import numpy as np
import orjson
import zstandard
from pcodec import ChunkConfig, standalone

from foglasso.grid import Grid
from foglasso.uplink import wire
from foglasso.uplink.messages import Batch
from foglasso.uplink.node import Publish, mqtt_bytes
from foglasso.uplink.packing import pack
from foglasso_simulator.messages import Source, messages
from foglasso_simulator.plant import Floats

DEADBAND = 0.25  # of a channel's standard deviation
FIRST_ROW = 1_800_000_000


def bridged(source: Source, cells: Floats, grid: Grid) -> int:
    sent = messages(source, cells, FIRST_ROW, grid)
    return sum(mqtt_bytes(Publish(topic, payload)) for _, topic, payload in sent)


def deadband(source: Source, cells: Floats) -> int:
    """A device's message has only the fields that have moved enough. This loses information."""
    filled = np.where(np.isnan(cells).all(axis=0), 0, cells)
    band, last, total = DEADBAND * np.nanstd(filled, axis=0), np.full(cells.shape[1], np.inf), 0
    for second, row in enumerate(cells, FIRST_ROW):
        moved = np.abs(row - last) > band
        last = np.where(moved, row, last)
        values, flags = row.tolist(), moved.tolist()
        for device in source.devices:
            news = zip(device.fields, values[device.columns], flags[device.columns], strict=True)
            if fields := {field: value for field, value, flag in news if flag}:
                total += mqtt_bytes(Publish(device.topic, orjson.dumps(fields | {"ts": second})))
    return total


def compressed(cells: Floats, window: int) -> int:
    """For each channel and window the better of pcodec and zstd, in float32 where that is exact."""
    zstd, total = zstandard.ZstdCompressor(level=9), 0
    for start in range(0, len(cells), window):
        for column in cells[start : start + window].T.copy():
            narrow = column.astype(np.float32)
            forms = [column, narrow] if np.array_equal(narrow, column, equal_nan=True) else [column]
            total += min(
                min(len(standalone.simple_compress(f, ChunkConfig())), len(zstd.compress(f.data)))
                for f in forms
            )
    return total


def packed(cells: Floats, window: int) -> int:
    """As `compressed`, but by the packing that foglasso's own messages use."""
    starts = range(0, len(cells), window)
    return sum(len(pack(column)) for at in starts for column in cells[at : at + window].T.copy())


def floor(source: Source, cells: Floats, channels: list[str], flush: int) -> int:
    """These channels in foglasso's batches, as if they had been known from the start."""
    total = 0
    for site in source.sites:
        columns = [source.channels.index(c) for c in channels if c.startswith(f"{site}/")]
        for at in range(0, len(cells) if columns else 0, flush):
            part = cells[at : at + flush, columns].T + 0.0
            (payload,) = wire.encode(Batch(serial=at // flush, start=FIRST_ROW, cells=part), 1)
            total += mqtt_bytes(Publish(f"foglasso/up/{site}", payload))
    return total
