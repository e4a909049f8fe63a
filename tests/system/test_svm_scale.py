"""A model that scales, exported with its range file and run by LIBSVM's own tools."""

import json
import subprocess

import numpy as np
import pytest

from conftest import PATIENCE_S


def sparse_text(x, y, base=1):
    return "".join(f"{label:g} " + " ".join(f"{base + f}:{value:.17g}"
                                            for f, value in enumerate(row) if value) + "\n"
                   for row, label in zip(x, y))


def unequal_rows(count, seed):
    """Features of unequal scales: a date, a tiny one, a sparse one, a constant, and zeros."""
    random = np.random.default_rng(seed)
    z = random.normal(size=(count, 3))
    z[:, 2] *= random.random(count) < 0.3
    x = np.column_stack([1.7e9 + 1e5 * z[:, 0], np.zeros(count), 1e-6 * z[:, 1],
                         np.full(count, 7.0), 50 * z[:, 2]])
    return x, np.digitize(z.sum(axis=1), [-0.5, 0.5])


@pytest.fixture
def run(prefix, pool, tmp_path):
    def run(program, *arguments, status=0):
        folder = prefix / "bin" if program == "svmpool" else "/usr/bin"
        done = subprocess.run([f"{folder}/{program}", *arguments], cwd=tmp_path, text=True,
                              env=pool.client_env, capture_output=True, timeout=PATIENCE_S)
        assert done.returncode == status, done.stderr
        return done
    return run


@pytest.mark.parametrize("spec", [
    {"type": "c_svc", "scale": "standard"},
    {"type": "epsilon_svr", "scale": "standard"},
    {"type": "epsilon_svr", "scale": "minmax", "kernel": "poly"},
    {"type": "nu_svr", "scale": "standard", "kernel": "linear"},
    {"type": "one_class", "scale": "minmax", "nu": 0.3},
], ids=lambda spec: "-".join(map(str, spec.values())))
def test_libsvm_predicts_from_the_pair_what_the_api_does(pool, run, tmp_path, spec):
    model = pool.train(pool.upload(sparse_text(*unequal_rows(300, seed=1))), **spec)["model"]
    x, y = unequal_rows(200, seed=2)
    x[::5, 1] = 0.5
    x[::7, 3] = 7.5
    (tmp_path / "rows").write_text(sparse_text(x, y))

    run("svmpool", "export", model, "-o", "model", "--range", "range")
    (tmp_path / "scaled").write_text(run("svm-scale", "-r", "range", "rows").stdout)
    run("svm-predict", "scaled", "model", "out")
    ours = pool.predict(model, tmp_path / "rows")["predictions"]
    assert len(set(ours)) > 1
    assert np.loadtxt(tmp_path / "out") == pytest.approx(ours, abs=1e-4)  # svm-scale has 6 digits


def test_the_model_alone_is_refused_with_the_way_to_the_pair(pool):
    model = pool.train(pool.upload(sparse_text(*unequal_rows(40, 1))), scale="standard")["model"]
    advice = pool.get(f"/v1/models/{model}/export", 422, format="libsvm")["advice"]
    for name, extension in ("libsvm-scaled", "model"), ("svm-scale", "range"):
        assert f"format={name}" in advice
        answer = pool.request("GET", f"/v1/models/{model}/export?format={name}", 200)
        assert f'"{model}.{extension}"' in answer.headers["Content-Disposition"]


def test_the_advice_works_after_training_could_not_save_the_model(run, tmp_path):
    (tmp_path / "rows").write_text(sparse_text(*unequal_rows(60, 1)))
    refused = run("svmpool", "train", "rows", "--scale", "standard", "-o", "model", "--json",
                  status=3)
    assert "svmpool export MODEL -o FILE --range FILE" in refused.stderr
    run("svmpool", "export", json.loads(refused.stdout)["model"], "-o", "model", "--range", "range")
    assert (tmp_path / "range").read_text().startswith("x\n0 1\n1 ")


def test_training_scales_a_saved_model_only_if_its_range_is_saved_too(run, tmp_path):
    (tmp_path / "rows").write_text(sparse_text(*unequal_rows(60, 1)))
    alone = run("svmpool", "train", "rows", "-o", "model", "--json")
    assert json.loads(alone.stdout)["spec"]["scale"] == "none" and "--range" in alone.stderr
    pair = run("svmpool", "train", "rows", "-o", "model", "--range", "range", "--json")
    assert json.loads(pair.stdout)["spec"]["scale"] == "standard" and (tmp_path / "range").exists()


@pytest.mark.parametrize("rows, scale, cause", [
    (sparse_text(*unequal_rows(40, 1)), "none", "does not scale"),
    (sparse_text(*unequal_rows(40, 1), base=0), "standard", "feature 0"),
    ("1 1:1\n2 2000000000:1\n", "standard", "past the limit"),
    ("size,y\n1,1\n2,1\n8,2\n9,2\n", "standard", "table"),
], ids=["unscaled", "from 0", "wide", "table"])
def test_what_svm_scale_cannot_do_is_refused(pool, run, tmp_path, rows, scale, cause):
    dataset = pool.upload(rows, **({"label": "y"} if cause == "table" else {}))
    model = pool.train(dataset, type="c_svc", scale=scale)["model"]
    refusal = run("svmpool", "export", model, "-o", "model", "--range", "range", status=3)
    assert cause in refusal.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("arguments", ["-o model.onnx --range range", "-o same --range same"])
def test_a_range_goes_beside_a_libsvm_model(run, arguments):
    assert "range" in run("svmpool", "export", "any", *arguments.split(), status=2).stderr
