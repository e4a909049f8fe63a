"""OneClassSVM."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import OutlierMixin

from ._kernel_estimator import FEW_ROWS, Kernel, WithoutClasses
from ._model import Model
from ._types import Array, Document, Rows


class OneClassSVM(OutlierMixin, WithoutClasses):  # type: ignore[misc]
    """Learns where the training rows lie, to tell outliers.

    The parameters and attributes are those of `sklearn.svm.OneClassSVM`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    def __init__(self, *, kernel: Kernel = "rbf", degree: int = 3, gamma: float | str = "scale",
                 coef0: float = 0.0, tol: float = 1e-3, nu: float = 0.5, shrinking: bool = True,
                 cache_size: float = 200, verbose: bool | int = False, max_iter: int = -1,
                 pool: str | None = None) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.pool = pool

    def _formulation(self) -> Document:
        return {"type": "one_class", "nu": float(self.nu)}

    def _targets(self, y: None, weights: Array | None) -> tuple[None, Document]:
        return None, {}

    def _train(self, x: Rows, y: Array | None, weights: Array | None,
               job: Document) -> tuple[Model, Document]:
        """In scikit-learn, the solver's error puts each row of the boundary on one side. An exact
        fit would leave that to the last bit, so there those rows are inside, as a job's are."""
        conventions = "svmpool" if x.shape[0] <= FEW_ROWS else "libsvm"
        return super()._train(x, y, weights, {**job, "conventions": conventions})

    def _describe(self, iterations: Array) -> None:
        super()._describe(iterations)
        self.offset_ = -self.intercept_

    def fit(self, X: Rows, y: Any = None, sample_weight: Any = None) -> OneClassSVM:
        """Trains on the rows X, and ignores y."""
        return super().fit(X, None, sample_weight)

    def decision_function(self, X: Rows) -> Array:
        """Above 0 inside the boundary, and below 0 outside."""
        return self._apply(Model.decision_values, X).ravel()

    def score_samples(self, X: Rows) -> Array:
        """The decision values, without the intercept."""
        scores: Array = self.decision_function(X) + self.offset_
        return scores

    def predict(self, X: Rows) -> Array:
        """1 inside the boundary, and -1 outside."""
        return self._apply(Model.predictions, X).astype(np.intp)
