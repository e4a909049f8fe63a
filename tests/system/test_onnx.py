"""ONNX exports, run by onnxruntime. SVMPOOL_ONNX_PYTHON names an interpreter that has it."""

import csv
import io
import json
import lzma
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

from oracle import KERNELS, TYPES, as_json, as_text, make_rows

MARGIN = {"rel": 2e-7, "abs": 1e-6}  # decision values and probabilities leave as float32

RUNNER = """
import json, sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
for line in sys.stdin:
    path, inputs = json.loads(line)
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    arrays = {i.name: numpy.array(inputs[i.name], object if "string" in i.type else float)
              .reshape(-1, i.shape[1]) for i in session.get_inputs()}
    answer = {o.name: v.tolist() for o, v in zip(session.get_outputs(), session.run(None, arrays))}
    metadata = session.get_modelmeta().custom_metadata_map
    print(json.dumps([answer, {key: json.loads(metadata[key]) for key in metadata}]), flush=True)
"""


class Answer(dict):
    """The graph's outputs in their order, with the file's `metadata` and `size`."""


@pytest.fixture(scope="module")
def run_onnx(pool, tmp_path_factory):
    python = os.environ.get("SVMPOOL_ONNX_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import onnxruntime"], capture_output=True).returncode:
        pytest.skip(f"{python} lacks onnxruntime: set SVMPOOL_ONNX_PYTHON")
    path = tmp_path_factory.mktemp("onnx") / "model.onnx"
    with subprocess.Popen([python, "-c", RUNNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as runner:
        def run(model, inputs):
            size = path.write_bytes(
                pool.request("GET", f"/v1/models/{model}/export?format=onnx", 200).content)
            print(json.dumps([str(path), inputs]), file=runner.stdin, flush=True)
            outputs, metadata = json.loads(runner.stdout.readline())
            answer = Answer(outputs)
            answer.metadata, answer.size = metadata, size
            return answer
        yield run


def assert_close(theirs, ours):
    np.testing.assert_allclose(theirs, ours, rtol=MARGIN["rel"], atol=MARGIN["abs"])


def assert_same_answers(pool, model, theirs, rows, **query):
    described = pool.get(f"/v1/models/{model}")
    ours = pool.predict(model, rows, decision_values="true",
                        probabilities=json.dumps(described["probability"]), **query)
    if described["type"].endswith("svr"):
        assert_close(theirs["prediction"], ours["predictions"])
        return
    assert theirs["prediction"] == ours["predictions"]
    assert_close(theirs["decision_values"], ours["decision_values"])
    if described["probability"]:
        assert_close(theirs["probabilities"], [[chances[str(c)] for c in theirs.metadata["classes"]]
                                               for chances in ours["probabilities"]])


def check_matrix(pool, run_onnx, model, x):
    rows = {"x": x.tolist()}
    theirs = run_onnx(model, rows)
    assert_same_answers(pool, model, theirs, rows)
    return theirs


def as_number(cell):
    try:
        return float(cell)
    except ValueError:
        return np.nan


AS_INPUT = {"number": as_number, "category": str,
            "date": lambda cell: np.datetime64(cell, "s").astype(float)}


def check_table(pool, run_onnx, model, text, delimiter=","):
    """Gives the graph each category's cell as it is written."""
    header, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    cells = dict(zip(header, zip(*rows)))
    theirs = run_onnx(model, {
        column["name"]: list(map(AS_INPUT[column["type"]], cells[column["name"]]))
        for column in pool.get(f"/v1/models/{model}")["table"]["columns"]})
    assert_same_answers(pool, model, theirs, text)
    return theirs


@pytest.mark.parametrize("kernel", KERNELS[:4])
@pytest.mark.parametrize("svm_type", TYPES)
def test_every_type_and_kernel(pool, run_onnx, svm_type, kernel):
    (x, y), (unseen, _) = make_rows(svm_type, 80, seed=1), make_rows(svm_type, 40, seed=2)
    more = {"coef0": 0.25, "gamma": 0.1} if kernel in ("poly", "sigmoid") else {}
    job = pool.train(pool.upload(as_json(x, y)), type=svm_type, kernel=kernel, **more)
    check_matrix(pool, run_onnx, job["model"], unseen)


@pytest.mark.parametrize("spec, classes", [
    ({"type": "c_svc"}, 2), ({"type": "c_svc"}, 3), ({"type": "epsilon_svr"}, 3),
    ({"type": "c_svc", "kernel": "poly", "coef0": 1}, 2),
])
def test_thousands_of_vectors_with_a_large_c(pool, run_onnx, spec, classes):
    """Their terms nearly cancel, which a sum in float32 gets wrong."""
    random = np.random.default_rng(5)
    x, y = 1.0 * (random.random((4000, 30)) < 0.2), random.integers(classes, size=4000)
    job = pool.train(pool.upload(as_json(x[:3000], y[:3000])), c=316, gamma=0.002, **spec)
    assert job["result"]["support_vectors"] > 2000
    check_matrix(pool, run_onnx, job["model"], x[3000:])


@pytest.mark.parametrize("rows", [0, 1, 2, 1249, 1250])
def test_a_batch_of_any_length(pool, run_onnx, rows):
    """A block holds 1,248 rows of this model."""
    x = np.random.default_rng(6).normal(size=(1250, 2))
    dataset = pool.upload(as_json(x[:840], np.array(["a", "b"] * 420)))
    job = pool.train(dataset, c=0.01)
    assert job["result"]["support_vectors"] == 840
    if rows:
        check_matrix(pool, run_onnx, job["model"], x[:rows])
    else:
        assert run_onnx(job["model"], {"x": []}) == {"prediction": [], "decision_values": []}


@pytest.mark.parametrize("labels", [[0.5, 1.5], ["no", "yes"], ["a", "b", "c"], list(range(12))])
def test_labels_probabilities_and_scaling(pool, run_onnx, labels):
    x, _ = make_rows("c_svc", 300, seed=3)
    y = np.array(labels)[x.sum(axis=1).argsort().argsort() * len(labels) // len(x)]
    x[:, 0] += 1.7e9
    model = pool.train(pool.upload(as_json(x, y)), type="c_svc", scale="standard",
                       probability=True)["model"]
    theirs = check_matrix(pool, run_onnx, model, x)
    assert theirs.metadata["classes"] == [
        each["label"] for each in pool.get(f"/v1/models/{model}")["classes"]]
    if len(labels) == 2:
        ours = pool.predict(model, as_json(x, y), decision_values="true")
        assert theirs.metadata["positive"] == ours["metrics"]["positive"]
        assert [theirs.metadata["pair"]] == ours["pairs"]
        assert list(theirs) == ["prediction", "decision_values", "probabilities"]
    else:
        assert list(theirs) == ["prediction", "probabilities", "decision_values"]


@pytest.mark.parametrize("spread", [1, 1e8])
def test_large_unscaled_features_keep_their_distances(pool, run_onnx, spread):
    x, y = make_rows("epsilon_svr", 200, seed=7)
    x[:, 0] = 1.7e9 + spread * x[:, 0].round()
    job = pool.train(pool.upload(as_json(x, y + 1.7e9)), type="epsilon_svr", gamma=1, c=1,
                     epsilon=0.1, scale="none")
    rows = {"x": (x + 0.25).tolist()}
    ours = pool.predict(job["model"], rows)["predictions"]
    assert np.std(ours) > 0.1
    assert run_onnx(job["model"], rows)["prediction"] == pytest.approx(ours, rel=0, abs=1e-5)


def test_a_linear_model_exports_its_weights(pool, run_onnx):
    random = np.random.default_rng(8)
    x, y = random.random((1500, 400)) * (random.random((1500, 400)) < 0.6), np.arange(1500) % 5
    job = pool.train(pool.upload(as_text(x.round(2), y)), kernel="linear", c=0.01, scale="none")
    assert job["result"]["support_vectors"] > 1000
    assert check_matrix(pool, run_onnx, job["model"], x[:50]).size < 10 * 400 * 8 + 10_000


def test_sparse_vectors_are_stored_without_their_zeros(pool, run_onnx):
    x = 1.0 * (np.random.default_rng(9).random((300, 1000)) < 0.01)
    job = pool.train(pool.upload(as_json(x, np.arange(300) % 2)))
    assert check_matrix(pool, run_onnx, job["model"], x[:50]).size < 12 * x.sum() + 15_000


@pytest.mark.parametrize("kernel", ["linear", "rbf\ngamma 0.5"])
def test_an_imported_model_with_an_empty_class_and_tied_votes(pool, run_onnx, kernel):
    model = pool.post("/v1/models", f"svm_type c_svc\nkernel_type {kernel}\nnr_class 5\n"
                      "total_sv 2\nrho -1 1 -1 1 -1 1 -1 -1 1 -1\nlabel 5 4 3 2 1\nnr_sv 1 0 0 1 0"
                      "\nSV\n1 2 3 4 0:1 1:1\n-4 -3 -2 -1 1:-1 2:2\n", 201)["id"]
    x = np.vstack([np.random.default_rng(10).normal(size=(50, 3)), np.zeros(3), np.full(3, 99)])
    check_matrix(pool, run_onnx, model, x)


def test_a_one_class_model_notices_a_column_that_was_all_zeros(pool, run_onnx, inputs):
    dataset = pool.upload(inputs / "defaults/healthy.csv")
    model = pool.train(dataset, type="one_class", nu=0.05)["model"]
    theirs = check_table(pool, run_onnx, model, (inputs / "defaults/healthy_new.csv").read_text())
    assert theirs["prediction"] == [1, -1, -1]


def test_one_class_probabilities(pool, run_onnx):
    x, y = make_rows("one_class", 300, seed=11)
    job = pool.train(pool.upload(as_json(x, y)), type="one_class", nu=0.3, probability=True)
    theirs = check_matrix(pool, run_onnx, job["model"], make_rows("one_class", 500, seed=12)[0])
    assert len({inside for inside, _ in theirs["probabilities"]}) > 8


def test_a_model_without_vectors(pool, run_onnx):
    job = pool.train(pool.upload("1 1:1\n3 1:2\n"), type="epsilon_svr", epsilon=5)
    assert run_onnx(job["model"], {"x": [[7.0]]}) == {"prediction": [2]}


def test_a_table_is_imputed_and_encoded_in_the_graph(pool, run_onnx):
    random = np.random.default_rng(4)
    lines = [f"{random.choice(['red', 'blue', 'green', ''])},{size if row % 7 else ''},"
             f"{random.normal():.3f},{size + random.normal():.3f}"
             for row, size in enumerate(random.normal(50, 3, 90).round(2))]
    table = "\n".join(["colour,size,prediction,price", *lines])
    job = pool.train(pool.upload(table, format="csv", label="price"), type="epsilon_svr")
    theirs = run_onnx(job["model"], {"colour": ["red", "", "pink"], "size": [48, np.nan, 55],
                                     "prediction": [0, 1, -1]})
    ours = pool.predict(job["model"], "colour,size,prediction\nred,48,0\n,,1\npink,55,-1\n")
    assert_close(theirs["prediction_"], ours["predictions"])
    assert theirs["unknown_category"] == [False, False, True]
    alone = run_onnx(job["model"], {"colour": [""], "size": [np.nan], "prediction": [1]})
    assert_close(alone["prediction_"], ours["predictions"][1:2])
    assert not any(run_onnx(job["model"], {"colour": [], "size": [], "prediction": []}).values())


@pytest.mark.parametrize("options, known, unknown", [
    ({}, ["WD", "wD", " wd ", "New  Town.", "NEW TOWN", "ÉCOLE", "école", "01", "1", "nA", "?", ""],
     ["Old Town", "東京", "-999"]),
    ({"keep_case": "true"}, ["WD", " WD", "wd", "École", "NA"], ["Wd", "école"]),
    ({"missing": "-999,unknown", "not_missing": "NA"}, ["NA", "na", "Unknown", "-999", "null"], []),
], ids=["usual", "keep_case", "missing"])
def test_the_graph_knows_the_spellings_of_a_category(pool, run_onnx, options, known, unknown):
    def table(sales):
        return "sale,kind,size,price\n" + "".join(
            f"{sale},{'ab'[row % 2]},{[3, -999, 5, 4, 8][row % 5]},{len(sale) + row % 3 / 4}\n"
            for row, sale in enumerate(sales))

    seen = ["WD   ", "WD", "wd", "New Town", "New  Town.", "École", "ÉCOLE", "1", "01", "NA", ""]
    dataset = pool.upload(table(seen * 8), format="csv", label="price", **options)
    model = pool.train(dataset, type="epsilon_svr")["model"]
    theirs = check_table(pool, run_onnx, model, table(seen + known + unknown))
    assert theirs["unknown_category"] == [False] * len(seen + known) + [True] * len(unknown)


@pytest.mark.parametrize("name, spec, reason", [
    ("precomp", {"kernel": "precomputed"}, "kernel"),
    ("index_2e9", {}, "densely"),
])
def test_what_onnx_cannot_hold_is_refused(pool, inputs, name, spec, reason):
    model = pool.train(pool.upload(inputs / f"{name}.svm"), **spec)["model"]
    problem = pool.get(f"/v1/models/{model}/export", 422, format="onnx")
    assert problem["code"] == "not_exportable" and reason in problem["detail"]


def test_vectors_past_the_limit_are_refused(pool):
    rows = "".join(f"{row % 2} {200_000 * (row + 1)}:1\n" for row in range(40))
    model = pool.train(pool.upload(rows), scale="none")["model"]
    assert "values are past" in pool.get(f"/v1/models/{model}/export", 422, format="onnx")["detail"]


@pytest.mark.parametrize("kind, classes", [("epsilon_svr", 0), ("c_svc", 2), ("c_svc", 3)])
def test_the_linear_solvers_weights(pool, run_onnx, kind, classes):
    x, y = make_rows(kind, 90, seed=1)
    dataset = pool.upload(as_json(x, np.minimum(y, 2) if classes == 2 else y))
    job = pool.train(dataset, type=kind, solver="linear", probability=True, scale="standard")
    check_matrix(pool, run_onnx, job["model"], make_rows(kind, 30, seed=2)[0])


def read(path):
    return (lzma.open if path.suffix == ".xz" else open)(path, "rt").read()


def test_a9a_with_a_large_c(pool, run_onnx, real_data):
    x, y = load_svmlight_file(io.BytesIO(read(real_data / "a9a.xz").encode()))
    x = x[:7000].toarray()
    job = pool.train(pool.upload(as_json(x[:6000], y[:6000])), c=316, gamma=0.002)
    check_matrix(pool, run_onnx, job["model"], x[6000:])


@pytest.mark.parametrize("name, label, delimiter, spec", [
    ("bank-additional.csv", "y", ";", {"c": 1000, "gamma": 0.001}),
    ("titanic.csv", "Survived", ",", {"probability": True}),
    ("penguins_raw.csv", "Species", ",", {"probability": True}),
    ("winequality-white.csv", "quality", ";", {"type": "c_svc"}),
    ("diamonds.csv.xz", "price", ",", {"type": "epsilon_svr", "c": 4000}),
    ("magic04.csv.xz", "class", ",", {}),
])
def test_the_raw_cells_of_real_tables(pool, run_onnx, real_data, name, label, delimiter, spec):
    header, *lines = read(real_data / name).splitlines(keepends=True)
    text = header + "".join(lines[::1 + len(lines) // 2500])
    remarks = "Comments" if "Comments" in header else ""  # ONNX holds no text
    dataset = pool.upload(text, format="csv", label=label, ignore=remarks)
    model = pool.train(dataset, **spec)["model"]
    assert not any(check_table(pool, run_onnx, model, text, delimiter).get("unknown_category", []))


def test_a_threshold_and_a_log_target(pool, run_onnx):
    x, y = make_rows("nu_svr", 80, seed=1)
    job = pool.train(pool.upload(as_json(x, np.exp(y))), target="log")
    check_matrix(pool, run_onnx, job["model"], x)
    job = pool.train(pool.upload(as_json(x, (y > 1).astype(int))), threshold=0.1)
    assert check_matrix(pool, run_onnx, job["model"], x).metadata["threshold"] == 0.1
