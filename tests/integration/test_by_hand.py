"""A coordinator and gateways started as separate processes, and fed by another client."""

import time
from datetime import datetime

import numpy as np

from tests.brokers import Client, wait_for
from tests.oracle import assert_is_the_lasso


def test_eight_gateways_publish_the_lasso_of_all_their_channels(broker, cli):
    rng, rows, window = np.random.default_rng(0), 150, 200
    X = (rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 96))).round(2)
    y = (X[:, ::13] @ np.linspace(1, 3, 8) + rng.normal(size=rows)).round(3)
    names = [f"s{j // 12}/box:f{j}" for j in range(96)]
    flags = ["--target", "s3/meter:kw", "--period", "1s", "--window", window, "--grace", "0.2s"]
    cli.start("coordinator", "--broker", broker, *flags, "-k", 10, "--flush", "1s")
    for g in range(8):
        cli.start(
            "gateway",
            "--name",
            f"g{g}",
            "--sensors",
            broker,
            "--uplink",
            broker,
            "--topic",
            f"s{g}/#",
        )

    with Client(broker, "foglasso/#") as client:
        for g in range(8):
            client.expect(f"foglasso/status/g{g}", lambda status: status["state"] == "online")
        client.expect(
            "foglasso/coordinator", lambda s: "target" in (s["waiting"].get("default") or "")
        )

        def send(second, cells, target):
            for g in range(8):
                fields = {f"f{j}": cells[j] for j in range(12 * g, 12 * g + 12)}
                client.send(f"s{g}/box", {"ts": second, **fields})
            client.send("s3/meter", {"ts": second, "kw": target})

        first = int(time.time()) - rows - 2
        for i in range(rows):
            send(first + i, X[i], y[i])
        client.expect("foglasso/results/default")
        result = cli.json("reselect", "--broker", broker)

        assert_is_the_lasso(result, X, y, names)
        assert len(result["selected"]) == 10
        assert result["channels"] == 96
        assert result["gateways"] == {"answered": [f"g{g}" for g in range(8)], "missing": []}
        edges = [datetime.fromisoformat(result["window"][e]).timestamp() for e in ("start", "end")]
        assert edges == [first, first + rows]
        client.expect("foglasso/results/default", lambda r: r["reason"] == "asked for")

        # From now on only the chosen channels and the target are forwarded, and predict it.
        second = int(time.time()) + 1
        send(second, X[0], y[0])
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(second))
        predictions = "foglasso/predictions/default"
        (row,) = wait_for(lambda: [p for p in client.documents(predictions) if p["time"] == stamp])
        inputs = {
            pick["channel"]: X[0, names.index(pick["channel"])] for pick in result["selected"]
        }
        fitted = result["intercept"] + sum(
            p["coef"] * inputs[p["channel"]] for p in result["selected"]
        )
        assert (row["measured"], row["missing"]) == (y[0], [])
        np.testing.assert_allclose(row["predicted"], fitted)
        forwarded = {
            name: cells[batch["times"].index(stamp)]
            for batch in client.documents("foglasso/readings")
            if stamp in batch["times"]
            for name, cells in batch["values"].items()
        }
        assert forwarded == inputs | {"s3/meter:kw": y[0]}

    listed = cli.json("channels", "--broker", broker)["channels"]
    assert {"channel": "s3/meter:kw", "gateway": "g3"} in listed
    assert len(listed) == 97


def test_an_unknown_target_gets_the_closest_names(broker, cli):
    coordinator = cli.start("coordinator", "--broker", broker, "--target", "hall/metre:kw")
    cli.start("gateway", "--name", "east", "--sensors", broker, "--uplink", broker)
    with Client(broker, "foglasso/status/+") as client:
        client.expect("foglasso/status/east")
        client.send("hall/meter", {"kw": 3, "volts": 230})
        wait_for(lambda: "the closest names are hall/meter:kw, " in coordinator.log())


def test_reselect_says_when_there_is_no_coordinator(broker, cli):
    done = cli("reselect", "--broker", broker, "--timeout", "20s")
    assert done.returncode == 1
    assert "no coordinator is online" in done.stderr
