"""The routes."""

import threading

import bottle

from foglasso.monitor.server import application
from foglasso_coordinator.coordinator import Coordinator


def site(coordinator: Coordinator, lock: threading.Lock) -> bottle.Bottle:
    return application(lock, lambda: None if coordinator.online else "not connected to the broker")
