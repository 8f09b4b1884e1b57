import pytest


def notes(read, cells, **options):
    return read("a,b\n" + "".join(f"{cell},1.5\n" for cell in cells), **options).notes


@pytest.mark.parametrize("sentinel", [-200, -9999, 65535])
def test_a_likely_sentinel_is_pointed_out_until_it_is_named(read, sentinel):
    cells = [21.5, sentinel, -3, sentinel, 19]
    (note,) = notes(read, cells)
    assert f"of 'a'; if it means no reading, give --missing {sentinel}." in note
    assert notes(read, cells, missing=[str(sentinel)]) == (
        f"Read 2 cells holding {sentinel} as missing.",
    )


@pytest.mark.parametrize(
    "cells", [[-200, -150, -200, 40], [0, -100, 0, -100], [3, -200, 5, 4], [999, 870, 999, 20]]
)
def test_ordinary_extremes_pass_without_a_word(read, cells):
    assert notes(read, cells) == ()
