"""Columns of plain numbers take a short cut, which must never change what is read."""

import numpy as np
import polars as pl
import pytest

from foglasso.errors import InputError
from foglasso.tables import delimited
from foglasso.tables.table import Request

HEAD = "a,when,b,serial,remark\n" + "".join(
    f"{n * 37 % 101 / 8},2024-03-10 10:{n:02},1.{n * 53 % 900 + 100},{n * 7 % 13},ok\n"
    for n in range(60)
)
LATE_CELLS = [
    *("", " ", '""', '"7"', " 7", "7 ", "+7", "007", "7.", ".5", "1e3", "1e", "1e999", "1.5.2"),
    *("NaN", "inf", "NA", "null", "on", "7 kW", "7abc", "1_000", "0x1F", "-", "7-", "(7)"),
    *('"2,5"', '"1,234"', "1.234.567", "1 234", "12:30", "Total", "# note", "a"),
]


def outcome(read, text):
    try:
        table = read(text)
    except InputError as error:
        return str(error)
    return table.names, table.values, table.left_out, table.notes, table.index.rows()


@pytest.mark.parametrize("row", ["{},2024-03-10 11:00,1.5,3,ok", "2,2024-03-10 11:00,1.5,3,{}"])
@pytest.mark.parametrize("cell", LATE_CELLS)
def test_a_late_odd_cell_is_read_as_if_all_were_text(read, monkeypatch, row, cell):
    text = HEAD + row.format(cell) + "\n4,2024-03-10 11:01,2.25,5,ok\n"
    quick = outcome(read, text)
    monkeypatch.setattr(delimited, "plain_columns", lambda *_: [])
    np.testing.assert_equal(quick, outcome(read, text))


def test_only_readings_take_the_short_cut(tmp_path):
    (tmp_path / "a.csv").write_text(HEAD)
    frame = delimited.read_delimited(Request(tmp_path / "a.csv", None, (), (), None, None)).frame
    assert [column.name for column in frame if column.dtype == pl.Float64] == ["a", "b"]
