"""A two-class model's threshold: given, chosen, overridden and exported."""

import json

import numpy as np
import pytest
from sklearn.metrics import f1_score

from conftest import blobs
from installed_package import svmpool
from oracle import as_json, as_text, svm_predict


def rare_positives(count, seed):
    random = np.random.default_rng(seed)
    y = (random.random(count) < 0.15).astype(int)
    return (random.normal(size=(count, 2)) + 0.8 * y[:, None]).round(4), y


Z, TRUTH = rare_positives(600, seed=2)
ROWS = {"x": Z.tolist()}


@pytest.fixture(scope="module")
def train(pool):
    return pool.upload(as_json(*rare_positives(400, seed=1)))


def chances(answer, label=1):
    return np.array([row[str(label)] for row in answer["probabilities"]])


@pytest.mark.parametrize("spec", [
    {"probability": True}, {"threshold": 0.3}, {"threshold": "auto", "metric": "f1"},
    {"threshold": 0.7, "positive": 0}, {"threshold": 0.3, "conventions": "libsvm"},
    {"threshold": "auto", "metric": "f1", "conventions": "libsvm"},
    {"threshold": 0.3, "solver": "linear"},
    {"threshold": 0.3, "search": {"c": [0.1, 1]}, "folds": 3}])
def test_labels_follow_the_threshold_that_the_answer_shows(pool, train, spec, tmp_path):
    job = pool.train(train, class_weight="balanced", **spec)
    answer = pool.predict(job["model"], ROWS, probabilities="true")
    threshold, positive = answer["threshold"], job["spec"]["positive"]
    assert threshold == pool.get(f"/v1/models/{job['model']}")["threshold"]
    assert spec.get("threshold") in (None, "auto", threshold)
    found = np.array(answer["predictions"]) == positive
    assert 30 < found.sum() < 570 and (found == (chances(answer, positive) >= threshold)).all()
    assert pool.predict(job["model"], ROWS)["predictions"] == answer["predictions"]
    file = pool.request("GET", f"/v1/models/{job['model']}/export?format=svmpool", 200).content
    assert svmpool.load(file).predict(Z).tolist() == answer["predictions"]
    theirs = svm_predict(tmp_path, pool.export(job["model"]), as_text(Z, TRUTH))
    assert [int(label) for label, in theirs] == answer["predictions"]


def test_a_threshold_changes_no_probability_and_the_default_no_label(pool, train):
    plain, calibrated, moved = (
        pool.train(train, class_weight="balanced", **spec)["model"]
        for spec in [{}, {"probability": True}, {"threshold": 0.4}])
    before, after = (pool.predict(model, ROWS, probabilities="true")
                     for model in (calibrated, moved))
    assert pool.predict(plain, ROWS)["predictions"] == before["predictions"] != after["predictions"]
    assert chances(after) == pytest.approx(chances(before))
    assert pool.predict(moved, ROWS, threshold=before["threshold"])["predictions"] == before[
        "predictions"]


@pytest.mark.parametrize("probability", [False, True])
def test_a_prediction_reaches_a_point_of_the_curve_by_its_threshold(pool, train, probability):
    model = pool.train(train, class_weight="balanced", probability=probability)["model"]
    test = pool.upload(as_json(Z, TRUTH))
    rows = {"dataset": test["id"]}
    point = pool.predict(model, rows, decision_values="true")["report"]["precision_recall"][40]
    threshold = point["threshold"]
    for answer in (pool.predict(model, rows, threshold=threshold),
                   pool.train(test, type="predict", model=model, threshold=threshold)["result"]):
        assert answer["threshold"] == threshold
        for name in "precision", "recall":
            assert answer["metrics"][name] == pytest.approx(point[name])
    table = pool.request("POST", f"/v1/models/{model}/predict", 200, {"Accept": "text/csv"},
                         json=rows, params={"threshold": threshold})
    assert json.loads(table.headers["Svmpool-Report"])["threshold"] == threshold


