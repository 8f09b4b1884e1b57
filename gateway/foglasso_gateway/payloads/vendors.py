"""How the vendors differ, as tables.

A vendor's words apply only on its own topics, or to messages with its own set of keys: a `bridge`
or a `channel` is an ordinary thing elsewhere.
"""

from dataclasses import dataclass

from . import skips

_ZIGBEE2MQTT = "#/zigbee2mqtt*"

NOT_SENSORS = {
    skips.COMMAND: (
        "#/set",
        "#/command",
        "#/cmd",
        "#/cmnd/#",  # Tasmota
        f"{_ZIGBEE2MQTT}/+/#/set/#",
        f"{_ZIGBEE2MQTT}/+/#/get/#",
        "shellies/#/command/#",
        "#/command/*:*",  # Shelly gen 2
        "v3/+/devices/+/down/#",  # The Things Stack
        "application/+/device/+/command/#",  # ChirpStack
        "#/gateway/+/command/#",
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
        "+/#/$*/#",  # Homie
    ),
    skips.HOUSEKEEPING: (
        "$CONTROL/#",
        "$sparkplug/#",
        "+/debug",  # ESPHome
        f"{_ZIGBEE2MQTT}/bridge/#",
        "shellies/+/info",
        "shelly*/status/sys",
        "shelly*/status/wifi",
        "shelly*/status/cloud",
        "shelly*/status/mqtt",
        "shelly*/status/ws",
        "shelly*/debug/#",
        "#/tele/#/INFO*",  # Tasmota
        "#/stat/#/STATUS*",
        "rtl_433/#/states",
        "application/+/device/+/event/+",  # ChirpStack
        "#/gateway/+/event/stats",
        "#/gateway/+/event/ack",
        "v1/devices/me/attributes/#",  # ThingsBoard
        "v1/gateway/attributes/#",
        "v1/gateway/connect",
        "spBv1.0/STATE/#",
    ),
}
"""Topics that carry no readings, by reason."""

SENSORS = ("application/+/device/+/event/up",)
"""Exceptions to the table above."""


@dataclass(frozen=True, eq=False)
class Vendor:
    """A built-in rule, for messages on this topic that have all these top-level keys."""

    topic: str = "#"
    keys: tuple[str, ...] = ()
    skip: str | None = None
    """The reason to skip the whole message."""
    root: str | None = None
    time: str | None = None
    identity: tuple[str, ...] = ()
    ignore_fields: tuple[str, ...] = ()
    wrapper: str | None = None
    """An object whose key is left out of names, and in which every field is a reading."""


_ZIGBEE = ("linkquality", "last_seen", "update", "update_available", "device", "elapsed")
_TASMOTA = ("Wifi", "Heap", "Sleep", "LoadAvg", "MqttCount", "Berry", "Device", "Endpoint")
_SHELLY = ("by_minute", "sys", "wifi", "cloud", "mqtt", "ws", "ble", "eth", "events")
_RTL_DEVICE = ("model", "subtype", "channel", "id")
_RTL_RADIO = ("protocol", "mic", "mod", "freq", "freq1", "freq2", "rssi", "snr", "noise")

VENDORS = (
    # Home Assistant discovery, under any prefix
    Vendor(keys=("state_topic",), skip=skips.DISCOVERY),
    Vendor(keys=("stat_t",), skip=skips.DISCOVERY),
    # Zigbee2MQTT
    Vendor(f"{_ZIGBEE2MQTT}/#", time="last_seen", ignore_fields=_ZIGBEE),
    Vendor(keys=("linkquality", "last_seen"), time="last_seen", ignore_fields=_ZIGBEE),
    # Tasmota
    Vendor("#/tele/#", ("Time",), ignore_fields=_TASMOTA),
    # Shelly gen 2
    Vendor("#/rpc", ("id", "method"), skip=skips.COMMAND),
    Vendor("#/rpc", ("id", "dst"), skip=skips.COMMAND),
    Vendor("#/events/rpc", ("params",), root="params", time="params.ts", ignore_fields=_SHELLY),
    Vendor("#/status/*:*", ignore_fields=("by_minute",)),
    # rtl_433
    Vendor("#/rtl_433/#", ignore_fields=_RTL_RADIO + _RTL_DEVICE),
    Vendor("#/rtl_433/#", ("model",), identity=_RTL_DEVICE),
    Vendor(keys=("model", "id", "mic"), identity=_RTL_DEVICE, ignore_fields=_RTL_RADIO),
    Vendor("#/events", ("time", "model", "id"), identity=_RTL_DEVICE, ignore_fields=_RTL_RADIO),
    # The Things Stack
    Vendor(keys=("end_device_ids",), root="uplink_message.decoded_payload", time="received_at"),
    # ChirpStack, and the raw frames of its gateways
    Vendor("application/+/device/+/event/up", root="object"),
    Vendor(keys=("deduplicationId", "deviceInfo"), root="object"),
    Vendor(keys=("phyPayload",), skip=skips.HOUSEKEEPING),
    # Telegraf
    Vendor(keys=("name", "tags", "fields"), root="fields", identity=("name", "tags")),
    # ThingsBoard
    Vendor(keys=("ts", "values"), wrapper="values"),
)

BATCH_WRAPPER = "metrics"
"""Telegraf's key for a list of records. It is left out of names, so batching renames nothing."""
