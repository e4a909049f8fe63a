"""What a job's parameters do, through the service."""

import numpy as np
import pytest

from conftest import blobs
from oracle import TYPES, ModelFile, as_json, as_text, kernel_matrix, make_rows, svm_train

TIGHT = {"tolerance": 1e-7}


def decisions(pool, job, x):
    answer = pool.predict(job["model"], {"x": x.tolist()}, decision_values="true")
    return np.array(answer["decision_values"])


def accuracy(pool, rows, **spec):
    dataset = pool.upload(rows)
    return pool.train(dataset, test_dataset=dataset["id"], **spec)["result"]["test"]["score"]


@pytest.mark.parametrize("name, spec, code, pointer, words", [
    ("base", {"gama": 1}, "unknown_parameter", "/gama", "gama"),
    ("one_label", {}, "one_label", "/type", "one_class"),
    ("precomp_bad", {"kernel": "precomputed"}, "not_a_kernel", "/kernel", "serial number"),
    ("imbalanced", {"type": "nu_svc"}, "infeasible_nu", "/nu", "largest that works is 0.25"),
])
def test_a_bad_job_is_refused_at_submission(pool, inputs, name, spec, code, pointer, words):
    problem = pool.submit(pool.upload(inputs / f"{name}.svm"), 422, **spec)
    assert (problem["code"], problem["pointer"]) == (code, pointer) and words in problem["detail"]


@pytest.mark.parametrize("name, spec", [
    ("precomp", {"kernel": "precomputed"}),
    ("index_2e9", {}),
    ("index_2e9", {"scale": "standard", "kernel": "linear"}),
    ("shifted_0", {"gamma": 1}),
    ("shifted_1700000000", {"gamma": 1}),
])
def test_awkward_data_is_learnt_perfectly(pool, inputs, name, spec):
    assert accuracy(pool, inputs / f"{name}.svm", **spec) == 1


def test_unscaled_data_warns_and_is_cured_by_scaling(pool, inputs):
    rows = inputs / "unscaled.svm"
    job = pool.submit(pool.upload(rows), kernel="linear", c=1)
    assert [warning["code"] for warning in job["warnings"]] == ["unequal_scales"]
    job = pool.get(f"/v1/jobs/{job['id']}", wait=120)
    assert job["state"] == "succeeded" or (
        job["error"]["code"] == "not_converged" and job["error"]["advice"])
    # LIBSVM gets the same 54 of 60 on standardised rows.
    assert accuracy(pool, rows, kernel="linear", scale="standard") >= 0.9


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_scaling_equals_scaling_beforehand(pool, scale, kernel):
    (x, y), (unseen, _) = make_rows("c_svc", 90, seed=6), make_rows("c_svc", 20, seed=7)
    x[::3, 4] = x[1::3, 4] = 0
    shift, size = (x.mean(0), x.std(0)) if scale == "standard" else (x.min(0), np.ptp(x, 0))
    inside = pool.train(pool.upload(as_text(x, y)), kernel=kernel, scale=scale, **TIGHT)
    before = pool.train(pool.upload(as_json((x - shift) / size, y)), kernel=kernel, **TIGHT)
    assert inside["spec"]["gamma"] == pytest.approx(before["spec"]["gamma"])
    assert decisions(pool, inside, unseen) == pytest.approx(
        decisions(pool, before, (unseen - shift) / size), abs=1e-4)


@pytest.mark.parametrize("svm_type", TYPES)
def test_a_row_of_weight_zero_is_absent(pool, svm_type):
    x, y = make_rows(svm_type, 60, seed=8)
    padded = as_json(np.vstack([np.full((2, 5), 50), x]), np.r_[99, y[-1], y],
                     weight=np.r_[0, 0, np.ones(60)])
    spec = {"type": svm_type, "scale": "standard", **TIGHT}
    if svm_type != "one_class":
        spec.update(folds=3, probability=True)
    whole, kept = (pool.train(pool.upload(rows), **spec) for rows in (padded, as_json(x, y)))
    assert whole["result"]["rows"] == 60
    assert decisions(pool, whole, x) == pytest.approx(decisions(pool, kept, x), abs=1e-5)
    if svm_type != "one_class":
        assert whole["result"]["cv"]["scores"] == pytest.approx(
            kept["result"]["cv"]["scores"], abs=1e-5)


@pytest.mark.parametrize("svm_type", ["c_svc", "nu_svc"])
def test_balanced_class_weights_equal_the_same_row_weights(pool, svm_type):
    x, y = make_rows(svm_type, 70, seed=9)
    share = {label: len(y) / 3 / np.sum(y == label) for label in set(y)}
    spec = {"type": svm_type, "gamma": 0.5, **TIGHT}
    plain = pool.upload(as_json(x, y))
    weighted = pool.upload(as_json(x, y, weight=np.array([share[label] for label in y])))
    expected = pool.train(weighted, **spec)["result"]["objective"]
    assert pool.train(plain, **spec)["result"]["objective"] != pytest.approx(expected)
    for class_weight in "balanced", {str(label): weight for label, weight in share.items()}:
        job = pool.train(plain, class_weight=class_weight, **spec)
        assert job["result"]["objective"] == pytest.approx(expected)


def test_a_square_matrix_is_a_precomputed_kernel(pool):
    (x, y), (unseen, _) = make_rows("c_svc", 60, seed=10), make_rows("c_svc", 10, seed=11)
    rbf = {"kernel": "rbf", "gamma": 0.4}
    direct = pool.train(pool.upload(as_json(x, y)), folds=3, **rbf, **TIGHT)
    given = pool.train(pool.upload(as_json(kernel_matrix(rbf, x, x), y)), kernel="precomputed",
                       folds=3, **TIGHT)
    assert given["result"]["cv"] == direct["result"]["cv"]
    assert decisions(pool, given, kernel_matrix(rbf, unseen, x)) == pytest.approx(
        decisions(pool, direct, unseen), abs=1e-5)


