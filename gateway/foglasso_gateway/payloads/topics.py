"""One topic's reader, which tells the formats apart by the payload itself."""

from collections.abc import Sequence

from . import skips
from .availability import will_of
from .documents import Documents
from .events import Offline, Sample, by_stamp
from .limits import MAX_FIELDS
from .lineprotocol import read_lines
from .memory import Memory
from .names import Namer, bare_field
from .parsing import PADDING, parse_json
from .policy import Policy
from .values import as_number


class Topic:
    """Reads bare values, JSON, line protocol and availability, in any mix."""

    __slots__ = ("_bare", "_bare_reason", "_documents", "_reason", "_will", "namer")

    def __init__(self, topic: str, policy: Policy, memory: Memory, reason: str | None) -> None:
        self.namer = Namer(topic, policy, memory)
        self._reason = reason
        """Why the topic carries no readings, though it may carry a will."""
        self._will = will_of(topic)
        self._bare = (topic,)
        field = bare_field(topic)
        self._bare_reason = policy.reason_to_skip(field, field, None)
        self._documents: Documents | None = None

    def read(self, payload: bytes, retained: bool, now: float) -> Sequence[Sample | Offline]:
        # A retained will is news; a retained reading may be months old.
        if self._will and (deaths := self._will.read(payload)) is not None:
            self.namer.memory.skipped[skips.AVAILABILITY] += 1
            return deaths
        if self._reason or retained or not payload:
            raise skips.Skip(self._reason or (skips.RETAINED if retained else skips.EMPTY))
        if payload[0] not in b"{[":
            try:
                text = payload.decode().strip(PADDING)
            except UnicodeDecodeError:
                raise skips.Skip(skips.BINARY) from None
            if not text.startswith(("{", "[")):
                return self._read_text(text)
        if self._documents is None:
            self._documents = Documents(self.namer)
        # Each field follows a comma or a bracket, so they can be counted before any is parsed.
        if len(payload) > MAX_FIELDS and sum(map(payload.count, b",[{")) > MAX_FIELDS:
            raise skips.Skip(skips.TOO_MANY_FIELDS)
        return self._documents.read(parse_json(payload), now)

    def _read_text(self, text: str) -> Sequence[Sample]:
        value = as_number(text.strip('"'))
        if value is None:
            if "=" in text:
                return by_stamp(read_lines(text, self.namer))
            raise skips.Skip(skips.TEXT if text else skips.EMPTY)
        if self._bare_reason:
            raise skips.Skip(self._bare_reason)
        if value != value:
            self.namer.memory.skipped[skips.FAILED_READ] += 1
        return ((None, self._bare, (value,)),)
