"""Searches over the kernel, the target and the class weights."""

import csv
import io

import numpy as np
import pytest

from conftest import blobs
from oracle import as_json, make_rows


def trials(pool, job):
    return pool.get(f"/v1/jobs/{job['id']}/trials")["items"]


@pytest.fixture(scope="module")
def prices(pool):
    x, y = make_rows("nu_svr", 90, seed=1)
    return pool.upload(as_json(x, 1000 * np.exp(2 * y)))


@pytest.fixture(scope="module")
def rare(pool):
    y = (np.arange(120) % 6 == 0).astype(int)
    x = np.random.default_rng(0).normal(size=(120, 2)) + 0.8 * y[:, None]
    return pool.upload(as_json(x, y))


@pytest.mark.parametrize("rows, metric, search, count, best", [
    ("prices", "mape", {"target": "auto"}, 2, {"target": "log"}),
    ("prices", "mae", {"target": "auto", "kernel": "auto", "gamma": [0.1, 1]}, 6,
     {"target": "log"}),
    ("rare", "balanced_accuracy", {"class_weight": ["none", {"1": 5}], "c": [0.1, 1]}, 4,
     {"class_weight": {"1": 5}}),
    ("rare", "f1", {"class_weight": "auto"}, 2, {"class_weight": "balanced"}),
    ("prices", "mae", [{"kernel": "poly", "degree": 9}, {"kernel": "poly", "degree": 1}], 2,
     {"degree": 1}),
])
def test_each_trial_is_the_plain_job_of_its_settings(pool, request, rows, metric, search, count,
                                                     best):
    dataset, spec = request.getfixturevalue(rows), {"metric": metric, "folds": 3}
    job = pool.train(dataset, search=search, **spec)
    listed, found = trials(pool, job), job["result"]["search"]
    assert len(listed) == count and best.items() <= found["best"].items()
    if "degree" in best:
        spec["kernel"] = "poly"
    for trial in listed:
        plain = pool.train(dataset, **trial["settings"], **spec)["result"]
        assert trial["scores"] == pytest.approx(plain["cv"]["scores"], rel=0.02)
        if trial["settings"] == found["best"]:
            assert job["result"]["objective"] == pytest.approx(plain["objective"])
    assert pool.post("/v1/jobs", job["spec"], dry_run="true")["spec"] == job["spec"]


def test_variants_run_in_one_adaptive_race(pool, prices):
    job = pool.train(prices, metric="mape", search=[{"search": "auto"}, {"kernel": "linear"},
                                                    {"target": "log", "search": "auto"}])
    listed, best = trials(pool, job), job["result"]["search"]["best"]
    assert (best["kernel"], best["target"]) == ("rbf", "log")
    assert {trial["state"] for trial in listed} == {"succeeded", "skipped"}
    model = pool.get(f"/v1/models/{job['model']}")
    assert (model["target"], model["gamma"]) == ("log", best["gamma"])

    text = pool.request("GET", f"/v1/jobs/{job['id']}/trials?format=csv", 200).text
    for row, trial in zip(csv.DictReader(io.StringIO(text)), listed):
        assert (row["kernel"], row["target"], bool(row["gamma"])) == (
            trial["settings"]["kernel"], trial["settings"]["target"], "gamma" in trial["settings"])


def test_the_linear_solver_races_against_a_kernel(pool, rare):
    job = pool.train(rare, search=[{"search": "auto"}, {"solver": "linear", "search": "auto"}])
    assert {trial["settings"]["kernel"] for trial in trials(pool, job)} == {"rbf", "linear"}
    assert [each["solver"] for each in job["spec"]["search"]] == ["smo", "linear"]


def test_a_kernels_own_parameter_goes_only_to_that_kernel(pool, rare):
    spec = pool.train(rare, search={"kernel": ["linear", "poly"]}, degree=2, gamma=0.3)["spec"]
    assert [(each["kernel"], each.get("degree"), each.get("gamma")) for each in spec["search"]] == [
        ("linear", None, None), ("poly", 2, 0.3)]


@pytest.mark.parametrize("spec, code, pointer", [
    ({"search": {"kernel": ["rbf", "round"]}}, "invalid_parameter", "/search/kernel"),
    ({"search": {"kernel": "rbf"}}, "invalid_parameter", "/search/kernel"),
    ({"search": {"kernel": "auto"}, "kernel": "poly"}, "unused_parameter", "/kernel"),
    ({"search": {"kernel": "auto"}, "degree": 2}, "unused_parameter", "/degree"),
    ({"search": {"kernel": ["rbf"] * 65}}, "invalid_parameter", "/search/kernel"),
    ({"search": {"target": "auto"}, "type": "c_svc"}, "unused_parameter", "/search/target"),
    ({"search": {"class_weight": [None, {"1": 0}]}}, "invalid_parameter", "/search"),
    ({"search": {"kernel": "auto"}, "type": "kmeans"}, "unused_parameter", "/search/kernel"),
    ({"search": {"kernel": "auto", "c": list(range(1, 1001))}}, "too_many_fits", "/search"),
    ({"search": []}, "invalid_parameter", "/search"),
    ({"search": [1]}, "invalid_parameter", "/search"),
    ({"search": [{"folds": 3}]}, "invalid_parameter", "/search"),
    ({"search": [{}, {"c": -1}]}, "invalid_parameter", "/search/1/c"),
    ({"search": [{"search": [{}]}]}, "invalid_parameter", "/search/0/search"),
    ({"search": [{}, {"solver": "qr"}]}, "invalid_parameter", "/search"),
])
def test_variants_that_cannot_work_are_refused(pool, spec, code, pointer):
    problem = pool.submit(pool.upload(blobs(classes=3)), None, **spec)
    assert (problem["code"], problem["pointer"]) == (code, pointer)
