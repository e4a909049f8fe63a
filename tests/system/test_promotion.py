"""`promote` moves an alias only to a model that proves itself on rows that no model has seen."""

import random
import subprocess

import pytest

from conftest import blobs
from test_aliases import NAMES, point, roll_back

OLD, NEW, TEST = (blobs(rows, spread=0.9, seed=seed) for seed, rows in enumerate([300, 100, 200]))


@pytest.fixture
def name():
    return next(NAMES)


def shuffled_rows(text, seed=0):
    rows = text.splitlines(True)
    return "".join(random.Random(seed).sample(rows, len(rows)))


def shuffled_labels(text, seed=0):
    labels, rows = zip(*(line.split(" ", 1) for line in text.splitlines(True)))
    return "".join(map("{} {}".format, random.Random(seed).sample(labels, len(labels)), rows))


def promote(pool, name, rows, test=None, status=None, table=None, **spec):
    """Returns the job, or the refusal of its submission."""
    table = table or {}
    held_out = {"test_dataset": pool.upload(test, **table)["id"]} if test else {"holdout": 0.2}
    job = pool.submit(pool.upload(rows, **table), status or 202,
                      **{"promote": {"alias": name}, **held_out, **spec})
    return job if status else pool.wait(job)


def decision(job):
    return job["result"]["promotion"]


def live(pool, name):
    return pool.get(f"/v1/aliases/{name}")["model"]


def make_live(pool, name, rows, table=None, **spec):
    model = pool.train(pool.upload(rows, **table or {}), **spec)["model"]
    return point(pool, name, model)["model"]


def customers(count, seed, plans=("basic", "plus"), columns=("age", "plan", "note", "left")):
    generator = random.Random(seed)
    lines = []
    for _ in range(count):
        left = generator.random() < 0.5
        words = generator.choices(["slow" if left else "fine", "late", "bill"], k=6)
        cells = {"age": f"{generator.gauss(30 + 20 * left, 6):.4f}", "left": ["no", "yes"][left],
                 "plan": generator.choice(plans), "note": " ".join(words), "shop": "north"}
        lines.append(",".join(cells[column] for column in columns) + "\n")
    return ",".join(columns) + "\n", "".join(lines)


def test_the_first_model_needs_only_to_beat_the_baseline(pool, name):
    job = promote(pool, name, OLD)
    assert decision(job)["promoted"] and decision(job)["previous"] is None
    assert decision(job)["rows"] == 60
    assert decision(job)["score"] == job["result"]["test"]["score"]
    move, = pool.get(f"/v1/aliases/{name}")["history"]
    assert (move["model"], move["cause"], move["job"]) == (job["model"], "promotion", job["id"])
    assert [event["type"] for event in pool.events(job)][-2:] == ["promoted", "succeeded"]


def test_a_worse_model_stays_out_and_an_equal_one_goes_live(pool, name):
    first = promote(pool, name, OLD, TEST)
    worse = promote(pool, name, OLD, TEST, gamma=300)
    assert decision(worse)["reason"] == "worse_than_live" and live(pool, name) == first["model"]
    assert decision(worse)["previous"] == {"model": first["model"],
                                           "score": decision(first)["score"]}
    for job in first, worse:
        assert decision(job)["score"] == pool.predict(job["model"], TEST)["metrics"]["accuracy"]
    equal = promote(pool, name, OLD, TEST)
    assert decision(equal)["promoted"] and live(pool, name) == equal["model"]
    assert roll_back(pool, name)["model"] == first["model"]


@pytest.mark.parametrize("test", [None, blobs(100, spread=0.3, seed=9)], ids=["holdout", "test"])
def test_shuffled_labels_never_go_live(pool, name, test):
    rows = blobs(100, spread=0.3)
    decisions = [decision(promote(pool, name, shuffled_labels(rows, seed), test))
                 for seed in range(12)]
    assert "could_be_luck" in {each["reason"] for each in decisions}  # which beat the baseline
    pool.get(f"/v1/aliases/{name}", 404)


