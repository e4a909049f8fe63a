"""Prediction, and models that cross to and from LIBSVM."""

import numpy as np
import pytest

from conftest import blobs
from oracle import (KERNELS, TYPES, ModelFile, as_json, as_text, kernel_matrix, make_rows,
                    svm_predict, svm_train)

RBF = {"kernel": "rbf", "gamma": 0.4}


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def crossing(svm_type, kernel):
    """A job, and training and test rows as LIBSVM text."""
    spec = {"type": svm_type, "kernel": kernel, "probability": svm_type != "one_class"}
    (x, y), (z, truth) = make_rows(svm_type, 80, seed=4), make_rows(svm_type, 30, seed=5)
    if kernel in ("poly", "rbf", "sigmoid"):
        spec["gamma"] = 0.125
    if kernel != "precomputed":
        return spec, as_text(x, y), as_text(z, truth)
    train, test = (np.column_stack([np.arange(len(rows)) + 1, kernel_matrix(RBF, rows, x)])
                   for rows in (x, z))
    return spec, as_text(train, y, first=0), as_text(test, truth, first=0)


def assert_predicts_as_libsvm(pool, folder, model, text, rows):
    answer = pool.predict(model, rows)
    theirs = [float(line[0]) for line in svm_predict(folder, text, rows)]
    assert answer["predictions"] == pytest.approx(theirs, abs=1e-9)
    assert answer["warnings"] == [] or "one_class" in text
    if "probB" in text:
        (_, *labels), *lines = svm_predict(folder, text, rows, "-b", "1")
        ours = pool.predict(model, rows, probabilities="true")["probabilities"]
        assert len(ours) == len(lines)
        for chances, line in zip(ours, lines):
            assert chances == pytest.approx(dict(zip(labels, map(float, line[1:]))), rel=1e-5)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("svm_type", TYPES)
def test_models_cross_over_in_both_directions(pool, tmp_path, svm_type, kernel):
    spec, train, test = crossing(svm_type, kernel)
    ours = pool.train(pool.upload(train), **spec)["model"]
    assert_predicts_as_libsvm(pool, tmp_path, ours, pool.export(ours), test)

    text, _ = svm_train(tmp_path, train, spec)
    imported = pool.post("/v1/models", text, 201)
    assert imported["imported"] and imported["probability"] == spec["probability"]
    assert_predicts_as_libsvm(pool, tmp_path, imported, text, test)


def test_decision_values_are_the_exported_models(pool):
    x, y = make_rows("c_svc", 80, seed=4)
    model = pool.train(pool.upload(as_text(x, y)))["model"]
    exported = ModelFile(pool.export(model))
    answer = pool.predict(model, as_text(x, y), decision_values="true")
    assert np.abs(answer["decision_values"] - exported.decide(x)).max() < 1e-9
    assert answer["pairs"] == [[exported.labels[c] for c in pair] for pair in exported.pairs]
    assert answer["metrics"]["accuracy"] == np.mean(answer["predictions"] == y)
    assert np.array_equal(x[pool.get(f"/v1/models/{model}/support")["rows"]], exported.vectors)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_linear_weights_give_the_decision_values_of_raw_rows(pool, scale):
    x, y = make_rows("c_svc", 80, seed=4)
    x = x * [1, 5, 0.2, 1, 1] + [3, 0, 0, -2, 0]
    model = pool.train(pool.upload(as_text(x, y)), kernel="linear", scale=scale)["model"]
    answer = pool.predict(model, as_text(x, y), decision_values="true")
    machines = pool.get(f"/v1/models/{model}/weights")["machines"]
    assert [machine["labels"] for machine in machines] == answer["pairs"]
    for machine, values in zip(machines, np.transpose(answer["decision_values"])):
        weights = [machine["weights"][str(index)] for index in range(1, 6)]
        assert x @ weights + machine["bias"] == pytest.approx(values, abs=1e-9)


def test_what_a_model_lacks_is_refused(pool):
    model = pool.train(pool.upload(blobs()))["model"]
    assert pool.get(f"/v1/models/{model}/weights", 422)["code"] == "not_linear"
    assert pool.predict(model, blobs(), 422, probabilities="true")["code"] == "no_probabilities"
    imported = pool.post("/v1/models", pool.export(model), 201)["id"]
    assert pool.get(f"/v1/models/{imported}/support", 422)["code"] == "no_support_rows"


