"""Where a table starts among the first rows of a file, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median_high

from foglasso.errors import InputError
from foglasso.tables.names import counted, listing, matches, tidy, unique
from foglasso.tables.spellings import is_time, is_value, is_word

Row = list[str]

# Instruments write a hundred lines or so of settings above their data.
HEAD_ROWS = 400
# The shape of a row shows in its outer columns; looking at 10,000 of them would add nothing.
_EDGE = 20
_CHANCE_COUNT = 5  # A longer row of whole readings does not read 0, 1, 2 and so on by chance.
_NUMBER = re.compile(r"-?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?")
_ANNOTATIONS = ("#group", "#datatype", "#default")


@dataclass(frozen=True)
class Layout:
    """The head of a table."""

    names: list[str]
    header: Row
    """The row of names as saved, to know it by if it comes again. Empty if there is none."""
    start: int
    """The first row of data."""
    notes: tuple[str, ...]


def find_layout(head: list[Row], target: str | None, *, aligned: bool = False) -> Layout:
    """Tell titles, names and units from data.

    In an `aligned` table no cell can be blank, so a header has exactly one name for each column.
    """
    rows = [[] if row and row[0] in _ANNOTATIONS else _trimmed(row) for row in head]
    filled = [row for row in rows if row]
    if not filled:
        raise InputError("the file is empty")
    shape = _Shape(filled[len(filled) // 2 :], aligned)
    block = _header_block(rows, shape)
    if not block:
        return _without_header(rows, shape, max(map(len, head[-25:])), target)
    chosen = max(block, key=lambda at: _merit(rows[at], target))
    names = [tidy(cell) for cell in rows[chosen]]
    if chosen and len(set(names)) < len(names):
        names = _under_groups(names, rows[chosen - 1])
    if shape.has_row_names(rows[chosen]):
        names.insert(0, "")
    names += [""] * (len(head[chosen]) - len(names))
    # NumPy writes "# " before its header, but "# of pumps" is a name.
    commented = re.fullmatch(r"# \S+", names[0])
    names[0] = names[0].removeprefix("# ") if commented else names[0] or "index"
    repeated = [name for name, count in Counter(names).items() if name and count > 1]
    notes = _skipped([row for at, row in enumerate(rows[: block[-1] + 1]) if at != chosen])
    if not any(map(is_word, rows[chosen])):
        notes += (f"Took the first row for the columns' names: {listing(names)}.",)
    if repeated:
        notes += (f"Numbered the repeats of {listing(repeated)}, from (2).",)
    return Layout(unique(names), rows[chosen], block[-1] + 1, notes)


class _Shape:
    """What a row of data looks like, learned from rows well below any title."""

    def __init__(self, rows: list[Row], aligned: bool) -> None:
        widths = sorted(map(len, rows[-25:]))
        usual = widths[max(len(widths) - 3, 0)]
        self.rows = rows = [row for row in rows[-25:] if len(row) >= usual]
        self.aligned = aligned
        self.width = median_high(map(len, rows))
        self.fill = median_high(map(_fill, rows))
        self.numeric = []
        for column in range(self.width):
            if min(column, self.width - 1 - column) < _EDGE:
                cells = [row[column] for row in rows if column < len(row)]
                if sum(map(is_value, cells)) > sum(map(is_word, cells)):
                    self.numeric.append(column)

    def _cells(self, row: Row) -> Row:
        return [row[column] for column in self.numeric if column < len(row)]

    def is_data(self, row: Row) -> bool:
        cells = self._cells(row)
        return sum(map(is_value, cells)) > sum(map(is_word, cells))

    def is_full(self, row: Row) -> bool:
        if self.aligned:
            return len(row) == self.width or self.has_row_names(row)
        return 2 * _fill(row) > self.fill or (len(row) == self.width > 1 and not row[0])

    def is_header(self, row: Row) -> bool:
        cells = self._cells(row)
        wordy = sum(map(is_word, cells)) > sum(map(is_value, cells))
        return wordy and self.is_full(row) and not any(map(is_time, cells))

    def is_numbered_header(self, row: Row, below: list[Row]) -> bool:
        """Whether a row that looks like data holds names, such as wavelengths or 0, 1, 2."""
        if any(map(is_word, self._cells(row))):
            return not any(map(is_time, self._cells(row)))
        if len(set(row)) == len(row) > 1 and all(map(str.isalpha, row)):  # Such as NO, error.
            return not any(cell.isalpha() for cell in self.rows[-1])
        if not row[0] and all(row[1:]) and all(is_time(other[0]) for other in self.rows[-2:]):
            return True
        counts = len(row) > 1 and row == [str(column) for column in range(len(row))]
        if not (counts or _is_scale(row)) or any(map(_is_scale, self.rows[-2:])):
            return False
        # Readings can step evenly too, so names must also be unlike the numbers below them.
        columns = [
            _numbers([other[at] for other in below if at < len(other)]) for at in self.numeric
        ]
        if counts and (len(row) > _CHANCE_COUNT or any(n % 1 for c in columns for n in c)):
            return True
        strange = list(map(_is_outside, self._cells(row), columns))
        return 2 * sum(strange) > len(strange)

    def has_row_names(self, header: Row) -> bool:
        """R starts each row with a name of its own, and gives that column no heading."""
        firsts = [row[0] for row in self.rows]
        if len(header) != self.width - 1 or len(set(firsts)) < max(len(firsts), 2):
            return False
        if all(first.isdecimal() for first in firsts):
            return all(int(b) - int(a) == 1 for a, b in pairwise(firsts)) and self.aligned
        return self.aligned and all(map(is_word, firsts))


def _header_block(rows: list[Row], shape: _Shape) -> list[int]:
    """The adjacent rows of text just above the data: names, and perhaps groups and units."""
    filled = [at for at, row in enumerate(rows) if row]
    if not shape.numeric:
        return [next(at for at in filled if shape.is_full(rows[at]))]
    runs = (filled[n : n + 3] for n in range(len(filled)))
    first = next((run[0] for run in runs if _opens(rows, run, shape)), filled[-1])
    last = next((at for at in reversed(range(first)) if shape.is_header(rows[at])), None)
    # Names may be numbers, in a row that is fuller than any text above it.
    opening = first if last is not None else next(at for at in filled if shape.is_full(rows[at]))
    fuller = last is None or _fill(rows[last]) < _fill(rows[first]) - 1
    below = [rows[at] for at in filled if at > opening]
    if fuller and below and shape.is_numbered_header(rows[opening], below):
        return [opening]
    if last is None:
        return []
    top = last
    while top > 0 and (shape.is_header(rows[top - 1]) or _fill(rows[top - 1]) > _fill(rows[last])):
        top -= 1
    # A row of units may be too sparse to pass for a header, or hold only dashes.
    under = rows[last + 1] if last + 1 < first else []
    units = any(is_word(cell) or "-" in cell for cell in under) and not any(map(is_value, under))
    return list(range(top, last + 1 + units))


def _opens(rows: list[Row], run: list[int], shape: _Shape) -> bool:
    """Whether the data starts with this run of rows. Settings above it are too narrow."""
    return shape.is_full(rows[run[0]]) and all(shape.is_data(rows[at]) for at in run)


def _without_header(rows: list[Row], shape: _Shape, width: int, target: str | None) -> Layout:
    def starts(row: Row) -> bool:
        return shape.is_data(row) and (shape.is_full(row) or not any(map(is_word, row)))

    start = next((at for at, row in enumerate(rows) if starts(row)), 0)
    names = unique([""] * (shape.width if shape.aligned else width))
    called = f"so they are called column1 to {names[-1]}"
    if target is not None and not matches(target, names):
        raise InputError(f"there is no column {target!r}: no row names every column, {called}")
    return Layout(
        names, [], start, (*_skipped(rows[:start]), f"No row names the columns, {called}.")
    )


def _merit(row: Row, target: str | None) -> tuple[bool, bool, int]:
    """The row of names holds the target, is no comment, and says more than units or groups do."""
    names = [tidy(cell) for cell in row]
    named = target is not None and bool(matches(target, names))
    return named, not row[0].startswith("# "), len(set(names) - {""})


def _under_groups(names: Row, above: Row) -> Row:
    """Repeated names, told apart by the group names above them, if those do tell them apart."""
    padded = [tidy(cell) for cell in above] + [""] * len(names)
    groups: Iterator[str] = accumulate(padded, lambda left, group: group or left)
    count = Counter(names)
    joined = [
        f"{group} {name}".strip() if name and count[name] > 1 else name
        for name, group in zip(names, groups, strict=False)
    ]
    return joined if len(set(joined)) == len(joined) else names


def _is_scale(row: Row) -> bool:
    """Whether a row's numbers, at least four, rise or fall in equal steps."""
    numbers = _numbers(row)
    steps = {round(b - a, 6) for a, b in pairwise(numbers)}
    return len(numbers) >= 4 and len(steps) == 1 and steps != {0}


def _is_outside(cell: str, column: list[float]) -> bool:
    """Whether a cell's number lies further from a column's values than those lie apart."""
    low, high = min(column, default=0.0), max(column, default=0.0)
    return any(not 2 * low - high <= number <= 2 * high - low for number in _numbers([cell]))


def _numbers(cells: Row) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in cells if _NUMBER.fullmatch(cell)]


def _skipped(rows: list[Row]) -> tuple[str, ...]:
    texts = [" ".join(filter(None, row)) for row in rows if row]
    note = f"Skipped {counted(len(texts), 'row')} above the data: {listing(texts, 2)}."
    return (note,) if texts else ()


def _trimmed(row: Row) -> Row:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _fill(row: Row) -> int:
    return len(row) - row.count("")
