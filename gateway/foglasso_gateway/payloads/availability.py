"""Availability topics and last wills: which messages say that a device is gone, and what too."""

import re
from dataclasses import dataclass

from . import skips
from .events import Offline
from .parsing import parse_json

# The topic, and the prefixes of the channels that go with it. The first match counts.
_WILLS = (
    (r"((?:.*/)?zigbee2mqtt[^/]*)/bridge/state", ("{0}/",)),
    # A Zigbee2MQTT name may hold slashes, so `barn/door` is no part of `barn`.
    (r"((?:.*/)?zigbee2mqtt[^/]*/.+)/availability", ("{0}:",)),
    (r"((?:.*/)?)tele/(.*)LWT", ("{0}tele/{1}", "{0}stat/{1}")),  # Tasmota
    (r"(.+)/[^/]+", ("{0}/", "{0}:")),
)
_ANY_WILL = re.compile(r"(?i:\$?state|status|availab(?:le|ility)|\$?online|lwt|will)")
_ONLY_WILL = re.compile(r"(?i:\$state|availability|\$?online|lwt|will)")


def _says(words: bytes) -> re.Pattern[bytes]:
    """Matches one of the words, bare or as the state in a JSON object."""
    bare = rb'\s*+"?(?:%b)"?[\s\0]*+\Z' % words
    field = rb'\s*+\{[^{]{0,200}?"(?:state|status|availability|online)"\s*+:\s*+"?(?:%b)["\s,}]'
    return re.compile(bare + b"|" + field % words, re.IGNORECASE)


_GONE = b"offline|disconnected|lost|dead|connection lost"
_SAYS_GONE = _says(_GONE)
# These mean "gone" only on a topic that is for nothing else. A pump's status may well be 0.
_SAYS_NO = _says(_GONE + b"|false|0|off|no|down|unavailable")
_PRESENT = (b"online", b"connected")
# Any number but 0 and 1 is a measured availability, or a count of who is online.
_MEASURE = re.compile(rb"\s*+(?!1\s*+\Z)[0-9][0-9.]*+\s*+")

THINGSBOARD_DISCONNECT = "v1/gateway/disconnect"


@dataclass(frozen=True, slots=True)
class Will:
    """A topic that may say whether a device is there."""

    offline: Offline
    dedicated: bool
    """The topic is for nothing else. A `status` or `state` topic may carry readings too."""

    def read(self, payload: bytes) -> tuple[Offline, ...] | None:
        """The events, or None if this message is not about availability."""
        if (_SAYS_NO if self.dedicated else _SAYS_GONE).match(payload):
            return (self.offline,)
        if self.dedicated:
            return None if _MEASURE.fullmatch(payload) else ()
        return () if payload[:10].lower() in _PRESENT else None


def will_of(topic: str) -> Will | None:
    level = topic.rpartition("/")[2]
    if _ANY_WILL.fullmatch(level):
        for pattern, prefixes in _WILLS:
            if match := re.fullmatch(pattern, topic, re.DOTALL):
                offline = Offline(tuple(prefix.format(*match.groups()) for prefix in prefixes))
                return Will(offline, dedicated=bool(_ONLY_WILL.fullmatch(level)))
    return None


def thingsboard_disconnect(payload: bytes) -> Offline:
    """A ThingsBoard gateway names the device in the payload."""
    message = parse_json(payload)
    if type(message) is not dict or type(message.get("device")) is not str:
        raise skips.Skip(skips.MALFORMED)
    return Offline((f"v1/gateway/telemetry:{message['device']}.",))
