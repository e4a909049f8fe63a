"""LinearSVC and LinearSVR."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.extmath import safe_sparse_dot

from . import _sklearn
from ._estimator import Estimator, canonical, familiar_errors, iterations_of
from ._model import Model
from ._parameters import among, cost, step_limit
from ._targets import ClassWeight, finite_targets, number_classes
from ._types import Array, Document, Rows

Self = TypeVar("Self", bound="LinearSVC")

# scikit-learn's tol bounds a gradient. A duality gap of this share of it is about as strict.
GAP_FOR_TOL = 0.01
TOLERANCES = 1e-12, 0.5


class Linear(Estimator):
    LOSSES: dict[str, str]  # a job's name for each
    loss: str
    tol: float
    C: float
    fit_intercept: bool
    intercept_scaling: float

    def _fit_weights(self, x: Rows, y: Array, weights: Array | None,
                     job: Document) -> tuple[Model, bool]:
        """Sets coef_ and intercept_, by function. It also says whether max_iter stopped it."""
        if not among(self.loss, *self.LOSSES):
            raise _sklearn.parameter_error(
                f"The 'loss' parameter of {type(self).__name__} must be a str among "
                f"{set(self.LOSSES)}. Got {self.loss!r} instead.")
        bias = float(self.intercept_scaling) if self.fit_intercept else 0
        tolerance = float(np.clip(self.tol * GAP_FOR_TOL, *TOLERANCES))
        with familiar_errors():
            model, result = self._train(canonical(x), y, weights, {
                **job, **step_limit(self), "solver": "linear", "scale": "none", "c": cost(self.C),
                "linear": {"loss": self.LOSSES[self.loss], "bias": bias}, "tolerance": tolerance})
        self.coef_: Rows = model.vectors(x.shape[1], sparse=False)
        self.intercept_: Any = 0.0 - model.rho() if self.fit_intercept else 0.0
        self.n_iter_ = int(iterations_of(result, model.functions).max())
        return model, result["gap"] > tolerance

    def _values(self, X: Rows) -> Array:
        self._check_fitted()
        x = _sklearn.validate_data(self, X, reset=False)
        values: Array = safe_sparse_dot(x, self.coef_.T, dense_output=True) + self.intercept_
        return values

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearSVC(ClassifierMixin, Linear):  # type: ignore[misc]
    """Linear support vector classification.

    The parameters and attributes are those of `sklearn.svm.LinearSVC`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    LOSSES = {"hinge": "hinge", "squared_hinge": "squared_hinge"}

    def __init__(self, penalty: str = "l2", loss: str = "squared_hinge", *,
                 dual: bool | str = "auto", tol: float = 1e-4, C: float = 1.0,
                 multi_class: str = "ovr", fit_intercept: bool = True,
                 intercept_scaling: float = 1, class_weight: ClassWeight = None,
                 verbose: bool | int = 0, random_state: Any = None, max_iter: int = 1000,
                 pool: str | None = None) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.pool = pool

    def _fit(self, X: Rows, y: Any, sample_weight: Any) -> bool:
        x, y = _sklearn.validate_data(self, X, y)
        weights = self._weights(sample_weight, x.shape[0])
        classes, _, codes, job = number_classes(self, y, weights)
        model, stopped_early = self._fit_weights(x, codes, weights, {**job, "type": "c_svc"})
        self.classes_ = classes[model.labels.astype(int)]
        if len(self.classes_) == 2:  # here scikit-learn's decision values speak for the later class
            self.coef_, self.intercept_ = -self.coef_, 0.0 - self.intercept_
        return stopped_early

    def decision_function(self, X: Rows) -> Array:
        """A value for each row and class. With two classes, only the later one's."""
        values = self._values(X)
        return values.ravel() if values.shape[1] == 1 else values

    def predict(self, X: Rows) -> Array:
        """The class of each row."""
        values = self.decision_function(X)
        labels: Array = self.classes_[(values > 0).astype(int) if values.ndim == 1
                                      else values.argmax(axis=1)]
        return labels

    def sparsify(self: Self) -> Self:
        """Makes coef_ a sparse matrix."""
        self._check_fitted()
        self.coef_ = scipy.sparse.csr_matrix(self.coef_)
        return self

    def densify(self: Self) -> Self:
        """Makes coef_ an array again."""
        self._check_fitted()
        if scipy.sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self


class LinearSVR(RegressorMixin, Linear):  # type: ignore[misc]
    """Linear support vector regression.

    The parameters and attributes are those of `sklearn.svm.LinearSVR`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    LOSSES = {"epsilon_insensitive": "hinge", "squared_epsilon_insensitive": "squared_hinge"}

    def __init__(self, *, epsilon: float = 0.0, tol: float = 1e-4, C: float = 1.0,
                 loss: str = "epsilon_insensitive", fit_intercept: bool = True,
                 intercept_scaling: float = 1.0, dual: bool | str = "auto",
                 verbose: bool | int = 0, random_state: Any = None, max_iter: int = 1000,
                 pool: str | None = None) -> None:
        self.epsilon = epsilon
        self.tol = tol
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.dual = dual
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.pool = pool

    def _fit(self, X: Rows, y: Any, sample_weight: Any) -> bool:
        x, y = _sklearn.validate_data(self, X, y)
        job = {"type": "epsilon_svr", "epsilon": float(self.epsilon), "conventions": "libsvm"}
        _, stopped_early = self._fit_weights(x, finite_targets(y),
                                             self._weights(sample_weight, x.shape[0]), job)
        self.coef_ = self.coef_.ravel()
        return stopped_early

    def predict(self, X: Rows) -> Array:
        """The target of each row."""
        return self._values(X)
