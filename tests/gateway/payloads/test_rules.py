import pytest
from pydantic import ValidationError

from foglasso_gateway.payloads import Rule
from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import FAILED, Listener


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"topic": "a/b#"}, "no topic filter"),
        ({"topic": ""}, "no topic filter"),
        ({"zone": "Mars/Olympus"}, "no time zone"),
        ({"zone": "../etc"}, "no time zone"),
        ({"counter": ["a"]}, "counter"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(settings, cause):
    with pytest.raises(ValidationError, match=cause):
        Rule(**settings)


@pytest.mark.parametrize(
    ("pattern", "ignored"),
    [
        ("a/#", ["a", "a/b", "a/b/c"]),
        ("+/b", ["a/b", "a.b/b"]),
        ("#/c", ["a/b/c"]),
        ("a*", ["a", "ab"]),
    ],
)
def test_a_filter_ignores_the_topics_that_it_matches(pattern, ignored):
    listener = Listener({"topic": pattern, "ignore": True})
    topics = ["a", "ab", "a/b", "a/b/c", "a.b/b"]
    assert [topic for topic in topics if not listener.events(topic, "1")] == ignored


def test_the_earlier_rule_wins_but_none_opens_our_own_topics():
    listener = Listener({"topic": "+/set", "ignore": False}, {"ignore": True})
    assert listener.values("oven/set", "180") == {"oven/set": 180}
    assert listener.events("oven/t", "1") == listener.events("foglasso/set", "1") == []


@pytest.mark.parametrize(
    ("payload", "kept"),
    [
        ({"noise": {"a": 1}, "in": {"noise": 1}, "noisy": 1}, "t:noisy"),
        ({"ts": NOW, "values": {"noise": 1, "b": 1}}, "t:b"),
        ("m noise=1,b=1", "t:m.b"),
        ([{"n": "noise", "v": 1}, {"n": "b", "v": 1}], "t:b"),
    ],
)
def test_fields_are_ignored_in_every_format(payload, kept):
    listener = Listener({"ignore_fields": ["noise"]})
    assert listener.values("t", payload) == {kept: 1}
    assert listener.events("t/noise", "1") == []


def test_kept_fields_are_read_whatever_their_names():
    listener = Listener({"keep_fields": ["Id", "time", "linkquality"]})
    values = listener.values("zigbee2mqtt/m", {"Id": 1, "time": 2, "linkquality": 3, "seq": 4})
    assert list(values.values()) == [1, 2, 3]


def test_root_time_and_identity_serve_each_item_of_a_list():
    listener = Listener({"root": "d", "time": "h.when", "identity": ["h.unit"]})
    items = [{"h": {"when": NOW + i, "unit": i}, "d": {"v": 5}, "x": 1} for i in (0, 1)]
    assert listener.samples("t", items) == [(NOW, {"t:unit=0.v": 5}), (NOW + 1, {"t:unit=1.v": 5})]


@pytest.mark.parametrize(
    ("counts", "rates"),
    [
        pytest.param([(0, 100), (10, 120), (20, 120)], [None, 2, 0], id="rise"),
        pytest.param([(0, 65530), (10, 4), (20, 24)], [None, None, 2], id="wrap"),
        pytest.param([(0, 900), (10, 0), (20, 0), (30, 960)], [None, None, 0, 2], id="false zero"),
        pytest.param([(0, 0), (10, 20), (10, 20), (20, 50)], [None, 2, None, 3], id="repeat"),
        pytest.param([(0, 0), (10, None), (20, 40)], [None, FAILED, 2], id="failed read"),
        pytest.param([(9e6, 0), (10, 20), (20, 40)], [None, None, 2], id="clock put back"),
    ],
)
def test_a_counter_is_read_as_a_rate(counts, rates):
    listener = Listener({"counters": ["kwh"]})
    rows = [listener.values("t", {"ts": NOW + t, "kwh": count, "v": 7}) for t, count in counts]
    assert [row.get("t:kwh") for row in rows] == rates
    assert all(row["t:v"] == 7 for row in rows)


def test_a_bare_counter_goes_by_arrival_and_a_burst_makes_no_spike():
    listener, topic = Listener({"counters": ["rain"]}), "shed/sensor/rain/state"
    counts = [(0, "0"), (10, "10"), (10.001, "20"), (30, "30")]
    rates = [listener.values(topic, count, now=NOW + t).get(topic) for t, count in counts]
    assert rates == [None, 1, None, 1]
