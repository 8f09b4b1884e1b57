import signal

import pandas as pd
import pytest

from tests.brokers import wait_for
from tests.oracle import assert_is_the_lasso
from tests.shared import shared


def test_the_demo_finds_drivers_predicts_and_saves_traffic(cli):
    result = cli.json("demo", "--channels", 300, "--drivers", 4)
    assert result["certified"]
    assert {pick["channel"] for pick in result["selected"]} >= set(result["demo"]["drivers"])
    assert result["r2"]["later"] > 0.7
    traffic = result["traffic"]
    assert 2 * traffic["uplink_bytes"] < traffic["baseline_bytes"] < traffic["bridged_bytes"]


@pytest.mark.parametrize(
    ("name", "target"), [("secom", "target"), ("keti_building", "room413_co2")]
)
def test_a_replayed_table_gives_its_lasso(cli, name, target):
    path = shared(f"data/{name}.parquet")
    result = cli.json("demo", "--replay", path, "--target", target, "-k", 20, "--gateways", 4)
    table = pd.read_parquet(path).drop(columns="time").astype(float)
    table = table[result["demo"]["first_row"] :][:1000]
    for pick in result["selected"]:
        pick["channel"] = pick["channel"].partition(":")[2]
    y = table.pop(target).to_numpy()
    assert_is_the_lasso(result, table.to_numpy(), y, list(table))
    assert len(result["selected"]) == 20
    assert len(result["gateways"]["answered"]) == 4


def test_ctrl_c_ends_the_demo_cleanly(cli):
    demo = cli.start("demo", "--channels", 100)
    wait_for(lambda: "Buffering" in demo.log())
    demo.send_signal(signal.SIGINT)
    assert demo.wait(20) == 130
    assert "Traceback" not in demo.log()
