"""One job, timed for foglasso and then for each peer."""

import json
import math
import os
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import foglasso
from benchmarks import selection_timing
from benchmarks.selection_peers import PEERS, Job, objective, standardised
from benchmarks.selection_timing import best_time, measure, save_table

ADELIE = "adelie==1.1.52"  # It needs NumPy 1, and so an environment of its own.
LONGEST = 10.0  # Seconds for one run, until some peer has finished.
SHORTEST = 0.25  # No run is stopped sooner than this.


class Lap(NamedTuple):
    """Seconds. `peers` has each one's time as text, and the rest are the fastest peer's."""

    ours: float
    peers: list[str]
    aided: float
    unaided: float


class Race:
    """Times the peers that are installed. `adelie` is the process that times that one."""

    def __init__(self, adelie: "subprocess.Popen[str] | None") -> None:
        self._adelie = adelie
        self.names = [name for name in PEERS if adelie or name != "adelie"]

    def run(self, X: Any, y: np.ndarray, k: int, *, unaided: bool = True, **penalty: Any) -> Lap:
        """`penalty` may give an `l1_ratio` and a `group_size`."""
        job = Job(X, y, k, math.nan, math.nan, **penalty)
        groups = np.arange(X.shape[1]) // job.group_size if job.group_size > 1 else None
        select = partial(foglasso.select, X, y, k=k, l1_ratio=job.l1_ratio, groups=groups)
        result = select()
        if not result.certified:
            raise RuntimeError(f"the selection is not certified: {result.note}")
        weights = np.zeros(X.shape[1])
        weights[result.indices] = result.weights
        job = job._replace(alpha=float(result.alpha))
        job = job._replace(objective=objective(job, standardised(X), weights))

        ours, cells = best_time(select), []
        aided = alone = math.inf
        for name in self.names:
            limits = [min(max(1.5 * best, SHORTEST), LONGEST) for best in (aided, alone)]
            times = self._measure(name, job, limits[: 1 + unaided])
            cells.append(f"> {ms(limits[0])}" if times[0] == math.inf else ms(times[0]))
            aided, alone = np.fmin(aided, times[0]), np.fmin(alone, times[-1])
        return Lap(min(ours, best_time(select)), cells, aided, alone)

    def _measure(self, name: str, job: Job, limits: list[float]) -> list[float]:
        if name != "adelie":
            return measure(name, job, limits)
        with tempfile.TemporaryDirectory() as folder:
            save_table(job, Path(folder))
            print(json.dumps([folder, job[2:], limits]), file=self._adelie.stdin, flush=True)
            return list(json.loads(self._adelie.stdout.readline()))


@contextmanager
def race() -> Iterator[Race]:
    """A race on one thread."""
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))
        python = _adelie_python()
        adelie = python and stack.enter_context(
            subprocess.Popen(
                [python, "-m", selection_timing.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                cwd=Path(__file__).resolve().parents[1],
                env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            )
        )
        yield Race(adelie)


def _adelie_python() -> Path | None:
    """`ADELIE_PYTHON`, or an environment in the user's cache that the first run makes."""
    if "ADELIE_PYTHON" in os.environ:
        return Path(os.environ["ADELIE_PYTHON"])
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "foglasso", "adelie")
    python, done = home / "bin" / "python", home / "installed"
    if not done.exists():
        venv.create(home, with_pip=True, clear=True, symlinks=True)
        install = [python, "-m", "pip", "install", "-q", "--only-binary", "adelie", ADELIE]
        if subprocess.run(install, stdout=sys.stderr, check=False).returncode:
            print("adelie could not be installed, so the ratios leave it out.\n")
            return None
        done.touch()
    return python


def ms(seconds: float) -> str:
    """Milliseconds to three figures, or a dash."""
    if not math.isfinite(seconds):
        return "-"
    return f"{1e3 * seconds:.3g}" if seconds < 0.1 else f"{1e3 * seconds:,.0f}"
