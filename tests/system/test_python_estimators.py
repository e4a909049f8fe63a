"""The Python package's estimators, beside scikit-learn's, here and on a pool."""

import os
import pickle
import signal
import threading

import numpy as np
import pytest
import scipy.sparse
import sklearn.svm
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from conftest import until
from installed_package import ESTIMATORS, svmpool

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
each_estimator = pytest.mark.parametrize("kind", ESTIMATORS)
each_layout = pytest.mark.parametrize("layout", [np.array, scipy.sparse.csr_matrix])


def sample(classes=3, rows=300):
    x, y = make_classification(rows, 8, n_informative=5, n_classes=classes, random_state=0)
    x[abs(x) < 0.4] = 0
    return x + (x != 0) * 0.5, y


def peer_of(estimator):
    parameters = estimator.get_params()
    del parameters["pool"]
    return getattr(sklearn.svm, type(estimator).__name__)(**parameters)


def outputs(estimator, x):
    return getattr(estimator, "decision_function", estimator.predict)(x)


def dense(value):
    return value.toarray() if scipy.sparse.issparse(value) else np.asarray(value)


def fitted_attributes(estimator):
    return {name: getattr(estimator, name) for name in dir(estimator)
            if name.endswith("_") and not name.startswith("_") and hasattr(estimator, name)}


def assert_same(one, other, x):
    ours, theirs = fitted_attributes(one), fitted_attributes(other)
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert isinstance(ours[name], type(theirs[name])), name
        assert np.array_equal(dense(ours[name]), dense(theirs[name])), name
    assert np.array_equal(outputs(one, x), outputs(other, x))


@pytest.fixture
def url(pool, monkeypatch):
    monkeypatch.setenv("SVMPOOL_TOKEN", pool.token)
    return pool.url


@each_estimator
def test_the_parameters_and_defaults_are_scikit_learns(kind):
    theirs = getattr(sklearn.svm, kind.__name__)()
    assert kind().get_params() == {**theirs.get_params(), "pool": None}


@each_estimator
@each_layout
@pytest.mark.parametrize("kernel, classes", [("rbf", 4), ("linear", 2), ("linear", 3), ("poly", 2)])
def test_the_fitted_attributes_are_scikit_learns(kind, layout, kernel, classes):
    pytest.importorskip("sklearn", minversion="1.0")
    x, y = sample(classes)
    x = layout(x)
    ours = kind(kernel=kernel, tol=1e-6).fit(x, y)
    theirs = peer_of(ours).fit(x, y)
    assert outputs(ours, x) == pytest.approx(outputs(theirs, x), abs=2e-3)
    for name, expected in fitted_attributes(theirs).items():
        value = getattr(ours, name)
        assert scipy.sparse.issparse(value) == scipy.sparse.issparse(expected), name
        value, expected = dense(value), dense(expected)
        assert (value.shape, value.dtype) == (expected.shape, expected.dtype), name
        # On sparse rows without classes, scikit-learn's n_support_ counts the vectors' values.
        if name == "n_support_" and len(value) == 1:
            expected = [len(theirs.support_)]
        if name != "n_iter_":
            assert value == pytest.approx(expected, abs=2e-2), name


@pytest.mark.parametrize("parameters", [
    {"class_weight": {0: 5}}, {"class_weight": "balanced"}, {"gamma": "auto"}, {"gamma": 0},
    {"kernel": "poly", "degree": 0}, {"kernel": "poly", "degree": 2, "coef0": 1},
    {"decision_function_shape": "ovo"}, {"C": np.int64(3), "shrinking": np.False_},
    {"kernel": lambda a, b: (a @ b.T + 1) ** 2 / 50}])
