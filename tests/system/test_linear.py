"""The solver linear, against LIBLINEAR."""

import io
import subprocess

import numpy as np
import pytest
import scipy.sparse
from pytest import approx
from sklearn.datasets import dump_svmlight_file

LIBLINEAR_SOLVERS = {("c_svc", "squared_hinge"): 1, ("c_svc", "hinge"): 3,
                     ("epsilon_svr", "squared_hinge"): 12, ("epsilon_svr", "hinge"): 13}


def make(shape, classes, seed=0):
    """Narrow rows go to Newton's method, and wide ones to coordinate descent."""
    random = np.random.default_rng(seed)
    if shape == "narrow":
        x = random.normal(size=(300, 6))
    else:
        x = scipy.sparse.random(200, 900, 0.01, random_state=seed).toarray()
    f = x @ random.normal(size=(x.shape[1], max(classes, 1)))
    f += random.normal(scale=f.std() / 2, size=f.shape)
    return x, f.argmax(1) + 1 if classes else f[:, 0] + 1


def as_text(x, y):
    text = io.BytesIO()
    dump_svmlight_file(x, y, text, zero_based=False)
    return text.getvalue()


def train(pool, x, y, state="succeeded", **spec):
    return pool.train(pool.upload(as_text(x, y)), state, solver="linear", **spec)


def weights(pool, job, features):
    """A row for each function, with the bias last, and the label that each speaks for."""
    machines = pool.get(f"/v1/models/{job['model']}/weights")["machines"]
    w = [[each["weights"].get(str(j + 1), 0) for j in range(features)] + [each["bias"]]
         for each in machines]
    return np.array(w), [each.get("labels", [None])[0] for each in machines]


def liblinear_train(folder, x, y, *flags):
    (folder / "rows").write_bytes(as_text(x, y))
    subprocess.run(["liblinear-train", "-q", *map(str, flags), "rows", "model"], cwd=folder,
                   check=True)
    head, body = (folder / "model").read_text().split("\nw\n")
    header = dict(line.split(" ", 1) for line in head.splitlines())
    w = np.loadtxt(io.StringIO(body), ndmin=2).T
    return w, [int(label) for label in header["label"].split()] if "label" in header else [None]


def objective(x, y, w, labels, loss, c, epsilon=0, class_weight=None):
    total = 0
    for own, label in zip(w, labels):
        f = x @ own[:-1] + own[-1]
        error = abs(y - f) - epsilon if label is None else 1 - np.where(y == label, f, -f)
        cost = np.array([(class_weight or {}).get(each, 1) if each == label or len(w) == 1 else 1
                         for each in y])
        total += own @ own / 2 + c * cost @ np.maximum(error, 0) ** (1 if loss == "hinge" else 2)
    return total


@pytest.mark.parametrize("shape", ["narrow", "wide"])
@pytest.mark.parametrize("loss", ["squared_hinge", "hinge"])
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_it_reaches_liblinears_optimum(pool, tmp_path, shape, loss, classes):
    x, y = make(shape, classes)
    kind = "c_svc" if classes else "epsilon_svr"
    spec, flags, terms = (({"class_weight": {"2": 3}}, ["-w2", 3], {"class_weight": {2: 3}})
                          if classes else ({"epsilon": 0.2}, ["-p", 0.2], {"epsilon": 0.2}))
    job = train(pool, x, y, type=kind, c=0.25, linear={"loss": loss}, **spec)
    ours = objective(x, y, *weights(pool, job, x.shape[1]), loss, 0.25, **terms)
    w, labels = liblinear_train(tmp_path, x, y, "-s", LIBLINEAR_SOLVERS[kind, loss], "-c", 0.25,
                                "-B", 1, "-e", 1e-7, *flags)
    w = np.insert(w, [-1] * (x.shape[1] + 1 - w.shape[1]), 0, axis=1)
    theirs = objective(x, y, w, labels, loss, 0.25, **terms)
    result = job["result"]
    assert result["objective"] == approx(ours, rel=1e-9)
    assert result["objective_bound"] <= theirs * (1 + 1e-12) and ours <= theirs * (1 + 1e-5)
    assert ours == approx(theirs, rel=1e-3) and result["support_vectors"] == 0


