import contextlib

import pytest

from tests.brokers import MOSQUITTO
from tests.security.uplink import Uplink


@pytest.fixture
def start_uplink(tmp_path):
    if not MOSQUITTO:
        pytest.skip("Mosquitto is not installed")
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(Uplink(tmp_path, **options))


@pytest.fixture
def uplink(start_uplink):
    return start_uplink()
