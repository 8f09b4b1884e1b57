"""docker/compose.yaml, run from a copy of the project that holds its own wheels."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from foglasso_simulator.broker import LOOPBACK, free_port

from .shell import run

PROJECT = Path(__file__).parents[2]


class Swarm:
    def __init__(self, name, images, directory):
        self.name, self.image = name, f"{name}:swarm"
        mqtt, page = free_port(), free_port()
        self.broker, self.page = f"mqtt://{LOOPBACK}:{mqtt}", f"http://{LOOPBACK}:{page}"
        self._settings = images | {"FOGLASSO_IMAGE": self.image, "PIP_NO_INDEX": "1"}
        self._settings |= {"MQTT_PORT": str(mqtt), "PAGE_PORT": str(page)}
        self._copy = directory
        hidden = shutil.ignore_patterns(".git", ".venv*", ".*_cache", "wheels")
        shutil.copytree(PROJECT, directory, ignore=hidden, dirs_exist_ok=True)
        plugin = subprocess.run(["docker", "compose", "version"], capture_output=True)
        self._compose = ["docker-compose"] if plugin.returncode else ["docker", "compose"]

    def compose(self, *arguments):
        file = self._copy / "docker/compose.yaml"
        command = [*self._compose, "--project-name", self.name, "--file", file, *arguments]
        return run(*command, env=os.environ | self._settings | {"COMPOSE_HTTP_TIMEOUT": "300"})

    def build(self):
        pyproject = tomllib.loads((self._copy / "pyproject.toml").read_text())
        needs = pyproject["build-system"]["requires"] + pyproject["project"]["dependencies"]
        base = ["docker", "run", "--rm", "--network=none", self._settings["BASE_IMAGE"]]
        version = run(*base, "python3", "--version").split()[1]
        run(
            *(sys.executable, "-m", "pip", "download", "--dest", self._copy / "docker/wheels"),
            *("--only-binary=:all:", f"--python-version={version}", *needs),
        )
        self.compose("build", "--force-rm")

    def containers(self):
        """What `docker inspect` says, by service."""
        ours = f"label=com.docker.compose.project={self.name}"
        found = json.loads(run("docker", "inspect", *run("docker", "ps", "-aqf", ours).split()))
        return {c["Config"]["Labels"]["com.docker.compose.service"]: c for c in found}

    def health(self, service):
        return self.containers()[service]["State"]["Health"]["Status"]

    def reselect(self):
        command = ["foglasso", "reselect", "--broker", "mqtt://broker", "--json"]
        return json.loads(self.compose("exec", "-T", "coordinator", *command))

    def network(self, verb, network, service):
        run("docker", "network", verb, f"{self.name}_{network}", self.containers()[service]["Id"])

    def remove(self):
        try:
            print(self.compose("logs", "--no-color", "--tail=40"))
        finally:
            self.compose("down", "--volumes")
        if run("docker", "images", "--quiet", self.image):
            run("docker", "rmi", self.image)
