"""Jobs with the solver gilbert."""

import lzma

import numpy as np
import pytest
from conftest import blobs
from oracle import ModelFile, as_json, as_text, kernel_matrix, make_rows, svm_train

RBF = {"kernel": "rbf", "gamma": 0.3}


@pytest.fixture(scope="module")
def heart(pool, real_data):
    return pool.upload(lzma.decompress((real_data / "heart_scale.xz").read_bytes()))


@pytest.fixture(scope="module")
def overlapping(pool):
    return pool.upload(blobs(200, spread=2))


def train(pool, dataset, state="succeeded", **spec):
    return pool.train(dataset, state, solver="gilbert", **spec)


def accuracy(pool, job, dataset):
    return pool.predict(job["model"], {"dataset": dataset["id"]})["metrics"]["accuracy"]


def test_known_values_on_heart_scale(pool, heart):
    job = train(pool, heart, gamma=1 / 13, tolerance=1e-9)
    result = job["result"]
    assert result["loss"] == "squared_hinge" and result["support_vectors"] == 196
    assert result["objective"] == pytest.approx(104.509255, abs=1e-6)
    assert 2 / result["objective_bound"] == pytest.approx(0.01913706, abs=1e-8)
    assert result["machines"][0]["rho"] == pytest.approx(0.201089, abs=1e-6)
    assert accuracy(pool, job, heart) == pytest.approx(244 / 270)

    job = train(pool, heart, gamma=1 / 13, type="nu_svc")
    assert job["spec"]["tolerance"] == 1e-6 and "loss" not in job["result"]
    assert job["result"]["machines"][0]["rho"] == pytest.approx(0.2266, abs=1e-4)


@pytest.mark.parametrize("bits", [4, 8, 12])
def test_fixed_point_loses_little_accuracy(pool, heart, bits):
    exact = train(pool, heart, kernel="linear")
    job = train(pool, heart, kernel="linear", gilbert={"bits": bits})
    result = job["result"]
    assert job["spec"]["gilbert"] == {"steps": "plain", "stop": "gap", "bits": bits}
    assert result["quantisation"] == {"bits": bits, "step": pytest.approx(2 / (2**bits - 2))}
    assert 0 < result["gap"] < 0.01
    assert result["objective_bound"] < exact["result"]["objective"] < result["objective"]
    assert result["objective"] == pytest.approx(exact["result"]["objective"], rel=0.01)
    assert accuracy(pool, job, heart) >= accuracy(pool, exact, heart) - 0.006


def test_nu_svc_is_libsvms(pool, tmp_path):
    x, y = make_rows("nu_svc", 150, seed=1)
    spec = {"type": "nu_svc", "nu": 0.4, **RBF}
    model, objective = svm_train(tmp_path, as_text(x, y), {**spec, "tolerance": 1e-7})
    job = train(pool, pool.upload(as_text(x, y)), **spec)
    assert job["result"]["objective"] == pytest.approx(objective, rel=1e-4)
    ours = ModelFile(pool.export(job["model"]))
    assert ours.decide(x) == pytest.approx(ModelFile(model).decide(x), abs=1e-3)


def test_the_squared_hinge_is_libsvms_hard_margin_with_a_ridge(pool, tmp_path):
    x, y = make_rows("c_svc", 120, seed=2)
    weight = np.where(y == 7, 3, 1)
    k = kernel_matrix(RBF, x, x) + np.diag(1 / (2 * 0.5 * weight))
    text = as_text(np.column_stack([np.arange(len(y)) + 1, k]), y, first=0)
    _, objective = svm_train(tmp_path, text, {"type": "c_svc", "kernel": "precomputed", "c": 1e6})
    job = train(pool, pool.upload(as_text(x, y)), c=0.5, class_weight={"7": 3}, **RBF)
    assert job["result"]["objective"] == pytest.approx(-objective, rel=1e-4)

    square = pool.upload(as_json(kernel_matrix(RBF, x, x), y, weight=weight))
    job = train(pool, square, c=0.5, kernel="precomputed")
    assert job["result"]["objective"] == pytest.approx(-objective, rel=1e-4)


def test_the_angle_rule_stops_sooner_and_says_how_far_off_it_is(pool, overlapping):
    gap, angle = (train(pool, overlapping, gilbert={"steps": "plain", "stop": stop})["result"]
                  for stop in ("gap", "angle"))
    assert angle["iterations"] < gap["iterations"] and angle["iterations"] % 100 == 0
    assert angle["gap"] > 1e-3 >= gap["gap"]
    assert angle["objective_bound"] < gap["objective"] < angle["objective"]


def test_a_rough_model_is_called_so(pool, overlapping):
    job = train(pool, overlapping, tolerance=0.9)
    assert "rough_model" in [warning["code"] for warning in job["warnings"]]


def test_folds_probabilities_and_searches_work(pool, overlapping):
    job = train(pool, overlapping, folds=3, probability=True, search={"c": [0.1, 1]})
    assert job["result"]["loss"] == "squared_hinge" and job["result"]["search"]["score"] > 0.65


@pytest.mark.parametrize("spec, code", [
    ({"type": "nu_svc", "nu": 0.1, "kernel": "linear"}, "hulls_overlap"),
    ({"kernel": "sigmoid", "gamma": 5, "c": 100}, "hulls_overlap"),
    ({"kernel": "linear", "c": 1e9, "gilbert": {"bits": 4}}, "too_few_bits"),
    ({"kernel": "poly", "degree": 100, "gamma": 1e6}, "overflow"),
    ({"c": 1e-310}, "overflow"),
])
def test_a_job_that_cannot_work_fails_with_advice(pool, overlapping, spec, code):
    job = train(pool, overlapping, "failed", **spec)
    assert job["error"]["code"] == code and job["error"]["advice"] and job["attempts"] == 1


@pytest.mark.parametrize("spec, pointer", [
    ({"type": "epsilon_svr"}, "/solver"),
    ({"shrinking": False}, "/shrinking"),
    ({"tolerance": 1}, "/tolerance"),
    ({"solver": "smo", "gilbert": {}}, "/gilbert"),
    ({"gilbert": "plain"}, "/gilbert"),
    ({"gilbert": {"step": "plain"}}, "/gilbert/step"),
    ({"gilbert": {"stop": 1}}, "/gilbert/stop"),
    ({"type": "nu_svc", "gilbert": {"steps": "plain"}}, "/gilbert/steps"),
    ({"type": "nu_svc", "gilbert": {"stop": "angle"}}, "/gilbert/stop"),
    ({"gilbert": {"bits": 8}}, "/gilbert/bits"),
    *(({"kernel": "linear", **more}, "/gilbert/bits") for more in [
        {"gilbert": {"bits": 3}}, {"gilbert": {"bits": 13}}, {"gilbert": {"bits": "8"}},
        {"gilbert": {"bits": 8, "steps": "pairwise"}}, {"gilbert": {"bits": 8}, "backend": "cuda"},
        {"gilbert": {"bits": 8}, "precision": "float64"}]),
], ids=str)
def test_what_cannot_be_honoured_is_refused(pool, overlapping, spec, pointer):
    assert pool.submit(overlapping, 422, **{"solver": "gilbert", **spec})["pointer"] == pointer


@pytest.mark.parametrize("rows, features", [(32769, 1), (4, 1025)])
def test_rows_that_do_not_fit_on_chip_are_refused(pool, rows, features):
    problem = pool.submit(pool.upload(blobs(rows, features)), None, solver="gilbert",
                          kernel="linear", gilbert={"bits": 8})
    assert problem["code"] == "too_large_for_array" and "floating-point" in problem["advice"]
