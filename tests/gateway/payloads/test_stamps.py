import pytest

from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import Listener


@pytest.mark.parametrize(
    "stamp",
    [
        *(1_800_000_000.5, 1_800_000_000_500, 1_800_000_000_500_000, 1_800_000_000_500_000_000),
        *("1800000000.5", "1800000000500", "2027-01-15T08:00:00.5Z", "2027-01-15t08:00:00.5z"),
        *("2027-01-15 09:00:00.500+01:00", "2027-01-15T02:30:00.500000000-0530"),
        *("20270115T080000.5Z", "2027-01-15 08:00:00.5 UTC"),
    ],
)
def test_an_unambiguous_stamp_is_used(stamp):
    assert Listener().samples("t", {"time": stamp, "a": 1}) == [(NOW + 0.5, {"t:a": 1})]


@pytest.mark.parametrize(
    "stamp",
    [
        *(0, -1, 5123, 86_400_000, 2**32 - 1, (2**32 - 1) * 1000, 20270115080000, 1e300, True),
        *("1970-01-01T00:00:12Z", "0001-01-01T00:00:00+14:00", "2106-02-07T06:28:15Z"),
        *("2000-01-01T00:00:00Z", "2027-01-15T08:00:00", "2027-01-15", "08:00:00", "nan", "", None),
    ],
)
def test_an_unset_or_zoneless_stamp_gives_way_to_arrival(stamp):
    assert Listener().samples("t", {"time": stamp, "a": 1}) == [(None, {"t:a": 1})]


def test_t_is_a_time_only_when_it_holds_a_stamp():
    assert Listener().samples("x", {"t": NOW, "v": 1}) == [(NOW, {"x:v": 1})]
    assert Listener().samples("x", {"t": 21, "v": 1}) == [(None, {"x:t": 21, "x:v": 1})]


@pytest.mark.parametrize(
    ("topic", "record"),
    [
        ("zigbee2mqtt/a", {"last_seen": NOW * 1000, "v": 1}),
        ("p/events/rpc", {"params": {"ts": NOW, "em:0": {"v": 1}}}),
        ("application/a/device/b/event/up", {"time": "2027-01-15T08:00:00Z", "object": {"v": 1}}),
        ("t", {"name": "m", "tags": {}, "fields": {"v": 1}, "timestamp": NOW}),
        (
            "v3/a/devices/b/up",
            {
                "end_device_ids": {},
                "received_at": "2027-01-15T08:00:00.000000001Z",
                "uplink_message": {"decoded_payload": {"v": 1}},
            },
        ),
    ],
)
def test_each_vendors_time_is_found(topic, record):
    assert Listener().stamp(topic, record) == NOW


def test_the_hour_that_comes_twice_is_the_one_nearer_to_arrival():
    listener = Listener({"zone": "Europe/Paris"})
    first = 1_824_942_600  # 2027-10-31T00:30:00Z
    for instant in (first, first + 3600):
        record = {"Time": "2027-10-31T02:30:00", "a": 1}
        assert listener.stamp("t", record, now=instant + 2) == instant
