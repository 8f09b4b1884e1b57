"""Payloads are encoded here from the wire format, apart from the schema under test."""

import struct
import subprocess
import sys

import pytest

from foglasso_gateway.payloads import sparkplug
from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import FAILED, Listener

NUMBERS = {"alias": 2, "time": 3, "type": 4, "null": 7, "int": 10, "long": 11, "bool": 14}
BYTES = {"name": 1, "string": 15, "template": 18}
MS = int(NOW) * 1000
NODE, OVEN = "spBv1.0/g/NDATA/n1", "spBv1.0/g/DDATA/n1/oven"


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def chunk(number, body):
    return varint(number << 3 | 2) + varint(len(body)) + body


def metric(**fields):
    def encode(key, value):
        if key in NUMBERS:
            return varint(NUMBERS[key] << 3) + varint(value)
        if key in BYTES:
            return chunk(BYTES[key], value.encode() if isinstance(value, str) else value)
        return struct.pack(*{"float": ("<Bf", 0x65), "double": ("<Bd", 0x69)}[key], value)

    return chunk(2, b"".join(encode(*field) for field in fields.items()))


def payload(*metrics):
    return b"\x08" + varint(MS) + b"".join(metrics)


def verb(topic, word):
    return topic.replace("DATA", word)


@pytest.mark.parametrize(
    ("datatype", "field", "expected"),
    [
        *[(1, {"int": 251}, -5), (1, {"int": 2**32 - 5}, -5), (2, {"int": 2**16 - 5}, -5)],
        *[(3, {"int": 2**32 - 5}, -5), (3, {"int": 251}, 251), (4, {"long": 2**64 - 5}, -5)],
        *[(5, {"int": 251}, 251), (7, {"int": 2**32 - 5}, 2**32 - 5), (7, {"long": 9}, 9)],
        *[(8, {"long": 2**63}, 2**63), (9, {"float": 0.25}, 0.25), (10, {"double": 0.0}, 0)],
        *[(11, {"bool": 1}, 1), (10, {"null": 1}, FAILED), (9, {"float": float("inf")}, FAILED)],
        *[(12, {"string": "4"}, None), (12, {"null": 1}, None), (13, {"long": MS}, None)],
    ],
)
def test_a_value_reads_alike_in_the_birth_by_alias_and_by_name(datatype, field, expected):
    listener = Listener()
    for topic, key in [
        (verb(OVEN, "BIRTH"), {"name": "m", "alias": 0, "type": datatype}),
        (OVEN, {"alias": 0}),
        (OVEN, {"name": "m"}),
    ]:
        assert listener.values(topic, payload(metric(**key, **field))).get(f"{OVEN}:m") == expected


def test_without_a_birth_only_what_is_certain_is_read():
    listener = Listener()
    data = payload(metric(alias=1, int=3), metric(name="a", int=2**32 - 5), metric(name="b", int=3))
    assert listener.values(OVEN, data) == {f"{OVEN}:b": 3}
    assert listener.skipped == {"no birth seen": 2}


def test_a_rebirth_replaces_aliases_and_a_nodes_voids_its_devices():
    listener, data = Listener(), payload(metric(alias=1, int=3))
    for name in ("old", "new"):
        listener.events(verb(OVEN, "BIRTH"), payload(metric(name=name, alias=1, type=7, int=1)))
        assert listener.values(OVEN, data) == {f"{OVEN}:{name}": 3}
    assert listener.values(OVEN + "2", data) == {}
    listener.events(verb(NODE, "BIRTH"), payload())
    assert listener.values(OVEN, data) == {}


def test_retained_births_teach_aliases_but_give_no_values():
    listener = Listener()
    birth = payload(metric(name="m", alias=1, type=7, int=1))
    for topic in (OVEN, NODE):
        assert listener.events(verb(topic, "BIRTH"), birth, retained=True) == []
    assert listener.values(OVEN, payload(metric(alias=1, int=3))) == {f"{OVEN}:m": 3}


def test_data_has_each_metrics_time_and_a_birth_the_payloads():
    message = payload(metric(name="a", time=MS - 9000, double=1), metric(name="b", double=2))
    a, b = {f"{NODE}:a": 1}, {f"{NODE}:b": 2}
    assert Listener().samples(NODE, message) == [(NOW - 9, a), (NOW, b)]
    assert Listener().samples(verb(NODE, "BIRTH"), message) == [(NOW, a | b)]


def test_templates_are_read_but_not_definitions_or_controls():
    member = metric(name="rpm", type=10, double=9)
    birth = payload(
        metric(name="bdSeq", type=8, long=1),
        metric(name="Node Control/Rebirth", type=11, bool=0),
        metric(name="Motor", type=19, template=member + b"\x28\x01"),
        metric(name="motor1", type=19, template=member),
    )
    assert Listener().values(verb(NODE, "BIRTH"), birth) == {f"{NODE}:motor1/rpm": 9}


def test_a_death_ends_its_own_channels_and_a_nodes_ends_its_devices():
    channels = [f"{t}:m" for t in (NODE, OVEN, OVEN + "2", NODE + "0", "spBv1.0/g/DDATA/n10/oven")]
    for topic, dead in [(OVEN, channels[1:2]), (NODE, channels[:3])]:
        [death] = Listener().events(verb(topic, "DEATH"), payload())
        assert [channel for channel in channels if death.covers(channel)] == dead


def test_the_will_of_an_earlier_connection_ends_nothing():
    listener = Listener()
    listener.events(verb(NODE, "BIRTH"), payload(metric(name="bdSeq", long=1)))
    assert listener.events(verb(NODE, "DEATH"), payload(metric(name="bdSeq", long=0))) == []
    assert listener.events(verb(NODE, "DEATH"), payload(metric(name="bdSeq", long=1))) != []


def test_a_flapping_node_evicts_nothing_but_endless_nodes_do(monkeypatch):
    monkeypatch.setattr(sparkplug, "MAX_REMEMBERED", 10)
    listener, data = Listener(), payload(metric(alias=1, int=3))
    birth = payload(metric(name="m", alias=1, type=7, int=1))
    for topic in [NODE] + [NODE + "x"] * 20:
        listener.events(verb(topic, "BIRTH"), birth)
    assert listener.values(NODE, data) != {}
    for number in range(20):
        listener.events(verb(f"{NODE}{number}", "BIRTH"), birth)
    assert listener.values(NODE, data) == {}


def test_bad_payloads_are_refused():
    nested = metric(name="m", double=1)
    for _ in range(20):
        nested = metric(name="m", template=nested)
    listener = Listener()
    for bad in (payload(metric(name="m", double=1))[:-1], nested, metric() * 60_001):
        assert listener.events(NODE, bad) == []
    assert listener.skipped == {"malformed": 1, "too deep": 1, "too many fields": 1}


def test_protobuf_is_not_loaded_until_it_is_needed():
    code = "import sys, foglasso_gateway.payloads; sys.exit('google.protobuf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