def test_many_classes_stand_each_against_the_rest(pool):
    x, y = make("narrow", 4)
    job = train(pool, x, y, probability=True, folds=5)
    w, labels = weights(pool, job, 6)
    answer = pool.predict(job["model"], {"x": x.tolist()}, decision_values=True, probabilities=True)
    f = x @ w[:, :-1].T + w[:, -1]
    assert answer["pairs"] == [[label, None] for label in labels]
    assert answer["decision_values"] == approx(f)
    assert answer["predictions"] == [labels[c] for c in f.argmax(1)]
    chances = np.array([list(row.values()) for row in answer["probabilities"]])
    assert chances.sum(1) == approx(1) and np.mean(chances.argmax(1) == f.argmax(1)) > 0.9
    assert chances.max(1).mean() == approx(job["result"]["cv"]["score"], abs=0.15)
    refusal = pool.get(f"/v1/models/{job['model']}/support", 422)
    assert refusal["code"] == "no_support_rows"


@pytest.mark.parametrize("shape", ["narrow", "wide"])
def test_a_search_scores_each_c_as_a_job_of_its_own_does(pool, shape):
    dataset = pool.upload(as_text(*make(shape, 0)))
    spec = {"solver": "linear", "type": "epsilon_svr", "folds": 3, "tolerance": 1e-10}
    searched = pool.train(dataset, search={"c": [0.001, 0.03, 1]}, **spec)
    for trial in pool.get(f"/v1/jobs/{searched['id']}/trials")["items"]:
        alone = pool.train(dataset, c=trial["settings"]["c"], **spec)
        assert trial["score"] == approx(alone["result"]["cv"]["score"], rel=1e-3)


@pytest.mark.parametrize("loss", ["squared_hinge", "hinge"])
def test_a_regressions_defaults_follow_the_targets_unit_and_origin(pool, loss):
    x, y = make("narrow", 0)
    scores = [train(pool, x, target, metric="r2", folds=3, linear={"loss": loss})["result"]["cv"]
              for target in (y, y * 1e5, y * 1e-5, y + 1e7)]
    assert scores[0]["score"] > 0.7
    assert [each["score"] for each in scores] == approx([scores[0]["score"]] * 4, abs=2e-3)


def test_columns_far_apart_keep_their_numbers(pool):
    rows = "1 3:1 2000000000:2\n-1 3:1 70000:2\n1 2000000000:1\n-1 70000:1\n"
    job = pool.train(pool.upload(rows), solver="linear", c=1)
    found = pool.get(f"/v1/models/{job['model']}/weights")["machines"][0]["weights"]
    assert found["2000000000"] == approx(-found["70000"], rel=0.01) and found["70000"] < -0.5


def test_a_pool_without_a_cpu_worker_trains_it(start_pool, simulator):
    x = scipy.sparse.random(40, 9000, 0.1, random_state=0)
    assert train(start_pool(workers="xrt:sim"), x, np.arange(40) % 2)["result"]["gap"] <= 1e-5


def test_the_advice_for_a_fit_that_does_not_converge_helps(pool):
    dataset = pool.upload(as_text(*make("narrow", 2)))
    spec = {"solver": "linear", "linear": {"loss": "hinge"}}
    error = pool.train(dataset, "failed", c=1e9, **spec)["error"]
    assert error["code"] == "not_converged" and "a million times" in error["advice"]
    pool.train(dataset, c=1e6, **spec)


def test_a_fit_that_is_cut_short_says_so(pool):
    job = train(pool, *make("wide", 2), max_iterations=2)
    assert job["result"]["iterations"] == 2 and job["result"]["gap"] > 1e-5
    assert "not_converged" in [warning["code"] for warning in job["warnings"]]


