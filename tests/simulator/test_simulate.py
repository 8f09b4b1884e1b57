import json
import time

from tests.brokers import Client, wait_for


def test_a_replay_sends_a_window_at_once_and_then_a_row_each_period(broker, cli, tmp_path):
    path = tmp_path / "plant.csv"
    rows = "".join(
        f"2001-01-01T00:00:{i:02}Z,{i * i % 7}.5,{'' if i == 2 else i % 4}\n" for i in range(14)
    )
    path.write_text("time,a,b\n" + rows)
    with Client(broker, "site-1/replay") as client:
        flags = ["--replay", path, "--gateways", 1, "--window", 10, "--period", "200ms"]
        started = time.time()
        assert cli("simulate", "--sensors", broker, *flags).returncode == 0
        sent = wait_for(
            lambda: client.documents("site-1/replay")[13:] and client.documents("site-1/replay")
        )
    assert [m["values"] for m in sent] == [
        {"a": i * i % 7 + 0.5, "b": None if i == 2 else i % 4} for i in range(14)
    ]
    assert [round(m["ts"] - sent[0]["ts"], 3) for m in sent] == [
        round(0.2 * i, 3) for i in range(14)
    ]
    assert started - 0.3 < sent[9]["ts"] < sent[13]["ts"] < time.time()


def test_a_swarm_publishes_devices_with_several_fields(broker, cli):
    with Client(broker, "west/#") as client:
        cli.start("simulate", "--sensors", broker, "--channels", 60, "--window", 4)
        message = next(client.messages(30))
    assert len(json.loads(message.payload)[0]) > 3
