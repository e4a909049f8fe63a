"""SVC and NuSVC."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import check_random_state

from ._kernel_estimator import Kernel, KernelEstimator
from ._model import Model
from ._parameters import cost
from ._sklearn import DEFAULT_PROBABILITY, PROBABILITY_IS_DEPRECATED, available_if
from ._targets import ClassWeight, number_classes
from ._types import Array, Document, Rows
from .errors import JobError

# How far nu is raised towards the largest feasible, in one attempt after another.
SHARES_OF_ROOM = (0, 0.25, 0.5, 0.9)


def one_versus_rest(values: Array, classes: int) -> Array:
    """Each class's votes, plus its summed decision values, squeezed so as only to break ties."""
    votes, sums = np.zeros((2, len(values), classes))
    ends = np.cumsum(range(classes - 1, 1, -1))
    for first, against_later in enumerate(np.split(values, ends, axis=1)):
        won = against_later >= 0
        votes[:, first] += won.sum(axis=1)
        votes[:, first + 1:] += ~won
        sums[:, first] += against_later.sum(axis=1)
        sums[:, first + 1:] -= against_later
    scores: Array = votes + sums / (3 * (abs(sums) + 1))
    return scores


def warn_of_deprecation(what: str) -> None:
    if PROBABILITY_IS_DEPRECATED:
        warnings.warn(f"{what} was deprecated in scikit-learn 1.9, which recommends "
                      "CalibratedClassifierCV(estimator, ensemble=False).", FutureWarning, 3)


class Classifier(ClassifierMixin, KernelEstimator):  # type: ignore[misc]
    probability: bool | str
    class_weight: ClassWeight
    decision_function_shape: str
    break_ties: bool
    random_state: Any

    def _wants_probabilities(self) -> bool:
        return self.probability != DEFAULT_PROBABILITY and bool(self.probability)

    def _targets(self, y: Any, weights: Array | None) -> tuple[Array, Document]:
        self.classes_, self.class_weight_, codes, job = number_classes(self, y, weights)
        if self.probability != DEFAULT_PROBABILITY:
            warn_of_deprecation("The `probability` parameter")
        if self._wants_probabilities():
            job.update(probability=True, split="random",
                       seed=check_random_state(self.random_state).randint(2**31))
        return codes, job

    def _describe(self, iterations: Array) -> None:
        super()._describe(iterations)
        present = self._model.labels.astype(int)
        self.classes_, self.class_weight_ = self.classes_[present], self.class_weight_[present]
        self.n_support_ = np.diff(self._model.class_start()).astype(np.int32)
        self.n_iter_ = iterations
        if len(present) == 2:  # here scikit-learn's decision values speak for the later class
            self.dual_coef_, self.intercept_ = -self.dual_coef_, -self.intercept_

    def _coefficients_by_function(self) -> Rows:
        classes = len(self.classes_)
        slots = scipy.sparse.coo_matrix(self.dual_coef_)
        own = np.repeat(np.arange(classes), self.n_support_)[slots.col]
        other = slots.row + (slots.row >= own)
        function = np.zeros((classes, classes), int)
        function[np.triu_indices(classes, 1)] = range(self._model.functions)
        function += function.T
        return scipy.sparse.csr_matrix((slots.data, (function[own, other], slots.col)),
                                       (self._model.functions, len(self.support_)))

    def decision_function(self, X: Rows) -> Array:
        """With two classes, a value for each row, above 0 for the later class. With more, a score
        for each class, or under decision_function_shape="ovo" a value for each pair."""
        values = self._apply(Model.decision_values, X)
        if len(self.classes_) == 2:
            return -values.ravel()
        if self.decision_function_shape == "ovr":
            return one_versus_rest(values, len(self.classes_))
        return values

    def predict(self, X: Rows) -> Array:
        """The class that wins the vote of the pairs."""
        model = self._fitted_model()
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self.break_ties and len(self.classes_) > 2:
            places = self.decision_function(X).argmax(axis=1)
        else:
            places = model.labels.searchsorted(self._apply(Model.predictions, X))
        classes: Array = self.classes_.take(places)
        return classes

    def _offers_probabilities(self) -> bool:
        if not self._wants_probabilities():
            raise AttributeError("predict_proba is not available when probability=False")
        return True

    @available_if(_offers_probabilities)
    def predict_proba(self, X: Rows) -> Array:
        """Each row's probability of each class. It needs probability=True."""
        if not self._fitted_model().sigmoids()[0].size:
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False")
        return self._apply(Model.probabilities, X)

    @available_if(_offers_probabilities)
    def predict_log_proba(self, X: Rows) -> Array:
        """The logarithm of predict_proba."""
        logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    @property
    def probA_(self) -> Array:
        """The slope of each pair's sigmoid."""
        model = self._fitted_model()
        warn_of_deprecation("Attribute `probA_`")
        return model.sigmoids()[0]

    @property
    def probB_(self) -> Array:
        """The offset of each pair's sigmoid."""
        model = self._fitted_model()
        warn_of_deprecation("Attribute `probB_`")
        return model.sigmoids()[1]


