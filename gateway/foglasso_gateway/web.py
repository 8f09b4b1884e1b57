"""What a gateway serves when it is given --http."""

import threading

import bottle

from foglasso.monitor.server import application
from foglasso.monitor.tap import Tap
from foglasso_gateway.gateway import Gateway


def site(gateway: Gateway, uplink: Tap, lock: threading.Lock) -> bottle.Bottle:
    def problem() -> str | None:
        return gateway.problem or (None if uplink.online else "not connected to the uplink broker")

    return application(lock, problem)
