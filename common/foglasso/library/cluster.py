"""Dask's workers as a crew. Each piece stays on one worker, and the calls go to it."""

from collections.abc import Mapping
from concurrent.futures import CancelledError
from typing import Any

import dask
import distributed

from foglasso.errors import FoglassoError
from foglasso.library.pieces import Call, Piece, Recipe

ATTEMPTS = 4  # At one call. Each failure means that another worker has died.
PATIENCE = 60.0  # Seconds without any worker, after which none is coming.


class Cluster:
    """Pieces on a Dask cluster. One that dies with its worker is made again on another."""

    def __init__(self, client: Any, recipes: Mapping[str, Recipe]) -> None:
        self._client, self._recipes = client, recipes
        self._pieces: dict[str, Any] = {}
        self._homes: dict[str, list[str]] = {}

    def __call__(self, calls: Mapping[str, Call]) -> dict[str, Any]:
        for attempt in range(ATTEMPTS):
            try:
                if attempt or not self._homes:
                    self._house()
                futures = {name: self._submit(name, call) for name, call in calls.items()}
                self._wait(list(futures.values()))
                return dict(self._client.gather(futures))
            except (CancelledError, distributed.KilledWorker):
                continue
        raise FoglassoError(
            "Dask keeps losing a shard: its workers may lack memory, or the array's source is gone"
        )

    def _submit(self, name: str, call: Call) -> Any:
        # Without the hint, Dask takes a wave of such tasks for roots, and sends them anywhere.
        return self._client.submit(
            _call,
            self._pieces[name],
            call,
            workers=self._homes[name] or None,
            allow_other_workers=bool(self._homes[name]),
            pure=False,
        )

    def _house(self) -> None:
        """Give a worker to each piece that has none."""
        queues = dict.fromkeys(threads(self._client), 0)
        for worker, tasks in self._client.processing().items():
            queues[worker] = len(tasks)
        lacking = [name for name, home in self._find().items() if not home]
        lazy = {name: self._recipes[name] for name in lacking if _is_lazy(self._recipes[name])}
        # Dask's scheduler picks the least busy worker itself, and can repeat the computation.
        made = self._client.compute([dask.delayed(Piece)(*recipe) for recipe in lazy.values()])
        self._pieces.update(zip(lazy, made, strict=True))
        capacity = threads(self._client)
        for name in (name for name in lacking if name not in lazy):
            worker = min(capacity, key=lambda worker: queues.get(worker, 0) / capacity[worker])
            queues[worker] = queues.get(worker, 0) + 1
            piece = Piece(*self._recipes[name])
            (self._pieces[name],) = self._client.scatter([piece], workers=[worker], hash=False)
        self._wait(list(self._pieces.values()))
        self._homes = self._find()

    def _find(self) -> dict[str, list[str]]:
        holders = self._client.who_has(list(self._pieces.values())) if self._pieces else {}
        keys = {name: piece.key for name, piece in self._pieces.items()}
        return {name: list(holders.get(keys.get(name), ())) for name in self._recipes}

    def _wait(self, futures: list[Any]) -> None:
        while True:
            try:
                distributed.wait(futures, timeout=PATIENCE / 4)
                return
            except TimeoutError:
                threads(self._client)


def threads(client: Any) -> dict[str, int]:
    """How many threads each worker has. Waits a while for there to be a worker."""
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise FoglassoError(f"the Dask cluster has had no worker for {PATIENCE:g} s") from None
    return dict(client.nthreads())


def _is_lazy(recipe: Recipe) -> bool:
    return bool(dask.is_dask_collection(recipe[0]))


def _call(piece: Piece, call: Call) -> Any:
    return call(piece)