@pytest.mark.parametrize("reorder", [str, shuffled_rows])
def test_the_rows_compared_are_those_that_neither_trained_on(pool, name, reorder):
    """So narrow a kernel makes every training row a support vector, which shows what they were."""
    def trained_on(job, text):
        rows = text.splitlines()
        return {rows[row] for row in pool.get(f"/v1/models/{job['model']}/support")["rows"]}

    first = pool.train(pool.upload(OLD), holdout=0.2, gamma=1e4)
    point(pool, name, first["model"])
    pool.delete(f"/v1/datasets/{first['spec']['dataset']}")
    whole = reorder(OLD + NEW + OLD[:OLD.index("\n", 1000) + 1])
    second = promote(pool, name, whole, gamma=1e4)
    seen = trained_on(first, OLD) | trained_on(second, whole)
    unseen = [row + "\n" for row in whole.splitlines() if row not in seen]
    assert decision(second)["rows"] == len(unseen) > 0
    for model, score in (second, decision(second)), (first, decision(second)["previous"]):
        answer = pool.predict(model["model"], "".join(unseen))
        assert score["score"] == answer["metrics"]["accuracy"]


@pytest.mark.parametrize("rows, test", [
    (OLD, None), (shuffled_rows(OLD), None), (shuffled_labels(OLD), None),
    (OLD.replace("\n", " 3:1\n"), None), (NEW, OLD), (NEW, shuffled_rows(OLD)), (NEW, NEW),
    (NEW, shuffled_rows(NEW)),
], ids="same reordered relabelled wider test reordered_test own reordered_own".split())
def test_a_job_without_unseen_rows_is_refused_at_submission(pool, name, rows, test):
    make_live(pool, name, OLD)
    assert promote(pool, name, rows, test, 422)["code"] == "no_unseen_rows"


@pytest.mark.parametrize("spec, code", [
    ({"holdout": None}, "no_unseen_rows"),
    ({"holdout": None, "folds": 5}, "no_unseen_rows"),
    ({"promote": {}}, "missing_parameter"),
    ({"promote": "prod"}, "invalid_parameter"),
    ({"promote": {"alias": "a/b"}}, "invalid_parameter"),
    ({"metric": "recall"}, "invalid_parameter"),
    ({"type": "epsilon_svr"}, "unsuitable_model"),
    ({"type": "kmeans", "holdout": None}, "unused_parameter"),
])
def test_what_cannot_be_promoted_is_refused(pool, name, spec, code):
    make_live(pool, name, OLD)
    assert promote(pool, name, NEW, status=422, **spec)["code"] == code


def test_appended_rows_count_only_if_they_are_new(pool, name):
    old = pool.upload(OLD)["id"]
    point(pool, name, pool.train(old)["model"])
    spec = {"holdout": 0.2, "promote": {"alias": name}}
    assert pool.submit(pool.upload(OLD, append_to=old), 422, **spec)["code"] == "no_unseen_rows"
    assert 10 < decision(pool.train(pool.upload(NEW, append_to=old), **spec))["rows"] < 30


def test_a_tables_rows_are_known_in_other_columns_and_among_new_categories(pool, name):
    table = {"label": "left", "text": "note"}
    make_live(pool, name, "".join(customers(200, 0)), table)
    columns = ("left", "note", "shop", "plan", "age")
    header, old = customers(200, 0, columns=columns)
    unlabelled = ",good,north,plus,20\n"
    refusal = promote(pool, name, header + unlabelled + shuffled_rows(old), status=422, table=table)
    assert refusal["code"] == "no_unseen_rows"

    new = customers(80, 1, ("a la carte", "plus"), columns)[1]
    job = promote(pool, name, "".join(customers(200, 2)), header + unlabelled + old + new,
                  table=table)
    assert decision(job)["rows"] == 80
    assert decision(job)["previous"]["score"] > 0.9

    other = promote(pool, name, header + new, status=422, table={**table, "label": "plan"})
    assert other["code"] == "unsuitable_model"