def test_a_parameter_means_what_it_does_in_scikit_learn(parameters):
    pytest.importorskip("sklearn", minversion="1.2")
    x, y = sample()
    x, y = x[(y > 0) | (x[:, 0] > 0)], y[(y > 0) | (x[:, 0] > 0)]
    ours = svmpool.SVC(**{"tol": 1e-6, "gamma": 0.1, **parameters})
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    expected = peer_of(ours).fit(x, y, weights).decision_function(x)
    assert ours.fit(x, y, weights).decision_function(x) == pytest.approx(expected, abs=2e-3)


def test_probabilities_are_near_scikit_learns():
    x, y = sample()
    ours = svmpool.SVC(probability=True, random_state=0).fit(x, y)
    theirs = peer_of(ours).fit(x, y)
    assert abs(ours.predict_proba(x) - theirs.predict_proba(x)).mean() < 0.03
    assert ours.probA_ == pytest.approx(theirs.probA_, rel=0.3)


def test_nu_svc_honours_class_weights_that_nu_alone_would_not_allow():
    x, y = sample(2)
    plain, weighted = svmpool.NuSVC().fit(x, y), svmpool.NuSVC(class_weight={0: 20}).fit(x, y)
    assert (weighted.predict(x) == 0).sum() > (plain.predict(x) == 0).sum()
    nearly_plain = svmpool.NuSVC(class_weight={0: 1.0001}).fit(x, y)
    assert nearly_plain.decision_function(x) == pytest.approx(plain.decision_function(x), abs=0.01)


def test_a_nu_that_leaves_no_margin_is_raised_with_a_warning():
    x, y = sample(2)
    with pytest.warns(ConvergenceWarning, match="trained at nu"):
        fitted = svmpool.NuSVC(nu=0.05, kernel="linear").fit(x, y)
    assert fitted.score(x, y) > svmpool.SVC(kernel="linear").fit(x, y).score(x, y) - 0.03
    with pytest.raises(ValueError, match="no margin"):
        svmpool.NuSVC().fit([[1], [1], [2], [2]], [0, 1, 0, 1])


def test_a_class_without_weight_is_absent():
    x, y = sample()
    names = np.array(["a", "b", "c"])[y]
    without = svmpool.SVC(gamma=0.1).fit(x[y != 0], names[y != 0])
    for fitted in (svmpool.SVC(gamma=0.1).fit(x, names, y != 0),
                   svmpool.SVC(gamma=0.1, class_weight={"a": 0}).fit(x, names)):
        assert list(fitted.classes_) == ["b", "c"]
        assert fitted.decision_function(x) == pytest.approx(without.decision_function(x), abs=5e-3)
        assert np.array_equal(fitted.support_vectors_, x[fitted.support_])


def test_one_class_flags_about_nu_of_its_rows_and_in_an_exact_fit_at_most_nu():
    x = np.random.default_rng(0).normal(size=(600, 12))
    assert (svmpool.OneClassSVM(nu=0.1).fit_predict(x) < 0).mean() == pytest.approx(0.1, abs=0.03)
    exact = svmpool.OneClassSVM(nu=0.3).fit(x[:200])
    at_bound = exact.support_[exact.dual_coef_[0] == 1]
    assert set() < set(np.flatnonzero(exact.predict(x[:200]) < 0)) <= set(at_bound)


def test_seventy_classes():
    x, y = np.arange(140.0).reshape(-1, 1), np.arange(140) // 2
    fitted = svmpool.SVC(kernel="linear").fit(x, y)
    assert np.array_equal(fitted.predict(x), y)
    assert np.array_equal(fitted.decision_function(x).argmax(axis=1), y)
    assert len(fitted.n_iter_) == len(fitted.coef_) == 70 * 69 // 2


