import zlib

import msgpack
import numpy as np
import pytest

from foglasso.errors import ProtocolError
from foglasso.uplink.packing import digest, pack, unpack

KINDS = {
    "decimals": lambda rng, n: (20 + rng.normal(size=n).cumsum()).round(rng.integers(0, 5)),
    "means": lambda rng, n: rng.normal(400, 9, (n, 12)).round(1).mean(axis=1),
    "float32": lambda rng, n: rng.normal(size=n).astype(np.float32).astype(float),
    "float32 means": lambda rng, n: (
        (rng.integers(0, 9000, n) / 12).astype(np.float32).astype(float)
    ),
    "any bits": lambda rng, n: rng.integers(-(2**63), 2**63 - 1, n).view(float),
    "extremes": lambda rng, n: rng.choice([0.0, -0.0, 5e-324, 1e308, -1e308, np.inf, 0.1], n),
    "constant": lambda rng, n: np.full(n, rng.normal()),
}


@pytest.mark.parametrize("kind", KINDS)
def test_floats_come_back_bit_for_bit(kind):
    rng = np.random.default_rng(1)
    for n in [0, 1, 2, 3, 60, 300] * 6:
        array = np.array([KINDS[kind](rng, n) for _ in range(3)])
        array[np.isnan(array) | (rng.random(array.shape) < rng.choice([0, 0.2, 1]))] = np.nan
        assert unpack(pack(array)).tobytes() == array.tobytes()
        assert unpack(pack(array[0])).shape == (n,)


@pytest.mark.parametrize("high", [1, 5, 2**40, 2**63 - 1])
def test_integers_come_back(high):
    array = np.random.default_rng(0).integers(-high, high, (2, 50))
    np.testing.assert_array_equal(unpack(pack(array)), array, strict=True)


@pytest.mark.parametrize("kind", ["means", "float32 means"])
def test_means_of_rounded_readings_cost_far_less_than_their_bits(kind):
    assert len(pack(KINDS[kind](np.random.default_rng(0), 1000))) < 2500


def test_a_huge_shape_is_refused_before_anything_is_inflated():
    with pytest.raises(ProtocolError, match="shape"):
        unpack(msgpack.packb([[1 << 20, 1 << 20], False]) + zlib.compress(bytes(1000)))


def test_a_digest_ignores_the_kind_of_nan_and_nothing_else():
    assert digest(np.array([np.nan, 1.0])) == digest(np.array([-np.nan, 1.0]))
    assert digest(np.array([np.nan, 1.0])) != digest(np.array([0.0, 1.0]))
