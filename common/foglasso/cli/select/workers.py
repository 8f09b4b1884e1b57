"""`--scheduler`: the connection, and a large Parquet file as arrays that the workers read."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import dask
import dask.array as da
import distributed
import numpy as np

from foglasso.errors import FoglassoError
from foglasso.solver.arrays import Indices
from foglasso.tables import Chunks, Table

CONNECT_SECONDS = 10


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A client of a cluster on which foglasso is installed."""
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise FoglassoError(f"--scheduler: {error}") from None
    with client:
        found = client.run(find_spec, "foglasso")
        found["the scheduler"] = client.run_on_scheduler(find_spec, "foglasso")
        for where in (where for where, spec in found.items() if spec is None):
            raise FoglassoError(f"--scheduler: foglasso is not installed on {where}")
        yield client


def arrays(source: Table | Chunks, places: Indices | slice) -> tuple[Any, Any]:
    """`X` and `y`. Those of a streamed file are lazy, so the workers must see it at its path."""
    if isinstance(source, Table):
        return source.values[:, places], source.target
    assert source.head.target is not None
    total, kind = source.shape[0], source.head.target.dtype
    width = len(np.arange(source.shape[1])[places])
    read = dask.delayed(source.read, traverse=False)
    tables, targets = [], []
    for start in range(0, total, source.rows):
        rows = min(source.rows, total - start)
        X, y = dask.delayed(_pair, nout=2)(read(start, rows), places)
        tables.append(da.from_delayed(X, (rows, width), np.float64))
        targets.append(da.from_delayed(y, (rows,), kind))
    return da.concatenate(tables), da.concatenate(targets)


def _pair(chunk: Table, places: Indices | slice) -> tuple[Any, Any]:
    return chunk.values[:, places], chunk.target
