"""Metrics, curves and their uncertainty, against scikit-learn and against repeated samples."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import label_binarize
from sklearn.svm import SVC

from oracle import as_json, make_rows


def two_classes(count, seed):
    x, y = make_rows("c_svc", count, seed)
    return x, np.where(y == 2, "yes", "no")


def predict_unchecked(pool, model, **body):
    """Holding many or long answers to openapi.yaml would take seconds."""
    return pool.session.post(f"{pool.url}/v1/models/{model}/predict", **body,
                             headers={"Authorization": f"Bearer {pool.token}"}).json()


@pytest.fixture(scope="module")
def train(pool):
    return pool.upload(as_json(*two_classes(150, seed=1)))


@pytest.mark.parametrize("spec", [{}, {"probability": True}, {"threshold": 0.2},
                                  {"conventions": "libsvm", "positive": "no"},
                                  {"conventions": "libsvm", "positive": "yes"}])
def test_curves_agree_with_scikit_learn(pool, train, spec):
    pytest.importorskip("sklearn", minversion="1.2")  # earlier ones cut the curve short
    z, truth = two_classes(500, seed=2)
    z, weight = z.round(), np.arange(500) % 3 + 1  # rounding makes ties
    test = pool.upload(as_json(z, truth, weight=weight))
    job = pool.train(train, test_dataset=test["id"], metric="average_precision", **spec)
    positive, calibrated = job["spec"]["positive"], job["spec"]["probability"]
    answer = pool.predict(job["model"], {"dataset": test["id"]}, decision_values="true",
                          probabilities=str(calibrated))
    sign = 1 if answer["pairs"][0][0] == positive else -1
    score = ([row[positive] for row in answer["probabilities"]] if calibrated
             else sign * np.ravel(answer["decision_values"]))
    ranked = {"y_true": truth == positive, "sample_weight": weight}
    labelled = {"y_pred": np.array(answer["predictions"]) == positive, **ranked}

    for report in job["result"]["report"], answer["report"]:
        expected = {"roc_auc": metrics.roc_auc_score(y_score=score, **ranked),
                    "average_precision": metrics.average_precision_score(y_score=score, **ranked),
                    "precision": metrics.precision_score(**labelled),
                    "recall": metrics.recall_score(**labelled)}
        assert {name: report["metrics"][name] for name in expected} == pytest.approx(expected)
        assert report["confusion"]["counts"] == metrics.confusion_matrix(
            truth, answer["predictions"], labels=report["confusion"]["labels"]).tolist()

        roc = metrics.roc_curve(y_score=score, drop_intermediate=False, **ranked)
        precision, recall, at = metrics.precision_recall_curve(
            truth == positive, score, sample_weight=weight)
        for ours, theirs in [(report["roc"][1:], np.transpose(roc)),
                             (report["precision_recall"], list(zip(recall, precision, at)))]:
            points = np.array([list(point.values()) for point in ours])
            assert len(points) > 20
            assert abs(points[:, None] - theirs).max(2).min(1).max() < 1e-9
        assert report["roc"][0]["threshold"] > max(score)
    assert job["result"]["test"]["baseline"] == pytest.approx(
        np.average(truth == positive, weights=weight))


def test_many_classes_agree_with_scikit_learn(pool):
    (x, y), (z, truth) = make_rows("c_svc", 90, seed=3), make_rows("c_svc", 300, seed=4)
    test = pool.upload(as_json(z, truth))
    job = pool.train(pool.upload(as_json(x, y)), test_dataset=test["id"], folds=3, gamma=2,
                     tolerance=1e-8, metric="roc_auc")
    svc = SVC(gamma=2, tol=1e-8).fit(x, y)
    ranked = label_binarize(truth, classes=svc.classes_), svc.decision_function(z)
    expected = {"roc_auc": metrics.roc_auc_score(*ranked),
                "average_precision": metrics.average_precision_score(*ranked),
                "precision": metrics.precision_score(truth, svc.predict(z), average="macro"),
                "recall": metrics.recall_score(truth, svc.predict(z), average="macro")}
    for found in job["result"]["test"], pool.predict(job["model"], {"dataset": test["id"]}):
        assert {name: found["metrics"][name] for name in expected} == pytest.approx(expected, 1e-4)
    assert job["result"]["cv"]["baseline"] == 0.5
    assert job["result"]["cv"]["score"] == pytest.approx(expected["roc_auc"], abs=0.05)


def test_classes_against_the_rest_are_ranked_by_their_own_values(pool):
    (x, y), (z, truth) = make_rows("c_svc", 90, seed=3), make_rows("c_svc", 300, seed=4)
    model = pool.train(pool.upload(as_json(x, y)), solver="linear")["model"]
    answer = pool.predict(model, as_json(z, truth), decision_values="true")
    assert answer["metrics"]["roc_auc"] == pytest.approx(metrics.roc_auc_score(
        label_binarize(truth, classes=np.unique(y)), answer["decision_values"]))


def test_a_regressions_metrics_agree_with_scikit_learn(pool):
    pytest.importorskip("sklearn", minversion="0.24")  # for the percentage error
    (x, y), (z, truth) = make_rows("nu_svr", 90, seed=3), make_rows("nu_svr", 200, seed=4)
    truth, weight = truth + 2, np.arange(200) % 3
    test = pool.upload(as_json(z, truth, weight=weight))
    job = pool.train(pool.upload(as_json(x, y + 2)), test_dataset=test["id"], metric="mape")
    answer = pool.predict(job["model"], {"dataset": test["id"]})

    def relative_error(predicted):
        return metrics.mean_absolute_percentage_error(truth, predicted, sample_weight=weight)
    assert job["result"]["test"]["score"] == pytest.approx(relative_error(answer["predictions"]))
    assert job["result"]["test"]["baseline"] == pytest.approx(
        min(relative_error(np.full(200, value)) for value in truth))
    assert answer["metrics"]["rmse"] ** 2 == pytest.approx(
        metrics.mean_squared_error(truth, answer["predictions"], sample_weight=weight))
    assert answer["report"]["residuals"] == job["result"]["report"]["residuals"]


@pytest.mark.parametrize("make", [
    two_classes, lambda count, seed: make_rows("c_svc", count, seed),
    lambda count, seed: make_rows("nu_svr", count, seed)], ids=["two", "three", "regression"])
def test_intervals_hold_the_score_of_endless_rows(pool, make):
    model = pool.train(pool.upload(as_json(*make(20, 0))))["model"]
    x, y = make(9000, 1)
    whole = predict_unchecked(pool, model, json=as_json(x, y))["metrics"]
    samples = [predict_unchecked(pool, model, json=as_json(*part))["metrics"]
               for part in zip(np.split(x, 60), np.split(y, 60))]
    names = whole["uncertainty"].keys() - {"mape"}  # some labels are nearly 0
    assert len(names) == (7 if "accuracy" in whole else 4)
    for name in names:
        stated = [sample["uncertainty"][name] for sample in samples]
        assert np.mean([each["standard_error"] for each in stated]) == pytest.approx(
            np.std([sample[name] for sample in samples]), rel=0.3), name
        assert 51 <= sum(each["interval"][0] <= whole[name] <= each["interval"][1]
                         for each in stated), name


@pytest.mark.parametrize("role", ["group", "time"])
def test_rows_that_err_together_are_worth_less(pool, role):
    """Each run of 30 rows has an offset that no feature shows."""
    random = np.random.default_rng(0)
    x, offset = random.normal(size=600), np.repeat(random.normal(size=20), 30)
    run = np.arange(600) // (30 if role == "group" else 1)
    table = "x,run,y\n" + "".join(f"{a:.3f},{b},{c:.3f}\n" for a, b, c in zip(x, run, x + offset))
    together, apart = (
        pool.train(pool.upload(table, label="y", **{option: "run"}), kernel="linear", folds=4,
                   metric="mae")["result"]["cv"]["standard_error"] for option in (role, "ignore"))
    assert together > 2.5 * apart


def test_a_perfect_score_on_few_rows_is_not_certain(pool):
    rows = "".join(f"{row % 2} 1:{row % 2 + row / 100}\n" for row in range(12))
    cv = pool.train(pool.upload(rows), folds=3)["result"]["cv"]
    assert cv["score"] == cv["interval"][1] == 1
    clopper_pearson = 0.025 ** (1 / 12)
    assert cv["interval"][0] == pytest.approx(clopper_pearson, abs=0.04)


def test_nor_is_a_nearly_perfect_order(pool):
    """One pair of rows in 400 is out of order."""
    model = pool.train(pool.upload("1 1:1\n0 1:-1\n"), kernel="linear")["model"]
    rows = "".join(f"{int(row == 19 or row > 20)} 1:{row - 19.5}\n" for row in range(40))
    found = pool.predict(model, rows)["metrics"]
    assert found["roc_auc"] == pytest.approx(399 / 400)
    assert found["uncertainty"]["roc_auc"]["interval"][0] < 0.97


def test_one_row_has_no_uncertainty(pool, train):
    answer = pool.predict(pool.train(train)["model"], as_json(*two_classes(1, seed=0)))
    assert answer["metrics"]["uncertainty"] == {} and "roc" not in answer["report"]


def test_the_curves_of_very_many_rows_come_from_a_sample(pool):
    model = pool.train(pool.upload("1 1:1\n0 1:-1\n"), kernel="linear")["model"]
    y = np.arange(100_002) % 2
    x = (y + np.random.default_rng(0).normal(size=len(y))).round(2)
    rows = "".join(f"{label} 1:{value}\n" for label, value in zip(y, x))
    report = predict_unchecked(pool, model, data=rows)["report"]
    assert report["sampled_rows"] == 50_001
    assert report["confusion"]["counts"] == metrics.confusion_matrix(y, x > 0).tolist()
    assert report["metrics"]["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, x), abs=0.005)
