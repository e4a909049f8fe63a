"""Searches, holdouts and reports, and the preprocessing of tables inside them."""

import csv
import io

import numpy as np
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from conftest import blobs
from oracle import as_json, make_rows


def trials(pool, job):
    return pool.get(f"/v1/jobs/{job['id']}/trials")["items"]


def codes(job):
    return [warning["code"] for warning in job["warnings"]]


@pytest.mark.parametrize("svm_type, grid, metric, choose", [
    ("c_svc", {"c": [10, 0.01, 1], "gamma": [0.1, 20]}, "accuracy", max),
    ("nu_svc", {"nu": [0.3, 0.6]}, "accuracy", max),
    ("epsilon_svr", {"c": [0.05, 3], "epsilon": [0.05, 0.8]}, "mae", min),
    ("nu_svr", {"c": [0.05, 3], "nu": [0.1, 0.6], "gamma": [0.2]}, "mse", min),
])
def test_each_trial_is_the_cross_validation_of_its_setting(pool, svm_type, grid, metric, choose):
    dataset = pool.upload(as_json(*make_rows(svm_type, 91, seed=1)))
    spec = {"type": svm_type, "folds": 3, "metric": metric, "tolerance": 1e-7, "scale": "standard"}
    job = pool.train(dataset, search=grid, **spec)
    listed = trials(pool, job)
    assert len(listed) == np.prod([len(values) for values in grid.values()])
    plain = [pool.train(dataset, **trial["settings"], **spec)["result"] for trial in listed]
    for trial, result in zip(listed, plain):
        assert trial["scores"] == pytest.approx(result["cv"]["scores"], abs=1e-5)
        assert trial["score"] == pytest.approx(result["cv"]["score"], abs=1e-5)

    result = job["result"]
    assert result["search"]["best_trial_score"] == choose(trial["score"] for trial in listed)
    chosen = [trial["settings"] for trial in listed].index(result["search"]["best"])
    assert result["objective"] == pytest.approx(plain[chosen]["objective"])
    assert result["report"]["tuned_on_these_rows"] and not grid.keys() & job["spec"].keys()


def test_auto_searches_what_is_not_given_and_lists_it_as_csv(pool):
    job = pool.train(pool.upload(blobs(spread=1)), search="auto", gamma=0.5)
    assert list(job["spec"]["search"]) == ["c"]
    assert (job["spec"]["folds"], job["spec"]["gamma"]) == (5, 0.5)
    text = pool.request("GET", f"/v1/jobs/{job['id']}/trials?format=csv", 200).text
    rows = csv.DictReader(io.StringIO(text))
    assert [[float(row[key]) if row[key] else None for key in ["c", "accuracy", "estimate"]] +
            [row["state"]] for row in rows] == [
        [trial["settings"]["c"], trial["score"], trial["estimate"], trial["state"]]
        for trial in trials(pool, job)]


def waves(rows, seed=0):
    """A regression that wants a large c, and has little noise."""
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (rows, 3))
    return as_json(x, np.sin(2 * x[:, 0]) * x[:, 1] + x[:, 2] + random.normal(0, 0.2, rows))


@pytest.mark.parametrize("rows, loosely", [(200, False), (2000, True)])
def test_auto_skips_trials_and_does_as_well_as_the_whole_grid(pool, rows, loosely):
    dataset, spec = pool.upload(waves(rows)), {"gamma": 1} if loosely else {}
    job = pool.train(dataset, search="auto", **spec)
    whole = pool.train(dataset, search=job["spec"]["search"], **spec)
    found, listed = job["result"]["search"], trials(pool, job)
    assert (job["spec"]["screening_tolerance"] > job["spec"]["tolerance"]) == loosely
    assert {trial["state"] for trial in trials(pool, whole)} == {"succeeded"}
    assert found["best_trial_score"] <= whole["result"]["search"]["best_trial_score"] * 1.002

    skipped = [trial for trial in listed if trial["state"] == "skipped"]
    scored = [trial for trial in listed if trial["state"] == "succeeded"]
    assert (found["trials"], found["skipped"]) == (len(skipped) + len(scored), len(skipped))
    assert len(listed) > whole["result"]["search"]["trials"] and len(skipped) > len(scored)
    assert min(scored, key=lambda trial: trial["score"])["settings"] == found["best"]
    for trial in skipped:
        assert trial["score"] is None and (trial["estimate"] is None) == (not any(trial["scores"]))
        assert trial["estimate"] is None or trial["estimate"] >= found["best_trial_score"]
    for trial in scored:
        plain = pool.train(dataset, folds=5, **trial["settings"], **spec)["result"]["cv"]
        assert trial["scores"] == pytest.approx(plain["scores"], rel=5e-3)