class SVC(Classifier):
    """C-support vector classification.

    The parameters and attributes are those of `sklearn.svm.SVC`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    def __init__(self, *, C: float = 1.0, kernel: Kernel = "rbf", degree: int = 3,
                 gamma: float | str = "scale", coef0: float = 0.0, shrinking: bool = True,
                 probability: bool | str = DEFAULT_PROBABILITY, tol: float = 1e-3,
                 cache_size: float = 200, class_weight: ClassWeight = None,
                 verbose: bool | int = False, max_iter: int = -1,
                 decision_function_shape: str = "ovr", break_ties: bool = False,
                 random_state: Any = None, pool: str | None = None) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.pool = pool

    def _formulation(self) -> Document:
        return {"type": "c_svc", "c": cost(self.C)}


class NuSVC(Classifier):
    """Nu-support vector classification.

    The parameters and attributes are those of `sklearn.svm.NuSVC`. With `pool`, the URL of an
    svmpool server, `fit` trains there.
    """

    def __init__(self, *, nu: float = 0.5, kernel: Kernel = "rbf", degree: int = 3,
                 gamma: float | str = "scale", coef0: float = 0.0, shrinking: bool = True,
                 probability: bool | str = DEFAULT_PROBABILITY, tol: float = 1e-3,
                 cache_size: float = 200, class_weight: ClassWeight = None,
                 verbose: bool | int = False, max_iter: int = -1,
                 decision_function_shape: str = "ovr", break_ties: bool = False,
                 random_state: Any = None, pool: str | None = None) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.pool = pool

    def _formulation(self) -> Document:
        return {"type": "nu_svc", "nu": float(self.nu)}

    def _refuse_weights(self, reason: str) -> None:
        super()._refuse_weights(f"{reason}. So the specified nu is infeasible")

    def _train(self, x: Rows, y: Array | None, weights: Array | None,
               job: Document) -> tuple[Model, Document]:
        """scikit-learn defines class_weight as a factor of C. So nu is first turned into its
        equivalent C, which bounds the coefficients of the unweighted fit."""
        if (self.class_weight_ == 1).all():
            return self._train_to_a_margin(x, y, weights, job)
        plain = {key: job[key]
                 for key in job.keys() - {"class_weight", "positive", "probability", "split"}}
        model, _ = self._train_to_a_margin(x, y, weights, plain)
        largest = abs(model.coefficients()).max(axis=1)
        c = (largest if weights is None else largest / weights[model.support()]).max()
        job = {key: job[key] for key in job.keys() - {"nu"}}
        return super()._train(x, y, weights, {**job, "type": "c_svc", "c": cost(c)})

    def _train_to_a_margin(self, x: Rows, y: Array | None, weights: Array | None,
                           job: Document) -> tuple[Model, Document]:
        """If the classes overlap too much for nu, its solution is zero, and scikit-learn returns
        the rounding errors. Programs count on getting a model, so this finds one at a larger nu."""
        assert y is not None
        mass = np.bincount(y.astype(int), weights)
        lightest, heaviest = mass[mass > 0].min(), mass.max()
        room = 2 * lightest / (lightest + heaviest) - job["nu"]
        for share in SHARES_OF_ROOM:
            nu = job["nu"] + share * room
            try:
                trained = super()._train(x, y, weights, {**job, "nu": nu})
                break
            except JobError as error:
                if error.code != "degenerate_nu" or share == SHARES_OF_ROOM[-1]:
                    raise
        if share:
            warnings.warn(f"At nu={job['nu']:g} the classes overlap so much that no margin is "
                          f"left. The model was trained at nu={nu:.3g}.", ConvergenceWarning, 5)
        return trained
