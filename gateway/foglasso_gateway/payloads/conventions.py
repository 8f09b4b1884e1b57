"""What field names usually mean, whoever sends them."""

import re
from functools import lru_cache

from .stamps import parse_stamp

TIME_FIELDS = (
    *("ts", "timestamp", "time", "Timestamp", "Time", "timeStamp", "TimeStamp", "TIMESTAMP"),
    *("@timestamp", "_time", "time_stamp", "datetime", "dateTime", "DateTime", "epoch"),
    *("timestamp_ms", "ts_ms", "time_ms", "unix_time", "measured_at", "created_at", "date"),
)
"""Where a record's time is looked for when no rule says, best first."""

SHORT_TIME_FIELDS = ("t", "dt", "tst", "TS", "utc")
"""Times if they hold a stamp, and otherwise readings: `t` is as often a temperature."""

LABEL_FIELDS = (
    *("device_id", "deviceId", "deviceID", "device_name", "deviceName", "device", "mac"),
    *("sensor_id", "sensorId", "sensorID", "entity_id", "node_id", "nodeId", "name"),
)
"""Fields that say what a record is about."""

TEXT_LABEL_FIELDS = ("sensor", "tag")
"""Labels if they hold text, and otherwise readings."""

ITEM_LABEL_FIELDS = ("id", "Id", "ID")
"""Labels in a list's items. At the top of a message they may well number the messages."""

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-. @]")
_ID_OR_TIME = re.compile(
    r"(.*_)?(id|uuid|guid|eui|mac|imei|iccid|seq|seqno|version|datetime|date)"
    r"|(.*_)?(uptime|timestamp|epoch|unixtime)(_.*)?"
    r"|(.*_)?(seq|sequence|serial)_(no|num|number)"
    r"|(created|updated|received|measured|published|sent|started|recorded)_at"
    r"|_?time|time_(stamp|ms|utc)|ts_[mun]?s|.+_ts|unix_time|millis|last_(seen|updated|changed)"
    r"|sequence|serial|f_?cnt|firmware"
)
_MAYBE_TIME = re.compile(r".*(time|_at|since|until)|last_.*|sunrise|sunset|t|dt|ts|tst|utc")


def is_id_or_time(key: str, value: object) -> bool:
    """Whether a field is an id, a sequence number or a time.

    Where the key leaves doubt the value decides: `boot_time` holds a stamp, `cycle_time` does not.
    """
    surely, maybe = _sounds_like(key)
    return surely or (maybe and is_stamp(value))


def is_stamp(value: object) -> bool:
    """Whether the value can be read as a plausible instant."""
    return parse_stamp(value, now=0.0) is not None


@lru_cache(maxsize=4096)
def _sounds_like(key: str) -> tuple[bool, bool]:
    words = _WORD_BREAK.sub("_", key).lower()
    return key == "ts" or bool(_ID_OR_TIME.fullmatch(words)), bool(_MAYBE_TIME.fullmatch(words))
