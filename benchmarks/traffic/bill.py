"""A month of an ordinary site, with every setting at its default."""

import numpy as np
import orjson

from benchmarks.report import table
from foglasso.uplink.node import Publish, mqtt_bytes
from foglasso_simulator.plant import QUANTITIES, TWIN, Plant
from foglasso_simulator.virtual import VirtualFleet

CHANNELS, SITES, DRIVERS, DAYS = 300, 6, 8, 30
STEP = 15  # seconds
RATES = (15, 60, 300, None)  # seconds between a device's messages; None is on change
# For each MQTT packet: a TLS 1.3 record, IPv4 and TCP with timestamps, and a bare TCP
# acknowledgement for every second packet, since a PUBACK carries the other.
PER_PACKET = 22 + 52 + 52 / 2
HANDSHAKES = DAYS * 6000  # one a day, with a certificate chain


def main() -> None:
    plant, dice = Plant(CHANNELS, SITES, DRIVERS), np.random.default_rng(0)
    fleet = VirtualFleet(plant.sites, target=plant.target)
    fields = [name.rpartition(":")[2].removesuffix(TWIN) for name in plant.channels]
    digits = 10.0 ** np.array([QUANTITIES[field].decimals for field in fields])
    flickers = np.array([QUANTITIES[field].spread > 0 for field in fields])
    last: dict[str, bytes] = {}
    bridged = heard = 0
    for second in range(0, DAYS * 86_400, STEP):
        if second % 60 == 0:
            (row,) = plant.rows(1)
        # Within a minute a reading flickers in its last digit, so cells are untidy means.
        values = (
            np.rint(row * digits + flickers * dice.integers(-1, 2, CHANNELS)) / digits
        ).tolist()
        fleet.run(STEP, STEP)
        for place, device in enumerate(plant.devices):
            rate, reading = RATES[place % len(RATES)], values[device.columns]
            if (second + STEP * place) % (rate or 60) or np.isnan(reading[0]):
                continue
            payload = orjson.dumps(dict(zip(device.fields, reading, strict=True)))
            if rate or last.get(device.topic) != payload:
                last[device.topic] = payload
                fleet.hear(device.site, device.topic, payload)
                bridged, heard = bridged + mqtt_bytes(Publish(device.topic, payload)), heard + 1
        for kind in ("up", "down", "readings", "predictions"):
            fleet.published[kind].clear()

    results, spent = fleet.results(), fleet.uplink_bytes()
    assert all(result.certified or not result.selected for result in results)
    links = [fleet.clients[site] for site in plant.sites]
    totals = [link.bytes.total() + link.packets * PER_PACKET + HANDSHAKES for link in links]
    rows = {purpose.title(): size / SITES for purpose, size in spent.most_common()} | {
        "MQTT in all": spent.total() / SITES,
        "With TCP/IP and TLS (estimated)": np.mean(totals),
        "The same, for the busiest gateway": max(totals),
        "Bridging every message, MQTT": bridged / SITES,
        "Bridging, with TCP/IP and TLS": (bridged + 2 * heard * PER_PACKET + HANDSHAKES) / SITES,
    }
    table(["Per gateway", "MB a month"], ([name, f"{x / 1e6:.2f}"] for name, x in rows.items()))
    size = np.median([len(result.selected) for result in results])
    print(f"{len(results)} selections, with a median of {size:.0f} channels.")
