"""Which physical device a channel belongs to, judged from its name alone."""

import re

# The device is the groups of the first pattern that matches, joined.
_DEVICES = (
    r"(spBv1\.0/[^:]+):.*",
    r"(v1/gateway/telemetry:[^.]+)\..*",  # ThingsBoard
    r"(v3/[^/]+/devices/[^/]+)/up:.*",  # The Things Stack
    r"(application/[^/]+/device/[^/]+)/event/up:.*",  # ChirpStack
    r"([^:]*:(?>.*=)[^.]*(?:\.\d[^.]*)*)\..*",  # an identity, which may hold an IP address
    r"((?:[^:]*/)?zigbee2mqtt[^/]*/[^:]+):.*",
    r"(shellies/[^/:]+)[/:].*",
    r"(homie/(?:5/)?[^/]+)/.*",
    r"([^:]+)/(?:events/rpc|status/\w+:\d+):.*",  # Shelly gen 2
    r"([^:]+)/(?:tele|stat)/[A-Z][A-Z0-9]*(?::.*)?",  # Tasmota, name first
    r"((?:[^:]*/)?)(?:tele|stat)/([^:]+)/[A-Z][A-Z0-9]*(?::.*)?",
    r"homeassistant/\w+/([^/]+)/.*",
    # ESPHome
    r"(.+)/(?:sensor|binary_sensor|switch|number|light|fan|cover|climate)/[^/]+/\w*state(?::.*)?",
    r"(.+:urn:.+[:/]).*",  # SenML
)
# A colon ends the topic, unless it lies in a MAC address.
_TOPIC = re.compile(r"(?:[0-9A-Fa-f]{2}(?::[0-9A-Fa-f]{2}){5}|[^:])*")


def device_of(channel: str) -> str:
    """A JSON topic is one device, unless it names several. A bare value's is the level above."""
    for pattern in _DEVICES:
        if match := re.fullmatch(pattern, channel, re.DOTALL):
            return "".join(match.groups())
    match = _TOPIC.match(channel)
    topic = match[0] if match else channel
    if topic != channel:
        return topic
    return channel.removesuffix("/state").rpartition("/")[0] or channel
