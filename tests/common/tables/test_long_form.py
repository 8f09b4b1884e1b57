"""Files with a row for each reading."""

from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from numpy import nan

from foglasso.errors import InputError
from foglasso.tables import align, read_table


def at(minute, second=0):
    return f"2024-03-13T{10 + minute // 60}:{minute % 60:02}:{second:02}Z"


def rows(header, readings):
    return "\n".join([header, *(",".join(map(str, reading)) for reading in readings)]) + "\n"


def test_shared_stamps_give_the_wide_table_in_order_of_time(read):
    readings = [
        (at(m), name, m * gain, "Good")
        for m in (3, 1, 0, 2)
        for name, gain in zip("aby", (1, 2, 3), strict=True)
    ]
    readings.remove((at(2), "b", 4, "Good"))
    table = read(rows("time,tag,value,quality", readings), target="y")
    assert table.names == ("a", "b")
    np.testing.assert_array_equal(table.values, [[0, 0], [1, 2], [2, nan], [3, 6]])
    assert table.target.tolist() == [0, 3, 6, 9]
    assert table.index["time"][1] == datetime(2024, 3, 13, 10, 1, tzinfo=UTC)


def test_a_home_assistant_state_holds_until_it_changes_or_is_unavailable(read):
    readings = [("weather.home", sky, at(m, 1)) for m, sky in enumerate(["sunny", "rainy"] * 2)]
    readings += [("sensor.kw", m / 2, at(m, 20)) for m in range(8)]
    readings += [("switch.pump", "off", at(0, 5)), ("switch.pump", "on", at(3, 41))]
    readings += [("sensor.t", 20.5, at(1, 7)), ("sensor.t", "unavailable", at(4, 9))]
    readings += [("sensor.t", 21, at(6, 2)), ("sensor.t", 22, at(6, 50))]
    text = rows("entity_id,state,last_changed", readings)
    table = read(text, target="sensor.kw")
    assert table.names == ("switch.pump", "sensor.t")
    assert table.target.tolist() == [m / 2 for m in range(8)]
    assert table.values[:, 0].tolist() == [0, 0, 0, 1, 1, 1, 1, 1]
    np.testing.assert_array_equal(table.values[:, 1], [nan, 20.5, 20.5, 20.5, nan, nan, 21.5, 22])
    assert table.left_out["weather.home"] == "text"
    assert read(text, target="weather.home").target[:5].tolist() == [
        *["sunny", "rainy"] * 2,
        "rainy",
    ]


def test_a_steady_sensor_that_falls_silent_is_missing(read):
    readings = [(at(m, 10), "y", m) for m in range(12)] + [(at(m, 30), "a", m) for m in range(5)]
    values = read(rows("time,sensor,value", readings), target="y").values[:, 0]
    assert values[:5].tolist() == [0, 1, 2, 3, 4]
    assert np.isnan(values[7:]).all()


def test_a_device_with_an_unset_clock_does_not_stretch_the_rows(read):
    readings = [(at(m, s), name, m) for m in range(12) for name, s in (("y", 10), ("a", 30))]
    readings += [("1970-01-01T00:00:09Z", "y", 99), ("2106-02-07T06:28:15Z", "a", 99)]
    table = read(rows("time,sensor,value", readings), target="y")
    assert table.target[np.isfinite(table.values[:, 0])][:12].tolist() == list(range(12))
    assert len(table.target) < 30


def test_influx_tables_with_different_tags_are_joined(read):
    def result(tags, values, cells):
        head = "#group,false,false,false,false,true\n#datatype,string,long,dateTime,double,string\n"
        body = [("", "", 0, at(m), cell, values) for m, cell in enumerate(cells)]
        return head + rows(f",result,table,_time,_value,{tags}", body) + "\n"

    text = result("_field,_measurement,room", "temp,air,1", [20.5, 21])
    text += result("_field,_measurement,room", "temp,air,2", [18, 19])
    text += result("_field,_measurement", "running,pump", ["true", "false"])
    table = read(text.replace("\n", "\r\n"))
    assert table.names == ("1:temp", "2:temp", "running")
    assert table.values.tolist() == [[20.5, 18, 1], [21, 19, 0]]


def test_devices_with_several_fields_are_spread_unless_the_target_is_a_column(read):
    readings = [(at(m), device, m + n, 50 - m) for m in range(4) for n, device in enumerate("ab")]
    text = rows("time,device,temp,rh", readings)
    spread = read(text, target="b:temp")
    assert (spread.names, spread.target.tolist()) == (("a:temp", "a:rh", "b:rh"), [1, 2, 3, 4])
    assert read(text, target="temp").values.shape == (8, 1)


def test_a_wide_table_with_a_text_column_stays_wide(read):
    readings = [(at(m), ["day", "night"][m % 2], m / 2) for m in range(8)]
    assert read(rows("time,shift,temp", readings)).names == ("temp",)


@pytest.mark.parametrize(
    "stamp",
    [
        "2024-03-13 18:30",
        "2024-03-13T20:30:00.000+02:00",
        "2024-03-13 13:00:00 -0530",
        "13/03/2024 18:30:00",
        "3/13/2024 6:30 PM",
        "3/13/24 18:30",
        "13.03.2024 18.30.00",
        "13 Mar 2024 18:30",
        '"Mar 13, 2024 6:30:00 PM"',
        "1710354600",
        "1710354600000000000",
        "45364.7708333333",
    ],
)
def test_stamps_are_read_in_their_usual_spellings(read, stamp):
    table = read(rows("time,sensor,value", [(stamp, "a", 1.5), (stamp, "b", 2)]))
    assert table.index["time"].to_list() == [datetime(2024, 3, 13, 18, 30, tzinfo=UTC)]


@pytest.mark.parametrize(
    ("stamps", "message"),
    [
        (["01/02/2024", "02/02/2024"], "line 2: '01/02/2024' could be 2024-02-01 or 2024-01-02"),
        ([at(0), at(1), "soon", at(2)], "line 4: 'soon' is not a time"),
    ],
)
def test_a_doubtful_stamp_is_refused(read, stamps, message):
    with pytest.raises(InputError, match=message):
        read(rows("time,sensor,value", [(stamp, "a", 1) for stamp in stamps]))


def test_a_long_parquet_file_keeps_every_digit(tmp_path):
    values = np.array([0.1, 0.2, 0.3, 0.4], dtype=np.float32)
    times = [datetime(2024, 1, day) for day in (1, 1, 2, 2)]
    frame = pl.DataFrame({"ts": times, "sensor_id": [7, 9, 7, 9], "value": values})
    frame.write_parquet(tmp_path / "long.parquet")
    table = read_table(tmp_path / "long.parquet")
    assert table.names == ("7", "9")
    assert table.values.ravel().tolist() == values.tolist()


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(align, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="2 series over 3 rows"):
        read(rows("time,sensor,value", [(at(m), name, m) for m in range(3) for name in "ab"]))


def test_a_thermostats_attributes_are_series_too(read):
    readings = [("climate.hall", "heat", at(m), 20 + m) for m in range(3)]
    readings += [("sensor.kw", m / 2, at(m, 3)) for m in range(3)]
    table = read(rows("entity_id,state,last_changed,current_temperature", readings))
    assert table.names == ("sensor.kw", "climate.hall:current_temperature")
    assert table.values.tolist() == [[0, 20], [0.5, 21], [1, 22]]
