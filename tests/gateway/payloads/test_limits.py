"""Past a limit a message is refused, and memory stays bounded."""

import random
import tracemalloc

import pytest

from foglasso_gateway.payloads import decoder, memory
from foglasso_gateway.payloads.limits import MAX_DEPTH, MAX_FIELDS, MAX_PAYLOAD_BYTES
from tests.gateway.payloads.contract import examples
from tests.gateway.payloads.listener import Listener


def nested(depth, opening='{"a":', closing="}"):
    return opening * depth + "1" + closing * depth


REFUSED = {
    "size": ("t", " " * MAX_PAYLOAD_BYTES + "1", "too large"),
    "objects": ("t", nested(MAX_DEPTH + 1), "too deep"),
    "arrays": ("t", nested(1000, "[", "]"), "too deep"),
    "batches": ("t", nested(300, '[{"ts":1,"a":', "}]"), "too deep"),
    "beyond the parser": ("t", nested(50_000, "[", "]"), "malformed"),
    "fields": ("t", [0] * (MAX_FIELDS + 1), "too many fields"),
    "containers": ("t", [[[[0]]]] * (MAX_FIELDS // 2), "too many fields"),
    "lines": ("t", "m v=1\n" * (MAX_FIELDS + 1), "too many fields"),
    "topic": ("t" * 513, "1", "name too long"),
    "key": ("t" * 300, {"k" * 300: 1}, "name too long"),
    "label": ("t", [{"name": "k" * 600, "v": 1}], "name too long"),
    "series": ("t", "m" * 600 + " v=1", "name too long"),
    "senml": ("t", [{"n": "k" * 600, "v": 1}], "name too long"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_message_past_a_limit_is_counted_and_the_next_is_read(case):
    topic, payload, reason = REFUSED[case]
    listener = Listener()
    assert listener.events(topic, payload) == []
    assert listener.skipped == {reason: 1}
    assert listener.values("t", {"a": 1}) == {"t:a": 1}


def test_a_message_at_the_limits_is_read():
    assert len(Listener().values("t", nested(MAX_DEPTH))) == 1
    assert len(Listener().values("t", [0] * MAX_FIELDS)) == MAX_FIELDS


@pytest.mark.parametrize(
    "message",
    [
        lambda i: (f"cars/{i}/pressure", "2"),
        lambda i: ("rtl_433/pi/events", {"model": "Car", "id": i, "kpa": 2}),
        lambda i: ("cars", {"ts": 1, "values": {f"car{i}": 2}}),
        lambda i: ("cars", {f"car{i}": 2, "id": {"long" * 100: 1}}),
        lambda i: ("cars", [{"n": f"car{i}", "v": 2}]),
        lambda i: ("counted", {f"car{i}": 2}),
    ],
    ids=["topics", "identities", "inner keys", "keys", "senml", "counters"],
)
def test_passing_cars_cannot_fill_the_memory(message, monkeypatch):
    monkeypatch.setattr(decoder, "MAX_CACHE_BYTES", 50_000)
    monkeypatch.setattr(memory, "MAX_REMEMBERED", 50)
    listener = Listener({"topic": "counted", "counters": ["*"]})
    for i in range(4200):  # fills the caches whose size is fixed
        listener.events(*message(i))
    tracemalloc.start()
    try:
        for i in range(4200, 4500):
            listener.events(*message(i))
        before = tracemalloc.get_traced_memory()[0]
        for i in range(1000):
            listener.events(*message(4500 + i))
        growth = tracemalloc.get_traced_memory()[0] - before
    finally:
        tracemalloc.stop()
    assert growth < 300_000


def test_names_survive_the_emptying_of_the_cache(monkeypatch):
    monkeypatch.setattr(decoder, "MAX_CACHE_BYTES", 10_000)
    listener = Listener()
    for device in "ab":
        listener.events("t", {"device": device, "v": 1})
    for i in range(50):
        listener.events(f"cars/{i}", "1")
    assert listener.values("t", {"device": "a", "v": 1}) == {"t:device=a.v": 1}


def test_damaged_messages_never_raise():
    rng, listener = random.Random(0), Listener()
    messages = [message for example in examples() for message in example.messages]
    pieces = [b"", b"null", b"[]", b"{}", b'"', b"\\", b"\xff", b"-", b"e999"]
    for _ in range(5000):
        topic, payload = rng.choice(messages)
        start = rng.randrange(len(payload))
        listener.events(
            topic, payload[:start] + rng.choice(pieces) + payload[start + rng.randrange(4) :]
        )
    assert listener.skipped["malformed"] > 500
