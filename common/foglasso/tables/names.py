"""Column names: tidied, made unique, and matched with what a user typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from foglasso.errors import InputError, closest
from foglasso.tables.spellings import FORMULA_GUARD

_GAPS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufeff\u200b]+")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#")


def tidy(name: str) -> str:
    """A name on one line, without padding or control characters."""
    name = _GAPS.sub(" ", unicodedata.normalize("NFC", name)).strip()
    return re.sub(FORMULA_GUARD, r"\1", name) if name.startswith("'") else name


def unique(names: Sequence[str]) -> list[str]:
    """The names with blanks numbered by position, and repeats as `x`, `x (2)`, `x (3)`."""
    taken = set(names)
    seen: Counter[str] = Counter()
    result = []
    for position, given in enumerate(names, 1):
        name = stem = given or f"column{position}"
        seen[stem] += 1
        if seen[stem] > 1 or (not given and stem in taken):
            while (name := f"{stem} ({max(seen[stem], 2)})") in taken:
                seen[stem] += 1
        taken.add(name)
        result.append(name)
    return result


def words(name: str) -> list[str]:
    """The words of a name in lower case: `deviceId` and `DEVICE_ID` both give device, id."""
    return [word.casefold() for word in _WORDS.findall(name)]


def matches(wanted: str, names: Sequence[str]) -> list[str]:
    """The name itself, or else those that differ only in letter case, letter width or padding."""
    wanted = tidy(wanted)
    if wanted in names:
        return [wanted]
    alike = [name for name in names if _folded(name) == _folded(wanted)]
    return alike or [name for name in names if name == f"column{wanted}"]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def find(wanted: str, names: Sequence[str], noun: str = "column") -> str:
    """The one name that `wanted` stands for."""
    found = matches(wanted, names)
    if len(found) > 1:
        raise InputError(f"{wanted!r} could be {listing(found)}; give one of them exactly")
    if not found:
        hint = listing(closest(wanted, names))
        raise InputError(f"there is no {noun} {wanted!r}; the closest are {hint}")
    return found[0]


def listing(texts: Iterable[str], most: int = 3) -> str:
    """A few texts for a message, quoted so that none can act on a terminal."""
    every = list(texts)
    shown = ", ".join(repr(text if len(text) <= 80 else text[:77] + "...") for text in every[:most])
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def counted(count: int, noun: str) -> str:
    """`1 row`, `2 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
