"""The way in: checks a message's size, and hands it to its topic's reader."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from . import skips
from .availability import THINGSBOARD_DISCONNECT, thingsboard_disconnect
from .events import Offline, Sample
from .limits import MAX_CACHE_BYTES, MAX_NAME_CHARS, MAX_PAYLOAD_BYTES
from .memory import Memory
from .names import Namer
from .policy import Policy
from .rates import Rates
from .rules import Rule, topic_pattern
from .sparkplug import Address, Sparkplug, address_of
from .topics import Topic
from .vendors import NOT_SENSORS, SENSORS, VENDORS

_Reader = Callable[[bytes, bool, float], Sequence[Sample | Offline]]


class Decoder:
    """Turns MQTT messages into samples and deaths, and counts what it skips."""

    def __init__(self, rules: Sequence[Rule] = (), prefix: str = "foglasso") -> None:
        self._memory = Memory()
        self.skipped = self._memory.skipped
        """By reason. A message counts once if it is skipped whole, and otherwise each field."""
        self._rules = tuple(rules)
        self._own = ("foglasso/", prefix.rstrip("/") + "/")
        self._policy = lru_cache(maxsize=256)(Policy)
        self._readers: dict[str, _Reader] = {}
        self._rates = Rates()
        self._sparkplug: Sparkplug | None = None

    def decode(
        self, topic: str, payload: bytes, retained: bool, now: float
    ) -> Sequence[Sample | Offline]:
        """The events in one message, which arrived at `now`, in epoch seconds. Never raises."""
        if self._memory.cached_bytes > MAX_CACHE_BYTES:
            self._readers.clear()
            self._memory.forget()
        try:
            read = self._readers.get(topic) or self._learn(topic)
            if len(payload) > MAX_PAYLOAD_BYTES:
                raise skips.Skip(skips.TOO_LARGE)
            return read(payload, retained, now)
        except skips.Skip as skip:
            self.skipped[skip.args[0]] += 1
            return ()

    def _learn(self, topic: str) -> _Reader:
        if len(topic) > MAX_NAME_CHARS:
            raise skips.Skip(skips.NAME_TOO_LONG)
        self._memory.spend(700, (topic,))
        reader = self._readers[topic] = self._reader(topic)
        return reader

    def _reader(self, topic: str) -> _Reader:
        if (topic + "/").startswith(self._own):
            return _refuser(skips.OWN_TOPIC)
        address = address_of(topic)
        path = "/" + (address.data_topic if address else topic)
        policy = self._policy(
            tuple(rule for rule in self._rules if topic_pattern(rule.topic).match(path)),
            tuple(vendor for vendor in VENDORS if topic_pattern(vendor.topic).match(path)),
        )
        if policy.ignore:
            return _refuser(skips.IGNORED)
        if topic == THINGSBOARD_DISCONNECT:
            return self._read_disconnect
        if address:
            namer = Namer(address.data_topic, policy, self._memory)
            read = self._sparkplug_reader(address, namer)
        else:
            reason = _reason_to_skip(path, overruled=policy.ignore is False)
            reader = Topic(topic, policy, self._memory, reason)
            namer, read = reader.namer, reader.read
        return self._with_rates(read, namer) if policy.counters else read

    def _sparkplug_reader(self, address: Address, namer: Namer) -> _Reader:
        sparkplug = self._sparkplug = self._sparkplug or Sparkplug()
        return lambda payload, retained, now: sparkplug.read(address, payload, retained, namer)

    def _with_rates(self, read: _Reader, namer: Namer) -> _Reader:
        convert = self._rates.convert
        return lambda payload, retained, now: convert(read(payload, retained, now), namer, now)

    def _read_disconnect(self, payload: bytes, retained: bool, now: float) -> Sequence[Offline]:
        offline = thingsboard_disconnect(payload)
        self.skipped[skips.AVAILABILITY] += 1
        return (offline,)


def _reason_to_skip(path: str, overruled: bool) -> str | None:
    if path.startswith("/$SYS/"):
        return skips.HOUSEKEEPING
    if overruled or topic_pattern(*SENSORS).match(path):
        return None
    reasons = (why for why, topics in NOT_SENSORS.items() if topic_pattern(*topics).match(path))
    return next(reasons, None)


def _refuser(reason: str) -> _Reader:
    def refuse(payload: bytes, retained: bool, now: float) -> Sequence[Sample]:
        raise skips.Skip(reason)

    return refuse
