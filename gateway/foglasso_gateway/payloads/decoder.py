"""The way in: one message to its events."""

from collections import Counter
from collections.abc import Sequence

from pydantic_core import from_json

from . import skips
from .documents import read_document
from .events import Offline, Sample
from .rules import Rule, topic_pattern
from .values import reading
from .vendors import NOT_SENSORS


class Decoder:
    def __init__(self, rules: Sequence[Rule] = (), prefix: str = "foglasso") -> None:
        self.skipped: Counter[str] = Counter()
        self._rules = rules
        self._own = ("foglasso/", prefix + "/")

    def decode(
        self, topic: str, payload: bytes, retained: bool, now: float
    ) -> Sequence[Sample | Offline]:
        try:
            if topic.startswith(self._own):
                raise skips.Skip(skips.OWN_TOPIC)
            if payload.lower() == b"offline":
                device = topic.rpartition("/")[0]
                return (Offline((device + "/", device + ":")),)
            if retained:
                raise skips.Skip(skips.RETAINED)
            for reason, filters in NOT_SENSORS.items():
                if topic_pattern(*filters).match("/" + topic):
                    raise skips.Skip(reason)
            if payload[:1] in (b"{", b"["):
                rules = [r for r in self._rules if topic_pattern(r.topic).match("/" + topic)]
                return read_document(topic, rules, from_json(payload), now, self.skipped)
            value = reading(payload.decode(), self.skipped)
            return () if value is None else ((None, (topic,), (value,)),)
        except skips.Skip as skip:
            self.skipped[skip.args[0]] += 1
        except ValueError:
            self.skipped[skips.MALFORMED] += 1
        return ()
