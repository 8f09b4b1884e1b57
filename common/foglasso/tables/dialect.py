"""What separates the fields of a text table."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from statistics import median_low

import polars as pl

from foglasso.errors import InputError
from foglasso.tables.layout import HEAD_ROWS, Row
from foglasso.tables.names import listing
from foglasso.tables.spellings import DATE, is_value

SPACES = " "
_SEPARATORS = "\t;|,"  # A comma comes last, as it may be a decimal mark beside any other.
_SAMPLE_CHARACTERS = 2_000
# A field among spaces: a date with its time, a word, or words with single spaces between them.
_SPACED_FIELDS = (
    rf'"[^"]*"|{DATE} [0-9]{{1,2}}:[0-9]{{2}}\S*|\S+',
    r'"[^"]*"|\S+',
    r"\S+(?: \S+)*",
)


def head_of(text: str) -> str:
    """The first lines: enough to pass any title, but only a few dozen if they are very long."""
    end = 0
    for count in range(HEAD_ROWS):
        end = text.find("\n", end) + 1
        if not end:
            return text
        if count >= 30 and end > 500_000:
            break
    return text[:end]


def split(text: str, separator: str) -> tuple[list[Row], list[int]]:
    """The rows of a little text, and the number of lines that come before each and after all."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows, lines = [], [0]
    try:
        for row in islice(reader, HEAD_ROWS):
            rows.append(row)
            lines.append(reader.line_num)
    except csv.Error:
        raise InputError(
            f"line {lines[-1] + 1} has an unclosed quote, or a field of over 128 KB"
        ) from None
    return rows, lines


def find_separator(head: str) -> str:
    """The separator that cuts the most values out of the rows, or `SPACES`."""
    if declared := re.match(r'"?sep=([\t;|,])', head, re.IGNORECASE):
        return declared[1]
    lines = [line[:_SAMPLE_CHARACTERS] for line in head.split("\n") if line.strip()]
    data = lines[len(lines) // 2 :][-20:]
    scores = {}
    for separator in _SEPARATORS:
        rows = [next(csv.reader([line], delimiter=separator)) for line in data]
        if 2 * sum(len(row) > 1 for row in rows) >= max(len(rows), 1):
            scores[separator] = sum(is_value(cell.strip()) for row in rows for cell in row)
    best = max(scores, key=scores.__getitem__, default=SPACES)
    return SPACES if best == "," and _commas_are_decimal(lines, data) else best


def _commas_are_decimal(lines: list[str], data: list[str]) -> bool:
    """Whether spaces part the rows, with every comma inside a number and none in a header."""
    fields = [line.split()[: -1 if len(line) == _SAMPLE_CHARACTERS else None] for line in data]
    commas = median_low(line.count(",") for line in data)
    return (
        all(len(row) > 1 for row in fields)
        and all(is_value(field) for row in fields for field in row if "," in field)
        and not (lines[0].count(",") == commas and not any(map(is_value, lines[0].split())))
    )


def spaces_to_tabs(text: str) -> str:
    """A table aligned with spaces, rewritten with one tab between fields, line for line."""
    # NumPy's savetxt puts "# " before the names.
    lines = pl.Series([text]).str.split("\n").explode().str.replace(r"^\s*#\s", "")
    head = lines.head(head_of(text).count("\n") + 1)

    def agreement(pattern: str) -> int:
        widths = Counter(width for width in head.str.count_matches(pattern) if width > 1)
        return max(widths.values(), default=0)

    fields = lines.str.extract_all(max(_SPACED_FIELDS, key=agreement))
    return str(fields.list.join("\t").str.join("\n").item())


def mend_quotes(text: str, separator: str, first_line: int) -> str:
    """Strict CSV, from text with padding around its quotes or with bare ones, as in `5" pipe`."""
    if '"' not in text:
        return text
    end = re.escape(separator) + r"\n"
    quoted = r'"[^"]*(?:""[^"]*)*"'
    sound = rf'(?:(?:{quoted}|[^"{end}]*)(?:[{end}]|\Z)){{0,1000}}'
    faulty = rf'(?: *({quoted}) *(?![^{end}])|([^"{end}]*"[^{end}]*))?'

    def mend(match: re.Match[str]) -> str:
        before, padded, bare = match.groups()
        if bare is None:
            return before + (padded or "")
        if bare.lstrip().startswith('"') and bare.count('"') % 2:
            line = first_line + text.count("\n", 0, match.start(3))
            raise InputError(f"line {line}: the quote in {listing([bare])} is never closed")
        return before + '"' + bare.replace('"', '""') + '"'

    return re.sub(f"({sound}){faulty}", mend, text)
