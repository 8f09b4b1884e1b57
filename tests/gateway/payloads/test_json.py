"""Names, lists and devices, and that a remembered shape never changes a result."""

import json
import random

import pytest

from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import FAILED, Listener


@pytest.mark.parametrize("body", [{"a": 1}, {"values": {"a": 1}}])
def test_a_record_has_one_name_alone_wrapped_or_in_a_list(body):
    record, later = {"ts": NOW, **body}, {"ts": NOW + 1, **body}
    assert Listener().samples("t", record) == [(NOW, {"t:a": 1})]
    assert Listener().samples("t", [record, later]) == [(NOW, {"t:a": 1}), (NOW + 1, {"t:a": 1})]


def test_every_key_under_values_is_a_reading():
    keys = ["ts", "id", "time", "name", "values", "Sensor.1", "device", *map(str, range(5000))]
    record = {"ts": NOW, "values": {key: i for i, key in enumerate(keys)}}
    assert Listener().values("t", [record]) == {f"t:{key}": i for i, key in enumerate(keys)}


def test_fields_beside_values_are_kept_and_stay_distinct():
    listener = Listener()
    assert listener.values("t", {"ts": NOW, "b": 1, "values": {"a": 2}}) == {"t:b": 1, "t:a": 2}
    clash = {"ts": NOW, "a": 1, "values": {"a": 2}}
    assert listener.values("t", clash) == {"t:a": 1, "t:values.a": 2}


def test_an_escape_neither_collides_nor_lapses():
    listener = Listener()
    values = listener.values("t", {"a.b": 1, "a": {"b": 2}, "a\\.b": 3, "x.y": 4})
    assert sorted(values.values()) == [1, 2, 3, 4]
    assert (values["t:a.b"], values["t:x.y"]) == (2, 4)
    [name] = listener.values("t", {"a.b": 1})
    assert values[name] == 1


def test_the_same_shape_gives_the_identical_names():
    listener = Listener()
    records = ({"a": 1, "b": {"c": "2"}}, {"a": None, "b": {"c": 3.5}}, {"a": "on", "b": {"c": 0}})
    first, *others = (listener.events("t", record)[0][1] for record in records)
    assert all(names is first for names in others)


def test_records_with_one_stamp_make_one_sample_and_lose_no_reading():
    records = [{"ts": NOW, "a": 1}, {"ts": NOW, "b": 2}, {"ts": NOW, "a": 3}]
    assert Listener().samples("t", records) == [(NOW, {"t:a": 1, "t:b": 2}), (NOW, {"t:a": 3})]


def test_labelled_items_keep_their_names_in_any_order_and_inherit_the_time():
    listener = Listener()
    tags = [{"id": "x", "v": 1}, {"id": "y", "v": None}]
    expected = [(NOW, {"t:tags.id=x.v": 1, "t:tags.id=y.v": FAILED})]
    assert listener.samples("t", {"ts": NOW, "tags": tags}) == expected
    assert listener.samples("t", {"ts": NOW, "tags": tags[::-1]}) == expected


def test_one_device_keeps_plain_names_and_message_ids_make_no_channels():
    listener = Listener()
    for number in range(3):
        assert listener.values("t", {"device_id": "a", "id": number, "kw": 1}) == {"t:kw": 1}


def test_a_sensor_that_once_said_error_is_still_a_reading():
    listener = Listener()
    assert listener.values("t", {"sensor": "error"}) == {}
    assert [listener.values("t", {"sensor": v}) for v in (1, 2)] == [
        {"t:sensor": 1},
        {"t:sensor": 2},
    ]


def test_a_missing_part_of_an_identity_does_not_merge_devices():
    listener = Listener()
    one = listener.values("rtl_433/pi/events", {"model": "A", "id": 2, "v": 1})
    other = listener.values("rtl_433/pi/events", {"model": "A", "channel": 2, "v": 1})
    assert len(one | other) == 2


def test_an_uplink_with_no_codec_gives_nothing_until_it_has_one():
    listener = Listener()
    for message, values in [
        (None, {}),
        ({"f_port": 1}, {}),
        ({"decoded_payload": {"v": 1}}, {"up:v": 1}),
    ]:
        assert listener.values("up", {"end_device_ids": {}, "uplink_message": message}) == values


def random_value(rng, depth):
    kind = rng.random()
    if depth and kind < 0.25:
        keys = rng.sample(["a", "b", "ts", "values", "seq"], rng.randint(0, 2))
        return {key: random_value(rng, depth - 1) for key in keys}
    if depth and kind < 0.4:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 2))]
    return rng.choice([1, 2.5, True, None, "3", "off", "eco", "nan", NOW])


@pytest.mark.parametrize(
    "rule",
    [{}, {"root": "a.b", "time": "values.ts"}, {"identity": ["a"], "ignore_fields": ["b.a"]}],
)
def test_a_remembered_shape_reads_and_counts_as_a_new_decoder_does(rule):
    rng = random.Random(1)
    seasoned, readings = Listener(rule), 0
    for _ in range(2500):
        keys = rng.choice([("a",), ("a", "b"), ("ts", "values"), ("a", "values")])
        payload = json.dumps({key: random_value(rng, 3) for key in keys})
        fresh = Listener(rule)
        seasoned.skipped.clear()
        expected = fresh.samples("t", payload)
        assert seasoned.samples("t", payload) == expected, payload
        assert seasoned.skipped == fresh.skipped, payload
        readings += len(expected)
    assert readings > 50
