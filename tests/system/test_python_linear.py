"""LinearSVC and LinearSVR, against scikit-learn's."""

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from pytest import approx
from sklearn.datasets import load_diabetes, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale

from installed_package import LINEAR_ESTIMATORS, svmpool

WINE, DIABETES = load_wine(return_X_y=True), load_diabetes(return_X_y=True)
NAMES = np.array(["c", "a", "b"])[WINE[1]]


@pytest.mark.parametrize("kind, y, settings", [
    (svmpool.LinearSVC, NAMES, {"class_weight": {"a": 4}}),
    (svmpool.LinearSVC, NAMES == "a", {"loss": "hinge", "intercept_scaling": 3}),
    (svmpool.LinearSVC, NAMES == "b", {"fit_intercept": False, "C": 0.1}),
    (svmpool.LinearSVR, DIABETES[1], {}),
    (svmpool.LinearSVR, DIABETES[1], {"loss": "squared_epsilon_insensitive", "epsilon": 20})])
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix])
def test_they_find_scikit_learns_weights(kind, y, settings, form):
    x = form(scale((WINE if kind is svmpool.LinearSVC else DIABETES)[0]))
    weights = 1 + np.arange(len(y)) % 3
    ours = kind(tol=1e-8, **settings).fit(x, y, weights)
    theirs = getattr(sklearn.svm, kind.__name__)(tol=1e-9, max_iter=10**6, dual=True, **settings)
    theirs.fit(x, y, weights)
    assert ours.coef_ == approx(theirs.coef_, abs=1e-3 * abs(theirs.coef_).max())
    assert ours.intercept_ == approx(theirs.intercept_, rel=1e-3, abs=1e-3)
    assert ours.score(x, y) == approx(theirs.score(x, y), abs=1e-3)


@pytest.mark.parametrize("kind", LINEAR_ESTIMATORS)
def test_a_pool_gives_the_same_weights(pool, kind, monkeypatch):
    monkeypatch.setenv("SVMPOOL_TOKEN", pool.token)
    assert kind(pool=pool.url).fit(*WINE).coef_ == approx(kind().fit(*WINE).coef_)


def test_it_says_what_it_cannot_do():
    with pytest.warns(ConvergenceWarning):
        svmpool.LinearSVC(max_iter=1).fit(*WINE)
    for settings in {"penalty": "l1"}, {"multi_class": "crammer_singer"}, {"loss": "log"}:
        with pytest.raises(ValueError, match=next(iter(settings))):
            svmpool.LinearSVC(**settings).fit(*WINE)