def test_auto_raises_the_metric_on_new_rows(pool, train):
    plain, tuned = (pool.train(train, metric="f1", **spec)
                    for spec in [{"folds": 5}, {"threshold": "auto"}])
    before, after = (f1_score(TRUTH, pool.predict(job["model"], ROWS)["predictions"])
                     for job in (plain, tuned))
    low, high = tuned["result"]["cv"]["interval"]
    assert after > before + 0.1 and low < after < high


def test_auto_is_not_scored_on_the_rows_that_chose_it(pool):
    """The labels are noise, and yet some threshold always does better than chance."""
    scores, best = [], []
    for seed in range(12):
        x = np.random.default_rng(seed).normal(size=(60, 4))
        result = pool.train(pool.upload(as_json(x, np.arange(60) % 2)), threshold="auto")["result"]
        scores.append(result["cv"]["score"])
        best.append(max((1 + point["true_positive_rate"] - point["false_positive_rate"]) / 2
                        for point in result["report"]["roc"]))
    assert np.mean(scores) < 0.53 and np.mean(best) > np.mean(scores) + 0.04


def test_auto_works_on_folds_in_time_order(pool):
    x, y = rare_positives(400, seed=1)
    table = "day,a,b,y\n" + "".join(f"{day},{a},{b},{y[day]}\n" for day, (a, b) in enumerate(x))
    dataset = pool.upload(table, label="y", time="day")
    plain, tuned = (pool.train(dataset, metric="f1", folds=4, **spec)["result"]["cv"]["score"]
                    for spec in [{}, {"threshold": "auto"}])
    assert tuned > plain + 0.1


def test_auto_raises_f1_on_real_data(pool, real_data):
    dataset = pool.upload(real_data / "bank-additional.csv", label="y")
    plain, tuned = (pool.train(dataset, metric="f1", holdout=0.3, **spec)["result"]["test"]["score"]
                    for spec in [{}, {"threshold": "auto"}])
    assert tuned > plain + 0.05


@pytest.mark.parametrize("rows, spec, code, pointer", [
    (blobs(), {"threshold": 1}, "invalid_parameter", "/threshold"),
    (blobs(), {"threshold": -0.5}, "invalid_parameter", "/threshold"),
    (blobs(), {"threshold": "best"}, "invalid_parameter", "/threshold"),
    (blobs(), {"threshold": 0.3, "probability": False}, "invalid_parameter", "/probability"),
    (blobs(), {"threshold": "auto", "metric": "recall"}, "invalid_parameter", "/threshold"),
    (blobs(), {"threshold": "auto", "metric": "roc_auc"}, "invalid_parameter", "/threshold"),
    (blobs(), {"threshold": 0.3, "type": "epsilon_svr"}, "unused_parameter", "/threshold"),
    (blobs(classes=3), {"threshold": 0.3}, "unused_parameter", "/threshold"),
], ids=range(8))
def test_a_threshold_that_cannot_work_is_refused(pool, rows, spec, code, pointer):
    problem = pool.submit(pool.upload(rows), 422, **spec)
    assert (problem["code"], problem["pointer"]) == (code, pointer)


def test_a_prediction_refuses_a_threshold_that_does_not_suit_its_model(pool, train):
    calibrated = pool.train(train, probability=True)["model"]
    assert "from 0 to 1" in pool.predict(calibrated, ROWS, 422, threshold=1.5)["detail"]
    assert "a number" in pool.predict(calibrated, ROWS, 400, threshold="nan")["detail"]
    for threshold in "auto", 2:
        problem = pool.submit(train, 422, type="predict", model=calibrated, threshold=threshold)
        assert problem["pointer"] == "/threshold"
    three = pool.train(pool.upload(blobs(classes=3)))["model"]
    assert "two classes" in pool.predict(three, ROWS, 422, threshold=0)["detail"]


def test_no_threshold_fits_probabilities_that_tell_nothing(pool):
    """Each row's neighbours are of the other class."""
    dataset = pool.upload(as_json(np.arange(40.0)[:, None], np.arange(40) % 2))
    job = pool.train(dataset, "failed", gamma=1, threshold=0.3)
    assert job["error"]["code"] == "no_probabilities"
