"""Which columns are channels, and which is the target."""

import numpy as np
import pytest

from foglasso.errors import InputError

random = np.random.default_rng(0)
COUNT = np.arange(30)
NOISE = random.normal(20, 3, 30).round(2)
WHOLE = random.integers(0, 90, 30)
RISING = random.integers(1, 50, 30).cumsum()


def beside_a_sensor(name, cells):
    return f"{name},y\n" + "".join(f"{cell},{y}\n" for cell, y in zip(cells, NOISE, strict=True))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("timestamp", 1_700_000_000 + RISING, "time"),
        ("ts", random.permutation(1_700_000_000_000 + RISING), "time"),
        ("when", 1_700_000_000 + 60 * COUNT, "time"),
        ("created_at", 1_700_000_000 + RISING, "time"),
        ("Time (s)", COUNT / 10, "time"),
        ("t", COUNT / 10, "time"),
        ("date", 45_000 + COUNT / 24, "time"),
        ("uptime", RISING, "time"),
        ("hour", COUNT % 24, "time"),
        ("seen", [f"{day + 1} Jan 2024" for day in COUNT], "time"),
        ("seen", [f"01/02/2024 9:{minute:02} PM" for minute in COUNT], "time"),
        ("id", WHOLE, "id"),
        ("deviceId", WHOLE, "id"),
        ("SERIAL_NO", WHOLE, "id"),
        ("batch_id", [f"b-{n}" for n in WHOLE], "id"),
        ("Unnamed: 0", WHOLE, "id"),
        ("No", COUNT + 1, "row counter"),
        ("anything", COUNT + 500, "row counter"),
        ("seq", RISING, "row counter"),
        ("code", [f"{n:x}f{n}" for n in WHOLE], "text"),
        ("spare", [""] * 30, "no values"),
    ],
)
def test_times_ids_and_text_are_left_out(read, name, cells, reason):
    table = read(beside_a_sensor(name, cells))
    assert (table.names, table.left_out) == (("y",), {name: reason})
    assert table.index.columns == ([] if reason in ("text", "no values") else [name])


@pytest.mark.parametrize("cells", [COUNT, RISING, random.permutation(COUNT), WHOLE % 5])
def test_an_unnamed_index_is_left_out(read, cells):
    assert read(beside_a_sensor("", cells)).names == ("y",)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, WHOLE) for name in ("humidity", "valid", "grid", "NO", "uv_index", "ID fan rpm")),
        *((name, NOISE) for name in ("T", "TS", "AT", "Id", "cycle_time", "uptime_percent")),
        ("energy", RISING),
        ("meter_wh", 1_700_000_000 + RISING),
        ("free_bytes", 1_700_000_000 + WHOLE),
        ("ramp", COUNT / 2),
    ],
)
def test_a_real_sensor_is_kept(read, name, cells):
    table = read(beside_a_sensor(name, cells))
    assert table.names == (name, "y")
    assert table.values[:, 0].tolist() == cells.tolist()


def test_the_user_has_the_last_word(read):
    text = beside_a_sensor("hour", COUNT % 24)
    assert read(text, target="hour").target.tolist() == (COUNT % 24).tolist()
    assert read(text, keep=["hour"]).names == ("hour", "y")


def test_a_target_is_found_whatever_its_case_or_padding(read):
    assert read("a,CO\uff08GT\uff09\n1.5,2\n3,1\n", target="CO(GT)").names == ("a",)
    assert read("a, Power \n1,2\n5,3\n", target="POWER ").target_name == "Power"
    assert read("kW,KW\n1,2\n5,3\n", target="KW").target.tolist() == [2, 3]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("presure", "no column 'presure'; the closest are 'pressure'"),
        ("kw", "could be 'kW', 'KW'"),
        ("spare", "'spare' has no values"),
        ("time", "neither numbers nor class labels"),
    ],
)
def test_an_unusable_target_is_refused(read, target, message):
    with pytest.raises(InputError, match=message):
        read("time,kW,KW,spare,pressure\n10:00,1,2,,3\n10:01,4,2,,1\n", target=target)
