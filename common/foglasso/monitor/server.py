"""A small read-only HTTP server, on threads beside a service."""

import contextlib
import logging
import os
import re
import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import bottle
from prometheus_client.core import Metric
from prometheus_client.exposition import choose_encoder
from waitress import wasyncore
from waitress.server import create_server

from foglasso.errors import InputError
from foglasso.monitor.metrics import registry
from foglasso.monitor.settings import Address
from foglasso.text import printable

BUSY = 5.0  # seconds that a request waits for the node
MAX_HEADERS = 65_536  # bytes; a browser sends the cookies of everything else on localhost too
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# A web site can point its own name at this machine, and then read from it (DNS rebinding).
# It cannot own an address, a name with no dot, or one in a domain that is kept for private use.
PRIVATE_HOST = re.compile(r"[\d.]+|\[.*\]|[^.]*|.*\.(localhost|local|internal|home\.arpa)")

log = logging.getLogger("foglasso")


@contextlib.contextmanager
def holding(lock: threading.Lock) -> Iterator[None]:
    """Take a service's lock for a request. One that is stuck gives an error, not a hang."""
    if not lock.acquire(timeout=BUSY):
        bottle.abort(503, f"the service has been busy for more than {BUSY:g} s")
    try:
        yield
    finally:
        lock.release()


def application(
    problem: Callable[[], str | None], metrics: Callable[[], Iterable[Metric]]
) -> bottle.Bottle:
    """What every service has. Both functions are called on the server's threads."""
    scraped = registry(metrics)

    def health() -> str:
        if why := problem():
            bottle.abort(503, why)
        return _plain("ok")

    def scrape() -> bytes:
        encode, bottle.response.content_type = choose_encoder(bottle.request.get_header("Accept"))
        return encode(scraped)

    app = bottle.Bottle()
    app.default_error_handler = lambda error: _plain(error.body)
    app.route("/healthz", callback=health)
    app.route("/metrics", callback=scrape)
    return app


@contextlib.contextmanager
def serving(app: bottle.Bottle, address: Address, names: Iterable[str] = ()) -> Iterator[str]:
    """Serve until the block ends, and give the URL. `names` are the public ones that we have."""
    known = {name.lower().removesuffix(".") for name in (address.host, *names)}
    app.add_hook("before_request", lambda: _check_host(known))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
    listener = _listen(address)
    channels: dict[int, Any] = {}
    server: Any = create_server(
        _with_headers(app),
        channels,
        sockets=[listener],
        threads=2,
        ident="foglasso",
        max_request_header_size=MAX_HEADERS,
        max_request_body_size=1024,
        asyncore_use_poll=True,
    )
    thread = threading.Thread(target=server.run, name="http", daemon=True)
    thread.start()
    url = f"http://{address._replace(port=listener.getsockname()[1])}/"
    log.info("serving %s", url)
    try:
        yield url
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join(BUSY)


def _listen(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        why = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
        raise InputError(f"--http: cannot listen on {address}: {why}") from error


def _check_host(known: set[str]) -> None:
    host = re.sub(r"\.?(:\d*)?$", "", bottle.request.environ.get("HTTP_HOST", "").lower())
    if host not in known and not PRIVATE_HOST.fullmatch(host):
        bottle.abort(421, "this server does not answer to that name; --http-name NAME adds one")


def _with_headers(app: bottle.Bottle) -> Callable[..., Any]:
    def wrapped(environ: dict[str, Any], start: Callable[..., Any]) -> Any:
        def respond(status: str, own: list[tuple[str, str]], *error: Any) -> Any:
            return start(status, list((dict(own) | HEADERS).items()), *error)

        return app(environ, respond)

    return wrapped


def _plain(text: str) -> str:
    bottle.response.content_type = "text/plain; charset=utf-8"
    return f"{printable(text)}\n"
