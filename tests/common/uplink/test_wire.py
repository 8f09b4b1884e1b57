import contextlib
import random

import numpy as np
import pytest

from foglasso.errors import ProtocolError
from foglasso.grid import Grid
from foglasso.uplink import wire
from foglasso.uplink.messages import Ack, Batch, Have, Layout, Open, Part, Plan

MESSAGES = [
    Plan(session=1, serial=2, grid=Grid(window=50), forward={"Küche/#:x": 3}, keep=("a*",)),
    Open(selection=1, period=1, start=0, rows=9, have=(Have(name="a", rows=2),), costs={"a": 2}),
    Ack(serial=4, again=True),
]


@pytest.mark.parametrize("message", MESSAGES)
def test_a_message_comes_back_with_its_boot(message):
    (payload,) = wire.encode(message, 77)
    assert (wire.Reader().read(payload), wire.boot_of(payload)) == (message, 77)


def test_a_large_message_travels_in_parts_in_any_order_and_with_repeats():
    cells = np.random.default_rng(0).normal(size=(4, 10_000))
    parts = wire.encode(Batch(serial=1, start=0, cells=cells), 1)
    assert len(parts) > 3
    assert max(map(len, parts)) <= 64_000
    reader = wire.Reader()
    *early, last = [reader.read(part) for part in [parts[1], *reversed(parts)]]
    assert not any(early)
    np.testing.assert_array_equal(last.cells, cells)


def test_a_message_of_too_many_parts_is_refused_at_its_first():
    (payload,) = wire.encode(Part(whole=1, index=0, count=10**6, data=b"x"), 1)
    with pytest.raises(ProtocolError, match="out of range"):
        wire.Reader().read(payload)


def test_damaged_payloads_raise_only_protocol_errors():
    dice, refused = random.Random(0), 0
    cells = np.array([[1.5, np.nan, 2.25, 1 / 3]])
    batch = Batch(serial=1, start=5, cells=cells, layout=Layout(period=1, names=("a",)))
    for message in [*MESSAGES, batch, batch] * 600:
        data = bytearray(wire.encode(message, 1)[0])
        for _ in range(dice.randint(1, 3)):
            data[dice.randrange(len(data))] = dice.randrange(256)
        refused += 1
        with contextlib.suppress(ProtocolError):
            wire.Reader().read(bytes(data[: dice.choice([None, dice.randrange(len(data))])]))
            refused -= 1
    assert refused > 1500
