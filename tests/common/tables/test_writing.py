"""The reduced table."""

import csv
from zipfile import ZipFile

import numpy as np
import pytest

from foglasso.errors import InputError
from foglasso.tables import read_table, write_reduced, writing

TEXT = """time,unit_id,room,=1+1,b,-c,@y
2024-01-01 10:00,=A1,hall,-1.5,1,3,=2+2
2024-01-01 10:01,{=B1},hall,,2,8,https://example.org
2024-01-01 10:02,007,hall,0.1,7,4,
"""


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".xlsx"])
def test_the_output_reads_back(read, tmp_path, suffix):
    table, path = read(TEXT, target="@y"), tmp_path / f"out{suffix}"
    write_reduced(path, table, ["-c", "=1+1"])
    again = read_table(path, target="@y")
    assert again.names == ("-c", "=1+1")
    np.testing.assert_array_equal(again.values, table.values[:, [2, 0]])
    assert again.target.tolist() == ["=2+2", "https://example.org", None]
    assert again.index.columns == ["time", "unit_id"]
    assert sorted(tmp_path.iterdir()) == [path, table.source]


def test_text_never_becomes_a_formula(read, tmp_path):
    table = read(TEXT, target="@y")
    write_reduced(tmp_path / "out.csv", table, table.names)
    header, first, *_ = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["time", "unit_id", "'=1+1", "b", "'-c", "'@y"]
    assert first == ["2024-01-01 10:00", "'=A1", "-1.5", "1", "3", "'=2+2"]
    write_reduced(tmp_path / "out.xlsx", table, table.names)
    with ZipFile(tmp_path / "out.xlsx") as book:
        page = book.read("xl/worksheets/sheet1.xml").decode()
    assert "=2+2" in page
    assert "<f" not in page
    assert "hyperlink" not in page


def test_the_input_is_never_overwritten(read, tmp_path):
    table = read(TEXT)
    (tmp_path / "link.csv").symlink_to(table.source)
    for path in (table.source, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="this is the input"):
            write_reduced(path, table, ["b"])
    assert table.source.read_text() == TEXT


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.json", "must end in"), ("no/a.csv", "no folder"), ("a.xlsx", "a sheet holds 2 rows")],
)
def test_an_impossible_output_leaves_nothing_behind(read, tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(writing, "_SHEET_ROWS", 2)
    table = read(TEXT)
    with pytest.raises(InputError, match=message):
        write_reduced(tmp_path / name, table, ["b"])
    assert list(tmp_path.iterdir()) == [table.source]
