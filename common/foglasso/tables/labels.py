"""A target whose cells name classes."""

import re
from typing import Any

import polars as pl
from numpy.typing import NDArray

from foglasso.tables.spellings import FORMULA_GUARD, NO_LABEL, NUMBER, SWITCHES, UNIT

# A number glued to letters, such as 2b, is a class. With a space or a sign it is a quantity.
_MEASURED = re.compile(rf"[€$£]?{NUMBER}(?: {UNIT}|[%°].*)?")
_MOST_CLASSES = 50
_OFFLINE = {"unavailable", "unknown"}


def names_classes(cells: pl.Series, missing: tuple[str, ...]) -> bool:
    """Whether text that would pass for readings with gaps is a set of classes.

    Read as a switch, `yes`, `no` and `maybe` would lose a class, and so would `good` and `bad`.
    """
    if cells.dtype.is_numeric():
        return False
    distinct = cells.unique()
    if distinct.len() > _MOST_CLASSES:
        return False
    found = set(filter(None, labels(distinct, missing)))
    is_switch = {label.lower() for label in found} <= SWITCHES.keys() | _OFFLINE
    return not is_switch and not any(map(_MEASURED.fullmatch, found))


def labels(cells: pl.Series, missing: tuple[str, ...]) -> NDArray[Any]:
    """Class labels without padding, and None where there is none."""
    texts = cells.cast(pl.String).str.strip_chars().str.normalize("NFC")
    texts = texts.str.replace(FORMULA_GUARD, "$1")
    absent = texts.str.to_lowercase().is_in([*NO_LABEL, *(text.lower() for text in missing)])
    return texts.set(absent.fill_null(True), None).to_numpy().astype(object)
