"""How numbers, times and gaps are spelled in a cell. The patterns suit both `re` and Polars."""

import re
import unicodedata
from collections.abc import Iterable

# Said of a label, these mean that there is none. "Bad" or "none" may well be a class.
NO_LABEL = frozenset({"", "-", "--", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"})
NO_READING = NO_LABEL | {
    *("none", "nil", "nat", "missing", "undefined", "no data", "nodata", "---", ".", "\u2013"),
    *("\u2014", "inf", "+inf", "-inf", "infinity", "-infinity", "unavailable", "unknown"),
    *("bad", "bad input", "error", "err", "i/o timeout", "comm fail", "shutdown", "pt created"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
SWITCHES = {"true": 1.0, "on": 1.0, "yes": 1.0, "open": 1.0}
SWITCHES |= {"false": 0.0, "off": 0.0, "no": 0.0, "closed": 0.0}

_PLAIN = r"(?:[0-9]+(?:MARK[0-9]+)?|MARK[0-9]+)(?:[eE][+-]?[0-9]+)?"
_GROUPED = r"[1-9][0-9]{0,2}(?:[GROUP '\u2019][0-9]{3})+(?:MARK[0-9]+)?"
_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}(?:\.[0-9]+)?"
_POINTED = f"[+-]?(?:{_PLAIN}|{_GROUPED}|{_LAKHS}|[0-9]+MARK(?:[eE][+-]?[0-9]+)?)"
WITH_POINT = _POINTED.replace("MARK", r"\.").replace("GROUP", ",")
WITH_COMMA = f"[+-]?(?:{_PLAIN}|{_GROUPED})".replace("MARK", ",").replace("GROUP", ".")
NUMBER = rf"(?:{WITH_POINT}|{WITH_COMMA})"
UNIT = r"[%°A-Za-z\u03bc\u03a9€$£][A-Za-z°/\u03bc\u03a9]{0,7}[23]?"
QUANTITY = rf"[€$£]?{NUMBER} ?(?:{UNIT})?"
# Typeset, as accountants write it, and as SAP does.
NEGATIVE = r"[\u2212\u2013]([0-9].*)|\(([0-9][0-9., ]*)\)|([0-9][0-9., ]*)-"

_CLOCK = r"[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2})?|\.[0-9]{2}\.[0-9]{2})(?:[.,][0-9]+)?(?: ?[AP]M)?"
_ZONE = r"(?: ?(?:[A-Z]{1,4}|[+-][0-9]{2}(?::?[0-9]{2})?)){0,2}"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
DATE = (
    r"(?:[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.](?:[0-9]{2}){1,2}"
    rf"|[0-9]{{1,2}}[- ]{_MONTH}(?:[- ][0-9]{{2,4}})?|{_MONTH} [0-9]{{1,2}},? [0-9]{{4}})"
)
TIME = rf"(?i:{DATE}(?:(?:T|,? +){_CLOCK}{_ZONE})?|{_CLOCK}|[0-9]{{4}}-[0-9]{{2}})"

# A spreadsheet runs a CSV cell that starts like this, unless an apostrophe stands before it.
FORMULA = r"^('*[=+\-@\t\r])"
FORMULA_GUARD = r"^'('*[=+\-@\t\r])"

_VALUE = re.compile(rf"[+-]?[0-9]+(?:\.[0-9]*)?|{QUANTITY}|{TIME}|{NEGATIVE}")


def is_value(cell: str) -> bool:
    """Whether a cell is a number, a time or a switch's state."""
    cell = unicodedata.normalize("NFKC", cell)
    return _VALUE.fullmatch(cell) is not None or cell.casefold() in SWITCHES


def is_time(cell: str) -> bool:
    """Whether a cell is a date, a time of day, or both."""
    return re.fullmatch(TIME, cell) is not None


def is_word(cell: str) -> bool:
    """Whether a cell is text: neither a value nor the lack of one."""
    return not is_value(cell) and cell.casefold() not in NO_READING


def spelled(cells: Iterable[object]) -> list[str]:
    """Cells as text that keeps every digit, and whole numbers without a fraction."""
    return [
        repr(cell).removesuffix(".0") if type(cell) is float else "" if cell is None else str(cell)
        for cell in cells
    ]
