"""A feature selector for scikit-learn."""

from typing import Any, Self

import numpy as np

from foglasso.extras import require
from foglasso.library.named import PerColumn
from foglasso.library.select import select
from foglasso.rounds.options import Mode
from foglasso.solver.arrays import Mask

require("sklearn", "sklearn", "foglasso.sklearn")

from sklearn.base import BaseEstimator  # noqa: E402
from sklearn.feature_selection import SelectorMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted, validate_data  # noqa: E402


class LassoSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the columns to which the Lasso gives a weight.

    The weights minimise `|y - Zw|^2 / (2n) + alpha * |w|_1`, where `Z` is `X` standardised, so
    no scaler is needed before it. The parameters are those of `foglasso.select`.

    Attributes:
        result_: The `foglasso.Result`, with the weights, alpha and the certificate.
        support_: For each column of `X`, whether it is kept.
        n_features_in_: How many columns `X` had.
        feature_names_in_: Their names, if it had names.
    """

    def __init__(
        self,
        k: int | None = None,
        *,
        alpha: float | None = None,
        shards: int | None = None,
        mode: Mode = "exact",
        l1_ratio: float = 1.0,
        groups: PerColumn = None,
        costs: PerColumn = None,
        classes: bool | None = None,
        refit: float = 0.5,
    ) -> None:
        self.k = k
        self.alpha = alpha
        self.shards = shards
        self.mode = mode
        self.l1_ratio = l1_ratio
        self.groups = groups
        self.costs = costs
        self.classes = classes
        self.refit = refit

    def fit(self, X: Any, y: Any) -> Self:
        """Select among the columns of `X`. Rows whose `y` is missing are left out."""
        # `select` checks y and looks for infinities itself, and its errors name the column.
        validate_data(self, X, y, skip_check_array=True)
        table = validate_data(
            self, X, accept_sparse=True, ensure_all_finite=False, ensure_min_samples=2
        )
        self.result_ = select(X if hasattr(X, "columns") else table, y, **self.get_params())
        self.support_ = np.isin(np.arange(self.n_features_in_), self.result_.indices)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
