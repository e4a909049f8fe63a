"""What every estimator shares: a fit that is whole or undone, here or on a pool."""

from __future__ import annotations

import warnings
from contextlib import contextmanager
from typing import Any, Iterator, TypeVar

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from . import _model, _parameters
from ._model import Model
from ._progress import ProgressBar
from ._types import Array, Document, Rows
from .client import Client
from .errors import Error

Self = TypeVar("Self", bound="Estimator")

# Programs match scikit-learn's words for these errors.
FAMILIAR_WORDS = {
    "infeasible_nu": "specified nu is infeasible",
    "overflow": "The dual coefficients or intercepts are not finite",
    "degenerate_nu": "The dual coefficients or intercepts are not finite",
}


def canonical(x: Rows) -> Rows:
    """Gives a CSR matrix ascending, distinct columns, and leaves the caller's as it is."""
    if scipy.sparse.issparse(x):
        x.check_format(full_check=False)
        if not x.has_canonical_format:
            x = x.copy()
            x.sum_duplicates()
    return x


@contextmanager
def familiar_errors() -> Iterator[None]:
    try:
        yield
    except Error as error:
        code = "overflow" if 'for gamma "scale"' in error.detail else error.code
        if code in FAMILIAR_WORDS:
            detail = f"{FAMILIAR_WORDS[code]}: {error.detail}"
            raise type(error)({**error.problem, "detail": detail}) from None
        raise


def iterations_of(result: Document, functions: int) -> Array:
    """With very many classes, a result has only their sum, which is then shared out evenly."""
    counts = [machine["iterations"] for machine in result.get("machines", ())]
    return np.array(counts or [result["iterations"] // functions] * functions, np.int32)


class Estimator(BaseEstimator):  # type: ignore[misc]
    max_iter: int
    verbose: bool | int
    pool: str | None

    def _fit(self, X: Rows, y: Any, sample_weight: Any) -> bool:
        """Sets the fitted attributes, and returns whether max_iter stopped it."""
        raise NotImplementedError

    def _refuse_weights(self, reason: str) -> None:
        raise ValueError(f"Invalid input - {reason}.")

    def fit(self: Self, X: Rows, y: Any, sample_weight: Any = None) -> Self:
        """Trains on the rows X. If that fails or is interrupted, the estimator stays as it was."""
        before = dict(vars(self))
        try:
            _parameters.check(self)
            stopped_early = self._fit(X, y, sample_weight)
        except BaseException:
            self.__dict__ = before
            raise
        if stopped_early:
            warnings.warn(f"Solver terminated early (max_iter={self.max_iter}).  Consider "
                          "pre-processing your data with StandardScaler or MinMaxScaler.",
                          ConvergenceWarning, 2)
        return self

    def _weights(self, sample_weight: Any, count: int) -> Array | None:
        """A row with a negative or vanishing weight is absent."""
        if sample_weight is None:
            return None
        weights: Array = np.asarray(sample_weight, float)
        if weights.shape != (count,):
            raise ValueError(f"sample_weight and X have incompatible shapes: {weights.shape} for "
                             f"{count} samples")
        if not np.isfinite(weights).all():
            raise ValueError("Input sample_weight contains NaN or infinity.")
        weights = np.where(weights > _parameters.TINY, weights, 0)
        if not weights.any():
            self._refuse_weights("all samples have zero or negative weights")
        return weights

    def _train(self, x: Rows, y: Array | None, weights: Array | None,
               job: Document) -> tuple[Model, Document]:
        if self.pool is None:
            with ProgressBar(bool(self.verbose)) as bar:
                trained = _model.train(x, y, weights, job, bar.show if bar.visible else None)
                bar.say("succeeded")
                return trained
        client = Client(self.pool, quiet=True)
        dataset = client.upload(x, y, sample_weight=weights, reuse=True)
        done = client.train(dataset, progress=bool(self.verbose), name=type(self).__name__, **job)
        return Model.from_bytes(client.export(done, "svmpool")), done["result"]

    def __sklearn_is_fitted__(self) -> bool:
        return "n_iter_" in vars(self)

    def _check_fitted(self) -> None:
        """The exception is an AttributeError too, which suits the properties."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call "
                                 "'fit' with appropriate arguments before using this estimator.")
