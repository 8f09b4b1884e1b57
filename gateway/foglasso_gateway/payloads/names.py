"""Channel names: `TOPIC` for a bare value, and `TOPIC:FIELD.PATH` for a field."""

from collections import Counter
from collections.abc import Sequence

from .rules import Path


def field_names(paths: Sequence[Path], escaped: set[Path]) -> list[str]:
    """The dotted name of each path. Paths that would share a name are added to `escaped`."""
    while True:
        names = [_escape(path) if path in escaped else ".".join(path) for path in paths]
        if len(set(names)) == len(names):
            return names
        uses = Counter(names)
        clashing = {path for path, name in zip(paths, names, strict=True) if uses[name] > 1}
        if clashing <= escaped:
            return names
        escaped |= clashing


def _escape(path: Path) -> str:
    return ".".join(key.replace("\\", "\\\\").replace(".", "\\.") for key in path)