@pytest.mark.parametrize("spec, pointer", [
    ({"kernel": "rbf"}, "/kernel"), ({"gamma": 1}, "/gamma"), ({"type": "nu_svc"}, "/solver"),
    ({"precision": "float32"}, "/precision"), ({"backend": "cuda"}, "/backend"),
    ({"tolerance": 2}, "/tolerance"), ({"linear": {"bias": -1}}, "/linear/bias")])
def test_what_it_cannot_honour_is_refused(pool, spec, pointer):
    dataset = pool.upload(as_text(*make("narrow", 2)))
    assert pool.submit(dataset, 422, solver="linear", **spec)["pointer"] == pointer


def liblinear_predict(folder, model, x, y, *flags):
    (folder / "model").write_bytes(model)
    (folder / "new").write_bytes(as_text(x, y))
    subprocess.run(["liblinear-predict", "-q", *flags, "new", "model", "out"], cwd=folder,
                   check=True)
    return np.loadtxt(folder / "out", skiprows=1 if flags else 0)


@pytest.mark.parametrize("classes, spec", [
    (0, {"solver": "linear"}), (2, {"solver": "linear", "linear": {"bias": 3}}),
    (4, {"solver": "linear", "scale": "standard"}), (2, {"kernel": "linear"})])
def test_liblinear_predicts_the_same_from_an_export(pool, tmp_path, classes, spec):
    x, y = make("narrow", classes)
    x = x * [1, 0, 30, 1, 1, 1] + [5, 0, 0, 0, 0, 0]
    model = pool.train(pool.upload(as_text(x, y)), **spec)["model"]
    text = pool.request("GET", f"/v1/models/{model}/export?format=liblinear", 200).content
    ours = pool.predict(model, as_text(x, y))["predictions"]
    assert liblinear_predict(tmp_path, text, x, y) == approx(ours, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("classes, solver, bias", [
    (2, 1, -1), (4, 5, 2), (2, 4, 1), (4, 4, 0), (0, 13, 1), (2, 0, 1), (4, 6, 1)])
def test_an_import_predicts_as_liblinear_does(pool, tmp_path, classes, solver, bias):
    x, y = make("narrow", classes)
    liblinear_train(tmp_path, x, y, "-s", solver, "-B", bias)
    text = (tmp_path / "model").read_bytes()
    model = pool.post("/v1/models", text, 201)
    assert model["probability"] == (solver in (0, 6)) and model["imported"]
    ours = pool.predict(model["id"], as_text(x, y), probabilities=model["probability"])
    assert liblinear_predict(tmp_path, text, x, y) == approx(ours["predictions"], 1e-5, 1e-5)
    if model["probability"]:
        chances = np.array([[row[str(c["label"])] for c in model["classes"]]
                            for row in ours["probabilities"]])
        theirs = liblinear_predict(tmp_path, text, x, y, "-b", "1")
        assert theirs[:, 1:] == approx(chances, abs=1e-5)


def test_the_command_predicts_from_a_file(prefix, tmp_path):
    x, y = make("narrow", 4)
    liblinear_train(tmp_path, x, y)
    command = [prefix / "bin/svmpool", "predict", "./model", "rows"]
    ours = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    theirs = liblinear_predict(tmp_path, (tmp_path / "model").read_bytes(), x, y)
    assert [float(label) for label in ours[-len(y):]] == list(theirs)


HEADER = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 1 -1\nnr_feature 2\nbias -1\nw\n"


@pytest.mark.parametrize("text, cause", [
    (HEADER + "1\n", "cut short"), (HEADER + "1\n2", "cut short"),
    (HEADER + "1\n2\n3\n", "more follows"), (HEADER + "1 1\n2\n", "more than 1"),
    (HEADER + "1\nnan\n", "not a finite"), (HEADER.replace("1 -1", "1 1") + "1\n2\n", "twice"),
    (HEADER.replace("feature 2", "feature 2000000000") + "1\n", "cut short"),
    (HEADER.replace("L2R_L2LOSS_SVC", "ONECLASS_SVM"), "unknown solver_type")])
def test_a_damaged_file_is_refused(pool, text, cause):
    assert cause in pool.post("/v1/models", text, 400)["detail"]
