"""Messages as bytes: a kind, the boot id of the gateway concerned, then msgpack."""

import functools
import struct
import zlib
from typing import Any, get_args

import msgpack
import numpy as np
from pydantic import BaseModel

from foglasso.errors import ProtocolError
from foglasso.uplink.messages import KINDS, Message, Part
from foglasso.uplink.packing import MAX_CELLS, pack, unpack

MAX_PAYLOAD = 64_000  # with its topic, within the 64 KB that every hosted broker takes
MAX_PARTS = 1100  # room for the largest array, should it not compress at all
ANY_BOOT = 0

_HEAD = struct.Struct("<BI")
_PART_BYTES = MAX_PAYLOAD - 100
_ARRAY = 0  # msgpack extension type


def encode(message: Message, boot: int) -> list[bytes]:
    """One payload, or several when the message is large."""
    data = _HEAD.pack(KINDS.index(type(message)), boot) + msgpack.packb(message, default=_plain)
    if len(data) <= MAX_PAYLOAD:
        return [data]
    pieces = [data[at : at + _PART_BYTES] for at in range(0, len(data), _PART_BYTES)]
    whole = zlib.crc32(data)
    return [
        encode(Part(whole=whole, index=index, count=len(pieces), data=piece), boot)[0]
        for index, piece in enumerate(pieces)
    ]


def boot_of(payload: bytes) -> int:
    if not _HEAD.size < len(payload) <= MAX_PAYLOAD:
        raise ProtocolError(f"a message cannot be {len(payload)} bytes long")
    return int(_HEAD.unpack_from(payload)[1])


class Reader:
    """Decodes one peer's payloads. Parts may come in any order, and more than once."""

    def __init__(self) -> None:
        self._whole: tuple[int, int] | None = None
        self._pieces: dict[int, bytes] = {}

    def read(self, payload: bytes) -> Message | None:
        """The message, or None while parts of it are still to come."""
        boot_of(payload)
        part = _decode(payload)
        if not isinstance(part, Part):
            return part
        if not part.index < part.count <= MAX_PARTS:
            raise ProtocolError(f"part {part.index} of {part.count} is out of range")
        if self._whole != (part.whole, part.count):
            self._whole, self._pieces = (part.whole, part.count), {}
        self._pieces[part.index] = part.data
        if len(self._pieces) < part.count:
            return None
        data = b"".join(self._pieces.pop(index) for index in range(part.count))
        if zlib.crc32(data) != part.whole:
            raise ProtocolError("the parts of a message do not add up")
        return _decode(data)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return msgpack.ExtType(_ARRAY, pack(value))
    if isinstance(value, np.generic):
        return value.item()
    fields = {}
    for index, (name, field) in enumerate(type(value).model_fields.items()):
        item = getattr(value, name)
        arrays = isinstance(item, np.ndarray) or isinstance(field.default, np.ndarray)
        if item is not field.default and (arrays or item != field.default):
            fields[index] = item
    return fields


def _decode(data: bytes) -> Message:
    room = MAX_CELLS

    def array(_code: int, packed: bytes) -> Any:
        nonlocal room
        found = unpack(packed, room)
        room -= found.size
        return found

    try:
        kind = KINDS[data[0]]
        raw = msgpack.unpackb(
            data[_HEAD.size :], ext_hook=array, strict_map_key=False, use_list=False
        )
        return kind.model_validate(_named(kind, raw))
    except (ValueError, TypeError, IndexError, RecursionError, msgpack.UnpackException) as error:
        raise ProtocolError(f"malformed message: {' '.join(str(error).split())[:200]}") from error


def _named(model: type[BaseModel] | None, raw: Any) -> Any:
    """Turn positions back into field names. A newer peer's extra fields are passed over."""
    if model is not None and isinstance(raw, tuple):
        return tuple(_named(model, item) for item in raw)
    if model is None or not isinstance(raw, dict):
        return raw
    return {
        name: _named(inner, raw[index])
        for index, (name, inner) in enumerate(_fields(model))
        if index in raw
    }


@functools.cache
def _fields(model: type[BaseModel]) -> list[tuple[str, type[BaseModel] | None]]:
    return [(name, _model_in(field.annotation)) for name, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if not get_args(annotation):
        is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
        return annotation if is_model else None
    return next(filter(None, map(_model_in, get_args(annotation))), None)
