"""A pytest plug-in that runs scikit-learn's own tests with svmpool's estimators in place of its."""

import pytest
import sklearn.svm

from installed_package import ESTIMATORS

PRIVATE_INTERNALS = {
    "test_tweak_params": "assigns to the private _dual_coef_",
    "test_svc_raises_error_internal_representation": "writes to the private _n_support",
}

for estimator in ESTIMATORS:
    setattr(sklearn.svm, estimator.__name__, estimator)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.name in PRIVATE_INTERNALS:
            item.add_marker(pytest.mark.xfail(reason=PRIVATE_INTERNALS[item.name], strict=True))
