"""What a link says when its broker goes quiet. Refusals are in tests/security."""

import queue
import signal
import socket

from foglasso.settings import Broker
from foglasso.uplink.link import Link
from tests.brokers import LOOPBACK


def link(url, states):
    return Link(Broker(url=url, keepalive=1), ["a"], lambda *_: None, states.put)


def test_a_broker_that_falls_silent_is_lost_once_and_found_again(mosquitto):
    states = queue.SimpleQueue()
    with link(mosquitto.url, states):
        assert states.get(timeout=30) is None
        mosquitto._process.send_signal(signal.SIGSTOP)
        assert states.get(timeout=30) == f"lost the connection to {mosquitto.url}"
        mosquitto._process.send_signal(signal.SIGCONT)
        said = list(iter(lambda: states.get(timeout=30), None))
    assert not [state for state in said if "hung up" in state or "lost" in state]


def test_a_port_that_never_answers_is_not_said_to_want_tls():
    states = queue.SimpleQueue()
    with socket.create_server((LOOPBACK, 0)) as server:
        url = f"mqtt://{LOOPBACK}:{server.getsockname()[1]}"
        with link(url, states):
            assert states.get(timeout=30) == f"{url} did not answer"
