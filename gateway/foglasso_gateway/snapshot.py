"""The buffer on disk, so that a restart does not cost a window of history."""

import json
import logging
import math
import zipfile
import zlib
from pathlib import Path
from typing import IO

import numpy as np

from foglasso import storage
from foglasso_gateway.buffer import Buffer
from foglasso_gateway.ring import Contents

VERSION = 1

log = logging.getLogger("foglasso")


def save(buffer: Buffer, path: Path) -> None:
    """An .npz file: the ring's arrays, and the names and period as JSON."""
    about = {"version": VERSION, "period": buffer.ring.grid.period, "slots": buffer.slots}
    arrays = buffer.ring.contents()._asdict()
    arrays["about"] = np.frombuffer(json.dumps(about).encode(), np.uint8)
    try:
        with (
            storage.replacing(path) as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    _write(member, np.asarray(array))
    except OSError as error:
        log.error("cannot save the buffer to %s: %s", path, error)


def _write(member: IO[bytes], array: np.ndarray) -> None:
    """As `numpy.save`, without its copy of the whole array."""
    np.lib.format.write_array_header_1_0(member, np.lib.format.header_data_from_array_1_0(array))
    data = array.reshape(-1).view(np.uint8).data
    for at in range(0, len(data), 1 << 18):
        member.write(data[at : at + (1 << 18)])


def restore(buffer: Buffer, path: Path, latest: float = math.inf) -> None:
    """Fill an empty buffer from a snapshot, unless it has another period or is from the future."""
    if not path.exists():
        return
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            about = json.loads(archive["about"].tobytes())
            version, period, slots = about["version"], about["period"], about["slots"]
            if version <= VERSION:
                old = Contents(*(archive[name][()] for name in Contents._fields))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        storage.set_aside(path, error)
        return
    if version > VERSION:
        raise storage.too_new(path, version)
    if period == buffer.ring.grid.period and old.closed * buffer.ring.grid.seconds <= latest:
        buffer.adopt(slots, old._replace(oldest=int(old.oldest), closed=int(old.closed)))
