"""What differs between scikit-learn's versions. The estimators follow the installed one."""

from __future__ import annotations

import re
from types import MethodType
from typing import Any, Callable, TypeVar, cast

import numpy as np
import sklearn.utils.metaestimators
import sklearn.utils.validation

Method = TypeVar("Method", bound=Callable[..., Any])

VERSION = tuple(int(number) for number in re.findall(r"\d+", sklearn.__version__)[:3])

PROBABILITY_IS_DEPRECATED = VERSION >= (1, 9)
DEFAULT_PROBABILITY: bool | str = "deprecated" if PROBABILITY_IS_DEPRECATED else False
EVERY_SVM_HAS_CLASS_WEIGHT = VERSION < (1, 4)
SMALL_CELLS = 100_000


def parameter_error(message: str) -> Exception:
    if VERSION < (1, 2, 1):
        return ValueError(message)
    from sklearn.utils._param_validation import InvalidParameterError
    return cast(Exception, InvalidParameterError(message))


def is_small_and_sound(x: Any) -> bool:
    """On such rows, scikit-learn's checks would change nothing, and take as long as the work."""
    return bool(type(x) is np.ndarray and x.ndim == 2 and x.dtype == float
                and 0 < x.size < SMALL_CELLS and np.isfinite(x).all())


def is_list_of_classes(y: Any) -> bool:
    return type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuU"


def validate_data(estimator: Any, *data: Any, reset: bool = True) -> Any:
    """Takes X and y to train on, or with reset=False, X to predict."""
    x = data[0]
    if is_small_and_sound(x) and not hasattr(estimator, "feature_names_in_"):
        if not reset and x.shape[1] == estimator.n_features_in_:
            return x
        if reset and is_list_of_classes(data[1]) and len(data[1]) == len(x):
            estimator.n_features_in_ = x.shape[1]
            return data
    options = {"accept_sparse": "csr", "dtype": ["float64", "float32"], "order": "C"}
    if VERSION >= (1, 6):
        return sklearn.utils.validation.validate_data(estimator, *data, reset=reset, **options)
    if VERSION >= (1, 0) or reset:
        return estimator._validate_data(*data, reset=reset, **options)
    x = sklearn.utils.check_array(x, **options)
    estimator._check_n_features(x, reset=False)
    return x


def available_if(check: Callable[[Any], bool]) -> Callable[[Method], Method]:
    """The method is there unless `check` raises an AttributeError."""
    def decorate(method: Method) -> Method:
        if VERSION >= (1, 0):
            return cast(Method, sklearn.utils.metaestimators.available_if(check)(method))
        return cast(Method, property(lambda self: check(self) and MethodType(method, self)))

    return decorate
