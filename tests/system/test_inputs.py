"""Each awkward file in tests/inputs, through the API."""

import bz2
import gzip
import lzma

import pytest

from conftest import PATIENCE_S


def model_of(pool, path, **spec):
    return pool.train(pool.upload(path), **spec)["model"]


def accuracy(pool, path, **spec):
    return pool.predict(model_of(pool, path, **spec), path)["metrics"]["accuracy"]


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


@pytest.fixture(scope="module")
def base(pool, inputs):
    return model_of(pool, inputs / "base.svm")


@pytest.mark.parametrize("name", ["bom", "crlf", "blank_last", "comment_head"])
def test_untidy_files_give_the_clean_model(pool, inputs, base, name):
    assert pool.export(model_of(pool, inputs / f"{name}.svm")) == pool.export(base)


@pytest.mark.parametrize("codec", [gzip, lzma, bz2])
def test_compressed_files_give_the_clean_model(pool, inputs, base, codec):
    packed = codec.compress((inputs / "base.svm").read_bytes())
    assert pool.export(model_of(pool, packed)) == pool.export(base)
    assert "cut off" in pool.upload(packed[:-5], 400)["detail"]


def test_a_model_keeps_its_base(pool, inputs, base):
    dataset = pool.upload(inputs / "zero_based.svm")
    assert (dataset["features"], dataset["base"]) == (2, 0)
    model = pool.train(dataset)["model"]

    def values(model, rows):
        return pool.predict(model, rows, decision_values="true")["decision_values"]

    assert values(model, inputs / "zero_based.svm") == values(base, inputs / "base.svm")
    assert values(model, "1 1:0.8") == values(base, "1 2:0.8") == values(model, {"x": [[0, 0.8]]})


@pytest.mark.parametrize("name, nonzeros", [
    ("unsorted", 14), ("qid", 2), ("comment_colon", 2), ("subnormal", 14)])
def test_unusual_files_train(pool, inputs, name, nonzeros):
    assert pool.upload(inputs / f"{name}.svm")["nonzeros"] == nonzeros
    assert accuracy(pool, inputs / f"{name}.svm") == 1


@pytest.mark.parametrize("name, labels", [
    ("text_label", ["yes", "no"]),
    ("frac_label", [0.2, 0.2, 0.8, 0.8, 1.5, 1.5]),
    ("huge_label", [3000000001, 3000000001, 3000000002, 3000000002]),
])
def test_labels_come_back_as_they_went_in(pool, inputs, name, labels):
    model = model_of(pool, inputs / f"{name}.svm")
    assert pool.predict(model, inputs / f"{name}.svm")["predictions"] == labels
    refusal = pool.get(f"/v1/models/{model}/export", 422)
    assert refusal["code"] == "not_exportable" and any(
            str(label) in refusal["detail"] for label in labels)


@pytest.mark.parametrize("name, line, words", [
    ("dup_index", 7, '"1:0.6"'),
    ("nan", 7, '"1:nan"'),
    ("inf", 7, '"1:inf"'),
    ("cut_row", 7, '"2"'),
    ("index_2p32", 1, '"4294967297:1"'),
    ("comma", 1, '"1:0,9"'),
    ("no_indices", 1, "looks like a table"),
    ("empty", None, "no rows"),
])
def test_broken_files_are_refused_with_line_and_token(pool, inputs, name, line, words):
    refusal = pool.upload(inputs / f"{name}.svm", 400, format="libsvm")
    assert refusal.get("line") == line and words in refusal["detail"]


def test_one_label_suits_only_one_class(pool, inputs):
    dataset = pool.upload(inputs / "one_label.svm")
    assert "one_class" in pool.submit(dataset, 422)["detail"]
    pool.train(dataset, type="one_class")


def test_memory_does_not_follow_the_largest_index(start_pool, inputs):
    pool = start_pool()
    small = pool.train(pool.upload(inputs / "base.svm"))
    wide = pool.train(pool.upload(inputs / "index_2e9.svm"))
    assert wide["peak_memory_bytes"] - small["peak_memory_bytes"] < 8 << 20
    assert pool.predict(wide["model"], inputs / "index_2e9.svm")["predictions"] == [1, -1]


def test_an_unseen_feature_counts_in_the_distance(pool, inputs, base):
    answer = pool.predict(base, inputs / "wide_test.svm", decision_values="true")
    rho = float(pool.export(base).partition("\nrho ")[2].split()[0])
    assert answer["decision_values"] == [[pytest.approx(-rho, abs=1e-12)]] * 2
    assert "feature 9" in answer["warnings"][0]["message"]


def test_unscaled_columns_warn_and_train_once_scaled(pool, inputs):
    path = inputs / "unscaled.svm"
    dataset = pool.upload(path)
    assert codes(dataset) == ["unequal_scales"]
    submitted = pool.submit(dataset, kernel="linear")
    job = pool.get(f"/v1/jobs/{submitted['id']}", wait=PATIENCE_S)
    if job["state"] != "succeeded":
        assert job["error"]["code"] == "not_converged" and job["error"]["advice"]
    assert accuracy(pool, path, kernel="linear", scale="standard") >= 0.9  # LIBSVM gets 54/60


@pytest.mark.parametrize("shift", [0, 1700000000])
def test_a_large_offset_costs_no_accuracy(pool, inputs, shift):
    assert accuracy(pool, inputs / f"shifted_{shift}.svm", gamma=1) == 1


def test_probabilities_change_no_label(pool, inputs):
    path = inputs / "imbalanced.svm"
    job = pool.train(pool.upload(path), class_weight={"1": 7}, probability=True, folds=5)
    plain = pool.predict(model_of(pool, path, class_weight={"1": 7}), path)
    likely = pool.predict(job["model"], path, probabilities="true")
    assert likely["predictions"] == plain["predictions"]
    assert set(plain["predictions"]) == {0, 1}
    assert job["result"]["cv"]["metrics"]["baseline"] == likely["metrics"]["baseline"] == 0.875


def test_a_precomputed_kernel_needs_serial_numbers(pool, inputs):
    assert accuracy(pool, inputs / "precomp.svm", kernel="precomputed") == 1
    refusal = pool.submit(pool.upload(inputs / "precomp_bad.svm"), 422, kernel="precomputed")
    assert "serial number" in refusal["detail"]


def test_a_truncated_model_is_refused(pool, inputs):
    models = pool.get("/v1/models")
    assert pool.post("/v1/models", inputs / "truncated.model", 400)["line"]
    assert pool.get("/v1/models") == models
