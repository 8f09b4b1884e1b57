"""Availability topics and last wills: the messages that say that a device is gone."""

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


def _says(words: bytes) -> bytes:
    """Matches one of the words, bare or as the state in a JSON object."""
    bare = rb'\s*+"?(?:%b)"?[\s\0]*+\Z' % words
    return bare + b"|" + _field(b"state|status|availability|online", words)


def _field(keys: bytes, words: bytes) -> bytes:
    return rb'\s*+\{[^{]{0,200}?"(?:%b)"\s*+:\s*+"?(?:%b)["\s,}]' % (keys, words)


def _signs(gone: bytes, there: bytes) -> re.Pattern[bytes]:
    return re.compile(b"(?P<gone>%b)|%b" % (gone, there), re.IGNORECASE)


# A `status` or `state` topic may carry readings, and a pump's status may well be 0 or "off".
_SURE_SIGNS = _signs(_says(b"offline") + b"|" + _field(b"online", b"false"), rb"online\Z")
_ALL_SIGNS = _signs(
    _says(b"offline|disconnected|lost|connection lost|dead|unavailable|false|0|off|no|down"),
    _says(b"online|connected|available|true|1|on|yes|up"),
)

THINGSBOARD_DISCONNECT = "v1/gateway/disconnect"


@dataclass(frozen=True, slots=True)
class Will:
    """A topic that may say whether a device is there."""

    offline: Offline
    signs: re.Pattern[bytes]

    def read(self, payload: bytes) -> tuple[Offline, ...] | None:
        """The events, or None if this message is not about availability."""
        sign = self.signs.match(payload)
        if sign is None:
            return None
        return (self.offline,) if sign["gone"] else ()


def will_of(topic: str) -> Will | None:
    level = topic.rpartition("/")[2]
    if _ANY_WILL.fullmatch(level):
        for pattern, prefixes in _WILLS:
            if match := re.fullmatch(pattern, topic, re.DOTALL):
                offline = Offline(tuple(prefix.format(*match.groups()) for prefix in prefixes))
                return Will(offline, _ALL_SIGNS if _ONLY_WILL.fullmatch(level) else _SURE_SIGNS)
    return None


def thingsboard_disconnect(payload: bytes) -> Offline:
    """A ThingsBoard gateway names the device in the payload."""
    message = parse_json(payload)
    if type(message) is not dict or type(message.get("device")) is not str:
        raise skips.Skip(skips.MALFORMED)
    return Offline((f"v1/gateway/telemetry:{message['device']}.",))