def test_an_adaptive_search_goes_past_the_edge(pool):
    job = pool.train(pool.upload(waves(200)), search={"c": [0.01, 0.1, 1]}, gamma=0.3,
                     screening_tolerance=0.01)
    assert job["result"]["search"]["best"]["c"] > 1 and not codes(job)


def test_auto_does_not_depend_on_the_workers_or_on_a_restart(pool, start_pool):
    def outcome(server, job):
        listed = [{**trial, "seconds": 0} for trial in trials(server, job)]
        return listed, job["result"]["search"], server.export(job["model"])
    alone = pool.train(pool.upload(waves(200)), search="auto")

    crowd = start_pool("--threads", "1", workers="cpu,cpu,cpu")
    crowd.workers(3)
    job = crowd.submit(crowd.upload(waves(200)), search="auto")
    while len(crowd.events(job)) < 6:  # the second round has begun
        assert crowd.get(f"/v1/jobs/{job['id']}")["state"] != "failed"
    crowd.kill()
    crowd.start()
    assert outcome(crowd, crowd.wait(job)) == outcome(pool, alone)


def test_the_rounds_go_on_after_failed_trials(pool):
    job = pool.train(pool.upload(blobs()), "failed", search="auto", time_limit_s=1e-9)
    assert job["error"]["code"] == "no_trial_succeeded"
    assert [trial["state"] for trial in trials(pool, job)] == ["failed"] * 63


def test_the_edge_of_the_grid_warns(pool):
    dataset = pool.upload(as_json(*make_rows("nu_svr", 80, seed=2)))
    spec = {"type": "epsilon_svr", "metric": "r2"}
    at_edge = pool.train(dataset, search={"c": [0.001, 0.01, 0.1]}, **spec)
    assert at_edge["result"]["search"]["best"] == {"c": 0.1} and codes(at_edge) == ["best_on_edge"]
    assert codes(pool.train(dataset, search={"gamma": [1e-5, 0.1, 100]}, **spec)) == []


def test_a_failed_trial_is_recorded_and_the_rest_go_on(pool):
    dataset = pool.upload(blobs(rows=200, spread=3))
    spec = {"type": "nu_svc", "kernel": "linear", "folds": 2}
    job = pool.train(dataset, search={"nu": [0.05, 0.95]}, **spec)
    hopeless, fine = trials(pool, job)
    assert (hopeless["state"], hopeless["error"]["code"]) == ("failed", "degenerate_nu")
    assert job["result"]["search"]["best"] == fine["settings"] and "failed_trials" in codes(job)

    late = pool.train(dataset, "failed", search={"c": [1e3, 1e4]}, time_limit_s=1e-9)
    assert late["error"]["code"] == "no_trial_succeeded"
    assert {trial["error"]["code"] for trial in trials(pool, late)} == {"time_limit"}


@pytest.mark.parametrize("spec, code, pointer", [
    ({"search": {"degree": [2]}}, "unknown_parameter", "/search/degree"),
    ({"search": {"nu": [0.5]}}, "unused_parameter", "/search/nu"),
    ({"search": {"c": [1]}, "c": 2}, "unused_parameter", "/c"),
    ({"search": {"c": [1, 0]}}, "invalid_parameter", "/search/c"),
    ({"search": {"c": []}}, "invalid_parameter", "/search/c"),
    ({"search": "auto", "c": 1, "gamma": 1}, "unused_parameter", "/search"),
    ({"search": {"c": list(range(1, 2001))}}, "too_many_fits", "/search"),
    ({"search": {"nu": [0.1, 0.9]}, "type": "nu_svc", "class_weight": {"1": 3}}, "infeasible_nu",
     "/search/nu"),
    ({"screening_tolerance": 0.1}, "unused_parameter", "/screening_tolerance"),
    ({"holdout": 0.001}, "too_few_rows", "/holdout"),
])
def test_a_bad_search_is_refused(pool, spec, code, pointer):
    problem = pool.submit(pool.upload(blobs(classes=3)), None, **spec)
    assert (problem["code"], problem["pointer"]) == (code, pointer)


