"""SVR and NuSVR."""

from __future__ import annotations

from typing import Any

from sklearn.base import RegressorMixin

from ._kernel_estimator import Kernel, WithoutClasses
from ._model import Model
from ._parameters import cost
from ._targets import finite_targets
from ._types import Array, Document, Rows


class Regressor(RegressorMixin, WithoutClasses):  # type: ignore[misc]
    def _targets(self, y: Any, weights: Array | None) -> tuple[Array, Document]:
        return finite_targets(y), {}

    def predict(self, X: Rows) -> Array:
        """The target of each row."""
        return self._apply(Model.predictions, X)


class SVR(Regressor):
    """Epsilon-support vector regression.

    The parameters and attributes are those of `sklearn.svm.SVR`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    def __init__(self, *, kernel: Kernel = "rbf", degree: int = 3, gamma: float | str = "scale",
                 coef0: float = 0.0, tol: float = 1e-3, C: float = 1.0, epsilon: float = 0.1,
                 shrinking: bool = True, cache_size: float = 200, verbose: bool | int = False,
                 max_iter: int = -1, pool: str | None = None) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.pool = pool

    def _formulation(self) -> Document:
        return {"type": "epsilon_svr", "c": cost(self.C), "epsilon": float(self.epsilon)}


class NuSVR(Regressor):
    """Nu-support vector regression.

    The parameters and attributes are those of `sklearn.svm.NuSVR`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    def __init__(self, *, nu: float = 0.5, C: float = 1.0, kernel: Kernel = "rbf", degree: int = 3,
                 gamma: float | str = "scale", coef0: float = 0.0, shrinking: bool = True,
                 tol: float = 1e-3, cache_size: float = 200, verbose: bool | int = False,
                 max_iter: int = -1, pool: str | None = None) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.pool = pool

    def _formulation(self) -> Document:
        return {"type": "nu_svr", "c": cost(self.C), "nu": float(self.nu)}
