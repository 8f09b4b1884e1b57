"""The shared cases, each of a kind that users have reported against other tools."""

import json

import pytest

from foglasso_gateway.payloads import Decoder, last_values
from tests.shared import shared

NOW = 1_798_905_605  # 2027-01-02T16:00:05Z, just after the Sparkplug cases' stamps
CASES = [json.loads(line) for line in shared("cases/payloads.jsonl").read_text().splitlines()]


def as_bytes(payload):
    if payload.startswith("hex:"):
        return bytes.fromhex(payload[4:])
    return payload.replace("NOW_S", str(NOW)).replace("NOW_ISO", "2027-01-02T16:00:05").encode()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])
def test_a_case_gives_its_values_both_new_and_remembered(case):
    decoder = Decoder()
    for _ in range(2):
        events = [
            event
            for topic, payload in case["messages"]
            for event in decoder.decode(topic, as_bytes(payload), False, NOW)
        ]
        assert sorted(last_values(events).values()) == case["last_values"]
