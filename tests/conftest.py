import contextlib
import os

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tests run in parallel, on small problems

import pytest

from foglasso_simulator.broker import embedded_broker
from tests.brokers import MOSQUITTO, Commands, Mosquitto


@pytest.fixture
def broker(tmp_path):
    """The URL of Mosquitto, or of the embedded broker where that is absent."""
    if MOSQUITTO:
        with Mosquitto(tmp_path) as running:
            yield running.url
    else:
        with embedded_broker() as url:
            yield url


@pytest.fixture
def mosquitto(tmp_path):
    """For tests of what only a full broker does."""
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture
def cli(tmp_path):
    with contextlib.closing(Commands(tmp_path)) as commands:
        yield commands
