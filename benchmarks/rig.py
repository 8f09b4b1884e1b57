"""Mosquitto and foglasso's own processes on loopback."""

import contextlib
import tempfile
from pathlib import Path

import psutil

from tests.brokers import Client, Commands, Mosquitto, wait_for


class Rig(contextlib.ExitStack):
    def __enter__(self):
        self.directory = Path(self.enter_context(tempfile.TemporaryDirectory()))
        config = "allow_anonymous true\nmax_queued_messages 100000"
        self.broker = self.enter_context(Mosquitto(self.directory, config))
        self.url, self.cli = self.broker.url, Commands(self.directory)
        self.callback(self.cli.close, show=False)
        heard = ("foglasso/status/+", "foglasso/results/+", "foglasso/coordinator", "bare/ready")
        self.client = self.enter_context(Client(self.url, *heard))
        return self

    def coordinator(self, **settings):
        flags = [f"--{name}={value}" for name, value in settings.items()]
        flags = [flag.replace("--k=", "-k") for flag in flags]
        process = self.cli.start("coordinator", "--broker", self.url, *flags)
        self.client.expect("foglasso/coordinator")
        return psutil.Process(process.pid)

    def gateway(self, name, topic, uplink=None):
        brokers = ["--sensors", self.url, "--uplink", uplink or self.url]
        process = self.cli.start("gateway", "--name", name, *brokers, "--topic", topic)
        self.client.expect(f"foglasso/status/{name}", lambda status: status["state"] == "online")
        return psutil.Process(process.pid)

    def selections(self):
        return len({r["window"]["end"] for r in self.client.documents("foglasso/results/default")})

    def status(self, name):
        """A fresh one: a gateway publishes again when its retained status is cleared."""
        topic = f"foglasso/status/{name}"
        seen = len(self.client.documents(topic))
        self.client.send(topic, b"")
        return wait_for(lambda: self.client.documents(topic)[seen:], "a fresh status")[-1]
