"""Turns scikit-learn's labels and targets into a job's numbers."""

from __future__ import annotations

from typing import Any, Union

import numpy as np
from sklearn.utils import assert_all_finite, column_or_1d, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from ._sklearn import is_list_of_classes
from ._types import Array, Document

ClassWeight = Union[dict[Any, float], str, None]


def number_classes(estimator: Any, y: Any,
                   weights: Array | None) -> tuple[Array, Array, Array, Document]:
    """The classes, their weights, each row's class by its number, and the job's parameters."""
    if not is_list_of_classes(y):
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("The number of classes has to be greater than one; got 1 class")

    job: Document = {}
    class_weight = np.ones(len(classes))
    if estimator.class_weight is not None:
        class_weight = compute_class_weight(estimator.class_weight, classes=classes, y=y)
        if not np.isfinite(class_weight).all():
            raise ValueError("Input class_weight contains NaN or infinity.")
        job["class_weight"] = dict(enumerate(class_weight.tolist()))
    present = np.flatnonzero(np.bincount(codes, weights) * class_weight)
    if len(present) < 2:
        estimator._refuse_weights("all samples with positive weights belong to the same class")
    if len(present) == 2:
        job["positive"] = int(present[0])  # which keeps the classes in their order
    return classes, class_weight, codes.astype(float), job


def finite_targets(y: Any) -> Array:
    targets: Array = column_or_1d(y, warn=True).astype(float, copy=False)
    assert_all_finite(targets)
    return targets
