"""ONNX exports, run by onnxruntime. SVMPOOL_ONNX_PYTHON names an interpreter that has it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from oracle import KERNELS, TYPES, as_json, make_rows

MARGIN = 1e-4  # in decision values, targets and probabilities: the operators compute in float32

RUNNER = """
import json, sys, numpy, onnxruntime
for line in sys.stdin:
    path, inputs = json.loads(line)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    values = session.run(None, {name: numpy.array(inputs[name]) for name in inputs})
    print(json.dumps({o.name: v.tolist() for o, v in zip(session.get_outputs(), values)}),
          flush=True)
"""


@pytest.fixture(scope="module")
def run_onnx(pool, tmp_path_factory):
    python = os.environ.get("SVMPOOL_ONNX_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import onnxruntime"], capture_output=True).returncode:
        pytest.skip(f"{python} lacks onnxruntime: set SVMPOOL_ONNX_PYTHON")
    path = tmp_path_factory.mktemp("onnx") / "model.onnx"
    with subprocess.Popen([python, "-c", RUNNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as runner:
        def run(model, inputs):
            path.write_bytes(
                pool.request("GET", f"/v1/models/{model}/export?format=onnx", 200).content)
            print(json.dumps([str(path), inputs]), file=runner.stdin, flush=True)
            return json.loads(runner.stdout.readline())
        yield run


def assert_same_answers(pool, job, theirs, rows):
    probability = job["spec"]["probability"]
    ours = pool.predict(job["model"], rows, decision_values="true",
                        probabilities=json.dumps(probability))
    assert theirs["prediction"] == pytest.approx(ours["predictions"], abs=MARGIN)
    if "probabilities" in ours:
        expected = np.array([list(chances.values()) for chances in ours["probabilities"]])
        assert theirs["probabilities"] == pytest.approx(expected, abs=MARGIN)
    if len(ours.get("pairs", [])) == 1 or ("pairs" in ours and not probability):
        assert theirs["decision_values"] == pytest.approx(np.array(ours["decision_values"]),
                                                          abs=MARGIN)


@pytest.mark.parametrize("kernel", KERNELS[:4])
@pytest.mark.parametrize("svm_type", TYPES)
def test_every_type_and_kernel(pool, run_onnx, svm_type, kernel):
    (x, y), (unseen, _) = make_rows(svm_type, 80, seed=1), make_rows(svm_type, 40, seed=2)
    more = {"coef0": 0.25, "gamma": 0.1} if kernel in ("poly", "sigmoid") else {}
    job = pool.train(pool.upload(as_json(x, y)), type=svm_type, kernel=kernel, **more)
    rows = {"x": unseen.tolist()}
    assert_same_answers(pool, job, run_onnx(job["model"], rows), rows)


@pytest.mark.parametrize("labels", [[0.5, 1.5], ["no", "yes"], ["a", "b", "c"]])
def test_labels_probabilities_and_scaling(pool, run_onnx, labels):
    x, y = make_rows("c_svc", 120, seed=3)
    x[:, 0] += 1.7e9
    y = np.array(labels)[np.unique(y, return_inverse=True)[1] % len(labels)]
    job = pool.train(pool.upload(as_json(x, y)), scale="standard", probability=True)
    rows = {"x": x.tolist()}
    assert_same_answers(pool, job, run_onnx(job["model"], rows), rows)


def test_a_table_is_imputed_and_encoded_in_the_graph(pool, run_onnx):
    random = np.random.default_rng(4)
    lines = [f"{random.choice(['red', 'blue', 'green', ''])},{size if row % 7 else ''},"
             f"{random.normal():.3f},{size + random.normal():.3f}"
             for row, size in enumerate(random.normal(50, 3, 90).round(2))]
    table = "\n".join(["colour,size,prediction,price", *lines])
    job = pool.train(pool.upload(table, format="csv", label="price"), type="epsilon_svr")
    theirs = run_onnx(job["model"], {"colour": [["red"], [""], ["pink"]],
                                     "size": [[48.0], [np.nan], [55.0]],
                                     "prediction": [[0.0], [1.0], [-1.0]]})
    ours = pool.predict(job["model"], "colour,size,prediction\nred,48,0\n,,1\npink,55,-1\n")
    assert theirs["prediction_"] == pytest.approx(ours["predictions"], abs=MARGIN)


def test_a_model_without_vectors(pool, run_onnx):
    job = pool.train(pool.upload("1 1:1\n3 1:2\n"), type="epsilon_svr", epsilon=5)
    assert run_onnx(job["model"], {"x": [[7.0]]}) == {"prediction": [2]}


@pytest.mark.parametrize("name, spec, reason", [
    ("precomp", {"kernel": "precomputed"}, "kernel"),
    ("index_2e9", {}, "densely"),
    ("shifted_1700000000", {"gamma": 1}, "float32"),
])
def test_what_onnx_cannot_hold_is_refused(pool, inputs, name, spec, reason):
    model = pool.train(pool.upload(inputs / f"{name}.svm"), **spec)["model"]
    problem = pool.get(f"/v1/models/{model}/export", 422, format="onnx")
    assert problem["code"] == "not_exportable" and reason in problem["detail"]
