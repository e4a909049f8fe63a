"""Regressions that are fitted to their labels' logarithms."""

import numpy as np
import pytest
from sklearn.svm import SVR, NuSVR

from installed_package import svmpool
from oracle import as_json, make_rows


def prices(count, seed):
    x, y = make_rows("nu_svr", count, seed)
    return x, 1000 * np.exp(2 * y)


X, Y = prices(120, seed=1)
Z, TRUTH = prices(80, seed=2)


@pytest.mark.parametrize("spec, svr", [
    ({"epsilon": 0.2}, SVR(C=3, gamma=0.4, epsilon=0.2, tol=1e-8)),
    ({"type": "nu_svr"}, NuSVR(C=3, gamma=0.4, tol=1e-8))])
def test_it_predicts_and_scores_in_the_labels_unit(pool, spec, svr):
    test = pool.upload(as_json(Z, TRUTH))
    job = pool.train(pool.upload(as_json(X, Y)), target="log", c=3, gamma=0.4, tolerance=1e-8,
                     test_dataset=test["id"], metric="mae", **spec)
    expected = np.exp(svr.fit(X, np.log(Y)).predict(Z))
    answer = pool.predict(job["model"], {"x": Z.tolist()})
    assert answer["predictions"] == pytest.approx(expected, 1e-4)
    assert job["result"]["test"]["score"] == pytest.approx(abs(expected - TRUTH).mean(), 1e-3)
    assert pool.get(f"/v1/models/{job['model']}")["target"] == "log"
    assert "log target" in pool.get(f"/v1/models/{job['model']}/export", 422)["detail"]


@pytest.mark.parametrize("spec, part", [({}, "training"), ({"holdout": 0.2}, "test"),
                                        ({"solver": "linear"}, "training"),
                                        ({"folds": 3, "probability": True}, "cv")])
def test_its_defaults_are_those_of_the_logarithms(pool, spec, part):
    weight = np.arange(len(Y)) % 3
    logged = pool.train(pool.upload(as_json(X, np.where(weight, Y, -1), weight=weight)),
                        target="log", **spec)
    by_hand = pool.train(pool.upload(as_json(X, np.log(Y), weight=weight)), **spec)
    for key in "c", "epsilon", "tolerance":
        assert logged["spec"][key] == pytest.approx(by_hand["spec"][key])
    ours, theirs = (pool.get(f"/v1/models/{job['model']}") for job in (logged, by_hand))
    assert ours.get("laplace_scale", 0) == pytest.approx(theirs.get("laplace_scale", 0), 1e-2)
    assert logged["result"][part]["metrics"]["mape"] == pytest.approx(
        by_hand["result"][part]["metrics"]["mae"], 0.3)


def test_svmpools_own_file_keeps_it(pool):
    model = pool.train(pool.upload(as_json(X, Y)), target="log")["model"]
    file = pool.request("GET", f"/v1/models/{model}/export?format=svmpool", 200).content
    expected = pool.predict(model, {"x": Z.tolist()})["predictions"]
    assert svmpool.load(file).predict(Z) == pytest.approx(expected)
    assert pool.predict(pool.post("/v1/models", file, 201), {"x": Z.tolist()})[
        "predictions"] == expected


def test_a_label_without_a_logarithm_is_refused(pool):
    problem = pool.submit(pool.upload("2.5 1:1\n0 1:2\n7.1 1:3\n"), 422, target="log")
    assert (problem["code"], problem["pointer"]) == ("unsuitable_labels", "/target")
    assert "row 2 has 0" in problem["detail"]


def test_appended_rows_train_as_one_upload_does(pool):
    first = pool.upload(as_json(X[:80], Y[:80]))
    jobs = [pool.train(dataset, target="log") for dataset in (
        pool.upload(as_json(X[80:], Y[80:]), append_to=first["id"]), pool.upload(as_json(X, Y)))]
    assert jobs[0]["spec"]["c"] == jobs[1]["spec"]["c"] == pytest.approx(np.log(Y).std())
    assert jobs[0]["result"]["objective"] == jobs[1]["result"]["objective"]
    longer = pool.upload(as_json(X[:1], -Y[:1]), append_to=first["id"])
    assert "row 81 has -" in pool.submit(longer, 422, target="log")["detail"]


def test_a_prediction_that_overflows_is_refused(pool):
    job = pool.train(pool.upload(as_json(X, Y)), target="log", kernel="linear")
    assert pool.predict(job["model"], {"x": [[0, 1e5, 0, 0, 0]]}, 422)["code"] == "overflow"
