import pytest

from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import FAILED, Listener


def test_base_fields_carry_forward_until_replaced():
    pack = [
        {"bn": "a:", "bt": NOW, "bv": 20, "bs": 100},
        {"n": "t", "t": -10, "v": 1},
        {"n": "t", "v": 2},
        {"n": "lid", "vb": False},
        {"n": "water", "s": 5},
        {"bn": "b:", "bv": 0, "n": "t", "v": 3, "s": 9},
        {"bn": "c", "v": None},
    ]
    assert Listener().samples("s", pack) == [
        (NOW - 10, {"s:a:t": 21}),
        (NOW, {"s:a:t": 22, "s:a:lid": 0, "s:a:water": 105, "s:b:t": 3, "s:c": FAILED}),
    ]


@pytest.mark.parametrize(
    ("time", "stamp"), [(-5, NOW - 5), (0, None), (5123, None), (NOW * 1000, NOW), (-1e300, None)]
)
def test_small_times_count_from_arrival(time, stamp):
    assert Listener().stamp("s", [{"n": "a", "t": time, "v": 1}]) == stamp


def test_a_bad_record_costs_only_itself():
    listener = Listener()
    bad = [7, {"n": 3, "v": 1}, {"n": "x", "v": [1]}, {"n": "x", "v": 1, "t": "now"}]
    pack = [{"n": "label", "vs": "12"}, *bad, {"n": "b", "v": 2}]
    assert listener.values("s", pack) == {"s:b": 2}
    assert listener.skipped == {"text": 1, "malformed": 4}


def test_a_list_without_names_is_not_senml():
    assert Listener().values("s", [{"t": 21, "v": 3.3}]) == {"s:0.t": 21, "s:0.v": 3.3}
