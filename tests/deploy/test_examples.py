"""The files under deploy/ are what their programs accept."""

import shutil
import socket
import subprocess
import sys
import time
import tomllib

import pytest

from foglasso.cli import EXIT_NAME_TAKEN
from foglasso_simulator.broker import free_port
from tests.brokers import LOOPBACK, MOSQUITTO, Client, Mosquitto, wait_for
from tests.security.uplink import DEPLOY, Uplink, password


def localised(path, directory, replacements):
    text = path.read_text()
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    (directory / path.name).write_text(text)
    return directory / path.name


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("name", ["gateway", "coordinator"])
def test_systemd_accepts_the_unit_and_finds_it_confined(name, tmp_path):
    source = DEPLOY / f"systemd/foglasso-{name}.service"
    unit = localised(source, tmp_path, {"/opt/foglasso/bin/foglasso": sys.executable})
    verify = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert verify.returncode == 0, verify.stderr
    assert unit.name not in verify.stderr  # an unknown key is only a warning
    exposure = ["systemd-analyze", "security", "--offline=true", "--threshold=20", unit]
    assert subprocess.run(exposure).returncode == 0
    assert f"RestartPreventExitStatus={EXIT_NAME_TAKEN}\n" in unit.read_text()


@pytest.fixture
def site_broker(tmp_path):
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    passwords = tmp_path / "site-passwords"
    passwords.write_text("".join(f"{user}:{password(user)}\n" for user in ("gateway", "sensors")))
    subprocess.run(["mosquitto_passwd", "-U", passwords], check=True, capture_output=True)
    replacements = {"/etc/mosquitto": tmp_path, "listener 1883": ""}
    config = localised(DEPLOY / "mosquitto/sensors.conf", tmp_path, replacements)
    with Mosquitto(tmp_path, config.read_text()) as broker:
        yield broker


def test_the_example_configs_carry_telegrafs_reading_to_the_coordinator(site_broker, cli, tmp_path):
    for file, user in {
        "uplink": "east",
        "site-gateway": "gateway",
        "coordinator": "coordinator",
    }.items():
        (tmp_path / f"{file}.password").write_text(password(user))
    telegraf = tomllib.loads((DEPLOY / "telegraf.conf").read_text())
    (output,), (request,) = telegraf["outputs"]["mqtt"], telegraf["inputs"]["modbus"][0]["request"]
    fields = ",".join(f"{field['name']}=1.5" for field in request["fields"])
    target = tomllib.loads((DEPLOY / "coordinator.toml").read_text())["target"]

    with Uplink(tmp_path) as uplink, uplink.client("operator", "#") as operator:
        replacements = {
            "/etc/foglasso": tmp_path,
            "broker.example.org": f"{LOOPBACK}:{uplink.port}",
            "coordinator@localhost": f"coordinator@{LOOPBACK}:{uplink.port}",
            "gateway@localhost": f"gateway@{LOOPBACK}:{site_broker.port}",
            ":8080": ":0",
        }
        for name in ("coordinator", "gateway"):
            cli.start(name, "--config", localised(DEPLOY / f"{name}.toml", tmp_path, replacements))
        operator.expect("foglasso/status/east")
        login = {"username": output["username"], "password": password(output["username"])}
        with Client({"url": site_broker.url, **login}) as sensor:
            sensor.send(output["topic"], f"{request['measurement']} {fields} {time.time_ns()}\n")
        operator.expect("foglasso/status/east", lambda status: target in status.get("targets", ()))


@pytest.mark.parametrize("name", ["gateway", "coordinator"])
def test_a_service_feeds_the_watchdog_though_no_broker_is_up(name, cli, tmp_path_factory):
    address, nowhere = tmp_path_factory.mktemp("n") / "s", f"mqtt://{LOOPBACK}:{free_port()}"
    flags = {
        "gateway": ["--name", "east", "--sensors", nowhere, "--uplink", nowhere],
        "coordinator": ["--broker", nowhere, "--target", "t"],
    }
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(address))
        systemd.settimeout(60)
        service = cli.start(name, *flags[name], env={"NOTIFY_SOCKET": str(address)})
        said = []
        wait_for(lambda: said.append(systemd.recv(100)) or said.count(b"WATCHDOG=1\n") == 2)
        service.terminate()
        assert service.wait(30) == 0
    assert said[0] == b"READY=1\n"
