"""State files of every released format still open, whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from foglasso_coordinator import state
from foglasso_gateway import outbox, snapshot
from tests.fleets import Rig
from tests.stored.record import SETTINGS

RECORDINGS = sorted(Path(__file__).parent.glob("v*"))


def test_the_present_formats_are_recorded():
    assert len(RECORDINGS) >= max(state.VERSION, outbox.VERSION, snapshot.VERSION)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.name)
def test_a_fleet_resumes_from_recorded_state(recording, tmp_path):
    facts = json.loads((recording / "facts.json").read_text())
    rig = Rig(**SETTINGS, state=tmp_path / "state")
    keys = list(rig.clients)
    for key in keys:
        rig.stop(key)
    rig.network.advance(facts["time"])
    shutil.rmtree(tmp_path / "state")
    shutil.copytree(recording, tmp_path / "state")
    rig.plant.channels = facts["names"]
    rig.truth = {int(row): np.array(cells) for row, cells in facts["rows"].items()}
    for key in keys:
        rig.start(key)
    rig.run(2)

    assert rig.result.model_dump(mode="json", include=set(facts["result"])) == facts["result"]
    for channel in (rig.plant.target, *(pick.channel for pick in rig.result.selected)):
        rig.assert_forwarded(channel, range(facts["first unsent"], max(rig.truth) + 1))
    assert not list(tmp_path.rglob("*.damaged"))

    # Every buffered channel is there, bit for bit.
    rows = sorted(rig.truth)[-SETTINGS["window"] :]
    for column, name in enumerate(facts["names"]):
        buffer = rig.gateway(name.split("/")[0]).site.buffer
        (cells,) = buffer.read([name], rows[0], rows[-1] + 1)
        assert cells.tolist() == [rig.truth[row][column] for row in rows]
