"""Fuzzes the payload decoders with atheris.

    python -m benchmarks.fuzz_payloads -max_total_time=120 -timeout=5

The arguments are libFuzzer's. An input is a few messages, so that what one leaves in the caches
meets the next. The examples in docs/payloads.md are the first inputs.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["foglasso_gateway"]):
    from foglasso_gateway.payloads import Decoder, Rule
    from tests.gateway.payloads.contract import NOW, check_events, examples

BETWEEN_MESSAGES = b"\xff\xfe"
AFTER_TOPIC = b"\n"
RULES = (
    Rule(topic="r/#", time="at.s", zone="Europe/Paris", identity=("who", "at.tags")),
    Rule(topic="r/root", root="data.now", keep_fields=("id",)),
    Rule(topic="+/counted", counters=("*",), ignore_fields=("a*",)),
)
RULE_SEEDS = (
    (
        "r/root",
        b'{"at":{"s":"2027-01-15T09:00:00","tags":{"x":1}},"who":2,"data":{"now":{"id":1}}}',
    ),
    ("r/counted", b'[{"ts":1800000000,"kwh":1,"a":2},{"ts":1800000001,"kwh":3,"a":NaN}]'),
)
TOKENS = (
    *("null", "nan", "-inf", "1e999", "true", "[]", "{}", "[{", "}]", "offline", "1800000000"),
    *('\\"ts\\":', '\\"values\\":', '\\"sensor\\":', '\\"id\\":', '\\"bn\\":', '\\"a.b\\":'),
)


def decode_messages(data: bytes) -> None:
    decoder = Decoder(RULES)
    for tick, message in enumerate(data.split(BETWEEN_MESSAGES)):
        topic, _, payload = message.partition(AFTER_TOPIC)
        events = decoder.decode(topic.decode(errors="replace"), payload, tick == 3, NOW + tick)
        check_events(events, decoder)


def write_seeds(folder: Path) -> None:
    """Each seed is sent twice, so that a mutation changes a shape that has been learnt."""
    seeds = [example.messages for example in examples()] + [[seed] for seed in RULE_SEEDS]
    for index, messages in enumerate(seeds):
        parts = [topic.encode() + AFTER_TOPIC + payload for topic, payload in messages]
        (folder / str(index)).write_bytes(BETWEEN_MESSAGES.join(parts * 2))
    (folder / "tokens").write_text("".join(f'"{token}"\n' for token in TOKENS))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_seeds(Path(folder))
        atheris.Setup([*sys.argv, f"-dict={folder}/tokens", folder], decode_messages)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
