"""docs/payloads.md tells the truth."""

import pytest

from foglasso_gateway.payloads import Decoder, Rule, last_values, limits
from tests.gateway.payloads.contract import MANUAL, NOW, REASONS, check_events, examples


@pytest.mark.parametrize("example", list(examples()), ids=lambda example: example.messages[0][0])
def test_an_example_gives_exactly_the_channels_shown(example):
    decoder = Decoder(example.rules)
    events = [e for message in example.messages for e in decoder.decode(*message, False, NOW)]
    check_events(events, decoder)
    assert last_values(events) == example.channels != {}


def test_every_reason_rule_and_limit_is_listed():
    page = MANUAL.read_text()
    assert [word for word in (*REASONS, *Rule.model_fields) if f"`{word}`" not in page] == []
    assert f"| {limits.MAX_PAYLOAD_BYTES:,} bytes |" in page
    assert f"| {limits.MAX_DEPTH} levels |" in page
    assert f"| {limits.MAX_FIELDS:,} |" in page
    assert f"| {limits.MAX_NAME_CHARS} characters |" in page
    assert f"| about {limits.MAX_CACHE_BYTES // 10**6} MB |" in page
    assert f"| {limits.MAX_REMEMBERED:,} each |" in page