def test_probabilities_leave_the_labels_alone_and_the_baseline_shows(pool, inputs):
    rows = inputs / "imbalanced.svm"
    plain, calibrated = (pool.train(pool.upload(rows), class_weight={"1": 7}, folds=5, **more)
                         for more in ({}, {"probability": True}))
    answer = pool.predict(calibrated["model"], rows, probabilities="true")
    assert answer["predictions"] == pool.predict(plain["model"], rows)["predictions"]
    assert all(chances.keys() == {"0", "1"} for chances in answer["probabilities"])
    assert np.mean([chances["1"] for chances in answer["probabilities"]]) == pytest.approx(
        0.125, abs=0.03)
    assert plain["result"]["baseline"] == plain["result"]["cv"]["metrics"]["baseline"] == 0.875


@pytest.mark.parametrize("svm_type", ["c_svc", "epsilon_svr"])
def test_calibration_is_close_to_libsvms(pool, tmp_path, svm_type):
    """The two deal their folds differently. This kernel overfits, so in-fold scores would show."""
    text = as_text(*make_rows(svm_type, 900, seed=12))
    spec = {"type": svm_type, "kernel": "rbf", "gamma": 2, "c": 10, "probability": True}
    job = pool.train(pool.upload(text), conventions="libsvm", **spec)
    ours = ModelFile(pool.export(job["model"])).head
    theirs = ModelFile(svm_train(tmp_path, text, spec)[0]).head
    assert np.array(ours["probA"], float) == pytest.approx(np.array(theirs["probA"], float), 0.15)
    assert np.array(ours.get("probB", []), float) == pytest.approx(
        np.array(theirs.get("probB", []), float), abs=0.15)


def test_cross_validation_is_seeded_and_out_of_fold(pool):
    generator = np.random.default_rng(13)
    noise = pool.upload(as_json(generator.random((200, 5)), np.arange(200) % 2))
    first, again, other = (
        pool.train(noise, gamma=20, c=100, folds=4, seed=seed, test_dataset=noise["id"])["result"]
        for seed in (1, 1, 2))
    assert first["cv"] == again["cv"] != other["cv"]
    assert first["test"]["score"] == 1 and first["cv"]["score"] < 0.65
    assert first["cv"]["score"] == pytest.approx(np.mean(first["cv"]["scores"]))


def test_the_test_score_is_that_of_the_models_predictions(pool):
    (x, y), (z, truth) = make_rows("nu_svr", 80, seed=14), make_rows("nu_svr", 40, seed=15)
    job = pool.train(pool.upload(as_text(x, y)), type="nu_svr", scale="minmax", metric="mae",
                     test_dataset=pool.upload(as_text(z, truth))["id"])
    errors = pool.predict(job["model"], {"x": z.tolist()})["predictions"] - truth
    assert job["result"]["test"]["score"] == pytest.approx(np.abs(errors).mean())
    assert job["result"]["test"]["metrics"]["r2"] == pytest.approx(
        1 - np.mean(errors ** 2) / truth.var())


def test_a_test_set_that_does_not_fit_is_refused(pool):
    narrow = pool.upload({"x": [[1]], "y": [1]})
    problem = pool.submit(pool.upload(blobs()), 422, test_dataset=narrow["id"])
    assert (problem["code"], problem["pointer"]) == ("feature_count", "/test_dataset")


def test_the_time_limit_fails_a_job_once(pool):
    dataset = pool.upload(blobs(rows=3000, spread=2))
    job = pool.train(dataset, "failed", c=1000, folds=3000, time_limit_s=0.05)
    assert job["error"]["code"] == "time_limit" and job["error"]["advice"]
    assert job["attempts"] == 1 and job["model"] is None


def test_the_result_accounts_for_the_work(pool):
    result = pool.train(pool.upload(blobs(rows=90, classes=3)))["result"]
    assert len(result["machines"]) == 3 and result["gap"] <= 0.001
    for key in "objective", "iterations":
        assert result[key] == pytest.approx(sum(machine[key] for machine in result["machines"]))
    assert result["kernel_evaluations"] > 0
    assert result["audit"]["rows"] > 0 and result["audit"]["error"] < 0.001
    steps = [iterations for iterations, _ in result["trace"]]
    assert len(steps) > 1 and steps == sorted(set(steps))
    assert result["trace"][-1] == [result["iterations"], result["gap"]]


@pytest.mark.parametrize("kind", ["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"])
def test_max_iterations_stops_each_fit_and_says_so(pool, kind):
    dataset = pool.upload(blobs(rows=300, classes=3, spread=2))
    job = pool.train(dataset, type=kind, max_iterations=7)
    assert {machine["iterations"] for machine in job["result"]["machines"]} == {7}
    assert job["result"]["gap"] > job["spec"]["tolerance"]
    assert "not_converged" in [warning["code"] for warning in job["warnings"]]

    ample = pool.train(dataset, type=kind, max_iterations=10**6)
    assert ample["result"]["objective"] == pool.train(dataset, type=kind)["result"]["objective"]
    assert "not_converged" not in [warning["code"] for warning in ample["warnings"]]


def test_a_small_fit_in_float64_ends_at_the_optimum(pool):
    job = pool.train(pool.upload(blobs(spread=2)), precision="float64")
    assert job["result"]["gap"] < 1e-10
