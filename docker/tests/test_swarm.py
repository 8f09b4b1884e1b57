import json
import time
import urllib.request
from collections import defaultdict
from datetime import datetime

import pytest

from tests.brokers import Client, wait_for

from .shell import run

SITES = ["east", "north", "west"]
TARGET = "east/meter:kw"
PATIENCE = 240  # seconds; nine containers may share two cores


@pytest.fixture
def client(swarm):
    with Client(swarm.broker, "foglasso/#") as client:
        client.expect("foglasso/results/default", is_complete, PATIENCE)
        yield client


def is_complete(result):
    return result["gateways"] == {"answered": SITES, "missing": []} and result["channels"] == 599


def test_the_swarm_publishes_a_certified_result(client):
    result = client.expect("foglasso/results/default", is_complete, PATIENCE)
    assert result["certified"]
    assert result["target"] == TARGET
    assert len(result["selected"]) == 12
    assert len({pick["gateway"] for pick in result["selected"]}) > 1
    client.expect("foglasso/predictions/default", lambda row: row["measured"], PATIENCE)


def test_the_documented_commands_show_the_result(swarm, client):
    subscribe = ["mosquitto_sub", "-t", "foglasso/results/#", "-C", "1", "-W", "60"]
    assert json.loads(swarm.compose("exec", "-T", "broker", *subscribe))["certified"]
    assert swarm.reselect()["certified"]


def test_the_page_is_served(swarm):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(swarm.page, timeout=60) as page:
        assert page.headers.get_content_type() == "text/html"
        assert b"foglasso" in page.read()


def test_every_service_is_healthy_and_has_never_restarted(swarm):
    checked = swarm.containers().keys() - {"sensors"}
    wait_for(lambda: {swarm.health(name) for name in checked} == {"healthy"}, "health", PATIENCE)
    containers = swarm.containers().values()
    assert {(c["State"]["Running"], c["RestartCount"]) for c in containers} == {(True, 0)}


def test_nothing_runs_as_root_or_is_published_beyond_loopback(swarm):
    containers = swarm.containers()
    for container in containers.values():
        assert int(run("docker", "exec", container["Id"], "id", "-u")) != 0
    published = {
        (name, binding["HostIp"])
        for name, container in containers.items()
        for bindings in container["NetworkSettings"]["Ports"].values()
        for binding in bindings or ()
    }
    assert published == {("broker", "127.0.0.1"), ("coordinator", "127.0.0.1")}


def test_each_site_has_its_own_network(swarm):
    members = defaultdict(set)
    for name, container in swarm.containers().items():
        for network in container["NetworkSettings"]["Networks"]:
            members[network.removeprefix(f"{swarm.name}_")].add(name)
    for site in SITES:
        assert members[site] == {"sensors", f"{site}-broker", f"{site}-gateway"}


def test_a_gateway_that_is_cut_off_loses_no_row(swarm, client):
    def forwarded():
        return {
            datetime.fromisoformat(when).timestamp(): value
            for batch in client.documents("foglasso/readings")
            if TARGET in batch["values"]
            for when, value in zip(batch["times"], batch["values"][TARGET], strict=True)
        }

    first = max(wait_for(forwarded, "readings", PATIENCE))
    swarm.network("disconnect", "uplink", "east-gateway")
    try:
        client.expect("foglasso/status/east", lambda s: s["state"] == "offline", PATIENCE)
        wait_for(lambda: swarm.health("east-gateway") == "unhealthy", "a failed check", PATIENCE)
        meter = ["mosquitto_sub", "-t", "east/meter", "-C", "12", "-W", str(PATIENCE)]
        lines = swarm.compose("exec", "-T", "east-broker", *meter).splitlines()
        sensed = {int(reading["ts"]): reading["kw"] for reading in map(json.loads, lines)}
        assert not sensed.keys() & forwarded().keys()
    finally:
        swarm.network("connect", "uplink", "east-gateway")

    back = int(time.time())
    wait_for(lambda: max(forwarded()) >= back, "the backlog", PATIENCE)
    # On a busy machine a reading can miss its row's flush, and then follows as a correction.
    wait_for(lambda: sensed.items() <= forwarded().items(), "the sensed values", PATIENCE)
    rows = forwarded()
    assert [row for row in range(int(first), back) if rows.get(row) is None] == []
    assert not client.documents("foglasso/gaps")
    wait_for(lambda: swarm.health("east-gateway") == "healthy", "a passed check", PATIENCE)

    def complete_selection():
        result = swarm.reselect()
        return is_complete(result) and result

    assert wait_for(complete_selection, "every gateway's answer", PATIENCE)["certified"]
