"""Cells to numbers, for many columns at once, laid end to end."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from foglasso.tables.names import counted, listing
from foglasso.tables.quantities import read_quantities
from foglasso.tables.spellings import NEGATIVE, NO_READING, QUANTITY, SWITCHES
from foglasso.tables.table import Floats, Ints, Mask, Request

# A column of numbers may hold some unknown words: rare ones, or a few that come again and again.
_STRAY_SHARE = 0.05
_NUMBERS_PER_STRAY = 5
NO_STRAYS = pl.DataFrame(schema={"at": pl.Int64, "column": pl.Int64, "cell": pl.String})


@dataclass(frozen=True)
class Numbers:
    """The result of `parse_numbers`."""

    values: Floats
    """One for each cell; NaN where it holds no number."""
    is_text: Mask
    """One for each column."""
    strays: pl.DataFrame
    """The cells that hold something other than a number: `at`, `column` and `cell`."""


def parse_numbers(
    cells: pl.Series,
    starts: Ints,
    request: Request,
    separator: str | None,
    place: Callable[[int], str],
) -> Numbers:
    """Read text cells. Column j is `cells[starts[j] : starts[j + 1]]`."""
    # 1. Nearly every cell is plain or empty, and needs no second look.
    values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
    odd = np.flatnonzero(~np.isfinite(values) & cells.is_not_null().to_numpy())
    tidied = _tidied(cells.gather(odd))
    values[odd] = tidied.cast(pl.Float64, strict=False).to_numpy()

    # 2. Once one number is written another way, the plain ones may not be what they seem.
    unusual = odd[tidied.str.contains(f"^{QUANTITY}$").to_numpy() & np.isnan(values[odd])]
    foreign = request.decimal == "," or separator == ";"
    if unusual.size or foreign:
        again = np.isfinite(values)
        if not foreign and not cells.gather(unusual).str.contains(r",|\..*\.").any():
            touched = np.isin(np.arange(starts.size - 1), _columns(starts, unusual))
            again &= np.repeat(touched, np.diff(starts))
        again[unusual] = True
        at = np.flatnonzero(again)
        texts = _tidied(cells.filter(pl.Series(again)))
        values[at] = read_quantities(
            texts, _columns(starts, at), request.decimal, separator, lambda i: place(at[i])
        )
        odd = np.flatnonzero(~np.isfinite(values) & cells.is_not_null().to_numpy())
        tidied = _tidied(cells.gather(odd))

    # 3. What is left is a switch's state, a gap, or text.
    words = pl.DataFrame({"at": odd, "column": _columns(starts, odd), "cell": tidied})
    words = words.filter(pl.Series(~np.isfinite(values[odd])))
    word = pl.col("cell").str.to_lowercase()
    words = words.filter(word != "").with_columns(
        state=word.replace_strict(SWITCHES, default=None, return_dtype=pl.Float64),
        gap=word.is_in([*NO_READING, *(text.lower() for text in request.missing)]),
    )
    values[words["at"].to_numpy()] = words.select(pl.when(~pl.col("gap")).then("state"))["state"]
    strays = words.filter(pl.col("gap") | pl.col("state").is_null())
    is_text = _text_columns(values, starts, strays.filter(~pl.col("gap")))
    return Numbers(values, is_text, strays.select(NO_STRAYS.columns))


def _columns(starts: Ints, at: Ints) -> Ints:
    return np.searchsorted(starts, at, "right") - 1


def _tidied(cells: pl.Series) -> pl.Series:
    """Cells without padding, in ordinary digits and with an ordinary minus sign."""
    if cells.str.contains(r"[^ -~]").any():
        cells = cells.str.normalize("NFKC")
    cells = cells.str.strip_chars(" \t\n\"'\ufeff\u200b")
    if cells.str.contains(f"^(?:{NEGATIVE})$").any():
        cells = cells.str.replace(f"^(?:{NEGATIVE})$", "-${1}${2}${3}")
    return cells


def _text_columns(values: Floats, starts: Ints, unknown: pl.DataFrame) -> Mask:
    is_text = np.zeros(len(starts) - 1, dtype=bool)
    tally = unknown.group_by("column").agg(pl.len(), pl.col("cell").head(1000).n_unique())
    for column, count, kinds in tally.iter_rows():
        cells = values[starts[column] : starts[column + 1]]
        numbers = cells[np.isfinite(cells)]
        rare = count < numbers.size and count <= max(1, _STRAY_SHARE * numbers.size)
        is_text[column] = not rare and np.unique(numbers).size <= _NUMBERS_PER_STRAY * kinds
    return is_text


def stray_notes(
    strays: pl.DataFrame, names: dict[int, str], place: Callable[[int], str]
) -> tuple[str, ...]:
    """A sentence on the text that was found in the named columns of numbers."""
    strays = strays.filter(pl.col("column").is_in(list(names)))
    if strays.is_empty():
        return ()
    texts = listing(strays["cell"].unique(maintain_order=True))
    columns = listing(names[column] for column in strays["column"].unique(maintain_order=True))
    count, first = counted(strays.height, "cell"), place(strays["at"][0])
    return (f"Read {count} of text as missing: {texts} in {columns}, first at {first}.",)
