"""Arrays as few bytes, bit for bit.

Sensors round to a few decimals and change slowly, so each series is turned into whole numbers,
then into its steps, and the steps' bytes are sorted by significance before they are deflated.
"""

import math
import zlib
from collections.abc import Iterator
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from foglasso.errors import ProtocolError

MAX_CELLS = 1 << 23  # 64 MB unpacked: 80 columns of the longest window
MAX_SERIES = 1 << 16  # as many as a gateway can have channels

# How a series became whole numbers. Kinds 0 to 9 are numbers of decimals.
FLOAT32, FLOAT64, INTEGER = 10, 11, 12
# A series' form is one byte: its kind, and these flags.
STEPS, HOLES = 16, 32

_POWERS = 10.0 ** np.arange(FLOAT32)
_RAW = -zlib.MAX_WBITS  # no header and no checksum: a batch is often under 100 bytes

Integers = NDArray[np.int64]


def pack(array: NDArray[Any]) -> bytes:
    """Pack a 1-D array, or a 2-D array with one series in each row."""
    header: list[int] = []
    planes = []
    for series in np.atleast_2d(array) if array.size else ():
        holes = np.isnan(series)
        form, whole = _to_whole(series[~holes])
        if holes.any():
            form |= HOLES
            planes.append(np.packbits(holes).tobytes())
        first, steps = int(whole[0]) if len(whole) else 0, np.diff(whole)
        if form & 15 == INTEGER and np.abs(steps).sum(dtype=float) > np.abs(whole).sum(dtype=float):
            steps = whole[1:]
        else:
            form |= STEPS
        zigzag = ((steps << 1) ^ (steps >> 63)).view(np.uint64)
        width = (int(zigzag.max(initial=0)).bit_length() + 7) // 8
        planes.append(zigzag.astype("<u8").view(np.uint8).reshape(-1, 8).T[:width].tobytes())
        header += [form, width, first]
    return bytes(msgpack.packb([array.shape, array.dtype.kind != "f", *header])) + _deflate(planes)


def unpack(data: bytes, most: int = MAX_CELLS) -> NDArray[Any]:
    """The int64 or float64 array that was packed. Sizes are checked before any is allocated."""
    try:
        reader = msgpack.Unpacker(max_buffer_size=len(data), max_array_len=3 * MAX_SERIES + 2)
        reader.feed(data)
        shape, integers, *header = reader.unpack()
        if not (1 <= len(shape) <= 2 and all(0 <= n <= MAX_CELLS for n in shape)):
            raise ValueError(f"an array cannot have the shape {shape}")
        if math.prod(shape) > most:
            raise ValueError(f"an array of shape {shape} is too large")
        array = np.empty(shape, np.int64 if integers else np.float64)
        body = zlib.decompressobj(_RAW).decompress(data[reader.tell() :], 9 * array.size + 1)
        rows = np.atleast_2d(array) if array.size else ()
        for row, series in zip(rows, _series(header, body, shape[-1]), strict=True):
            np.copyto(row, series, casting="equiv")
    except (ValueError, TypeError, OverflowError, zlib.error, msgpack.UnpackException) as error:
        raise ProtocolError(f"damaged array: {error}") from error
    return array


def digest(cells: NDArray[np.float64]) -> int:
    """A checksum of cells, the same for every kind of NaN."""
    return zlib.crc32(np.where(np.isnan(cells), np.inf, cells).astype("<f8").tobytes())


def _to_whole(values: NDArray[Any]) -> tuple[int, Integers]:
    if values.dtype.kind != "f":
        return INTEGER, values.astype(np.int64)
    bits = values.astype(np.float64).view(np.int64)
    with np.errstate(all="ignore"):
        sample, powers = values[:: len(values) // 8 + 1], _POWERS[:, None]
        likely = np.flatnonzero((np.rint(sample * powers) / powers == sample).all(axis=1))
        for decimals in likely.tolist():
            whole = np.rint(values * _POWERS[decimals]).astype(np.int64)
            if np.array_equal(_from_whole(decimals, whole).view(np.int64), bits):
                return decimals, whole
        if np.array_equal(values.astype(np.float32), values):
            return FLOAT32, values.astype(np.float32).view(np.int32).astype(np.int64)
    return FLOAT64, bits


def _from_whole(kind: int, whole: Integers) -> NDArray[Any]:
    if kind < FLOAT32:
        return whole / float(_POWERS[kind])
    if kind == FLOAT32:
        with np.errstate(invalid="ignore"):
            return whole.astype(np.int32).view(np.float32).astype(np.float64)
    return whole.view(np.float64) if kind == FLOAT64 else whole


def _deflate(planes: list[bytes]) -> bytes:
    """Noise gains only from Huffman codes, and repeats from matches: keep the shorter."""
    attempts = []
    for strategy in (zlib.Z_HUFFMAN_ONLY, zlib.Z_DEFAULT_STRATEGY):
        deflater = zlib.compressobj(wbits=_RAW, strategy=strategy)
        attempts.append(deflater.compress(b"".join(planes)) + deflater.flush())
    return min(attempts, key=len)


def _series(header: list[int], body: bytes, length: int) -> Iterator[NDArray[Any]]:
    at = 0
    for form, width, first in zip(header[::3], header[1::3], header[2::3], strict=True):
        if not 0 <= width <= 8:
            raise ValueError(f"a number cannot be {width} bytes wide")
        present = np.ones(length, bool)
        if form & HOLES:
            mask = np.frombuffer(body, np.uint8, (length + 7) // 8, at)
            present, at = np.unpackbits(mask, count=length) == 0, at + len(mask)
        count = int(present.sum())
        steps = max(count - 1, 0)
        digits = np.zeros((steps, 8), np.uint8)
        digits.T[:width] = np.frombuffer(body, np.uint8, width * steps, at).reshape(width, steps)
        at += width * steps
        zigzag = digits.view("<u8").ravel()
        whole = np.empty(count, np.int64)
        whole[:1] = first
        whole[1:] = (zigzag >> np.uint64(1)).view(np.int64) ^ -(zigzag.view(np.int64) & 1)
        values = _from_whole(form & 15, whole.cumsum() if form & STEPS else whole)
        if form & HOLES:
            values, known = np.full(length, np.nan), values
            values[present] = known
        yield values
