"""Builds the image and starts the swarm, with nothing pulled."""

import os
import secrets
import signal

import pytest

from .stand_in import stand_in_image
from .swarm import Swarm

# As Ctrl-C does, a time limit's SIGTERM lets the fixtures remove what they made.
signal.signal(signal.SIGTERM, signal.default_int_handler)


@pytest.fixture(scope="session")
def name():
    """Of this run's images and Compose project, so that it touches nobody else's."""
    return f"foglasso-test-{secrets.token_hex(4)}"


@pytest.fixture(scope="session")
def images(name, tmp_path_factory):
    given = {key: os.environ.get(key) for key in ("BASE_IMAGE", "MOSQUITTO_IMAGE")}
    if all(given.values()):
        yield given
    else:
        with stand_in_image(f"{name}:base", tmp_path_factory.mktemp("debian")) as image:
            yield {key: value or image for key, value in given.items()}


@pytest.fixture(scope="session")
def swarm(name, images, tmp_path_factory):
    swarm = Swarm(name, images, tmp_path_factory.mktemp("project"))
    try:
        swarm.build()
        swarm.compose("up", "--detach")
        yield swarm
    finally:
        swarm.remove()
