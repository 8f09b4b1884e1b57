"""What holds of every decoded message, and the examples in the manual. The fuzzer uses both."""

import math
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from foglasso_gateway.payloads import Offline, Rule, device_of, limits, skips

NOW = 1_800_000_000.0  # 2027-01-15T08:00:00Z
MANUAL = Path(__file__).resolve().parents[3] / "docs" / "payloads.md"
REASONS = {value for name, value in vars(skips).items() if name.isupper()}


def check_events(events, decoder):
    assert set(decoder.skipped) <= REASONS
    for event in events:
        if isinstance(event, Offline):
            assert all(prefix.endswith(("/", ":", ".")) for prefix in event.prefixes)
            continue
        stamp, names, values = event
        assert stamp is None or (type(stamp) is float and 1.4e9 < stamp < 4.2e9)
        assert type(names) is tuple
        assert type(values) is tuple
        assert len(set(names)) == len(names) == len(values) > 0
        assert all(len(name) <= limits.MAX_NAME_CHARS for name in names)
        assert all(type(value) is float and not math.isinf(value) for value in values)
        assert all(isinstance(device_of(name), str) for name in names)


class Example(NamedTuple):
    rules: list
    messages: list
    channels: dict


def examples():
    """Each `text` block: `TOPIC <- PAYLOAD` lines, and indented `CHANNEL = VALUE` lines.

    A `toml` block gives the rules of the next one.
    """
    rules = []
    for kind, block in re.findall(r"```(text|toml)\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        if kind == "toml":
            rules = [Rule(**table) for table in tomllib.loads(block)["rules"]]
            continue
        messages = re.findall(r"^(\S.*?) <- (.*)$", block, re.MULTILINE)
        channels = re.findall(r"^ +(.*) = (\S+)$", block, re.MULTILINE)
        assert len(messages) + len(channels) == len(block.splitlines())
        yield Example(
            rules,
            [(topic, as_bytes(payload)) for topic, payload in messages],
            {name: float(value) for name, value in channels},
        )
        rules = []


def as_bytes(payload):
    return bytes.fromhex(payload[4:]) if payload.startswith("hex:") else payload.encode()
