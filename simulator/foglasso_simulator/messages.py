"""Rows of numbers as the JSON messages that their devices would publish."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson

from foglasso.grid import Grid
from foglasso_simulator.plant import Floats, Plant
from foglasso_simulator.replay import Replay

Source = Plant | Replay


class SensorMessage(NamedTuple):
    site: str
    topic: str
    payload: bytes


def messages(
    source: Source, cells: Floats, first_row: int, grid: Grid, together: int = 1
) -> Iterator[SensorMessage]:
    """Each device's readings, `together` rows to a message, stamped in the middle of the row.

    A plant's device that drops out is silent. A table's empty cell is sent as null, a failed
    read, so that the gateway leaves it missing and does not repeat the value before it.
    """
    table = isinstance(source, Replay)
    for at in range(0, len(cells), together):
        rows = cells[at : at + together].tolist()
        stamps = [round((first_row + at + i + 0.5) * grid.seconds, 6) for i in range(len(rows))]
        for device in source.devices:
            fields, columns = device.fields, device.columns
            records = [
                {"ts": stamp, "values": dict(zip(fields, row[columns], strict=True))}
                if table
                else dict(zip(fields, row[columns], strict=True), ts=stamp)
                for stamp, row in zip(stamps, rows, strict=True)
                if table or row[columns.start] == row[columns.start]
            ]
            if records:
                payload = orjson.dumps(records if together > 1 else records[0])
                yield SensorMessage(device.site, device.topic, payload)
