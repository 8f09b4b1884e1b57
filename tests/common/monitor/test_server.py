import socket
import threading

import pytest
from pydantic import ValidationError

from foglasso.errors import InputError
from foglasso.monitor import server
from foglasso.monitor.metrics import labelled, metric
from foglasso.monitor.server import application, holding, serving
from foglasso.monitor.settings import LOOPBACK, Address, HttpSettings
from tests.watched import fetch, scrape

ANY_PORT = Address(LOOPBACK, 0)


def healthy():
    return application(lambda: None, list)


@pytest.fixture(scope="module")
def url():
    with serving(healthy(), ANY_PORT, ["Fleet.example.org"]) as address:
        yield address


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("8080", "127.0.0.1:8080"),
        (8080, "127.0.0.1:8080"),
        (":8080", "127.0.0.1:8080"),
        ("0.0.0.0:80", "0.0.0.0:80"),
        ("localhost:0", "localhost:0"),
        ("[::1]:8080", "[::1]:8080"),
    ],
)
def test_an_address_is_on_loopback_unless_it_says_otherwise(given, meant):
    assert str(HttpSettings(http=given).http) == meant


@pytest.mark.parametrize("given", ["", "localhost", "65536", "-1", "::1:80", "http://a:80", True])
def test_a_bad_address_is_refused_with_an_example(given):
    with pytest.raises(ValidationError, match="such as 8080"):
        HttpSettings(http=given)


def test_a_port_in_use_is_one_line_and_is_free_again_after_serving():
    with socket.create_server(ANY_PORT) as taken:
        address = Address(*taken.getsockname())
        refused = pytest.raises(InputError, match=f"^--http: cannot listen on {address}: .* use$")
        with refused, serving(healthy(), address):
            pass
    for _ in range(2):
        with serving(healthy(), address) as url:
            assert fetch(url + "healthz").text == "ok\n"
    with pytest.raises(ConnectionRefusedError):
        fetch(url)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("192.168.1.7", 200),
        ("[::1]:8080", 200),
        ("coordinator:8080", 200),
        ("pi.local.", 200),
        ("fleet.EXAMPLE.org:443", 200),
        ("example.org", 421),
        ("example.org.:8080", 421),
        ("localhost.example.org", 421),
        ("127.0.0.1.example.org", 421),
        ("a.fleet.example.org", 421),
    ],
)
def test_only_names_that_no_stranger_can_own_are_answered(url, host, status):
    assert fetch(url + "healthz", Host=host).status == status


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"])
def test_nothing_can_be_written(url, method):
    assert fetch(url + "metrics", method).status == 405


def test_an_error_is_plain_text_under_the_same_policy(url):
    response = fetch(url + "%3Cscript%3E%1B")
    assert response.status == 404
    assert "\x1b" not in response.text
    assert response.headers["Content-Type"].startswith("text/plain")
    assert response.headers["X-Content-Type-Options"] == "nosniff"
    assert response.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_idle_connections_hold_nobody_up(url):
    port = int(url.strip("/").rpartition(":")[2])
    idle = [socket.create_connection((LOOPBACK, port)) for _ in range(10)]
    assert fetch(url + "healthz").status == 200
    for connection in idle:
        connection.close()


def test_a_stuck_service_is_unhealthy(monkeypatch):
    def problem():
        with holding(lock):
            return None

    lock = threading.Lock()
    with serving(application(problem, list), ANY_PORT) as url, monkeypatch.context() as patch:
        patch.setattr(server, "BUSY", 0.05)
        with lock:
            assert fetch(url + "healthz").status == 503
        assert fetch(url + "healthz").status == 200


def test_totals_are_counters_and_an_unknown_value_has_no_sample():
    def metrics():
        return [metric("n_total", "N.", 3), labelled("x", "X.", ("a",), {("b",): 2, ("c",): None})]

    with serving(application(lambda: None, metrics), ANY_PORT) as url:
        samples, text = scrape(url), fetch(url + "metrics").text
    assert (samples["n_total",], samples["x", "b"], samples.get(("x", "c"))) == (3, 2, None)
    assert "# TYPE foglasso_n_total counter" in text
    assert "# TYPE foglasso_x gauge" in text
