"""The commands that serve HTTP, as real processes."""

import signal
import subprocess
import sys

import pytest

from tests.brokers import Client, wait_for
from tests.watched import address_of, document, fetch, scrape


def health(url):
    return fetch(url + "healthz").status


def test_health_and_metrics_follow_the_broker(cli, mosquitto):
    broker = mosquitto.url
    links = ["--sensors", broker, "--uplink", broker, "--topic", "hall/#"]
    processes = [
        cli.start("gateway", "--name", "east", *links, "--http", 0),
        cli.start("coordinator", "--broker", broker, "--target", "t", "--http", ":0"),
    ]
    gateway, coordinator = urls = [address_of(process) for process in processes]
    assert all(url.startswith("http://127.0.0.1:") for url in urls)
    wait_for(lambda: health(gateway) == health(coordinator) == 200)
    with Client(broker) as sensor:
        sensor.send("hall/pump", {"rpm": 1, "kw": 2})
    wait_for(lambda: scrape(coordinator).get(("gateway_channels", "east")) == 2)
    samples = scrape(gateway)
    assert (samples["site_channels",], samples["site_messages_total",]) == (2, 1)
    assert samples["site_uplink_bytes_total", "sent"] > 0

    mosquitto.stop()
    wait_for(lambda: health(gateway) == health(coordinator) == 503)
    assert scrape(gateway)["site_connected", "uplink"] == 0
    for process in processes:
        process.terminate()
    assert [process.wait(20) for process in processes] == [0, 0]


def test_home_assistant_hears_only_of_a_coordinator_that_was_told_to_speak(cli, broker):
    with Client(broker, "#") as client:
        for prefix, *flag in (["quiet"], ["loud", "--home-assistant"]):
            cli.start("coordinator", "--broker", broker, "--target", "t", "--prefix", prefix, *flag)
        topics = set()
        for message in client.messages(60):
            topics.add(message.topic)
            if message.topic.startswith("quiet/") and b"no gateway" in message.payload:
                topics.add("quiet has settled")
            if "quiet has settled" in topics and any("loud_traffic" in t for t in topics):
                break
    announced = [topic for topic in topics if topic.startswith("homeassistant/")]
    assert len(announced) == 2
    assert all("/loud_" in topic for topic in announced)


@pytest.mark.parametrize("package", ["foglasso_gateway", "foglasso_coordinator"])
def test_web_libraries_are_not_loaded_without_the_flag(package):
    code = f"import sys, {package}.command; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"bottle", "waitress", "prometheus_client"}.intersection(loaded)


def test_the_served_demo_goes_on_predicting_until_it_is_stopped(cli):
    demo = cli.start("demo", "--serve", "--channels", 100, "--drivers", 3, "-k", 3)
    url = address_of(demo)
    wait_for(lambda: len(document(url + "overview")["job"]["points"]) >= 10)
    result = document(url + "results/default")
    assert (result["certified"], result["window"]["rows"]) == (True, 1000)
    demo.send_signal(signal.SIGINT)
    assert demo.wait(20) == 130
    assert "Traceback" not in demo.log()