@pytest.mark.parametrize("names", [["no", "yes"], ["yes", "no"]])
def test_the_report_agrees_with_scikit_learn(pool, names):
    (x, y), (z, truth) = make_rows("c_svc", 150, seed=3), make_rows("c_svc", 400, seed=4)
    y, truth = (np.where(labels == y[0], *names) for labels in (y, truth))
    z, weight = z.round(), np.arange(400) % 3 + 1  # rounding makes ties
    test = pool.upload(as_json(z, truth, weight=weight))
    job = pool.train(pool.upload(as_json(x, y)), test_dataset=test["id"], probability=True,
                     metric="roc_auc")
    answer = pool.predict(job["model"], {"x": z.tolist()}, probabilities="true",
                          decision_values="true")
    predicted, chance = answer["predictions"], [row["yes"] for row in answer["probabilities"]]
    report = job["result"]["report"]
    assert report == pool.get(f"/v1/models/{job['model']}")["report"]
    assert report["source"] == "test_dataset" and report["metrics"]["positive"] == "yes"

    area = metrics.roc_auc_score(truth == "yes", chance, sample_weight=weight)
    assert job["result"]["test"]["score"] == pytest.approx(area, abs=1e-3)
    rates = np.array([list(point.values())[:2] for point in report["roc"]])
    assert metrics.auc(*rates.T) == pytest.approx(area, abs=0.005)
    assert report["metrics"]["f1"] == pytest.approx(
        metrics.f1_score(truth, predicted, pos_label="yes", sample_weight=weight))
    assert report["confusion"]["counts"] == metrics.confusion_matrix(
        truth, predicted, labels=report["confusion"]["labels"]).tolist()
    top = np.array(chance) >= 0.9
    assert report["calibration"][-1] == pytest.approx({
        "rows": top.sum(), "predicted": np.average(chance, weights=weight * top),
        "observed": np.average(truth == "yes", weights=weight * top)}, abs=1e-4)


def test_a_holdout_takes_no_part_in_training_or_tuning(pool):
    """Every row is a support vector, so the model shows which were held out."""
    x, y = make_rows("epsilon_svr", 40, seed=5)
    spec = {"type": "epsilon_svr", "scale": "standard", "epsilon": 0, "search": {"c": [0.01, 0.02]}}
    job = pool.train(pool.upload(as_json(x, y)), holdout=0.25, **spec)
    kept = sorted(pool.get(f"/v1/models/{job['model']}/support")["rows"])
    held = sorted(set(range(40)) - set(kept))
    assert len(held) == 10 and held != list(range(10))

    test = pool.upload(as_json(x[held], y[held]))
    apart = pool.train(pool.upload(as_json(x[kept], y[kept])), test_dataset=test["id"], **spec)
    for part in "search", "test":
        assert job["result"][part]["score"] == pytest.approx(apart["result"][part]["score"], 1e-3)
    report = job["result"]["report"]
    assert (report["source"], report["tuned_on_these_rows"]) == ("holdout", False)
    residuals = y[held] - pool.predict(job["model"], {"x": x[held].tolist()})["predictions"]
    assert sorted(point["actual"] for point in report["residuals"]["points"]) == sorted(y[held])
    assert report["residuals"]["quantiles"][-1]["residual"] == pytest.approx(residuals.max())