def test_any_layout_of_the_same_numbers_gives_the_same_model():
    x, y = sample()
    x = x.astype(np.float32).astype(float)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)
    halves = scipy.sparse.csr_matrix(x / 2)
    repeated = scipy.sparse.csr_matrix(
        (halves.data.repeat(2), halves.indices.repeat(2), 2 * halves.indptr), x.shape)
    wide = scipy.sparse.csr_matrix(x)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    expected = svmpool.SVC(tol=1e-6).fit(x, y).decision_function(x)
    for rows in (x.astype(np.float32), np.asfortranarray(x), x.astype(">f8"), x.tolist(), unaligned,
                 x.repeat(2, axis=1)[:, ::2], scipy.sparse.coo_matrix(x), repeated, wide,
                 scipy.sparse.csr_matrix(x, dtype=np.float32)):
        fitted = svmpool.SVC(tol=1e-6).fit(rows, y)
        assert fitted.decision_function(rows) == pytest.approx(expected, abs=1e-4)
        assert np.array_equal(dense(fitted.support_vectors_), x[fitted.support_])
    assert repeated.nnz == 2 * halves.nnz


def test_a_search_over_a_pipeline_on_a_dataframe_pickles():
    pandas = pytest.importorskip("pandas")
    x, y = sample()
    x, y = pandas.DataFrame(x, columns=list("abcdefgh")), pandas.Series(y).map("class {}".format)
    ours, theirs = (GridSearchCV(make_pipeline(StandardScaler(), kind()), {"svc__C": [0.01, 10]},
                                 cv=3).fit(x, y) for kind in (svmpool.SVC, sklearn.svm.SVC))
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=0.01)
    assert np.array_equal(pickle.loads(pickle.dumps(ours)).predict(x), ours.predict(x))


@each_estimator
@each_layout
def test_a_pickle_is_the_same_estimator(kind, layout):
    x, y = sample()
    fitted = kind(kernel="linear").fit(layout(x), y)
    assert_same(pickle.loads(pickle.dumps(fitted)), fitted, x)


def spoilt(array, value):
    array = array.astype(float)
    array.flat[-1] = value
    return array


X, Y = sample(2, 40)
BAD_CALLS = {
    "nan": lambda svm: svm.SVC().fit(spoilt(X, np.nan), Y),
    "sparse infinity": lambda svm: svm.SVR().fit(scipy.sparse.csr_matrix(spoilt(X, np.inf)), Y),
    "nan target": lambda svm: svm.SVR().fit(X, spoilt(Y, np.nan)),
    "nan to predict": lambda svm: svm.SVC().fit(X, Y).predict(spoilt(X, np.nan)),
    "fractional classes": lambda svm: svm.SVC().fit(X, X[:, 0]),
    "no labels": lambda svm: svm.SVC().fit(X, None),
    "one class": lambda svm: svm.SVC().fit(X, 0 * Y),
    "no rows": lambda svm: svm.OneClassSVM().fit(X[:0]),
    "text": lambda svm: svm.SVC().fit([["a"], ["b"]], [0, 1]),
    "short weights": lambda svm: svm.SVR().fit(X, Y, [1, 2]),
    "narrow rows": lambda svm: svm.SVR().fit(X, Y).predict(X[:, 1:]),
    "infeasible nu": lambda svm: svm.NuSVC(nu=0.9).fit(X, np.arange(40) < 5),
    "negative c": lambda svm: svm.SVC(C=-1).fit(X, Y),
    "unknown kernel": lambda svm: svm.SVC(kernel="rfb").fit(X, Y),
    "unknown gamma": lambda svm: svm.SVR(gamma="big").fit(X, Y),
    "unknown class": lambda svm: svm.SVC(class_weight={7: 2}).fit(X, Y),
    "oblong kernel": lambda svm: svm.SVC(kernel="precomputed").fit(X, Y),
    "not fitted": lambda svm: svm.OneClassSVM().decision_function(X),
    "unfitted attribute": lambda svm: svm.SVC().support_,
}


@pytest.mark.parametrize("name", BAD_CALLS)
def test_bad_input_gets_scikit_learns_exception(name):
    with pytest.raises(Exception) as theirs:
        BAD_CALLS[name](sklearn.svm)
    with pytest.raises(theirs.type):
        BAD_CALLS[name](svmpool)


