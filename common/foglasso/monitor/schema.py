"""The JSON Schema of a result. `python -m foglasso.monitor.schema` prints it."""

import json

from foglasso.result import Result


def result_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Result.model_json_schema(mode="serialization"), indent=2) + "\n"


if __name__ == "__main__":
    print(result_schema(), end="")
