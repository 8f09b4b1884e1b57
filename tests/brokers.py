"""Real brokers and real processes for tests. Everything listens on loopback only."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time

from foglasso.settings import Broker
from foglasso.uplink.listener import Listener
from foglasso.uplink.node import Publish
from foglasso_simulator.broker import LOOPBACK, free_port

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")


def wait_for(condition, what="the condition", seconds=60):
    """Poll until `condition()` is true, and return its value."""
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def listening(port):
    with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, port), 1):
        return True


class Mosquitto:
    """Can be stopped, and started again empty on the same port."""

    def __init__(self, directory, config="allow_anonymous true"):
        self.port = free_port()
        self.url = f"mqtt://{LOOPBACK}:{self.port}"
        self._config = directory / f"mosquitto-{self.port}.conf"
        user = "user root" if os.geteuid() == 0 else ""
        lines = [user, "set_tcp_nodelay true", f"listener {self.port} {LOOPBACK}", config]
        self._config.write_text("\n".join(lines) + "\n")

    def __enter__(self):
        self._process = subprocess.Popen([MOSQUITTO, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Mosquitto", 10)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    start, stop = __enter__, __exit__


class Client(Listener):
    """Publishes, and remembers all that it has heard."""

    def __init__(self, broker, *subscriptions):
        super().__init__(Broker.model_validate(broker), subscriptions)
        self._heard = []

    def send(self, topic, payload, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict | list) else payload
        data = payload.encode() if isinstance(payload, str) else payload
        self.publish(Publish(topic, data, retain)).wait_for_publish(10)

    def documents(self, topic):
        self._heard += self.messages(1, quiet=0.001)
        return [json.loads(m.payload) for m in self._heard if m.topic == topic and m.payload]

    def expect(self, topic, test=lambda _: True, seconds=60):
        """Wait until the newest document on a topic passes the test, and return it."""

        def newest():
            return next((d for d in self.documents(topic)[-1:] if test(d)), None)

        return wait_for(newest, f"a fitting message on {topic}", seconds)


class Commands:
    """Runs `foglasso` as a user would, and ends what it started."""

    def __init__(self, directory):
        self._directory, self._running = directory, []
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("FOGLASSO_")}
        self.env |= {"XDG_STATE_HOME": str(directory / "state"), "OMP_NUM_THREADS": "1"}

    def __call__(self, *arguments, env=None):
        return subprocess.run(
            self._line(arguments),
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=120,
        )

    def json(self, *arguments):
        done = self(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def start(self, *arguments, env=None):
        """The process, whose `log()` is all that it has printed so far."""
        path = self._directory / f"{arguments[0]}-{len(self._running)}.log"
        with path.open("wb") as log:
            process = subprocess.Popen(
                self._line(arguments), env=self.env | (env or {}), stdout=log, stderr=log
            )
        process.log = path.read_text
        self._running.append(process)
        return process

    def close(self, show=True):
        for process in self._running:
            process.kill()
            process.wait()
            if show:
                print(process.args[3:], process.log(), sep="\n")

    def _line(self, arguments):
        return [sys.executable, "-m", "foglasso", *map(str, arguments)]
