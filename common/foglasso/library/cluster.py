"""Dask's workers as a crew. Each piece stays on one worker, and the calls go to it."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import CancelledError
from typing import Any

import dask
import distributed
from distributed.comm import CommClosedError

from foglasso.errors import FoglassoError
from foglasso.library.pieces import Call, Piece, Recipe

ATTEMPTS = 4  # At one call. Each failure means that another worker has died.
PATIENCE = 60.0  # Seconds without any worker, after which none is coming.
ROLL_CALL = 0.5  # Seconds of waiting, after which the workers are counted.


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
            except (CancelledError, distributed.KilledWorker, CommClosedError):
                continue
        raise FoglassoError(
            "Dask keeps losing a shard: its workers may lack memory, or the array's source is gone"
        )

    def _submit(self, name: str, call: Call) -> Any:
        # Unless it is forbidden, Dask hands the call to an idle worker, and copies the piece.
        home = self._homes[name][:1] or None
        return self._client.submit(_call, self._pieces[name], call, workers=home, pure=False)

    def _house(self) -> None:
        """Give a worker to each piece that has none."""
        self._homes, capacity = {}, threads(self._client)
        queues = Counter(
            {worker: len(tasks) for worker, tasks in self._client.processing().items()}
        )
        lacking = [name for name, home in self._find().items() if not home]
        lazy = {name: self._recipes[name] for name in lacking if _is_lazy(self._recipes[name])}
        # Dask's scheduler picks the least busy worker itself, and can repeat the computation.
        made = self._client.compute([dask.delayed(Piece)(*recipe) for recipe in lazy.values()])
        self._pieces.update(zip(lazy, made, strict=True))
        for name in (name for name in lacking if name not in lazy):
            worker = min(capacity, key=lambda worker: queues[worker] / capacity[worker])
            queues[worker] += 1
            self._pieces[name] = self._send(Piece(*self._recipes[name]), worker)
        self._wait(list(self._pieces.values()))
        self._homes = self._find()

    def _send(self, piece: Piece, worker: str) -> Any:
        try:
            return self._client.scatter([piece], workers=[worker], hash=False)[0]
        except (KeyError, OSError) as error:  # The worker has died since it was chosen.
            raise CancelledError from error

    def _find(self) -> dict[str, list[str]]:
        alive = {name: piece for name, piece in self._pieces.items() if not piece.cancelled()}
        holders = self._client.who_has(list(alive.values())) if alive else {}
        keys = {name: piece.key for name, piece in alive.items()}
        return {name: list(holders.get(keys.get(name), ())) for name in self._recipes}

    def _wait(self, futures: list[Any]) -> None:
        """Until each has ended, in any way. Dask itself would wait for a dead worker for ever."""
        while pending := [future for future in futures if not future.done()]:
            try:
                pending[-1].exception(timeout=ROLL_CALL)
            except TimeoutError:
                alive = threads(self._client)
                if any(home and home[0] not in alive for home in self._homes.values()):
                    raise CancelledError from None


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
