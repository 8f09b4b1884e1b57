"""What a cell's text means."""

import numpy as np
import pytest
from numpy import nan

from foglasso.errors import InputError


def column(*cells, separator=";"):
    return f"a{separator}b\n" + "".join(f"{cell}{separator}7\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "1,234", "2"], [1.5, 1.234, 2]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1,234,567", "1,234", "12,34,567"], [1234567, 1234, 1234567]),
        (["1 234,5", "2\u00a0000", "3\u202f000,25"], [1234.5, 2000, 3000.25]),
        (["1'234.5", "2'000", "3"], [1234.5, 2000, 3]),
        (["1.234", "2.345", "0.5"], [1.234, 2.345, 0.5]),
        (["1,5E+03", "1.360E+03", "2e-1"], [1500, 1360, 0.2]),
        (["\u22121.5", "(2.5)", "3.5-", "\u20134"], [-1.5, -2.5, -3.5, -4]),
        (["\uff11\uff12", " 3 ", "+4"], [12, 3, 4]),
        (["21.5 °C", "-3 °C", "4 °C"], [21.5, -3, 4]),
        (["45%", "5.5%", "12%"], [45, 5.5, 12]),
        (["900 W", "1.5 kW", "2 MW"], [900, 1500, 2e6]),
        (["512 B", "2 KiB", "1 KiB"], [512, 2048, 1024]),
        (["900", "1.5 K", "2 K"], [900, 1500, 2000]),
        (["20 °C", "70 °F", "21 °C"], [20, nan, 21]),
        (["ON", "off", "unavailable", "True"], [1, 0, nan, 1]),
        (["1", "inf", "1e999", "NaN", "2"], [1, nan, nan, nan, 2]),
        (["Bad", "Bad", "I/O Timeout", "2.5", "1"], [nan, nan, nan, 2.5, 1]),
    ],
)
def test_a_number_is_read_as_it_was_meant(read, cells, values):
    table = read(column(*cells))
    assert table.names == ("a", "b")
    np.testing.assert_array_equal(table.values[:, 0], values)


def test_other_columns_show_which_mark_is_decimal(read):
    assert read("a;b\n1.234;0,5\n2.500;1,5\n").values[:, 0].tolist() == [1234, 2500]
    assert read("a;b\n1,234;0,5\n2,500;1,5\n").values[:, 0].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("text", "decimal"),
    [
        (column("987", '"1,234"', separator=","), "."),
        (column("987", "1.234"), ","),
        ("a;b\n987;0,5\n1,234;7\n", "."),
    ],
)
def test_an_ambiguous_number_is_refused_until_the_mark_is_named(read, text, decimal):
    with pytest.raises(InputError, match=r"line 3, column 'a': '1.234' could be .*--decimal"):
        read(text)
    assert read(text, decimal=decimal).values[:, 0].tolist() == [987, 1234]


@pytest.mark.parametrize("stray", ["n/a", "Bad", "#DIV/0!", "about 3"])
def test_stray_text_is_missing_and_reported(read, stray):
    table = read(column(1.5, 2, stray, 4))
    np.testing.assert_array_equal(table.values[:, 0], [1.5, 2, nan, 4])
    (note,) = table.notes
    assert f"{stray!r} in 'a', first at line 4" in note


def test_sentinels_match_by_value_and_by_word(read):
    table = read(column("-200", "-200,0", "1,5", "kaputt", "kaputt"), missing=["-200", "Kaputt"])
    np.testing.assert_array_equal(table.values[:, 0], [nan, nan, 1.5, nan, nan])
    assert "2 cells holding -200" in table.notes[0]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["cat", " dog ", "", "n/a", "cat"], ["cat", "dog", None, None, "cat"]),
        (["Good", "Bad", "None", "Bad"], ["Good", "Bad", "None", "Bad"]),
        (["1", "2", "3+", "3+", "1"], ["1", "2", "3+", "3+", "1"]),
        (["yes", "no", "maybe", "maybe"], ["yes", "no", "maybe", "maybe"]),
        (["yes", "no", "yes", "no", "maybe"], ["yes", "no", "yes", "no", "maybe"]),
        (["open", "closed", "error", "error"], ["open", "closed", "error", "error"]),
        (["1a", "1b", "2a", "1a"], ["1a", "1b", "2a", "1a"]),
    ],
)
def test_a_target_of_text_gives_labels(read, cells, labels):
    assert read(column(*cells), target="a").target.tolist() == labels