@pytest.mark.parametrize("metric", ["f1", "roc_auc"])
def test_both_models_are_scored_for_the_jobs_positive_class(pool, name, metric):
    make_live(pool, name, OLD, positive=1)
    verdict = decision(promote(pool, name, OLD, TEST, positive=2, metric=metric))
    assert verdict["previous"]["score"] == pytest.approx(verdict["score"], abs=1e-3)


@pytest.mark.parametrize("spec, changed", [
    ({}, {}),
    ({"search": {"kernel": ["linear", "rbf"]}}, {}),
    ({"metric": "balanced_accuracy"}, {"metric": "balanced_accuracy"}),
    ({"metric": "roc_auc"}, {"metric": "roc_auc", "threshold": None}),
    ({"probability": False}, {"probability": False, "threshold": None}),
])
def test_a_job_keeps_what_the_live_models_callers_rely_on(pool, name, spec, changed):
    kept = {"metric": "f1", "positive": 2, "threshold": "auto", "probability": True}
    make_live(pool, name, OLD, c=5, **kept)
    job = promote(pool, name, NEW, **spec)
    assert {key: job["spec"].get(key) for key in kept} == {**kept, **changed}
    assert decision(job)["metric"] == job["spec"]["metric"] and job["spec"]["c"] == 1


@pytest.mark.parametrize("warm", [False, True])
def test_a_threshold_can_be_added_to_a_model_without_probabilities(pool, name, warm):
    make_live(pool, name, OLD)
    job = promote(pool, name, NEW, threshold=0.3, warm_start=name if warm else None)
    assert job["result"]["threshold"] == pytest.approx(0.3)


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
@pytest.mark.parametrize("before, after", [(2, 3), (3, 2)])
def test_the_models_may_know_different_classes(pool, name, before, after, metric):
    old = make_live(pool, name, blobs(90, classes=before))
    test = blobs(90, classes=3, seed=2)
    job = promote(pool, name, blobs(90, classes=after, seed=1), test, metric=metric)
    assert decision(job)["promoted"] == (after > before)
    if metric == "accuracy":
        assert decision(job)["previous"]["score"] == pool.predict(old, test)["metrics"][metric]


def test_a_regression_is_promoted_by_its_error(pool, name):
    first = promote(pool, name, OLD, TEST, type="epsilon_svr", c=0.01)
    second = promote(pool, name, OLD, TEST, type="epsilon_svr",
                     search={"c": [0.3, 1], "kernel": ["linear", "rbf"]})
    assert decision(second)["promoted"]
    assert decision(second)["score"] < decision(second)["previous"]["score"]
    assert decision(second)["previous"]["score"] == decision(first)["score"]


def test_an_imported_model_knows_its_rows_or_shows_its_support_vectors(pool, name):
    model = pool.train(pool.upload(OLD))["model"]

    def import_as(format):
        file = pool.request("GET", f"/v1/models/{model}/export?format={format}", 200).content
        point(pool, name, pool.post("/v1/models", file, 201)["id"])

    import_as("svmpool")
    assert decision(promote(pool, name, NEW, OLD + TEST))["rows"] == 200
    import_as("libsvm")
    assert promote(pool, name, NEW, None, 422)["code"] == "no_unseen_rows"
    assert "support vectors" in promote(pool, name, NEW, OLD + TEST, 422)["detail"]
    job = promote(pool, name, NEW, TEST)
    assert decision(job)["rows"] == 200
    assert "unknown_training_rows" in [warning["code"] for warning in job["warnings"]]


@pytest.mark.parametrize("warm", [False, True])
@pytest.mark.parametrize("format, kept", [("svmpool", 0.2), ("libsvm", None)])
def test_an_imported_models_threshold_is_kept_if_its_file_has_one(pool, name, warm, format, kept):
    model = pool.train(pool.upload(OLD), threshold=0.2)["model"]
    file = pool.request("GET", f"/v1/models/{model}/export?format={format}", 200).content
    point(pool, name, pool.post("/v1/models", file, 201)["id"])
    job = promote(pool, name, NEW, TEST, warm_start=name if warm else None)
    assert job["spec"].get("threshold") == kept


