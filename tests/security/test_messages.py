"""What a peer sends is only data: it names nobody, runs nothing, and has a bounded size."""

import ast
import io
import json
import tracemalloc
import zlib
from pathlib import Path

import msgpack
import numpy as np
import pytest

from foglasso.errors import ProtocolError
from foglasso.uplink import wire
from foglasso.uplink.messages import Batch, Layout, Part
from foglasso.uplink.node import Now, Publish
from foglasso.uplink.packing import pack, unpack
from foglasso_coordinator.coordinator import Coordinator
from foglasso_coordinator.settings import CoordinatorSettings

ROOT = Path(__file__).parents[2]


def test_a_gateway_is_known_by_its_topic_whatever_its_payload_claims():
    start, now = Now(1.8e9, 0.0), Now(1.8e9 + 10, 10.0)
    settings = CoordinatorSettings(broker="mqtt://localhost", target="t")
    coordinator = Coordinator(settings, None, start)
    coordinator.connected(start)
    coordinator.tick(now)

    def hear(topic, payload):
        return coordinator.receive(Publish(f"foglasso/{topic}", payload), now)

    status = {"state": "online", "boot": 7, "channels": 1, "gateway": "west", "name": "west"}
    hear("status/west", json.dumps(status).encode())
    hear("status/east", json.dumps(status).encode())
    layout = Layout(period=settings.grid.period, names=("west@pump",))
    batch = Batch(serial=1, start=1, cells=np.ones((1, 1)), layout=layout, oldest=True)
    (readings,) = hear("up/east", wire.encode(batch, boot=7)[0])
    assert json.loads(readings.payload)["gateway"] == "east"

    hear("status/east", json.dumps(status | {"state": "offline"}).encode())
    assert list(coordinator.fleet.online()) == ["west"]


@pytest.fixture
def little_memory():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1] < 1_000_000
    tracemalloc.stop()


@pytest.fixture(scope="module")
def bomb():
    """The header of four zeros, then 50 MB of them, deflated to fit in one message."""
    header = next(msgpack.Unpacker(io.BytesIO(pack(np.zeros(4)))))
    return msgpack.packb(header) + zlib.compress(bytes(50_000_000), wbits=-zlib.MAX_WBITS)


def test_an_array_that_claims_to_be_huge_is_refused_unallocated(little_memory):
    with pytest.raises(ProtocolError, match="cannot have the shape"):
        unpack(msgpack.packb([(10_000, 10_000), False]))
    assert little_memory()


def test_no_more_is_inflated_than_an_arrays_shape_needs(bomb, little_memory):
    assert unpack(bomb).tolist() == [0, 0, 0, 0]
    assert little_memory()


def test_an_oversized_message_is_refused_unread():
    with pytest.raises(ProtocolError, match="bytes long"):
        wire.Reader().read(bytes(wire.MAX_PAYLOAD + 1))
    (part,) = wire.encode(Part(whole=0, index=0, count=wire.MAX_PARTS + 1, data=b""), boot=1)
    with pytest.raises(ProtocolError, match="out of range"):
        wire.Reader().read(part)


def test_no_source_file_unpickles_or_evaluates():
    packages = ("common", "gateway", "coordinator", "simulator")
    sources = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    assert sources
    for path in sources:
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                    assert "pickle" not in name, path
                    assert name not in ("marshal", "shelve", "dill"), path
                case ast.Call(func=ast.Name(id=name)):
                    assert name not in ("eval", "exec"), path
                case ast.keyword(arg="allow_pickle", value=value):
                    assert ast.literal_eval(value) is False, path
