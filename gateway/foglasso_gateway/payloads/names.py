"""Channel names: `TOPIC` for a bare value, and `TOPIC:FIELD.PATH` for a field."""

from collections import Counter
from collections.abc import Sequence

from . import skips
from .limits import MAX_NAME_CHARS
from .memory import Memory
from .policy import Policy
from .rules import Path


class Namer:
    """Names the channels of one topic."""

    __slots__ = ("_escaped", "_known", "memory", "policy", "topic")

    def __init__(self, topic: str, policy: Policy, memory: Memory) -> None:
        self.topic = topic
        self.policy = policy
        self.memory = memory
        self._known: dict[tuple[str, str], tuple[str, str | None]] = {}
        self._escaped: frozenset[Path] = frozenset()

    def name(self, above: str, key: str, value: float) -> str | None:
        """The channel of the field `above + key`, or None. Counts skips and failed reads."""
        known = self._known.get((above, key))
        if known is None:
            if len(above) + len(key) > MAX_NAME_CHARS:
                self.memory.skipped[skips.NAME_TOO_LONG] += 1
                return None
            name = f"{self.topic}:{above}{key}"
            reason = self.refusal(name) or self.policy.reason_to_skip(above + key, key, value)
            known = self._known[above, key] = name, reason
            self.memory.spend(100, (name, above, key))
        name, reason = known
        if reason or value != value:
            self.memory.skipped[reason or skips.FAILED_READ] += 1
        return None if reason else name

    def names(self, above: Path, paths: Sequence[Path]) -> list[str]:
        """The channels of one record's fields. Dots in keys are escaped once two names clash."""
        start = f"{self.topic}:" + "".join(f"{key}." for key in above)
        start = start[: MAX_NAME_CHARS + 2]  # too long either way
        while True:
            fields = [_escape(path) if path in self._escaped else ".".join(path) for path in paths]
            uses = Counter(fields)
            clashing = {path for path, field in zip(paths, fields, strict=True) if uses[field] > 1}
            if clashing <= self._escaped:
                return [
                    start + field if path else start[:-1]
                    for path, field in zip(paths, fields, strict=True)
                ]
            self._escaped |= clashing

    def refusal(self, name: str) -> str | None:
        """Why a channel of this name may not exist. Users' rules can quote names from `scan`."""
        if len(name) > MAX_NAME_CHARS:
            return skips.NAME_TOO_LONG
        return skips.IGNORED if self.policy.ignored.match(name, len(self.topic) + 1) else None

    def is_counter(self, name: str) -> bool:
        counters = self.policy.counters
        field = name[len(self.topic) + 1 :] or bare_field(self.topic)
        return bool(counters and counters.match(field))


def bare_field(topic: str) -> str:
    """To the rules, a bare value's field is its last level, or the one before `state`."""
    return topic.removesuffix("/state").rpartition("/")[2]


def label(key: str, value: object) -> str:
    """The part of a name that says which device is meant."""
    return str(value) if key == "name" else f"{key}={value}"


def _escape(path: Path) -> str:
    return ".".join(key.replace("\\", "\\\\").replace(".", "\\.") for key in path)
