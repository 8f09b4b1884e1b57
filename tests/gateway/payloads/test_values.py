"""What is a reading, and what is not."""

import pytest

from tests.gateway.payloads.listener import FAILED, Listener


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("-0.5", -0.5), ("+3", 3), ("1e3", 1000), (".5", 0.5), (" 7 ", 7), ("007", 7)],
        *[("ON", 1), ("off", 0), ("True", 1), ("false", 0)],
        *[(t, FAILED) for t in ("nan", "-nan", "inf", "1e999", "null", "unavailable", "Unknown")],
        *[(t, None) for t in ("1_000", "0x10", "21,5", "21.5 °C", "٣", "eco", "1 2", "9" * 400)],
    ],
)
def test_a_text_means_the_same_bare_and_in_json(text, value):
    listener = Listener()
    assert listener.values("t", text).get("t") == value
    assert listener.values("t", {"a": text}).get("t:a") == value
    assert listener.skipped == {None: {"text": 2}, FAILED: {"failed read": 2}}.get(value, {})


@pytest.mark.parametrize("wrap", ["{}\r\n", "{}\0", "\ufeff{}", "  {}"])
def test_padding_from_firmware_is_harmless(wrap):
    assert Listener().values("t", wrap.format("4")) == {"t": 4}
    assert Listener().values("t", wrap.format('{"a":4}')) == {"t:a": 4}


@pytest.mark.parametrize("token", ["NaN", "nan", "-nan", "inf", "-Infinity", "1e999", "9" * 400])
def test_a_bad_number_in_json_fails_its_field_alone(token):
    payload = f'{{"a":{token},"nan":1e-300,"b \\" inf":[{token},2e100]}}'
    assert Listener().values("t", payload) == {
        "t:a": FAILED,
        "t:nan": 1e-300,
        't:b " inf.0': FAILED,
        't:b " inf.1': 2e100,
    }


def test_a_unit_in_latin_1_does_not_cost_the_reading():
    assert Listener().values("t", b'{"a":4,"unit":"\xb0C"}') == {"t:a": 4}


@pytest.mark.parametrize(
    ("topic", "payload", "reason"),
    [
        ("t", "", "empty"),
        ("t", "{}", "empty"),
        ("t", '{"a":1', "malformed"),
        ("camera/snapshot", b"\xff\xd8\xff\xe0\0\x10JFIF", "binary"),
        ("camera/base64", "/9j/4AAQSkZJRg==", "text"),
        ("foglasso/readings", {"a": 1}, "own topic"),
        ("site/fog/results/default", {"a": 1}, "own topic"),
        ("$SYS/broker/load/bytes/sent/1min", "4", "housekeeping"),
        ("zigbee2mqtt/lamp/set/brightness", "4", "command"),
        ("zigbee2mqtt/lamp/get", {"state": 1}, "command"),
        ("home/zigbee2mqtt/bridge/health", {"a": 1}, "housekeeping"),
        ("zigbee2mqtt/lamp/linkquality", "80", "housekeeping"),
        ("boiler/cmnd/POWER", "ON", "command"),
        ("tele/boiler/INFO3", {"Info3": {"BootCount": 4}}, "housekeeping"),
        ("plus/rpc", {"id": 1, "method": "Switch.Set", "params": {"on": True}}, "command"),
        ("plus/command/switch:0", "on", "command"),
        ("shellies/announce", {"new_fw": False}, "discovery"),
        ("homeassistant/sensor/a/b/config", {"expire_after": 9}, "discovery"),
        ("ha/sensor/a/config", {"stat_t": "a/b", "exp_aft": 9}, "discovery"),
        ("devices/cellar/air/humidity/$settable", "false", "discovery"),
        ("application/a/device/b/event/join", {"fCnt": 1}, "housekeeping"),
        ("v3/a/devices/b/down/push", {"downlinks": [{"f_port": 1}]}, "command"),
        ("rtl_433/pi/devices/Acme/2/41/channel", "2", "housekeeping"),
        ("rtl_433/pi/devices/Acme/2/41/id", "41", "housekeeping"),
        ("shed/sensor/uptime/state", "5123", "id or time"),
        ("spBv1.0/plant/NCMD/n1", b"\x08\x01", "command"),
        ("spBv1.0/STATE/scada", {"online": True, "timestamp": 1}, "housekeeping"),
    ],
)
def test_a_message_that_is_no_reading_is_counted_once(topic, payload, reason):
    listener = Listener(prefix="site/fog")
    assert listener.events(topic, payload) == []
    assert listener.skipped == {reason: 1}


def test_a_retained_reading_is_stale():
    listener = Listener()
    assert listener.events("t", "4", retained=True) == []
    assert listener.skipped == {"retained": 1}


@pytest.mark.parametrize(
    "topic",
    [
        *("river/bridge/strain", "pump/status", "pump/state", "site/foggy/a", "foglasso2/a"),
        *("tv/set/power", "hall/debug/temperature", "line/channel", "car/connected", "tank/get"),
        "homeassistant/sensor/hall/state",
    ],
)
def test_a_vendors_word_is_ordinary_in_other_topics(topic):
    assert Listener(prefix="site/fog").values(topic, "0") == {topic: 0}


def test_a_vendors_word_is_ordinary_in_other_fields():
    keys = ["elapsed", "channel", "update", "noise", "freq", "Heap", "model", "object", "params"]
    keys += ["grid", "humid", "t", "Ts", "cycle_time", "sensor", "17", "flow [m3/h]", "rssi", "fat"]
    assert Listener().values("x", dict.fromkeys(keys, 2)) == {f"x:{key}": 2 for key in keys}


def test_ids_and_times_are_no_channels_at_any_depth():
    keys = ["id", "msg_id", "deviceId", "sensorID", "seq", "seq_no", "UptimeSec", "fw_version"]
    inner = {**dict.fromkeys(keys, 7), "ts": 5, "boot_time": 1_799_000_000, "v": 1}
    listener = Listener()
    assert listener.values("t", {"a": inner}) == {"t:a.v": 1}
    assert listener.skipped == {"id or time": len(keys) + 2}
