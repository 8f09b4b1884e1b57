"""`foglasso gateway`: the node, with a link to each broker."""

import contextlib
import logging
import sqlite3
import threading
import time
from collections.abc import Callable

from foglasso import storage
from foglasso.cli.options import settings_command
from foglasso.errors import InputError
from foglasso.monitor.tap import Tap
from foglasso.settings import state_directory
from foglasso.uplink.link import Link
from foglasso.uplink.service import Process, Service, now
from foglasso_gateway.gateway import Gateway
from foglasso_gateway.settings import GatewaySettings

FIRST_TRY = 3.0  # seconds to wait for the sensors' broker before saying that we are online

log = logging.getLogger("foglasso")


def serve(
    gateway: Gateway,
    settings: GatewaySettings,
    stop: threading.Event,
    each_tick: Callable[[], object] = lambda: None,
) -> None:
    put, steady, tried = gateway.site.mailbox.put, time.monotonic, threading.Event()

    def on_state(problem: str | None) -> None:
        if problem is None:
            log.info("reading sensors from %s", settings.sensors)
        elif problem != gateway.problem:
            log.warning("%s; trying again", problem)
        gateway.problem = problem
        tried.set()

    tap = Tap(gateway)
    uplink = Service(tap, settings.uplink)
    # QoS 0: a clean session gains nothing from more, and brokers drop less of a burst.
    sensors = Link(
        settings.sensors,
        settings.topic,
        lambda topic, payload, retained: put(topic, payload, retained, steady()),
        on_state,
        qos=0,
    )
    try:
        with _http(gateway, tap, uplink, settings), sensors:
            tried.wait(FIRST_TRY)
            uplink.run(stop, each_tick)
    finally:
        gateway.site.close(now())


def _http(
    gateway: Gateway, tap: Tap, uplink: Service, settings: GatewaySettings
) -> contextlib.AbstractContextManager[object]:
    if settings.http is None:
        return contextlib.nullcontext()
    from foglasso.monitor.server import serving
    from foglasso_gateway.web import routes

    return serving(routes(gateway, tap, uplink.lock), settings.http, settings.http_name)


@settings_command(
    GatewaySettings,
    example="foglasso gateway --name east --sensors mqtt://localhost --uplink mqtts://example.org",
)
def command(settings: GatewaySettings) -> None:
    """Buffer a site's sensors, take part in selections, and forward only the chosen channels."""
    process = Process()
    default = state_directory(f"gateway-{settings.name}", settings.uplink, settings.prefix)
    state = storage.make_directory(settings.state or default)
    try:
        serve(Gateway(settings, state, now()), settings, process.stop, process.alive)
    except sqlite3.OperationalError as error:
        raise InputError(f"cannot write the outbox in {state}: {error}") from error
