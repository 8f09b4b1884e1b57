"""`foglasso watch`, in a pipe and in a real terminal."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.brokers import Client, wait_for
from tests.watched import AWKWARD, awkward_fleet

STEERING = "\x1b[2J\x9b31m"


@pytest.fixture(scope="module")
def result():
    fleet, _, job, _ = awkward_fleet()
    document = fleet.results(job)[-1].model_dump(mode="json")
    small = document["selected"][0] | {"weight": 1e-9}
    document["selected"] += [small | {"channel": STEERING, "weight": 1e-3}, *[small] * 40]
    return document


@pytest.fixture
def terminal(tmp_path):
    """Runs tmux commands, on a server of this test's own."""
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")

    def tmux(*arguments):
        line = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux", *arguments]
        return subprocess.check_output(line, cwd=tmp_path, encoding="utf-8")

    yield tmux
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


def test_in_a_terminal_it_fits_the_screen_and_follows_the_fleet(terminal, mosquitto, result):
    def screen_with(text, absent="Traceback"):
        def screen():
            shown = terminal("capture-pane", "-p")
            return text in shown and absent not in shown and shown

        return wait_for(screen, text)

    command = [sys.executable, "-m", "foglasso", "watch", "--broker", mosquitto.url]
    terminal("new-session", "-d", "-x", "100", "-y", "24", *command)
    screen_with("No coordinator is online")
    with Client(mosquitto.url) as client:
        client.send("foglasso/results/[red]", result, retain=True)
        screen = screen_with("Uplink traffic", absent="No coordinator")
        for text in [*AWKWARD, "Job [red]", r"\x1b[2J\x9b31m", "and 38 more"]:
            assert text in screen
        client.send("foglasso/coordinator", {"state": "offline", "boot": 1})
        screen_with("No coordinator is online")
        client.send("foglasso/results/[red]", b"", retain=True)
        screen_with("No coordinator is online", absent="Job")
    mosquitto.stop()
    screen_with("trying again")
