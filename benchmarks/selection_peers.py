"""The other Lasso solvers, each used as efficiently as we know how.

This file imports nothing of foglasso, because adelie runs it in an environment of its own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

BLOCK_CELLS = 1 << 16  # Standardising works on so many at a time, which stay in the cache.


class Job(NamedTuple):
    """A raw table, and the answer that a peer has to match."""

    X: Any
    y: np.ndarray
    k: int
    alpha: float
    objective: float
    l1_ratio: float = 1.0
    group_size: int = 1


def standardised(X: Any) -> Any:
    """One column-major copy, a block at a time. A sparse table is scaled but not centred."""
    rows = X.shape[0]
    share = np.full(rows, 1 / rows)
    if sparse.issparse(X):
        Z = X.tocsc().astype(np.float64)
        variances = share @ Z.power(2) - (share @ Z) ** 2
        Z.data *= np.repeat(_inverse_root(variances), np.diff(Z.indptr))
        return Z
    Z = np.empty(X.shape, order="F")
    step = max(BLOCK_CELLS // rows, 1 if X.flags.f_contiguous else 16)
    for start in range(0, X.shape[1], step):
        raw, block = X[:, start : start + step], Z[:, start : start + step]
        means = share @ raw
        if np.isnan(means).any():
            missing = np.isnan(raw)
            block[:] = raw
            np.copyto(block, 0.0, where=missing)
            means = (share @ block) / np.maximum(1 - share @ missing, 0.5 / rows)
            block -= means
            np.copyto(block, 0.0, where=missing)
        else:
            np.subtract(raw, means, out=block)
        variances = _mean_squares(block)
        block *= _inverse_root(np.where(variances > 1e-24 * means**2, variances, 0.0))
    return Z


def _mean_squares(X: np.ndarray) -> np.ndarray:
    if X.flags.f_contiguous:
        return (X.T[:, None, :] @ X.T[:, :, None]).ravel() / len(X)
    return np.einsum("ij,ij->j", X, X) / len(X)


def _inverse_root(variances: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(np.where(variances > 0, variances, np.inf))


def objective(job: Job, Z: Any, weights: np.ndarray) -> float:
    """The penalised squared error of weights on the standardised table."""
    lengths = np.linalg.norm(weights.reshape(-1, job.group_size), axis=1)
    penalty = job.l1_ratio * math.sqrt(job.group_size) * lengths.sum()
    penalty += (1 - job.l1_ratio) / 2 * (weights @ weights)
    return float(np.var(job.y - Z @ weights) / 2 + job.alpha * penalty)


class Peer:
    """Making one standardises the table. Each `fit` starts from the one before."""

    def __init__(self, job: Job, tolerance: float) -> None:
        self.job, self.tolerance = job, tolerance
        self.Z, self.y = standardised(job.X), job.y - job.y.mean()
        self.sparse = sparse.issparse(self.Z)
        self.tall = not self.sparse and len(self.y) > 20 * self.Z.shape[1]
        self.model: Any = None

    @classmethod
    def can_solve(cls, job: Job) -> bool:
        return True

    def make(self) -> Any:
        raise NotImplementedError

    def fit(self, alpha: float) -> np.ndarray:
        self.model = self.model or self.make()
        self.model.alpha = alpha
        return np.asarray(self.model.fit(self.Z, self.y).coef_)

    def first_alpha(self) -> float:
        return float(np.abs(self.y @ self.Z).max() / len(self.y))

    def find_k(self) -> None:
        """Halve alpha until there are k columns or more, then bisect."""
        low, high = 0.0, self.first_alpha()
        for _ in range(20):
            alpha = math.sqrt(low * high) or high / 2
            count = np.count_nonzero(self.fit(alpha))
            if count == self.job.k:
                return
            low, high = (alpha, high) if count > self.job.k else (low, alpha)


class Descent(Peer):
    @classmethod
    def can_solve(cls, job: Job) -> bool:
        return job.group_size == 1

    def make(self) -> Any:
        from sklearn.linear_model import ElasticNet

        return ElasticNet(
            l1_ratio=self.job.l1_ratio,
            fit_intercept=self.sparse,
            precompute=self.tall and self.Z.T @ self.Z,
            copy_X=False,
            tol=self.tolerance,
            max_iter=20_000,
            warm_start=True,
        )

    def fit(self, alpha: float) -> np.ndarray:
        self.model = self.model or self.make()
        self.model.alpha = alpha
        return np.asarray(self.model.fit(self.Z, self.y, check_input=False).coef_)


class Lars(Peer):
    @classmethod
    def can_solve(cls, job: Job) -> bool:
        return job.l1_ratio == job.group_size == 1 and not sparse.issparse(job.X)

    def fit(self, alpha: float, steps: int = 10_000) -> np.ndarray:
        from sklearn.linear_model import LassoLars

        model = LassoLars(
            alpha, fit_intercept=False, precompute=self.tall, max_iter=steps, fit_path=False
        )
        model.copy_X = not alpha  # It permutes the columns, which matters only if we fit again.
        return np.ravel(model.fit(self.Z, self.y).coef_)

    def find_k(self) -> None:
        """Take k steps, and two more for each column that has left."""
        steps = self.job.k
        for _ in range(20):
            short = self.job.k - np.count_nonzero(self.fit(0.0, steps))
            if short <= 0:
                return
            steps += 2 * int(short)


class Celer(Peer):
    def make(self) -> Any:
        import celer

        return self._estimator(celer, self.tolerance)

    def _estimator(self, package: Any, tolerance: float) -> Any:
        job, shared = self.job, {"tol": tolerance, "fit_intercept": self.sparse, "warm_start": True}
        if job.group_size > 1:
            weights = np.full(self.Z.shape[1] // job.group_size, job.group_size**0.5)
            return package.GroupLasso(job.group_size, weights=weights, **shared)
        if job.l1_ratio < 1:
            return package.ElasticNet(l1_ratio=job.l1_ratio, **shared)
        return package.Lasso(**shared)


class Skglm(Celer):
    """It has the same estimators as celer, but its tolerance is absolute."""

    def make(self) -> Any:
        import skglm

        return self._estimator(skglm, 10 * self.tolerance * self.job.alpha)


class Adelie(Peer):
    """It centres by itself, so a whole dense table needs no copy: its scales become penalties."""

    def __init__(self, job: Job, tolerance: float) -> None:
        self.scales = None
        if not sparse.issparse(job.X) and job.l1_ratio == job.group_size == 1:
            means = np.full(len(job.y), 1 / len(job.y)) @ job.X
            if not np.isnan(means).any():
                variances = _mean_squares(job.X) - means**2
                self.scales = np.sqrt(np.where(variances > 1e-12 * means**2, variances, 1.0))
                self.job, self.tolerance, self.model = job, tolerance, None
                self.Z, self.y = job.X, job.y - job.y.mean()
                return
        super().__init__(job, tolerance)

    def first_alpha(self) -> float:
        scales = 1.0 if self.scales is None else self.scales
        return float(np.abs(self.y @ self.Z / scales).max() / len(self.y))

    def fit(self, alpha: float) -> np.ndarray:
        import adelie

        self.model = adelie.grpnet(
            adelie.matrix.sparse(self.Z) if sparse.issparse(self.Z) else self.Z,
            adelie.glm.gaussian(self.y),
            groups=np.arange(0, self.Z.shape[1], self.job.group_size),
            alpha=self.job.l1_ratio,
            penalty=self.scales,
            lmda_path=np.array([alpha]),
            tol=self.tolerance,
            early_exit=False,
            progress_bar=False,
            warm_start=self.model,
        )
        weights = self.model.betas[-1].toarray().ravel()
        return np.asarray(weights if self.scales is None else weights * self.scales)


PEERS = {"LassoLars": Lars, "skglm": Skglm, "adelie": Adelie, "celer": Celer, "descent": Descent}
