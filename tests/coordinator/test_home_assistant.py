import json
import re

import pytest

from foglasso_simulator.virtual.fleet import COORDINATOR
from tests.watched import Watched, WatchedRig


def announced(fleet, prefix="homeassistant"):
    """The retained configurations, by their state topic. Each must be where discovery looks."""
    found = {}
    for topic, message in fleet.network.retained.items():
        if topic.startswith(f"{prefix}/"):
            config = json.loads(message.payload)
            assert topic == f"{prefix}/sensor/{config['unique_id']}/config"
            assert re.fullmatch(r"[a-zA-Z0-9_-]+", config["unique_id"])
            found[config["state_topic"]] = config
    return found


def read(fleet, topic, template):
    """What a template of the form {{ value_json.FIELD }} makes of a topic's newest message."""
    messages = [m for m in fleet.published[fleet.topics.split(topic)[0]] if m.topic == topic]
    return json.loads(messages[-1].payload)[re.fullmatch(r"{{ value_json\.(\w+) }}", template)[1]]


def test_the_sensors_follow_the_prediction_the_saving_and_the_coordinator():
    rig = WatchedRig(home_assistant=True)
    rig.sense_until(lambda: len(rig.published["traffic"]) == 3)
    prediction, saving = announced(rig).values()
    states = [read(rig, c["state_topic"], c["value_template"]) for c in (prediction, saving)]
    traffic = rig.coordinator.traffic(rig.network.now())
    assert states == [rig.predictions()[-1].predicted, pytest.approx(traffic.saving, rel=0.05)]
    availability = prediction["availability_topic"], prediction["availability_template"]
    assert read(rig, *availability) == "online"
    rig.stop(COORDINATOR)
    rig.run(1)
    assert read(rig, *availability) == "offline"


def test_they_are_announced_again_when_the_broker_has_lost_them():
    rig = WatchedRig(home_assistant=True, home_assistant_prefix="ha")
    rig.sense_until(lambda: rig.result)
    before = announced(rig, "ha")
    for key in rig.stop_broker():
        rig.mend(key)
    rig.run(1)
    assert announced(rig, "ha") == before != {}
    assert "foglasso/traffic" in rig.network.retained


def test_jobs_with_like_names_get_sensors_of_their_own():
    jobs = {name: {"target": "t"} for name in ("a b", "a_b", "é", "è")}
    fleet = Watched([], home_assistant=True, jobs=jobs, prefix="my fleet/1")
    fleet.run(1)
    assert len(announced(fleet)) == len(jobs) + 1


def test_a_removed_job_is_withdrawn(tmp_path):
    rig = WatchedRig(home_assistant=True, state=tmp_path, jobs={"old": {"k": 2}})
    rig.sense_until(lambda: rig.result and rig.results("old"))
    assert "foglasso/predictions/old" in announced(rig)
    rig.stop(COORDINATOR)
    changed = rig.settings.jobs["default"].model_copy(update={"k": 3})
    rig.settings = rig.settings.model_copy(update={"jobs": {"default": changed}})
    rig.start(COORDINATOR)
    rig.sense(5)
    assert announced(rig).keys() == {"foglasso/predictions/default", "foglasso/traffic"}
