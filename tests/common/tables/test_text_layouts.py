"""One table gives one result, however it was saved."""

import re

import numpy as np
import pytest

from foglasso.errors import InputError
from foglasso.tables import read_table

HEADER = "time,room,temp,flow,kw\n"
VALUES = [[21.5, 130, 3.25], [-0.5, 95, 4], [19.25, 121, 3.5], [20, 87, 5.75], [22.5, 140, 2.5]]
BODY = "".join(
    f"2024-03-1{day} 10:00:00,hall,{temp},{flow},{kw}\n"
    for day, (temp, flow, kw) in enumerate(VALUES)
)
CLEAN = HEADER + BODY

SAVED = {
    "clean": CLEAN,
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled windows line ends": CLEAN.replace("\n", "\r\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "aligned with spaces": CLEAN.replace(",", "    ").replace("hall", "main hall"),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "padded": CLEAN.replace(",", " , "),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "padded and quoted": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN.replace("hall", "X")).replace(
        "X", "a, b"
    ),
    "inch marks": CLEAN.replace("hall", '5" pipe'),
    "semicolons in text": CLEAN.replace("hall", "a;b;c"),
    "line breaks in text": CLEAN.replace("hall", '"main\nhall"'),
    "separator declared": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in data only": HEADER + BODY.replace("\n", ",\n"),
    "title": "Boiler house, March\n\n" + CLEAN,
    "padded title": "Boiler house,,,,\n,,,,\n" + CLEAN,
    "settings": "Logger,7\nInterval,60\nRows,5\nStart,2024-03-10\n" + CLEAN,
    "many settings": "".join(f"Gain {n},{n}\n" for n in range(60)) + CLEAN,
    "comments": "# made by a logger\n" + CLEAN.replace("4\n", "4\n# restarted\n"),
    "units": HEADER + "UTC,,°C,l/min,kW\n" + BODY,
    "few units": HEADER + ",,°C,,\n" + BODY,
    "dashes for units": HEADER + ",,-,-,-\n" + BODY,
    "groups": ",,Boiler,,Meter\n" + CLEAN,
    "campbell logger": '"TOA5","st","CR1000","12"\n'
    + HEADER
    + "TS,,C,l,kW\n,,Avg,Avg,Smp\n"
    + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n") + ",,,,\n   \n",
    "header again": CLEAN.replace("3.5\n", "3.5\n" + HEADER),
    "totals": CLEAN + "Total,,82.75,573,19\nAverage,,16.55,114.6,3.8\n",
    "totals with no label": CLEAN + ",,82.75,573,19\n",
    "subtotal": CLEAN.replace("3.5\n", "3.5\nSubtotal,,40.25,346,10.75\n"),
    "footer": CLEAN + "\nExported by the historian\n",
    "cut short": CLEAN + "2024-03-15 10:00:00,hall,2",
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_saved_table_reads_as_the_clean_one(read, text):
    table = read(text, target="kw")
    assert table.names == ("temp", "flow")
    assert np.column_stack([table.values, table.target]).tolist() == VALUES
    assert (table.left_out["time"], table.left_out["room"]) == ("time", "text")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize(
    "names", [("Außen °C", "µg/m³"), ("température", "coût €"), ("“año”", "Måling"), ("é", "b")]
)
def test_names_survive_the_usual_encodings(read, encoding, names):
    table = read(",".join(names) + "\r\n1.5,2\r\n3,1\r\n", encoding)
    assert table.names == names
    assert any("Windows-1252" in note for note in table.notes) == (encoding == "cp1252")


def test_a_letter_far_down_a_file_decides_its_encoding(read):
    table = read("a,state\n" + "1.5,kalt\n" * 40_000 + "2,heiß\n", "cp1252", target="state")
    assert table.target[-1] == "heiß"


def test_zero_bytes_after_a_power_cut_are_ignored(read):
    assert read(CLEAN + "\0" * 512).values.tolist() == VALUES


def test_skipped_rows_are_reported(read):
    above, below = read("Boiler house\n" + CLEAN + "Total,,82.75,573,19\n").notes
    assert "'Boiler house'" in above
    assert "line 8" in below


