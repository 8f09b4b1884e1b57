import pytest

from foglasso_gateway.payloads import device_of

# Each list holds the channels of one device.
DEVICES = [
    ["hall/pump1:rpm", "hall/pump1:motor.amps", "hall/pump1/temperature"],
    ["hall/pump10:rpm"],
    ["alone"],
    ["shed/sensor/soil/state", "shed/binary_sensor/door/state"],
    ["shellies/pm/relay/0", "shellies/pm/relay/0/power", "shellies/pm/temperature"],
    ["plus/events/rpc:switch:0.apower", "plus/status/switch:1:apower"],
    ["homie/cellar/air/humidity", "homie/cellar/pump/rpm"],
    ["zigbee2mqtt/barn:t"],
    ["zigbee2mqtt/barn/north wall:t", "zigbee2mqtt/barn/north wall:color.x"],
    ["tele/boiler/SENSOR:ENERGY.Power.0", "tele/boiler/STATE:POWER", "stat/boiler/POWER"],
    ["kiln/tele/SENSOR:a", "kiln/stat/POWER"],
    ["rtl_433/pi/events:model=A.id=41.t", "rtl_433/pi/events:model=A.id=41.pm2.5"],
    ["rtl_433/pi/events:model=A.id=77.t"],
    ["telegraf:ping.url=10.0.0.1.ms", "telegraf:ping.url=10.0.0.1.loss"],
    ["telegraf:ping.url=10.0.0.2.ms"],
    ["v1/gateway/telemetry:Chiller 1.kw", "v1/gateway/telemetry:Chiller 1.flow"],
    ["v1/gateway/telemetry:Chiller 2.kw"],
    ["v3/a/devices/p/up:moisture", "v3/a/devices/p/up:battery"],
    ["spBv1.0/g/DDATA/n/oven:Zone 1/Temp", "spBv1.0/g/DDATA/n/oven:Zone 2/Temp"],
    ["spBv1.0/g/DDATA/n/kiln:Zone 1/Temp"],
    ["senml:urn:dev:ow:01:t", "senml:urn:dev:ow:01:h"],
    ["senml:urn:dev:ow:02:t"],
    ["ble/AA:BB:CC:DD:EE:01:t", "ble/AA:BB:CC:DD:EE:01/h"],
    ["ble/AA:BB:CC:DD:EE:02:t"],
]


@pytest.mark.parametrize("channels", DEVICES, ids=lambda channels: channels[0])
def test_a_devices_channels_are_grouped_together_and_with_no_others(channels):
    device = device_of(channels[0])
    assert [name for names in DEVICES for name in names if device_of(name) == device] == channels
