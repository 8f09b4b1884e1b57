"""`foglasso watch`, in a pipe and in a real terminal."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from foglasso.errors import BrokerError
from tests.brokers import MOSQUITTO, Client, Mosquitto, wait_for
from tests.security.uplink import Uplink
from tests.watched import AWKWARD, awkward_fleet

STEERING = "\x1b[2J\x9b31m"
ROLES_PLUGIN = next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"), None)


@pytest.fixture(scope="module")
def result():
    fleet, _, job, _ = awkward_fleet()
    document = fleet.results(job)[-1].model_dump(mode="json")
    small = document["selected"][0] | {"weight": 1e-9}
    document["selected"] += [small | {"channel": STEERING, "weight": 1e-3}, *[small] * 40]
    return document


@pytest.fixture
def watch_in_terminal(tmp_path):
    """Starts `watch` on a tmux server of this test's own, and gives a way to wait for its text."""
    if not (shutil.which("tmux") and MOSQUITTO):
        pytest.skip("tmux or Mosquitto is not installed")

    def tmux(*arguments):
        line = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux", *arguments]
        return subprocess.check_output(line, cwd=tmp_path, encoding="utf-8")

    def screen_with(text, absent="Traceback"):
        def screen():
            shown = tmux("capture-pane", "-p")
            return text in shown and absent not in shown and shown

        return wait_for(screen, text)

    def start(*flags):
        command = [sys.executable, "-m", "foglasso", "watch", *flags]
        tmux("new-session", "-d", "-x", "100", "-y", "24", *command)
        return screen_with

    yield start
    tmux("kill-server")


def test_piped_it_prints_a_line_of_json_for_each_result(cli, broker, result):
    with Client(broker) as client:
        client.send("foglasso/results/a", result, retain=True)
        watch = cli.start("watch", "--broker", broker)
        wait_for(watch.log)
        client.send("foglasso/results/a", "not a result")
        client.send("foglasso/results/a", result | {"rounds": 99})
        wait_for(lambda: watch.log().count("\n") == 2)
    assert list(map(json.loads, watch.log().splitlines())) == [result, result | {"rounds": 99}]
    assert watch.log().isascii()


def test_in_a_terminal_it_fits_the_screen_and_follows_the_fleet(
    watch_in_terminal, mosquitto, result
):
    screen_with = watch_in_terminal("--broker", mosquitto.url)
    screen_with("No result has arrived yet")
    with Client(mosquitto.url) as client:
        client.send("foglasso/results/[red]", result, retain=True)
        screen = screen_with("Uplink traffic", absent="No result")
        for text in [*AWKWARD, "Job [red]", r"\x1b[2J\x9b31m", "and 38 more"]:
            assert text in screen
        client.send("foglasso/coordinator", {"state": "offline", "boot": 1})
        screen_with("The coordinator is offline")
        client.send("foglasso/results/[red]", b"", retain=True)
        screen_with("The coordinator is offline", absent="Job")
    mosquitto.stop()
    screen_with("trying again")


def test_a_consumer_who_cannot_see_the_coordinator_is_told_nothing_of_it(
    watch_in_terminal, result, tmp_path
):
    with Uplink(tmp_path) as uplink, uplink.client("coordinator") as coordinator:
        coordinator.send("foglasso/coordinator", {"state": "online", "boot": 1}, retain=True)
        screen_with = watch_in_terminal(*uplink.flags("consumer"))
        assert "coordinator" not in screen_with("No result has arrived yet")
        coordinator.send("foglasso/results/a", result)
        assert "coordinator" not in screen_with("Uplink traffic")


@pytest.mark.skipif(not ROLES_PLUGIN, reason="Mosquitto's dynamic security is not installed")
def test_it_makes_do_with_results_where_other_subscriptions_are_refused(
    watch_in_terminal, result, tmp_path
):
    allowed = {"acltype": "subscribePattern", "topic": "foglasso/results/#", "allow": True}
    roles = {
        "defaultACLAccess": {"publishClientSend": True, "publishClientReceive": True},
        "roles": [{"rolename": "results", "acls": [allowed]}],
        "groups": [{"groupname": "all", "roles": [{"rolename": "results"}]}],
        "anonymousGroup": "all",
    }
    (file := tmp_path / "roles.json").write_text(json.dumps(roles))
    config = f"allow_anonymous true\nplugin {ROLES_PLUGIN}\nplugin_opt_config_file {file}"
    with Mosquitto(tmp_path, config) as broker, Client(broker.url) as client:
        with pytest.raises(BrokerError, match="refused a subscription"):
            Client(broker.url, "foglasso/coordinator").__enter__()
        client.send("foglasso/results/a", result, retain=True)
        watch_in_terminal("--broker", broker.url)("Uplink traffic")
