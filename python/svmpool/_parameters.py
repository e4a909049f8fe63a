"""Checks scikit-learn's parameters, and turns them into a job's."""

from __future__ import annotations

from math import inf
from numbers import Integral, Real
from typing import Any, Callable

import numpy as np

from ._sklearn import DEFAULT_PROBABILITY, parameter_error
from ._types import Document

KERNELS = ("linear", "poly", "rbf", "sigmoid", "precomputed")
# A job takes only finite numbers above 0. In float64, these act as 0 and infinity do.
TINY, HUGE = 1e-300, 1e30


def real(value: Any) -> bool:
    return isinstance(value, (float, int, Real))


def whole(value: Any) -> bool:
    return isinstance(value, (int, Integral))


def flag(value: Any) -> bool:
    return isinstance(value, (bool, np.bool_)) or (whole(value) and value in (0, 1))


def among(value: Any, *words: object) -> bool:
    return isinstance(value, str) and value in words


RULES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "C": ("a float in the range (0, inf]", lambda v: real(v) and v > 0),
    "nu": ("a float in the range (0, 1]", lambda v: real(v) and 0 < v <= 1),
    "epsilon": ("a float in the range [0, inf)", lambda v: real(v) and 0 <= v < inf),
    "kernel": (f"a str among {KERNELS} or a callable", lambda v: among(v, *KERNELS) or callable(v)),
    "degree": ("an int in the range [0, inf)", lambda v: whole(v) and v >= 0),
    "gamma": ("a str among {'scale', 'auto'} or a float in the range [0, inf)",
              lambda v: among(v, "scale", "auto") or (real(v) and 0 <= v < inf)),
    "coef0": ("a finite float", lambda v: real(v) and -inf < v < inf),
    "tol": ("a float in the range (0, inf)", lambda v: real(v) and 0 < v < inf),
    "shrinking": ("a bool", flag),
    "probability": ("a bool", lambda v: flag(v) or among(v, DEFAULT_PROBABILITY)),
    "cache_size": ("a float in the range (0, inf)", lambda v: real(v) and 0 < v < inf),
    "class_weight": ("'balanced', a dict or None",
                     lambda v: v is None or isinstance(v, dict) or among(v, "balanced")),
    "verbose": ("a bool or an int from 0", lambda v: flag(v) or (whole(v) and v > 0)),
    "max_iter": ("an int in the range [-1, inf)", lambda v: whole(v) and v >= -1),
    "decision_function_shape": ("a str among {'ovr', 'ovo'}", lambda v: among(v, "ovr", "ovo")),
    "break_ties": ("a bool", flag),
    "random_state": ("an int in the range [0, 4294967295], a RandomState or None",
                     lambda v: v is None or isinstance(v, np.random.RandomState)
                     or (whole(v) and 0 <= v < 2**32)),
    "penalty": ("'l2': svmpool has no other penalty", lambda v: among(v, "l2")),
    "multi_class": ("'ovr': svmpool sets each class against the rest", lambda v: among(v, "ovr")),
    "dual": ("a bool or 'auto'", lambda v: flag(v) or among(v, "auto")),
    "fit_intercept": ("a bool", flag),
    "intercept_scaling": ("a float in the range (0, inf)", lambda v: real(v) and 0 < v < inf),
    "pool": ("a server's URL or None", lambda v: v is None or isinstance(v, str)),
}


def check(estimator: Any) -> None:
    for name, value in vars(estimator).items():
        if name in RULES and not RULES[name][1](value):
            raise parameter_error(f"The {name!r} parameter of {type(estimator).__name__} "
                                  f"must be {RULES[name][0]}. Got {value!r} instead.")


def cost(c: float) -> float:
    return min(float(c), HUGE)


def kernel_of(estimator: Any) -> Document:
    """A job refuses the parameters that its kernel does not take."""
    kernel = "precomputed" if callable(estimator.kernel) else estimator.kernel
    if kernel == "poly" and estimator.degree == 0:
        return {"kernel": "rbf", "gamma": TINY}  # which is 1 everywhere too
    job: Document = {"kernel": kernel}
    if kernel in ("rbf", "poly", "sigmoid"):
        gamma = estimator.gamma
        job["gamma"] = gamma if isinstance(gamma, str) else max(float(gamma), TINY)
    if kernel in ("poly", "sigmoid"):
        job["coef0"] = float(estimator.coef0)
    if kernel == "poly":
        job["degree"] = int(estimator.degree)
    if kernel != "precomputed":
        job["scale"] = "none"
    return job


def step_limit(estimator: Any) -> Document:
    limit = int(estimator.max_iter)
    return {"max_iterations": min(max(limit, 1), 2**53 - 1)} if limit >= 0 else {}


def shared_by_kernels(estimator: Any) -> Document:
    return {**kernel_of(estimator), **step_limit(estimator), "tolerance": float(estimator.tol),
            "shrinking": bool(estimator.shrinking)}
