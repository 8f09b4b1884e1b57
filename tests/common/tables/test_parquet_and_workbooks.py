"""Files whose cells have types."""

import pickle
from datetime import datetime
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from numpy import nan
from xlsxwriter import Workbook

from foglasso.errors import InputError
from foglasso.tables import read_chunks, read_table, wide_form, write_reduced


def test_parquet_columns_of_every_type(tmp_path):
    path = tmp_path / "types [1].parquet"
    columns = {
        "at": [datetime(2024, 1, day) for day in (1, 2, 3)],
        "single": pl.Series([0.1, -999.9, np.inf], dtype=pl.Float32),
        "count": [4, None, 2],
        "flag": [True, False, None],
        "exact": [Decimal("1.5"), Decimal("2.5"), None],
        "typed": ["1.5", "n/a", "3"],
        "kind": pl.Series(["a", None, "b"], dtype=pl.Categorical),
        "list": [[1], [2], []],
        "blob": [b"\xff", b"", b""],
        "__index_level_0__": [7, 3, 5],
    }
    pl.DataFrame(columns).write_parquet(path)
    table = read_table(path, target="kind", missing=["-999.9"])
    assert table.names == ("single", "count", "flag", "exact", "typed")
    expected = [[np.float32(0.1), 4, 1, 1.5, 1.5], [nan, nan, 0, 2.5, nan], [nan, 2, nan, nan, 3]]
    np.testing.assert_array_equal(table.values, expected)
    assert table.target.tolist() == ["a", None, "b"]
    assert table.index.columns == ["at", "__index_level_0__"]
    assert read_table(path).names == table.names


@pytest.fixture
def tall(tmp_path, monkeypatch):
    """A file that is streamed, whose later rows alone would suggest other columns."""
    monkeypatch.setattr(wide_form, "SAMPLE_CELLS", 1)
    random, count = np.random.default_rng(0), np.arange(2500)
    columns = {
        "row": count,
        "a": random.normal(size=2500),
        "late": np.where(count < 1500, nan, count % 7),
        "meter": np.where(count < 1000, count // 3, count),
        "y": np.where(count < 1000, random.choice(["x", "z"], 2500), "1"),
    }
    pl.DataFrame(columns).write_parquet(tmp_path / "tall.parquet", row_group_size=600)
    return tmp_path / "tall.parquet"


def test_chunks_add_up_to_the_table_each_time(tall):
    whole, chunks = read_table(tall, target="y"), read_chunks(tall, target="y", rows=700)
    assert chunks.shape == whole.values.shape == (2500, 3)
    assert len(chunks.head.values) < 2500
    for _ in range(2):
        parts = list(chunks)
        assert [len(part.values) for part in parts] == [700, 700, 700, 400]
        assert {part.names for part in parts} == {whole.names}
        np.testing.assert_array_equal(np.vstack([part.values for part in parts]), whole.values)
        assert np.hstack([part.target for part in parts]).tolist() == whole.target.tolist()


def test_chunks_are_written_as_the_table_is(tall, tmp_path):
    write_reduced(tmp_path / "a.csv", read_chunks(tall, target="y", rows=700), ["late"])
    write_reduced(tmp_path / "b.csv", read_table(tall, target="y"), ["late"])
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_a_text_file_is_handed_out_in_slices(tmp_path):
    (tmp_path / "a.csv").write_text("id,a,y\n7,1,2\n8,5,3\n9,2,8\n")
    _, last = read_chunks(tmp_path / "a.csv", target="y", rows=2)
    assert (last.values.tolist(), last.target.tolist(), last.index.rows()) == ([[2]], [8], [("9",)])


def test_a_workbook_as_people_keep_it(tmp_path):
    path = tmp_path / "book.XLSX"
    with Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Read me"] * 50)
        page = book.add_worksheet("Data")
        page.write(1, 1, "Boiler house")
        page.write_row(3, 1, ["when", "a", "b", "kw"])
        for day, row in enumerate([[1 / 3, "2,5", 1], [1e-12, 4, 5], [7, 1, 2], [2, "Bad", 3]], 1):
            page.write_row(3 + day, 1, [datetime(2024, 1, day), *row])
        page.write_formula(6, 2, "=1/0", None, "#DIV/0!")
        page.write_row(8, 1, ["Total", 2.3, 7.5, 11])
        page.write_blank(1_000_000, 16_000, None, book.add_format({"bold": True}))
    table = read_table(path, target="kw")
    np.testing.assert_array_equal(table.values, [[1 / 3, 2.5], [1e-12, 4], [nan, 1], [2, nan]])
    assert table.left_out == {"when": "time"}
    notes = " ".join(table.notes)
    assert all(
        text in notes for text in ("sheet 'Data'", "#DIV/0!", "'Bad' in 'b', first at row 8")
    )
    with pytest.raises(InputError, match="no sheet 'Dta'; the closest are 'Data'"):
        read_table(path, sheet="Dta")


def test_a_stray_cell_in_the_far_corner_is_refused(tmp_path):
    with Workbook(tmp_path / "book.xlsx") as book:
        page = book.add_worksheet()
        page.write("A1", "a")
        page.write("XFD40000", 1)
    with pytest.raises(InputError, match="stray cell"):
        read_table(tmp_path / "book.xlsx")


@pytest.mark.parametrize("target", ["y", "a"])
def test_the_target_can_be_read_alone(tall, target):
    targets = read_chunks(tall, target=target, rows=700).targets()
    assert np.hstack(list(targets)).tolist() == read_table(tall, target=target).target.tolist()


def test_the_reader_of_rows_travels_without_the_data(tall):
    sent = pickle.dumps(read_chunks(tall).read)
    assert len(sent) < 8000
    np.testing.assert_array_equal(pickle.loads(sent)(5, 3).values, read_table(tall).values[5:8])