@pytest.mark.parametrize("name, spec, predictions, reason", [
    ("text_label", {}, {"yes", "no"}, "32-bit integers"),
    ("frac_label", {"c": 100}, {0.2, 0.8, 1.5}, "0.2"),
    ("huge_label", {}, {3000000001, 3000000002}, "3000000001"),
    ("base", {"scale": "standard"}, {1, -1}, "scaling"),
])
def test_a_model_that_libsvm_cannot_hold_predicts_but_is_not_exported(
        pool, inputs, name, spec, predictions, reason):
    rows = inputs / f"{name}.svm"
    model = pool.train(pool.upload(rows), **spec)["model"]
    answer = pool.predict(model, rows)
    assert set(answer["predictions"]) == predictions and answer["metrics"]["accuracy"] == 1
    problem = pool.get(f"/v1/models/{model}/export", 422, format="libsvm")
    assert problem["code"] == "not_exportable" and reason in problem["detail"]


def test_the_native_export_is_the_stored_model(pool, inputs):
    model = pool.train(pool.upload(inputs / "text_label.svm"), scale="standard")["model"]
    stored = pool.request("GET", f"/v1/models/{model}/export?format=svmpool", 200).content
    assert stored.startswith(b"SVMPOOLM")
    assert len(stored) == pool.get(f"/v1/models/{model}")["bytes"]


def test_a_truncated_model_is_refused(pool, inputs):
    problem = pool.post("/v1/models", inputs / "truncated.model", 400)
    assert "cut short" in problem["detail"] and problem["line"] == 11


def test_an_unseen_feature_counts_as_in_libsvm_and_warns(pool, inputs, tmp_path):
    model = pool.train(pool.upload(inputs / "base.svm"))["model"]
    answer = pool.predict(model, inputs / "wide_test.svm")
    theirs = svm_predict(tmp_path, pool.export(model), (inputs / "wide_test.svm").read_text())
    assert answer["predictions"] == [int(line[0]) for line in theirs]
    assert codes(answer) == ["unseen_features"] and "9" in answer["warnings"][0]["message"]


@pytest.mark.parametrize("trained, given", [("base", "zero_based"), ("zero_based", "base")])
def test_rows_with_the_other_numbering_are_refused(pool, inputs, trained, given):
    dataset, rows = (pool.upload(inputs / f"{name}.svm") for name in (trained, given))
    model = pool.train(dataset)["model"]
    assert pool.predict(model, inputs / f"{given}.svm", 422)["code"] == "feature_numbering"
    assert pool.submit(dataset, 422, test_dataset=rows["id"])["code"] == "feature_numbering"


def test_sparse_training_rows_may_hide_their_numbering(pool):
    """scikit-learn numbers from 0, and writes no index for a first column that is always 0."""
    model = pool.train(pool.upload("1 1:1\n-1 2:1\n"))["model"]
    assert pool.predict(model, {"x": [[0, 1, 0]]}, 422)["code"] == "feature_numbering"
    assert pool.predict(model, {"x": [[1, 0], [0, 1]]})["predictions"] == [1, -1]
    answer = pool.predict(model, "0:0.1 1:1\n")
    assert (answer["predictions"], codes(answer)) == ([1], ["unseen_features"])

    from_zero = pool.train(pool.upload("1 0:1\n-1 1:1\n"))["model"]
    answer = pool.predict(from_zero, {"x": [[0, 1, 0]]})
    assert (answer["predictions"], codes(answer)) == ([-1], ["unseen_features"])


def test_a_model_keeps_its_base(pool, inputs):
    one, zero = (pool.train(pool.upload(inputs / f"{name}.svm"))["model"]
                 for name in ("base", "zero_based"))

    def decide(model, rows):
        return pool.predict(model, rows, decision_values="true")["decision_values"][0]

    expected = pytest.approx(decide(one, "1 2:0.8\n"), abs=1e-6)
    assert decide(zero, "1 1:0.8\n") == expected
    assert decide(zero, {"x": [[0, 0.8]]}) == expected
    assert decide(zero, {"dataset": pool.upload({"x": [[0, 0.8]]})["id"]}) == expected


@pytest.mark.parametrize("row", [[1], [1, 2, 3]])
def test_dense_rows_of_another_width_are_refused(pool, row):
    model = pool.train(pool.upload(blobs(features=2)))["model"]
    assert pool.predict(model, {"x": [row]}, 422)["code"] == "feature_count"


def test_metrics_match_labels_by_what_they_say(pool):
    x = np.array([[0.0], [1], [5], [6], [10], [11]])
    dataset = pool.upload(as_json(x, np.array(["other", "other", "2", "2", "1", "1"])))
    model = pool.train(dataset, gamma=1)["model"]
    assert pool.predict(model, "1 1:10\n2 1:5\n")["metrics"]["accuracy"] == 1
    answer = pool.predict(model, {"x": [[10], [0], [5], [5]], "y": ["1", "other", "new", "2"]})
    assert answer["metrics"]["accuracy"] == 0.75 and codes(answer) == ["unknown_labels"]
    assert "metrics" not in pool.predict(model, {"x": [[1]]})