@pytest.mark.parametrize(
    "text",
    [
        "1.5,7\n0.5,3\n2,4\n",
        "1,5;7\n0,5;3\n2;4\n",
        "Test rig 4 results\n  1.5e+000  7\n  5.0e-001  3\n  2.0e+000  4\n",
    ],
)
def test_a_file_with_no_header_gets_numbered_columns(read, text):
    table = read(text, target="2")
    assert (table.names, table.target_name) == (("column1",), "column2")
    assert table.values[:, 0].tolist() == [1.5, 0.5, 2]


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2, 3, 4], [3, 1, 4, 1], [5, 9, 2, 6], [5, 3, 5, 8]],
        [[0, 1, 2, 3], [3, 1, 4, 1], [5, 9, 2, 6], [0, 3, 5, 8]],
        [[10, 20, 30, 40], [10.3, 19.1, 33.5, 41], [9.5, 22.5, 28, 38.5], [11, 21, 31.5, 45]],
        [[0, 1], [1, 1], [0, 0], [1, 0]],
    ],
)
def test_an_evenly_spaced_first_row_is_data_if_the_others_are_like_it(read, rows):
    assert read("\n".join(",".join(map(str, row)) for row in rows)).values.tolist() == rows


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("0,1,2,3,4", ("0", "1", "2", "3", "4")),
        ("400,402,404,406,408", ("400", "402", "404", "406", "408")),
        ("410,455,530,700,fat", ("410", "455", "530", "700", "fat")),
        ("a,a,,a (2),a", ("a", "a (3)", "column3", "a (2)", "a (4)")),
        ("in,,out,,\nt1,rh,t1,rh,kw", ("in t1", "in rh", "out t1", "out rh", "kw")),
    ],
)
def test_unusual_names_are_kept_apart_from_the_data(read, header, names):
    table = read(header + "\n" + ".5,.1,.7,.2,.9\n.3,.8,.1,.6,.4\n" * 2)
    assert (table.names, len(table.values)) == (names, 4)


@pytest.mark.parametrize(
    "text", ["# a b\n1.5 7\n0.5 3\n2 4\n", '"a" "b"\n"1" 1.5 7\n"2" 0.5 3\n"3" 2 4\n']
)
def test_tables_from_numpy_and_r(read, text):
    table = read(text)
    assert table.names == ("a", "b")
    assert table.values.tolist() == [[1.5, 7], [0.5, 3], [2, 4]]


@pytest.mark.parametrize("first", ["about 1,7", ",7", "n/a,7", "Bad,Bad"])
def test_a_poor_first_row_is_data(read, first):
    table = read(f"a,b\n{first}\n0.5,3\n2,4\n1,9\n")
    assert (table.names, len(table.values)) == (("a", "b"), 4)


def test_a_class_called_average_is_no_total(read):
    table = read("grade,a,b\naverage,1,2\ngood,3,1\naverage,2,5\n", target="grade")
    assert table.target.tolist() == ["average", "good", "average"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4\n5,6,5\n7,8\n9,1\n", "line 4 has more than 2 fields.*quotes"),
        ('a,b\n"x\ny",2\nx,4\nx,6,5\nx,8\nx,1\n', "line 5 has more"),
        ("a b c\n1 2 3\n4 5\n7 8 9\n1 5 2\n", "line 3 has fewer than 3 fields.*NaN"),
        ('a,b\n1,2\n3,"4\n5,6\n7,8\n', "line 3: the quote"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx"])
def test_what_is_not_a_table_is_refused_by_name(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: No such file"):
        read_table(tmp_path / name)
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(5000))
    with pytest.raises(InputError, match=name):
        read_table(tmp_path / name)


def test_damaged_text_is_read_or_refused_but_never_crashes(read):
    random = np.random.default_rng(0)
    pieces = [*',;"\t\n #-.', "", "", "Total", "1e999", "°", "\n\n"]
    outcomes = set()
    for text in list(SAVED.values()) * 3:
        for at in random.integers(len(text), size=4):
            text = text[:at] + random.choice(pieces) + text[at + random.integers(9) :]
        try:
            table = read(text)
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert table.values.shape[1] == len(set(table.names))
            assert not np.isinf(table.values).any()
    assert outcomes == {"read", "refused"}


def test_utf_8_is_never_taken_for_another_encoding(read):
    table = read(CLEAN.replace("-0.5", "\u22120.5").replace("temp", "温度"))
    assert (table.names[0], table.values[1, 0]) == ("温度", -0.5)


def test_a_short_row_is_reported(read):
    table = read("a,b,c\n1,2,3\n4,5\n7,8,\n1,1,1\n")
    np.testing.assert_array_equal(table.values[:, 2], [3, np.nan, np.nan, 1])
    assert table.notes == ("Read the last cells of 1 short row as missing, first at line 3.",)


@pytest.mark.parametrize("header", [",101,205", "time,101,205", "# time,101,205"])
def test_channels_may_be_named_by_number(read, header):
    assert read(f"{header}\n10:00,1.5,2\n10:01,3,1\n10:02,2,7\n").names == ("101", "205")


def test_names_that_could_be_cells(read):
    assert read("NO,error\n1.5,2\n4,2\n5,1\n").names == ("NO", "error")


def test_a_header_that_does_not_fit_is_explained(read):
    with pytest.raises(InputError, match=r"no row names every column.*column1 to column2"):
        read("Temp C Flow rate\n1.5 2\n3 1\n2 7\n", target="Flow rate")
