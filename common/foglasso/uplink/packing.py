"""Arrays as few bytes, bit for bit.

Each series is turned into whole numbers, then into its steps if those are smaller, and their
bytes are sorted by significance before they are deflated. The outbox stores this format.
"""

import math
import zlib
from typing import Any

import msgpack
import numpy as np
from numpy.typing import NDArray

from foglasso.errors import ProtocolError
from foglasso.uplink.whole import Integers, Whole, from_whole, to_whole

MAX_CELLS = 1 << 23  # 64 MB unpacked: 80 columns of the longest window
MAX_SERIES = 1 << 16  # as many as a gateway can have channels

# A series' header is four numbers: these flags, the bytes in each step and in each fix (as
# 9 * fix + step), its scale, and its first whole number.
STEPS, HOLES, NARROW = 1, 2, 4
HEADER = 4

_RAW = -zlib.MAX_WBITS  # no header and no checksum: a batch is often under 100 bytes


def pack(array: NDArray[Any]) -> bytes:
    """Pack a 1-D array, or a 2-D array with one series in each row."""
    integers = array.dtype.kind != "f"
    header, body = [array.shape, integers], []
    for series in np.atleast_2d(array) if array.size else ():
        holes = np.isnan(series)
        if integers:
            whole = Whole(False, 0, series.astype(np.int64), np.zeros(0, np.int64))
        else:
            whole = to_whole(series[~holes].astype(np.float64))
        steps, rest = np.diff(whole.numbers), whole.numbers[1:]
        stepped = np.abs(steps).sum(dtype=float) <= np.abs(rest).sum(dtype=float)
        planes = [_planes(steps if stepped else rest), _planes(whole.fixes)]
        flags = STEPS * stepped | HOLES * holes.any() | NARROW * whole.narrow
        widths = len(planes[0]) + 9 * len(planes[1])
        header += [int(flags), widths, whole.scale, int(whole.numbers[:1].sum())]
        body += [np.packbits(holes)] * bool(flags & HOLES) + planes
    return bytes(msgpack.packb(header)) + _deflate(b"".join(part.tobytes() for part in body))


def unpack(data: bytes, most: int = MAX_CELLS) -> NDArray[Any]:
    """The int64 or float64 array that was packed. Sizes are checked before any is allocated."""
    try:
        reader = msgpack.Unpacker(max_buffer_size=len(data), max_array_len=HEADER * MAX_SERIES + 2)
        reader.feed(data)
        shape, integers, *header = reader.unpack()
        sane = 1 <= len(shape) <= 2 and all(0 <= n <= MAX_CELLS for n in shape)
        if not sane or math.prod(shape) > most:
            raise ValueError(f"an array cannot have the shape {shape}")
        array = np.empty(shape, np.int64 if integers else np.float64)
        rows = np.atleast_2d(array) if array.size else ()
        body = _Body(
            zlib.decompressobj(_RAW).decompress(data[reader.tell() :], 17 * array.size + 1)
        )
        for row, at in zip(rows, range(0, len(header), HEADER), strict=True):
            body.fill(row, *header[at : at + HEADER])
    except (ValueError, TypeError, OverflowError, zlib.error, msgpack.UnpackException) as error:
        raise ProtocolError(f"damaged array: {error}") from error
    return array


def digest(cells: NDArray[np.float64]) -> int:
    """A checksum of cells, the same for every kind of NaN."""
    return zlib.crc32(np.where(np.isnan(cells), np.inf, cells).astype("<f8").tobytes())


def _planes(numbers: Integers) -> NDArray[np.uint8]:
    """All the lowest bytes, then all the next, as far as any is in use. The sign goes lowest."""
    zigzag = ((numbers << 1) ^ (numbers >> 63)).view(np.uint64)
    width = (int(zigzag.max(initial=0)).bit_length() + 7) // 8
    return zigzag.astype("<u8").view(np.uint8).reshape(-1, 8).T[:width]


def _deflate(body: bytes) -> bytes:
    """Noise gains only from Huffman codes, and repeats from matches: keep the shorter."""
    attempts = []
    for strategy in (zlib.Z_HUFFMAN_ONLY, zlib.Z_DEFAULT_STRATEGY):
        deflater = zlib.compressobj(wbits=_RAW, strategy=strategy)
        attempts.append(deflater.compress(body) + deflater.flush())
    return min(attempts, key=len)


class _Body:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def fill(self, row: NDArray[Any], flags: int, widths: int, scale: int, first: int) -> None:
        present = np.ones(len(row), bool)
        if flags & HOLES:
            present = np.unpackbits(self._take((len(row) + 7) // 8), count=len(row)) == 0
            row[:] = np.nan
        numbers = np.empty(np.count_nonzero(present), np.int64)
        numbers[:1], numbers[1:] = first, self._numbers(max(len(numbers) - 1, 0), widths % 9)
        if flags & STEPS:
            numbers = numbers.cumsum()
        if row.dtype.kind == "f":
            fixes = self._numbers(len(numbers), widths // 9)
            row[present] = from_whole(Whole(bool(flags & NARROW), scale, numbers, fixes))
        else:
            row[:] = numbers

    def _numbers(self, count: int, width: int) -> Integers:
        if not 0 <= width <= 8:
            raise ValueError(f"a number cannot be {width} bytes wide")
        digits = np.zeros((count, 8), np.uint8)
        digits.T[:width] = self._take(width * count).reshape(width, count)
        zigzag = digits.view("<u8").ravel()
        numbers: Integers = (zigzag >> np.uint64(1)).view(np.int64) ^ -(zigzag.view(np.int64) & 1)
        return numbers

    def _take(self, count: int) -> NDArray[np.uint8]:
        self._at += count
        return np.frombuffer(self._data, np.uint8, count, self._at - count)
