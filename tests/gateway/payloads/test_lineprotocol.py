import pytest

from tests.gateway.payloads.contract import NOW
from tests.gateway.payloads.listener import FAILED, Listener


def test_every_type_of_field():
    line = r'm a=-1.5e1,b=-12i,c=12u,d=t,e=FALSE,f=nan,g="12",h="x\" y=1, z=2",k\=\ \,=3'
    assert Listener().values("t", line) == {
        **{"t:m.a": -15, "t:m.b": -12, "t:m.c": 12, "t:m.d": 1, "t:m.e": 0},
        **{"t:m.f": FAILED, "t:m.k= ,": 3},
    }


def test_lines_are_grouped_by_stamp_and_a_bad_one_costs_only_itself():
    listener = Listener()
    text = (
        "# a comment\r\n"
        'm,u=1 note="two\nm,u=9 v=9",v=1 1800000000000000000\r\n'
        "\n"
        "m,u=2 v=2 1800000000\n"
        "m,u=3 v= 1800000000\n"
        "m,u=1 v=3"
    )
    assert listener.samples("t", text) == [
        (NOW, {"t:m.u=1.v": 1, "t:m.u=2.v": 2}),
        (None, {"t:m.u=1.v": 3}),
    ]
    assert listener.skipped == {"text": 2}


def test_names_agree_with_telegrafs_json_whatever_the_order_of_tags():
    record = {"fields": {"v": 1}, "name": "a b", "tags": {"z": "1,2", "b": "x"}}
    expected = Listener().values("t", record)
    assert expected == {"t:a b.b=x.z=1,2.v": 1}
    assert Listener().values("t", r"a\ b,z=1\,2,b=x v=1") == expected
    assert Listener().values("t", {"metrics": [record]}) == expected


@pytest.mark.parametrize(
    "text", ["Temp=21 Hum=40", "12:00:01 temp=21", "set a=1 and wait", "a=1", "m,a v=1", "m v=1,"]
)
def test_other_text_with_equals_signs_makes_no_channel(text):
    listener = Listener()
    assert listener.events("t", text) == []
    assert listener.skipped == {"text": 1}