def test_a_sparse_matrix_that_points_outside_itself_is_refused():
    for part, value in ("indices", 99), ("indices", -1), ("indptr", 10**6):
        x = scipy.sparse.csr_matrix(X)
        getattr(x, part)[-1] = value
        with pytest.raises(ValueError):
            svmpool.SVC().fit(x, Y)


def test_a_failed_fit_leaves_the_estimator_as_it_was():
    fitted = svmpool.NuSVC().fit(X, Y)
    with pytest.raises(svmpool.InputError) as refusal:
        fitted.fit(X[:, :3], np.arange(40) < 5)
    assert pickle.loads(pickle.dumps(refusal.value)).code == "infeasible_nu"
    assert_same(fitted, svmpool.NuSVC().fit(X, Y), X)


def interrupt_when(condition):
    def watch():
        until(condition)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch).start()


def endless():
    """Noise at a large C, which takes many minutes."""
    random = np.random.default_rng(0)
    return svmpool.SVC(C=1e6), random.normal(size=(30000, 4)), random.integers(0, 2, 30000)


def test_other_threads_run_during_a_fit_and_ctrl_c_stops_it(capsys):
    estimator, x, y = endless()
    threads = threading.active_count()
    interrupt_when(lambda: "training" in capsys.readouterr().err)
    with pytest.raises(KeyboardInterrupt):
        estimator.set_params(verbose=True).fit(x, y)
    assert not hasattr(estimator, "classes_")
    until(lambda: threading.active_count() == threads)


def test_ctrl_c_cancels_the_job_on_a_pool(pool, url):
    estimator, x, y = endless()
    interrupt_when(lambda: pool.get("/v1/jobs", state="running")["items"])
    with pytest.raises(KeyboardInterrupt):
        estimator.set_params(pool=url).fit(x, y)
    assert pool.get("/v1/jobs", page_size=1)["items"][0]["state"] == "cancelled"


@each_estimator
@each_layout
def test_a_pool_gives_the_same_estimator(pool, url, kind, layout):
    x, y = sample()
    x[:, -1] = 0
    x, weights = layout(x), np.arange(len(y)) % 3
    local = kind(kernel="poly").fit(x, y, weights)
    remote = clone(local).set_params(pool=url).fit(x, y, weights)
    job = pool.get("/v1/jobs", page_size=1)["items"][0]
    assert job["spec"]["name"] == kind.__name__
    pool.delete(f"/v1/models/{job['model']}")
    assert_same(remote, local, x)


@pytest.mark.parametrize("estimator", [
    svmpool.SVC(probability=True, random_state=1, class_weight="balanced"),
    svmpool.NuSVC(class_weight={"a": 3}), svmpool.SVC(kernel=lambda a, b: a @ b.T)])
def test_a_pool_takes_every_kind_of_parameter(url, estimator):
    x, y = sample()
    x, y = x.astype(np.float32), np.array(["c", "a", "b"])[y]
    assert_same(clone(estimator).set_params(pool=url).fit(x, y), clone(estimator).fit(x, y), x)


def test_a_pool_stops_at_max_iter_and_refuses_alike(url):
    with pytest.warns(ConvergenceWarning):
        assert list(svmpool.SVC(max_iter=3, pool=url).fit(X, Y).n_iter_) == [3]
    with pytest.raises(ValueError, match="nu is infeasible"):
        svmpool.NuSVC(nu=0.9, pool=url).fit(X, np.arange(40) < 5)
    with pytest.raises(ValueError, match="contains NaN"):
        svmpool.SVC(pool=url).fit(spoilt(X, np.nan), Y)


def test_fits_of_the_same_rows_share_one_dataset(pool, url):
    for c in 1, 2:
        svmpool.SVC(C=c, pool=url).fit(X, Y)
    newest, before = pool.get("/v1/jobs", page_size=2)["items"]
    assert newest["spec"]["dataset"] == before["spec"]["dataset"]
