"""Every kind of payload through a real broker, to `scan` and to a gateway subscribed to `#`."""

import json
import time
from collections import Counter

from tests.brokers import Client, wait_for
from tests.shared import shared


def cases():
    """Each case's messages, stamped now, and the last values of all their channels."""
    now = int(time.time()) - 1
    iso = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now))
    lines = shared("cases/payloads.jsonl").read_text(encoding="utf-8").splitlines()
    found = [json.loads(line) for line in lines]
    messages = [
        (
            topic,
            bytes.fromhex(text[4:])
            if text.startswith("hex:")
            else text.replace("NOW_S", str(now)).replace("NOW_ISO", iso),
        )
        for case in found
        for topic, text in case["messages"]
    ]
    return messages, sorted(value for case in found for value in case["last_values"])


def test_scan_and_a_gateway_read_every_source_under_one_subscription(broker, cli):
    messages, values = cases()
    with Client(broker, "foglasso/status/+") as client:
        client.send("stale/reading", "99", retain=True)
        cli.start("gateway", "--name", "pi", "--sensors", broker, "--uplink", broker)
        client.expect("foglasso/status/pi")
        scan = cli.start("scan", "--sensors", broker, "--for", "3s", "--json")
        wait_for(lambda: "Listening" in scan.log())
        for topic, payload in messages:
            client.send(topic, payload)
        assert scan.wait(30) == 0
        status = client.expect(
            "foglasso/status/pi", lambda status: status["channels"] == len(values)
        )

    heard = json.loads(scan.log().splitlines()[-1])
    assert heard["skipped"]["failed read"] == status["skipped"]["failed read"]
    assert sorted(channel["last"] for channel in heard["channels"]) == values
    listed = cli.json("channels", "--broker", broker)["channels"]
    assert [c["channel"] for c in listed] == [c["channel"] for c in heard["channels"]]


def test_a_gateway_on_the_coordinators_broker_forwards_each_reading_once(broker, cli):
    grid = ["--period", "1s", "--window", 40, "--flush", "1s", "--grace", "1s"]
    cli.start("coordinator", "--broker", broker, "--target", "y:v", "-k", 1, *grid)
    cli.start("gateway", "--name", "pi", "--sensors", broker, "--uplink", broker, "--topic", "#")
    with Client(broker, "foglasso/#") as client:
        client.expect("foglasso/status/pi")
        client.expect("foglasso/coordinator")

        def send(second):
            for topic, value in [
                ("y", second % 7),
                ("x", second % 7 + second % 2),
                ("z", second % 3),
            ]:
                client.send(topic, {"ts": second, "v": value})

        def forwarded(second):
            stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
            batches = client.documents("foglasso/readings")
            return Counter(
                name for batch in batches if stamp in batch["times"] for name in batch["values"]
            )

        for second in range(int(time.time()) - 20, int(time.time()) + 1):
            send(second)
        client.expect("foglasso/results/default")
        second = int(time.time()) + 1
        send(second)
        wait_for(lambda: forwarded(second + 2))
        assert forwarded(second) == {"x:v": 1, "y:v": 1}
    assert [c["channel"] for c in cli.json("channels", "--broker", broker)["channels"]] == [
        "x:v",
        "y:v",
        "z:v",
    ]
