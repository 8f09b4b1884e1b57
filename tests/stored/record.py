"""Record the state files of a new stored format: `python -m tests.stored.record vN`.

Recordings are never changed, since they stand for what users have on their disks.
"""

import json
import sys
from pathlib import Path

from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.fleets import Rig

SETTINGS = {"channels": 14, "sites": 2, "drivers": 2, "window": 40, "k": 3}


def record(folder):
    folder.mkdir()
    rig = Rig(**SETTINGS, state=folder)
    rig.sense(60)
    rig.stop(COORDINATOR)
    first_unsent = max(rig.truth) + 1
    rig.sense(15)
    rig.run(3)
    for site in rig.plant.sites:
        rig.stop(site)
    facts = {
        "time": rig.time,
        "names": rig.plant.channels,
        "rows": {row: cells.tolist() for row, cells in rig.truth.items()},
        "first unsent": first_unsent,
        "result": rig.result.model_dump(mode="json", include={"selected", "alpha", "intercept"}),
    }
    (folder / "facts.json").write_text(json.dumps(facts) + "\n")


if __name__ == "__main__":
    record(Path(__file__).with_name(sys.argv[1]))
