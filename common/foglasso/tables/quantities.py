"""Numbers as people write them: `1.234,5`, `1 234.5`, `21.5 °C`, `1.2 kW`."""

from collections.abc import Callable

import numpy as np
import polars as pl

from foglasso.errors import InputError
from foglasso.tables.spellings import UNIT, WITH_COMMA, WITH_POINT
from foglasso.tables.table import Floats, Ints, Mask

_PREFIXES = {"n": 1e-9, "\u03bc": 1e-6, "u": 1e-6, "m": 1e-3, "": 1.0, "k": 1e3, "K": 1e3}
_PREFIXES |= {"M": 1e6, "Mil": 1e6, "G": 1e9, "Bil": 1e9, "T": 1e12}
_PREFIXES |= {"Ki": 2.0**10, "Mi": 2.0**20, "Gi": 2.0**30, "Ti": 2.0**40}
_UNIT_CHARACTER = r"[^0-9eE.,+\- '\u2019]"


def read_quantities(
    cells: pl.Series,
    column: Ints,
    decimal: str | None,
    separator: str | None,
    place: Callable[[int], str],
) -> Floats:
    """The values of cells that match `QUANTITY`, sorted by `column`. NaN where none can be had."""
    scale: Floats | float = 1.0
    if cells.str.contains(_UNIT_CHARACTER).any():
        digits = cells.str.replace(rf" ?{UNIT}$", "")
        scale = _scales(cells.str.slice(digits.str.len_chars()).str.strip_chars(), column)
        cells = digits.str.strip_chars_start("€$£")
    point = cells.str.contains(f"^{WITH_POINT}$").to_numpy()
    comma = cells.str.contains(f"^{WITH_COMMA}$").to_numpy()
    if decimal is None:
        use_comma = _uses_comma(cells, column, point, comma, separator, place)
    else:
        use_comma = comma & (decimal == ",")
        point &= decimal == "."
    spelled = pl.when(pl.Series(use_comma)).then(_plain(".")).when(pl.Series(point))
    plain = cells.to_frame("cell").select(spelled.then(_plain(","))).to_series()
    return np.asarray(plain.cast(pl.Float64, strict=False).to_numpy() * scale)


def _plain(thousands: str) -> pl.Expr:
    marks = {thousands: "", " ": "", "'": "", "\u2019": ""}
    return pl.col("cell").str.replace_many({",": ".", **marks})


def _uses_comma(
    cells: pl.Series,
    column: Ints,
    point: Mask,
    comma: Mask,
    separator: str | None,
    place: Callable[[int], str],
) -> Mask:
    """Which cells have a decimal comma. `1,234` follows its column, or else the whole file."""

    def in_column(mask: Mask) -> Mask:
        return (np.bincount(column, mask) > 0)[column]

    only_point, only_comma = point & ~comma, comma & ~point
    either = point & comma & cells.str.contains("[.,]").to_numpy()
    points, commas = in_column(only_point), in_column(only_comma)
    unshown = ~points & ~commas
    points |= unshown & only_point.any()
    commas |= unshown & only_comma.any()
    # Beside a bare 955, a 1,046 that is taken for a fraction is suspect, whatever the file says.
    hundreds = unshown & in_column(cells.str.contains("^-?[0-9]{3}$").to_numpy())
    comma_doubt = (points == commas) | (hundreds & commas)
    # 1.234 is an ordinary number, unless something hints that the point groups thousands.
    point_doubt = (points == commas) & (in_column(only_comma) | (hundreds & (separator == ";")))
    has_comma = cells.str.contains(",", literal=True).to_numpy()
    doubt = either & np.where(has_comma, comma_doubt, point_doubt)
    if doubt.any():
        at = int(doubt.argmax())
        whole, fraction = cells[at].replace(",", ".").split(".")
        raise InputError(
            f"{place(at)}: {cells[at]!r} could be {whole}.{fraction} or {whole}{fraction}; "
            "name the decimal mark with --decimal . or --decimal ,"
        )
    return np.asarray(only_comma | (either & commas & ~points))


def _scales(units: pl.Series, column: Ints) -> Floats:
    """What brings each cell to its column's one unit. NaN for a cell in some other unit."""
    frame = pl.DataFrame({"column": column, "unit": units})
    factors = []
    kinds = frame.group_by("column", "unit").len().sort("len", "unit", descending=True)
    for at, found, counts in kinds.group_by("column").agg("unit", "len").iter_rows():
        scales = _common_scale(found, counts)
        factors += [(at, unit, scales.get(unit, np.nan)) for unit in found]
    table = pl.DataFrame(factors, schema=["column", "unit", "scale"], orient="row")
    joined = frame.join(table, on=["column", "unit"], how="left", maintain_order="left")
    return joined["scale"].to_numpy()


def _common_scale(units: list[str], counts: list[int]) -> dict[str, float]:
    """Factors for one column's units, which come commonest first. Dashboards mix W with kW."""
    if len(units) == 1:
        return {units[0]: 1.0}
    for start in range(len(units[0]) + 1):
        base = units[0][start:]
        scales = {prefix + base: factor for prefix, factor in _PREFIXES.items()}
        # A bare "m" beside bare numbers is more likely metres than thousandths.
        if all(unit in scales for unit in units) and (base or scales[min(units[1:])] >= 1):
            return scales
    return {units[0]: 1.0} if 2 * counts[0] > sum(counts) else {}