def test_an_alias_that_moved_while_the_job_ran_stays_there(start_pool, start_worker):
    pool = start_pool()
    first, second = (make_live(pool, "prod", OLD) for _ in range(2))
    point(pool, "steady", second)
    worker, = pool.workers()
    pool.request("POST", f"/v1/workers/{worker['id']}/drain", 204)
    jobs = [promote(pool, name, OLD, TEST, 202) for name in ("prod", "empty", "steady", "steady")]
    roll_back(pool, "prod")
    point(pool, "empty", first)
    start_worker(pool)

    jobs = [pool.wait(job) for job in jobs]
    assert [decision(job)["reason"] for job in jobs[:2]] == ["alias_moved"] * 2
    assert live(pool, "prod") == live(pool, "empty") == first
    winner, = (job for job in jobs if decision(job)["promoted"])
    assert live(pool, "steady") == winner["model"]


def test_the_commands_exit_code_tells_whether_it_was_promoted(pool, prefix, tmp_path, name):
    def svmpool(*arguments, status=0):
        done = subprocess.run([prefix / "bin/svmpool", *arguments], env=pool.client_env, text=True,
                              capture_output=True, cwd=tmp_path)
        assert done.returncode == status, done.stderr
        return done.stdout

    (tmp_path / "rows").write_text(OLD)
    nightly = "train", "rows", "--holdout", "0.2", "--promote", name
    assert f"promoted to {name}" in svmpool(*nightly)
    first = live(pool, name)
    assert f"not promoted to {name}" in svmpool(*nightly, "-g", "1e4", status=6)
    svmpool("wait", svmpool(*nightly, "-g", "1e4", "--no-wait").strip(), "--json", status=6)

    other = pool.train(pool.upload(NEW))["model"]
    assert svmpool("alias", name, other) == other + "\n"
    assert other in svmpool("aliases")
    assert svmpool("rollback", name) == first + "\n"
    svmpool("rollback", name, status=3)
    svmpool("aliases", "--delete", name)
    svmpool("rollback", name, status=4)


def test_a_nightly_job_appends_and_begins_at_the_live_model(pool, name):
    dataset = pool.upload(OLD)
    spec = {"holdout": 0.2, "promote": {"alias": name}}
    first = pool.train(dataset, **spec)
    second = pool.train(pool.upload(NEW, append_to=dataset["id"]), warm_start=name, **spec)
    assert second["spec"]["warm_start"] == decision(second)["previous"]["model"] == first["model"]
    assert decision(second)["rows"] == second["result"]["test"]["metrics"]["rows"]


def test_a_few_common_rows_cannot_displace_the_live_model(pool, name):
    make_live(pool, name, blobs(200))
    verdict = decision(promote(pool, name, blobs(200) + blobs(30, seed=1)))
    assert verdict["score"] == verdict["previous"]["score"] == 1
    assert verdict["reason"] == "could_be_luck"


@pytest.mark.parametrize("grouped", [False, True])
def test_copies_and_the_rows_of_a_group_count_once(pool, name, grouped):
    def patients(count, seed):
        rows = [line.split() for line in blobs(count, seed=seed).splitlines()]
        return "patient,x,y\n" + "".join(
            f"p{seed}-{number},{float(row[1][2:]) + grouped * visit / 1000},{row[0]}\n"
            for number, row in enumerate(rows) for visit in range(5))

    table = {"label": "y", "group" if grouped else "ignore": "patient"}
    for train, test, reason in [(60, 8, "could_be_luck"), (8, 60, "could_be_luck"), (60, 60, None)]:
        job = promote(pool, name, patients(train, 0), patients(test, 1), table=table, type="c_svc")
        assert decision(job)["reason"] == reason


def test_a_detector_is_scored_on_the_anomalies_that_the_job_names(pool, name):
    test = blobs(200, seed=1)
    jobs = [promote(pool, name, blobs(200), test, type="one_class", positive=2) for _ in range(2)]
    assert decision(jobs[1])["promoted"]
    assert decision(jobs[1])["previous"]["score"] == jobs[0]["result"]["test"]["score"]
