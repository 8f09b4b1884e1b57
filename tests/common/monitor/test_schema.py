import json
from pathlib import Path

import jsonschema
import pytest

from foglasso.monitor.schema import result_schema
from tests.fleets import Rig

KEPT = Path(__file__).parents[3] / "docs/result.schema.json"
SCHEMA = json.loads(KEPT.read_bytes())


def test_the_schema_in_the_docs_is_current():
    how = "run: python -m foglasso.monitor.schema > docs/result.schema.json"
    assert json.loads(result_schema()) == SCHEMA, how


def test_published_results_satisfy_it_and_a_wrong_one_does_not():
    rig = Rig()
    rig.sense_until(lambda: rig.result and rig.result.r2.later)
    for message in rig.published["results"]:
        jsonschema.validate(result := json.loads(message.payload), SCHEMA)
    del result["selected"][0]["weight"]
    with pytest.raises(jsonschema.ValidationError, match="weight"):
        jsonschema.validate(result, SCHEMA)


def test_the_result_of_a_file_satisfies_it(cli, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b,y\n" + "".join(f"{i % 7},{i % 5},{i % 7 + i / 50}\n" for i in range(40)))
    result = cli.json("select", path, "--target", "y", "-k", 1)
    assert result["selected"][0]["channel"] == "a"
    jsonschema.validate(result, SCHEMA)
