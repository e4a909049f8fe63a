"""What the five kernel estimators share: checking rows, fitting, and the fitted attributes."""

from __future__ import annotations

import warnings
from typing import Any, Callable, Union

import numpy as np
import scipy.sparse
from sklearn.utils import check_array, check_consistent_length

from . import _parameters, _sklearn
from ._estimator import Estimator, canonical, familiar_errors, iterations_of
from ._model import Model
from ._types import Array, Document, Rows

Kernel = Union[str, Callable[[Any, Any], Any]]

# So few rows cost no more in float64, in which the solver ends at the optimum itself.
FEW_ROWS = 256


class KernelEstimator(Estimator):
    kernel: Kernel

    def _formulation(self) -> Document:
        """The job's type, and the parameters that belong to it."""
        raise NotImplementedError

    def _targets(self, y: Any, weights: Array | None) -> tuple[Array | None, Document]:
        """The labels as numbers, and the parameters that follow from them."""
        raise NotImplementedError

    def _fit(self, X: Rows, y: Any, sample_weight: Any) -> bool:
        x, y = self._training_rows(X, y)
        weights = self._weights(sample_weight, x.shape[0])
        y, from_labels = self._targets(y, weights)
        if self.kernel == "precomputed" and x.shape[0] != x.shape[1]:
            raise ValueError("Precomputed matrix must be a square matrix. "
                             f"Input is a {x.shape[0]}x{x.shape[1]} matrix.")
        job = {**_parameters.shared_by_kernels(self), **self._formulation(), **from_labels}
        if x.shape[0] <= FEW_ROWS:
            job["precision"] = "float64"
        with familiar_errors():
            self._model, result = self._train(x, y, weights, job)
        self._sparse = scipy.sparse.issparse(x)
        self.shape_fit_ = getattr(X, "shape", x.shape[:1]) if callable(self.kernel) else x.shape
        self._describe(iterations_of(result, self._model.functions))
        return bool(self.fit_status_)

    def _training_rows(self, X: Rows, y: Any) -> tuple[Rows, Any]:
        self._kernel_rows = X if callable(self.kernel) else None
        if callable(self.kernel):
            check_consistent_length(X, y)
            count = X.shape[0] if hasattr(X, "shape") else len(X)
            x = self._kernel_values(X)
            # scikit-learn trains on a single value too, and refuses it only in a prediction.
            if x.shape not in ((count, count), (1, 1)):
                raise ValueError(f"The kernel gave the shape {x.shape} for {count} samples.")
            return np.broadcast_to(x, (count, count)), y
        if self.kernel == "precomputed" and scipy.sparse.issparse(X):
            raise TypeError("Sparse precomputed kernels are not supported.")
        checked = _sklearn.validate_data(self, X, y)
        x, y = (checked, None) if y is None else checked
        return canonical(x), y

    def _kernel_values(self, X: Rows) -> Rows:
        assert callable(self.kernel)
        values = self.kernel(X, self._kernel_rows)
        return check_array(values.toarray() if scipy.sparse.issparse(values) else values,
                           dtype=np.float64, order="C")

    def _describe(self, iterations: Array) -> None:
        """Sets the fitted attributes."""
        model = self._model
        self.support_ = model.support()
        self.n_support_ = np.array([len(self.support_)], np.int32)
        dual_coef = np.ascontiguousarray(model.coefficients().T)
        self.dual_coef_ = scipy.sparse.csr_matrix(dual_coef) if self._sparse else dual_coef
        self.intercept_ = -model.rho()
        self.n_iter_: Any = int(iterations[0])
        self.fit_status_ = int(0 <= self.max_iter <= iterations.max())
        self._gamma = model.gamma

    def _fitted_model(self) -> Model:
        self._check_fitted()
        return self._model

    def _apply(self, method: Callable[[Model, Rows], Array], X: Rows) -> Array:
        """Checks the rows to predict, and gives them to a method of the model."""
        model = self._fitted_model()
        if callable(self.kernel):
            x = self._kernel_values(X)
            if x.shape[1] != self.shape_fit_[0]:
                raise ValueError(f"X.shape[1] = {x.shape[1]} should be equal to "
                                 f"{self.shape_fit_[0]}, the number of samples at training time")
        else:
            x = _sklearn.validate_data(self, X, reset=False)
        if scipy.sparse.issparse(x) and not self._sparse:
            raise ValueError(
                f"cannot use sparse input in {type(self).__name__!r} trained on dense data")
        return method(model, canonical(x))

    @property
    def support_vectors_(self) -> Rows:
        """The rows `support_` of the training set; none for a precomputed kernel."""
        model = self._fitted_model()
        if callable(self.kernel) or self.kernel == "precomputed":
            return np.empty((0, 0))
        return model.vectors(self.shape_fit_[1], self._sparse)

    @property
    def coef_(self) -> Rows:
        """With the linear kernel, each decision function's weights for the features."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        vectors = self.support_vectors_
        coef = self._coefficients_by_function() @ vectors
        (coef.data if self._sparse else coef).flags.writeable = False
        return coef

    def _coefficients_by_function(self) -> Rows:
        return self.dual_coef_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def _more_tags(self) -> Document:
        """The tags before scikit-learn 1.6."""
        return {"pairwise": self.kernel == "precomputed"}


class WithoutClasses(KernelEstimator):
    """A regression or a one-class model."""

    if _sklearn.EVERY_SVM_HAS_CLASS_WEIGHT:
        @property
        def class_weight_(self) -> Array:
            self._fitted_model()
            warnings.warn("Attribute `class_weight_` was deprecated in version 1.2 and will be "
                          "removed in 1.4 of scikit-learn.", FutureWarning, 2)
            return np.empty(0)
