"""CPU time to decode one message, for each format, small and large.

Run with `python -m benchmarks.payloads`. Each line cycles through 20 messages with different
values. "First" is a topic's first message, whose shape must be learnt. `json.loads` of the same
payloads is shown for scale.
"""

import json
import random
import struct
import time
from collections.abc import Callable, Iterator
from functools import partial

from foglasso_gateway.payloads import Decoder, last_values

NOW = 1_800_000_000
VARIANTS = 20
REPEATS = 7
SECONDS_PER_REPEAT = 0.02

_random = random.Random(0)


def number() -> float:
    return round(_random.gauss(50, 20), 3)


def numbers(count: int) -> dict[str, float]:
    return {f"field_{i}": number() for i in range(count)}


def flat(count: int) -> object:
    return {"ts": NOW + _random.random(), **numbers(count)}


def gappy(count: int) -> object:
    values = {key: None if _random.random() < 0.05 else v for key, v in numbers(count).items()}
    return {"ts": NOW * 1000, "values": values}


def rows(count: int) -> object:
    return [{"ts": NOW + row, "values": numbers(10)} for row in range(count)]


def zigbee() -> object:
    return {
        **{key: number() for key in ("current", "energy", "power", "voltage")},
        "state": _random.choice(["ON", "OFF"]),
        "power_on_behavior": "previous",
        "linkquality": _random.randrange(255),
        "update": {"installed_version": 192, "latest_version": 192, "state": "idle"},
    }


def tasmota() -> object:
    energy = {key: number() for key in ("Total", "Today", "Factor", "Voltage", "Current")}
    return {
        "Time": "2027-01-15T09:00:00",
        "DS18B20": {"Id": "0316A279", "Temperature": number()},
        "ENERGY": {"TotalStartTime": "2026-03-01T10:00:00", "Power": [number(), 0], **energy},
        "TempUnit": "C",
    }


def shelly() -> object:
    switch = {"id": 0, "apower": number(), "current": number()}
    params = {"ts": NOW + 0.25, "switch:0": switch}
    return {"src": "plus", "dst": "plus/events", "method": "NotifyStatus", "params": params}


def rtl_433() -> object:
    device = {"model": "Acme-TH", "id": _random.randrange(8), "channel": 1}
    return {"time": "2027-01-15 09:00:00", **device, **numbers(3), "mic": "CRC"}


def things_stack() -> object:
    gateway = {"gateway_ids": {"gateway_id": "mast"}, "rssi": -97, "snr": 7.5}
    return {
        "end_device_ids": {"device_id": "probe", "application_ids": {"application_id": "farm"}},
        "received_at": "2027-01-15T08:00:00.123456789Z",
        "uplink_message": {"f_cnt": 8, "decoded_payload": numbers(3), "rx_metadata": [gateway]},
    }


def telegraf(count: int) -> object:
    metrics = [
        {"fields": numbers(5), "name": "pump", "tags": {"unit": str(unit)}, "timestamp": NOW}
        for unit in range(count)
    ]
    return {"metrics": metrics} if count > 1 else metrics[0]


def senml(count: int) -> object:
    records = [{"n": key, "v": value} for key, value in numbers(count).items()]
    return [{"bn": "silo:", "bt": NOW, **records[0]}, *records[1:]]


def lines(count: int) -> bytes:
    def line(unit: int) -> str:
        fields = ",".join(f"{key}={value}" for key, value in numbers(5).items())
        return f"pump,site=north,unit={unit} {fields} {NOW}000000000\n"

    return "".join(map(line, range(count))).encode()


def sparkplug(count: int) -> bytes:
    def metric(key: str, value: float) -> bytes:
        name, datatype = bytes([0x0A, len(key)]) + key.encode(), b"\x20\x0a"
        body = name + datatype + b"\x69" + struct.pack("<d", value)
        return bytes([0x12, len(body)]) + body

    return b"".join(metric(*item) for item in numbers(count).items())


def workloads() -> Iterator[tuple[str, str, Callable[[], object]]]:
    yield "bare number", "shed/sensor/soil/state", lambda: str(number()).encode()
    yield "bare ON or OFF", "shed/switch/fan/state", lambda: _random.choice([b"ON", b"OFF"])
    for count in (1, 10, 50, 5000):
        yield "flat JSON", "hall/meter", partial(flat, count)
    yield "JSON, 5% null", "hall/meter", partial(gappy, 5000)
    for count in (10, 1000):
        yield "JSON list of rows", "hall/meter", partial(rows, count)
    yield "Zigbee2MQTT", "zigbee2mqtt/plug", zigbee
    yield "Tasmota", "tele/boiler/SENSOR", tasmota
    yield "Shelly gen 2", "plus/events/rpc", shelly
    yield "rtl_433", "rtl_433/pi/events", rtl_433
    yield "The Things Stack", "v3/farm/devices/probe/up", things_stack
    for name, topic, make, sizes in (
        ("Telegraf JSON", "telegraf/pi", telegraf, (1, 1000)),
        ("SenML", "silo", senml, (5, 5000)),
        ("line protocol", "telegraf/pi", lines, (1, 1000)),
        ("Sparkplug B", "spBv1.0/plant/NDATA/n1", sparkplug, (5, 5000)),
    ):
        for count in sizes:
            yield name, topic, partial(make, count)


def microseconds(run: Callable[[], object], messages: int) -> float:
    """The best of several repeats, each long enough for the clock."""
    best = float("inf")
    for _ in range(REPEATS):
        start, runs = time.process_time(), 0
        while (elapsed := time.process_time() - start) < SECONDS_PER_REPEAT:
            run()
            runs += 1
        best = min(best, elapsed / runs)
    return best / messages * 1e6


def measure(name: str, topic: str, make: Callable[[], object]) -> str:
    documents = [make() for _ in range(VARIANTS)]
    payloads = [d if isinstance(d, bytes) else json.dumps(d).encode() for d in documents]
    decoder = Decoder()
    events = decoder.decode(topic, payloads[0], False, NOW)
    assert last_values(events), f"{name} gave no readings"
    readings = sum(len(event[1]) for event in events if isinstance(event, tuple))

    def decode_all() -> None:
        for payload in payloads:
            decoder.decode(topic, payload, False, NOW)

    def load_all() -> None:
        for payload in payloads:
            json.loads(payload)

    warm = microseconds(decode_all, VARIANTS)
    first = microseconds(lambda: Decoder().decode(topic, payloads[0], False, NOW), 1)
    loads = "" if isinstance(documents[0], bytes) else f"{microseconds(load_all, VARIANTS):,.1f}"
    return f"| {name} | {readings:,} | {warm:,.1f} | {first:,.0f} | {loads} |"


def main() -> None:
    print("| Format | Readings | Decode, µs | First, µs | `json.loads`, µs |")
    print("|---|--:|--:|--:|--:|")
    for workload in workloads():
        print(measure(*workload), flush=True)


if __name__ == "__main__":
    main()
