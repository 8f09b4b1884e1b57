"""How the vendors differ, as tables.

A vendor's words apply only on its own topics, or to messages with its own set of keys: a `bridge`
or a `channel` is an ordinary thing elsewhere.
"""

import re
from dataclasses import dataclass

from . import skips

NOT_SENSORS = {
    skips.COMMAND: (
        "#/set",
        "#/command",
        "#/cmd",
        "#/cmnd/#",  # Tasmota
        "zigbee2mqtt*/+/#/set/#",
        "zigbee2mqtt*/+/#/get/#",
        "shellies/#/command/#",
        "shelly*/command/#",
        "shelly*/rpc",
        "v3/+/devices/+/down/#",  # The Things Stack
        "application/+/device/+/command/#",  # ChirpStack
        "v1/devices/me/rpc/#",  # ThingsBoard
        "v1/gateway/rpc",
        "spBv1.0/+/NCMD/#",
        "spBv1.0/+/DCMD/#",
    ),
    skips.DISCOVERY: (
        "homeassistant/#/config",
        "tasmota/discovery/#",
        "esphome/discover/#",
        "shellies/#/announce",
        "shelly*/announce",
        "homie/#/$*/#",
        "#/$name",  # Homie, under another base topic
        "#/$format",
        "#/$settable",
        "#/$retained",
        "#/$homie",
        "#/$stats/#",
        "#/$fw/#",
    ),
    skips.HOUSEKEEPING: (
        "$SYS/#",
        "$CONTROL/#",
        "$sparkplug/#",
        "zigbee2mqtt*/bridge/#",
        "zigbee2mqtt*/#/linkquality",
        "shellies/+/info",
        "shelly*/status/sys",
        "shelly*/debug/#",
        "#/tele/#/INFO*",  # Tasmota
        "stat/+/STATUS*",
        "rtl_433/+/states",
        "v3/+/devices/+/join",
        "v3/+/devices/+/service/data",
        "v3/+/devices/+/location/solved",
        "application/+/device/+/event/join",
        "application/+/device/+/event/*ack",
        "application/+/device/+/event/log",
        "application/+/device/+/event/status",
        "application/+/device/+/event/location",
        "*/gateway/+/event/stats",
        "v1/devices/me/attributes/#",
        "v1/gateway/attributes/#",
        "v1/gateway/connect",
        "spBv1.0/STATE/#",
    ),
}


@dataclass(frozen=True)
class Vendor:
    """A built-in rule. It applies to JSON on these topics that has all these top-level keys."""

    topics: tuple[str, ...] = ("#",)
    keys: tuple[str, ...] = ()
    root: str | None = None
    time: str | None = None
    identity: tuple[str, ...] = ()
    ignore_fields: tuple[str, ...] = ()
    verbatim: bool = False
    """Every field under the root is a reading, whatever its name."""


_ZIGBEE = ("linkquality", "last_seen", "update", "update_available", "device", "elapsed")
_RTL_433 = ("protocol", "mic", "mod", "freq", "freq1", "freq2", "rssi", "snr", "noise")
_RTL_433_IDENTITY = ("model", "subtype", "channel", "id")
_TASMOTA = ("Wifi", "Heap", "Sleep", "LoadAvg", "MqttCount", "Berry", "Device", "Endpoint")
_SHELLY = ("by_minute", "sys", "wifi", "cloud", "mqtt", "ws", "ble", "eth", "events")

VENDORS = (
    Vendor(("zigbee2mqtt*/#",), time="last_seen", ignore_fields=_ZIGBEE),
    Vendor(keys=("linkquality", "last_seen"), time="last_seen", ignore_fields=_ZIGBEE),
    Vendor(("#/tele/#",), keys=("Time",), ignore_fields=_TASMOTA),
    Vendor(
        ("#/events/rpc",),
        keys=("method", "params"),
        root="params",
        time="params.ts",
        ignore_fields=_SHELLY,
    ),
    Vendor(("#/status/*:*",), ignore_fields=("by_minute",)),  # Shelly's status topics
    Vendor(("rtl_433/#",), keys=("model",), identity=_RTL_433_IDENTITY, ignore_fields=_RTL_433),
    Vendor(keys=("model", "id", "mic"), identity=_RTL_433_IDENTITY, ignore_fields=_RTL_433),
    # The Things Stack
    Vendor(keys=("end_device_ids",), root="uplink_message.decoded_payload", time="received_at"),
    # ChirpStack 4, then 3
    Vendor(keys=("deduplicationId", "deviceInfo"), root="object", time="time"),
    Vendor(("application/+/device/+/event/up",), root="object", time="time"),
    Vendor(("#/gateway/+/event/up",), keys=("phyPayload",), root="object"),
    # Telegraf
    Vendor(keys=("name", "tags", "fields"), root="fields", identity=("name", "tags")),
    # ThingsBoard
    Vendor(keys=("ts", "values"), root="values", verbatim=True),
)

TIME_FIELDS = (
    *("ts", "timestamp", "time", "Timestamp", "Time", "timeStamp", "TimeStamp", "TIMESTAMP"),
    *("@timestamp", "_time", "time_stamp", "datetime", "dateTime", "DateTime", "epoch"),
    *("timestamp_ms", "ts_ms", "time_ms", "unix_time", "measured_at", "created_at", "date"),
)
"""Where a record's time is looked for when no rule says, best first."""

LABEL_FIELDS = ("device_id", "deviceId", "sensor_id", "sensorId", "device", "sensor", "name", "id")
"""The fields that say what each item of a list is about."""

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[-. @]")
_ID_OR_TIME = re.compile(
    r"(.*_)?(id|uuid|guid|eui|mac|imei|iccid|seq|seqno|version|timestamp|datetime|date)"
    r"|(.*_)?(uptime|timestamp|epoch|unixtime)(_.*)?|(.*_)?(seq|sequence|serial)_(no|num|number)"
    r"|.+_(ts|at)|_?time|time_(stamp|ms|utc)|ts_[mun]?s|unix_time|millis|last_(seen|updated|changed)"
    r"|sequence|serial|f_?cnt|firmware"
)


def is_id_or_time(key: str) -> bool:
    """Whether a field or a topic's last level names an id, a sequence number or a time."""
    return key == "ts" or bool(_ID_OR_TIME.fullmatch(_WORD_BREAK.sub("_", key).lower()))