def test_nothing_leaks_from_held_out_rows_into_preprocessing(pool):
    """An outlier would move the mean and the scale, and a lone category would get a column."""
    size = np.array([1, 2, np.nan, 4, 900, 3, np.nan, 5, 2, 6, 1, 3])
    kind = np.array(list("ababaabbaabc"))
    y = np.array([1.0, 3, 2, 5, 9, 2, 4, 6, 1, 4, 2, 8])
    table = "size,kind,y\n" + "".join(f"{s:g},{k},{t}\n" for s, k, t in zip(size, kind, y))
    job = pool.train(pool.upload(table, format="csv", label="y"), type="epsilon_svr", c=10,
                     epsilon=0.1, gamma=0.5, folds=len(y), tolerance=1e-8)

    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), [0]),
        (OneHotEncoder(handle_unknown="ignore"), [1]), sparse_threshold=0)
    x, svr = np.array([size, kind], object).T, SVR(C=10, gamma=0.5, tol=1e-8)
    honest, leaky = (metrics.mean_squared_error(y, cross_val_predict(*how, y, cv=LeaveOneOut()))
                     for how in [(make_pipeline(columns, svr), x), (svr, columns.fit_transform(x))])
    assert job["result"]["cv"]["score"] == pytest.approx(honest, 1e-4) != leaky


@pytest.mark.parametrize("classes", [2, 3])
def test_nothing_leaks_from_the_model_into_the_folds_that_begin_at_it(pool, classes):
    """The labels are noise, which the job's own model learns by heart."""
    x, y = np.random.default_rng(6).normal(size=(60, 8)), np.arange(60) % classes
    job = pool.train(pool.upload(as_json(x, y)), c=1000, gamma=0.2, folds=len(y))
    honest = cross_val_predict(SVC(C=1000, gamma=0.2), x, y, cv=LeaveOneOut()) == y
    assert job["result"]["cv"]["score"] == pytest.approx(honest.mean()) and honest.mean() < 0.7
    assert pool.predict(job["model"], {"x": x.tolist()})["predictions"] == y.tolist()


def test_a_tables_model_knows_its_columns(pool):
    table = "kind,size,y\n" + "".join(
        f"{'ab'[row % 2]},{row // 2},{3 * (row % 2) + 2 * (row // 2)}\n" for row in range(12))
    dataset = pool.upload(table, format="csv", label="y")
    swapped = pool.upload("y,size,kind\n23,10,b\n20,10,a\n", format="csv")
    job = pool.train(dataset, type="epsilon_svr", kernel="linear", c=1000, epsilon=0,
                     tolerance=1e-6, test_dataset=swapped["id"])
    assert job["spec"]["scale"] == "standard" and job["result"]["test"]["score"] < 1e-6
    path = f"/v1/models/{job['model']}"
    assert pool.get(path + "/weights")["machines"][0]["weights"] == pytest.approx(
        {"size": 2, "kind=a": -1.5, "kind=b": 1.5}, abs=1e-3)
    assert pool.get(path)["table"] == {"label": "y", "columns": [
        {"name": "kind", "type": "category", "categories": ["a", "b"]},
        {"name": "size", "type": "number"}]}
    assert pool.predict(job["model"], {"x": [[1, 2]]}, 422)["code"] == "not_a_table"
    assert pool.get(path + "/export", 422)["code"] == "not_exportable"


def test_a_searchs_score_is_not_flattered_by_its_winner(pool):
    """The labels are noise, so new rows would score 0.5. A mean of 20 scores varies by 0.017."""
    grid = {"c": [1, 10, 100], "gamma": [0.02, 0.1, 0.5, 2]}
    results = [pool.train(pool.upload(as_json(np.random.default_rng(seed).normal(size=(60, 6)),
                                              np.arange(60) % 2)), search=grid)["result"]
               for seed in range(20)]
    assert np.mean([result["search"]["best_trial_score"] for result in results]) > 0.55
    assert 0.45 < np.mean([result["search"]["score"] for result in results]) < 0.53
    for result in results:
        assert result["search"]["score"] == result["cv"]["score"] == result["report"]["score"]
        assert result["cv"]["score"] + result["cv"]["optimism"] == pytest.approx(
            result["cv"]["metrics"]["accuracy"])


def test_a_clear_winner_loses_nothing(pool):
    found = pool.train(pool.upload(waves(200)), search={"c": [1e-3, 10]})["result"]["search"]
    assert found["score"] == pytest.approx(found["best_trial_score"], 0.01)
