"""What deploy/mosquitto/acl allows is enough for a fleet, and nothing more is allowed."""

import contextlib
import itertools
import json

from foglasso.settings import Broker
from foglasso.uplink import link, topics
from foglasso.uplink.node import Publish
from tests.brokers import wait_for

KINDS = [kind for name, kind in vars(topics).items() if name.isupper()]
GATEWAYS = ("east", "west")


def each(*kinds):
    return {f"foglasso/{kind}/{name}" for kind in kinds for name in GATEWAYS}


def only(*names):
    return {f"foglasso/{name}" for name in names}


OUTPUTS = each("results", "predictions") | only("readings", "gaps")
READS = {
    "east": only("status/east", "down/east", "list/east"),
    "coordinator": each("status", "up") | only("coordinator", "reselect"),
    "operator": OUTPUTS | each("status", "channels", "replies") | only("coordinator"),
    "consumer": OUTPUTS,
    "homeassistant": each("predictions") | only("coordinator"),
}
WRITES = {
    "east": only("status/east", "up/east", "channels/east"),
    "operator": each("list") | only("reselect", "list/operator", "list/coordinator"),
    "consumer": set(),
    "homeassistant": set(),
}


def topics_heard(client):
    """All so far, since the broker's answer to this message queues behind them."""
    client.send("barrier", b"")
    return {message.topic for message in client.messages(10, quiet=0.05)} - {"barrier"}


def publish_everywhere(client, *names):
    named = {f"foglasso/{kind}/{name}" for kind in KINDS for name in names}
    everywhere = only(*KINDS) | each(*KINDS) | named | {"elsewhere"}
    for sent in [client.publish(Publish(topic, b"1")) for topic in everywhere]:
        sent.wait_for_publish(10)


def test_each_user_reads_only_its_own_topics(start_uplink):
    uplink = start_uplink(more_acl="user west\ntopic readwrite #\n")
    with contextlib.ExitStack() as stack:
        clients = {user: stack.enter_context(uplink.client(user, "#", "$SYS/#")) for user in READS}
        publish_everywhere(stack.enter_context(uplink.client("west")))
        assert {user: topics_heard(client) for user, client in clients.items()} == READS


def test_each_user_writes_only_its_own_topics(start_uplink):
    uplink, written = start_uplink(more_acl="user west\ntopic readwrite #\n"), {}
    with uplink.client("west", "#") as witness:
        for user in WRITES:
            with uplink.client(user) as client:
                publish_everywhere(client, user, "coordinator")
            written[user] = topics_heard(witness)
    assert written == WRITES


def test_a_fleet_works_under_the_acl(uplink, mosquitto, cli):
    grid = ["--period", "100ms", "--window", 100]
    job = ["--target", "east/meter:kw", "-k", 4, "--grace", "0.2s", "--flush", "1s"]
    cli.start("coordinator", *uplink.flags("coordinator"), *grid, *job, "--home-assistant")
    for site in ("east", "west"):
        sensors = ["--sensors", mosquitto.url, "--topic", f"{site}/#"]
        cli.start("gateway", "--name", site, *sensors, *uplink.flags(site, "--uplink"))
    with uplink.client("operator", "#") as operator, uplink.client("consumer", "#") as consumer:
        for site in ("east", "west"):
            operator.expect(f"foglasso/status/{site}")
        operator.expect("foglasso/coordinator", lambda s: "target" in str(s["waiting"]))
        plant = ["--gateways", 2, "--channels", 40, "--drivers", 3]
        cli.start("simulate", "--sensors", mosquitto.url, *grid, *plant)
        for topic in ("results/default", "readings", "predictions/default"):
            consumer.expect(f"foglasso/{topic}")

    with uplink.client("homeassistant", "homeassistant/#") as discovery:
        sensors = [json.loads(m.payload) for m in itertools.islice(discovery.messages(60), 2)]
    assert len(sensors) == 2
    needed = {sensor[key] for sensor in sensors for key in ("state_topic", "availability_topic")}
    with uplink.client("homeassistant", *needed) as home:
        for topic in needed:
            home.expect(topic)

    result = cli.json("reselect", *uplink.flags("operator"))
    assert result["certified"]
    assert result["gateways"] == {"answered": ["east", "west"], "missing": []}
    listed = cli.json("channels", *uplink.flags("operator"))
    assert {row["gateway"] for row in listed["channels"]} == {"east", "west"}


def test_a_gateway_whose_status_the_acl_drops_says_so(uplink, caplog, monkeypatch):
    monkeypatch.setattr(link, "ECHO_SECONDS", 1)

    @contextlib.contextmanager
    def gateway(name):
        status = Publish(f"foglasso/status/{name}", b"{}")
        connection = link.Link(
            Broker(url=uplink.url_for("east"), ca=uplink.ca),
            [status.topic],
            lambda *_: None,
            lambda _: connection.publish(status),
            will=status,
        )
        with connection:
            yield

    with gateway("east"), gateway("west"):
        wait_for(lambda: "status/west" in caplog.text)
    (warning,) = caplog.messages
    assert "does its ACL give that topic to the user 'east'?" in warning
