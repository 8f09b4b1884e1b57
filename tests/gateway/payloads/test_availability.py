import pytest

from tests.gateway.payloads.listener import Listener

# Topic, payload, channels that die, and channels that live on.
WILLS = [
    (
        "pump1/status",
        "offline",
        ["pump1", "pump1:a", "pump1/sensor/a/state"],
        ["pump10", "pump10:a"],
    ),
    ("a/b/availability", {"state": "offline"}, ["a/b/c"], ["a/c"]),
    ("a/status", {"online": False}, ["a/c"], ["ab/c"]),
    ("a/LWT", "Offline", ["a/c"], ["b/c"]),
    ("shellies/pm/online", "false", ["shellies/pm/relay/0"], ["shellies/pm2/relay/0"]),
    (
        "plus/online",
        "false",
        ["plus/events/rpc:a", "plus/status/switch:0:a"],
        ["plus2/events/rpc:a"],
    ),
    ("homie/cellar/$state", "lost", ["homie/cellar/air/t"], ["homie/attic/air/t"]),
    ("tele/b/LWT", "Offline", ["tele/b/SENSOR:a", "stat/b/POWER"], ["tele/b2/SENSOR:a"]),
    ("b/tele/LWT", "Offline", ["b/tele/SENSOR:a", "b/stat/POWER"], ["b2/tele/SENSOR:a"]),
    ("zigbee2mqtt/b/availability", "offline", ["zigbee2mqtt/b:t"], ["zigbee2mqtt/b/door:t"]),
    ("zigbee2mqtt/bridge/state", {"state": "offline"}, ["zigbee2mqtt/b:t"], ["zigbee2mqtt2/b:t"]),
    ("river/bridge/state", "offline", ["river/bridge/strain"], ["river/level"]),
    ("rtl_433/pi/availability", "offline", ["rtl_433/pi/events:a"], ["rtl_433/pi2/events:a"]),
    (
        "v1/gateway/disconnect",
        {"device": "Chiller 1"},
        ["v1/gateway/telemetry:Chiller 1.kw"],
        ["v1/gateway/telemetry:Chiller 10.kw"],
    ),
]


@pytest.mark.parametrize("retained", [False, True])
@pytest.mark.parametrize(("topic", "payload", "dead", "alive"), WILLS)
def test_a_will_ends_its_device_and_no_other(topic, payload, dead, alive, retained):
    listener = Listener()
    [offline] = listener.events(topic, payload, retained)
    assert [channel for channel in dead + alive if offline.covers(channel)] == dead
    assert listener.skipped == {"availability": 1}


@pytest.mark.parametrize(
    ("topic", "payload"),
    [
        ("a/status", "online"),
        ("a/online", "true"),
        ("a/online", "1"),
        ("a/availability", {"state": "online"}),
        ("homie/a/$state", "sleeping"),
        ("car/charger/state", "disconnected"),
        ("a/mode", "offline"),
        ("foglasso/status", "offline"),
    ],
)
def test_other_states_are_neither_deaths_nor_readings(topic, payload):
    assert Listener().events(topic, payload) == []


def test_a_status_topic_can_carry_readings():
    listener = Listener()
    assert listener.values("a/status", "OFF") == {"a/status": 0}
    assert listener.values("a/status", {"state": "online", "t": 3}) == {"a/status:t": 3}
    assert listener.values("line/availability", "0.93") == {"line/availability": 0.93}
