"""A gateway's batch, as the JSON that users subscribe to."""

import logging
import math

from foglasso.grid import moment
from foglasso.uplink.documents import Gap, Readings
from foglasso.uplink.messages import Batch, Layout
from foglasso.uplink.node import Publish
from foglasso.uplink.topics import GAPS, READINGS, Topics

log = logging.getLogger("foglasso")


def publish(gateway: str, batch: Batch, layout: Layout, topics: Topics) -> list[Publish]:
    rows = range(batch.start, batch.start + batch.cells.shape[1])
    readings = Readings(
        gateway=gateway,
        times=[moment(row * max(layout.period, 1)) for row in rows],
        values={
            name: [None if math.isnan(cell) else cell for cell in cells]
            for name, cells in zip(layout.names, batch.cells.tolist(), strict=True)
        },
        kept=not layout.period,
    ).to(topics(READINGS))
    if not batch.gap:
        return [readings]
    gap = Gap(gateway=gateway, start=moment(batch.gap[0]), end=moment(batch.gap[1]))
    log.warning("gateway %s's outbox was full: it dropped %s to %s", gateway, gap.start, gap.end)
    return [gap.to(topics(GAPS)), readings]
