"""A job with warm_start reaches the optimum of a cold one, with less work."""

import random
import subprocess

import pytest

from conftest import blobs, until

LINES = blobs(rows=1020, features=3, classes=3, spread=1.5).splitlines(keepends=True)
OLD, ALL = "".join(LINES[:1000]), "".join(LINES)


def retrain(pool, dataset, earlier, **changes):
    """A warm job, which must agree with a cold one of the same settings; and its share of steps."""
    warm = pool.train(dataset, warm_start=earlier, **changes)
    settings = {name: value for name, value in warm["spec"].items()
                if name not in ("warm_start", "preprocessing")}
    cold = pool.train(**settings)["result"]
    assert warm["result"]["objective"] == pytest.approx(cold["objective"], rel=1e-4)
    return warm, warm["result"]["iterations"] / cold["iterations"]


@pytest.mark.parametrize("spec", [
    {"type": "c_svc", "c": 3, "class_weight": "balanced"}, {"type": "nu_svc", "nu": 0.6},
    {"type": "one_class", "nu": 0.3}, {"type": "epsilon_svr", "epsilon": 0.2},
    {"type": "nu_svr", "nu": 0.4}, {"type": "c_svc", "kernel": "poly", "degree": 2, "coef0": 1},
    {"type": "c_svc", "solver": "linear", "c": 2}, {"type": "epsilon_svr", "solver": "linear"},
], ids=lambda spec: "-".join(map(str, spec.values())))
def test_every_type_begins_at_its_model_and_keeps_its_settings(pool, spec):
    earlier = pool.train(pool.upload(OLD), **spec)
    warm, _ = retrain(pool, pool.upload(ALL), earlier["model"])
    for name in [*spec, "gamma", "c", "tolerance"]:
        assert warm["spec"].get(name) == earlier["spec"].get(name)
    # On its own rows, there is next to nothing left to do.
    assert retrain(pool, pool.upload(OLD), earlier["model"])[1] < 0.5


@pytest.mark.parametrize("search", ["auto", {"gamma": [0.01, 0.003]},
                                    {"kernel": ["poly", "rbf"], "gamma": [0.1, 2]}])
def test_a_searchs_winner_is_kept(pool, search):
    earlier = pool.train(pool.upload("".join(LINES[:150])), search=search, folds=2)
    warm = pool.train(pool.upload(ALL), warm_start=earlier["model"])
    best = earlier["result"]["search"]["best"]
    assert "gamma" in best and {name: warm["spec"][name] for name in best} == best


def test_rows_are_found_in_any_order_and_c_may_change(pool):
    dataset = pool.upload(OLD)
    earlier = pool.train(dataset, gamma=2)["model"]
    pool.delete(f"/v1/datasets/{dataset['id']}")
    shuffled = pool.upload("".join(random.Random(0).sample(LINES[5:], 1015)))
    warm, steps = retrain(pool, shuffled, earlier)
    assert steps < 0.8 and not warm["warnings"]
    for c in (0.3, 3):
        assert retrain(pool, shuffled, earlier, c=c)[0]["spec"]["c"] == c
    strangers, _ = retrain(pool, pool.upload(blobs(300, 3, 3, seed=1)), earlier)
    assert "few_warm_rows" in [warning["code"] for warning in strangers["warnings"]]


def recomputes_sums(pool, dataset, earlier, **changes):
    """Every row's sum costs a kernel value for each vector, and the rest of these fits less."""
    result = retrain(pool, dataset, earlier["model"], **changes)[0]["result"]
    vectors = pool.get(f"/v1/models/{earlier['model']}")["support_vectors"]
    return result["kernel_evaluations"] > 0.9 * earlier["result"]["rows"] * vectors


def shoppers(count, seed=0):
    gauss = random.Random(seed).gauss
    return [f"{gauss(row % 2, 2):.4f},{gauss(0, 2):.4f},{'ab'[row % 3 > 0]},{row % 2}\n"
            for row in range(count)]


def test_a_models_sums_serve_only_while_they_hold(pool):
    def upload(lines):
        return pool.upload("".join(["age,debt,shop,label\n", *lines]), label="label")

    old, new = shoppers(4000), shoppers(20, seed=1)
    earlier, grown = pool.train(upload(old), scale="none"), upload(old + new)
    assert not recomputes_sums(pool, grown, earlier)
    assert not recomputes_sums(pool, grown, earlier, c=0.9)
    regression = pool.train(upload(old), type="epsilon_svr", scale="none")
    assert not recomputes_sums(pool, grown, regression)
    # The audit would hardly notice one stale sum, or a change so slight.
    assert recomputes_sums(pool, upload([*old[:7], "9" + old[7].lstrip("-"), *old[8:]]), earlier)
    assert recomputes_sums(pool, upload(old[1:]), earlier)
    assert recomputes_sums(pool, grown, earlier, gamma=earlier["spec"]["gamma"] * 1.000001)
    scaled = pool.train(upload(old), scale="standard")
    assert not recomputes_sums(pool, upload(old + old[:1]), scaled)
    assert recomputes_sums(pool, upload(old + old[:1]), scaled, preprocessing="refit")
    # Anyone can write a file.
    file = pool.request("GET", f"/v1/models/{earlier['model']}/export?format=svmpool", 200).content
    imported = pool.post("/v1/models", file, 201)["id"]
    assert recomputes_sums(pool, grown, {**earlier, "model": imported})
    # As float32, these ages are all the same.
    far = [f"{1e9 + float(age):.4f},{rest}" for age, rest in (line.split(",", 1) for line in old)]
    assert recomputes_sums(pool, upload(far + far[:1]), pool.train(upload(far), scale="standard"))


@pytest.mark.parametrize("classes", [2, 3])
def test_an_imported_model_serves(pool, classes):
    dataset = pool.upload(blobs(1000, 3, classes, spread=1.5))
    exported = pool.export(pool.train(dataset, gamma=2)["model"])
    warm, steps = retrain(pool, dataset, pool.post("/v1/models", exported, 201)["id"])
    assert warm["spec"]["gamma"] == 2 and not warm["spec"].get("threshold") and steps < 0.5


def test_a_tuned_threshold_keeps_its_metric_and_a_detector_its_anomalies(pool):
    two, three = pool.upload(blobs(200, spread=1.5)), pool.upload(OLD)
    tuned = pool.train(two, threshold="auto", metric="f1")["model"]
    spec = pool.train(two, warm_start=tuned)["spec"]
    assert (spec["threshold"], spec["metric"]) == ("auto", "f1")
    detector = pool.train(three, type="one_class", positive=3)
    warm = pool.train(three, warm_start=detector["model"])
    assert warm["spec"]["positive"] == 3 and warm["result"]["rows"] == detector["result"]["rows"]


def test_classes_are_named_only_while_they_exist(pool):
    words, numbers = (pool.upload({"x": [[0], [1], [2], [3]], "y": labels * 2})
                      for labels in (["ham", "spam"], [0, 1]))
    earlier = pool.train(words, positive="ham", class_weight={"ham": 2})["model"]
    kept, recoded = (pool.train(rows, warm_start=earlier)["spec"] for rows in (words, numbers))
    assert (kept["positive"], kept["class_weight"]) == ("ham", {"ham": 2})
    assert recoded["positive"] == 1 and not recoded.get("class_weight")


def orders(count):
    """A price, which every seventh row lacks, from a size, a date and a note."""
    draw, words = random.Random(0), "old new red big tiny fast slow wide cheap rare".split()
    return "size,sold,note,price\n" + "".join(
        f"{(size := draw.uniform(1, 9)):.3f},2024-{row % 12 + 1:02}-{row % 28 + 1:02},"
        f"{' '.join(draw.choices(words, k=6))},"
        f"{round(size * draw.uniform(8, 12), 2) if row % 7 else ''}\n"
        for row in range(count))


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_a_table_with_text_dates_unlabelled_rows_and_a_log_target(pool, solver):
    old, grown = (pool.upload(orders(count), label="price", text="note") for count in (700, 714))
    earlier = pool.train(old, target="log", solver=solver)["model"]
    warm, _ = retrain(pool, grown, earlier, preprocessing="refit")
    assert warm["spec"]["target"] == "log"
    assert "few_warm_rows" not in [warning["code"] for warning in warm["warnings"]]
    again = pool.train(old, warm_start=earlier)["result"]
    cold = pool.train(old, target="log", solver=solver)["result"]
    assert again["objective"] == pytest.approx(cold["objective"], rel=1e-4)
    assert again["iterations"] < 0.5 * cold["iterations"] or solver == "linear"


def table(rows, colours, labels, columns=("size", "colour", "label")):
    draw = random.Random(0)
    records = [{"size": round(draw.gauss(100 + 20 * (row % 2), 20), 2), "label": labels[row % 2],
                "colour": draw.choice(colours)} for row in range(rows)]
    return "".join(",".join(str(record[name]) for name in columns) + "\n" for record in records)


def scaling(pool, model):
    return pool.request("GET", f"/v1/models/{model}/export?format=svm-scale", 200).text


def test_the_scaling_is_kept_unless_the_job_says_otherwise(pool):
    old, grown = pool.upload(OLD), pool.upload(ALL + "1 1:30 2:30 3:30\n")
    earlier = pool.train(old, scale="standard")
    kept = pool.train(grown, warm_start=earlier["model"], folds=2)
    assert scaling(pool, kept["model"]) == scaling(pool, earlier["model"])
    assert pool.train(**kept["spec"])["result"]["objective"] == kept["result"]["objective"]
    for change in ({"scale": "standard"}, {"preprocessing": "refit"}):
        refitted, _ = retrain(pool, grown, earlier["model"], **change)
        assert scaling(pool, refitted["model"]) != scaling(pool, earlier["model"])
        assert refitted["spec"]["gamma"] == earlier["spec"]["gamma"]
    unscaled = pool.train(grown, warm_start=earlier["model"], scale="none")
    assert unscaled["spec"]["gamma"] == pool.train(grown, scale="none")["spec"]["gamma"]


@pytest.mark.parametrize("before, after", [(0, 2e4), (0, 1e-3), (1, 50)])
def test_a_column_whose_spread_has_changed_is_scaled_afresh(pool, before, after):
    def with_column(lines, spread):
        return "".join(f"{line.strip()} 4:{7 + spread * (row % 5)}\n"
                       for row, line in enumerate(lines))

    old = with_column(LINES[:500], before)
    grown = pool.upload(old + with_column(LINES[500:], after))
    earlier = pool.train(pool.upload(old), scale="standard")["model"]
    warm, kept, cold = (scaling(pool, model).splitlines() for model in (
        pool.train(grown, warm_start=earlier)["model"], earlier,
        pool.train(grown, scale="standard")["model"]))
    assert warm == [*kept[:-1], cold[-1]] != cold


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_a_new_class_and_a_new_category_are_learnt(pool, solver):
    head = "size,colour,label\n"
    old = pool.upload(head + table(200, ["green", "red"], ["no", "yes"]), label="label")
    earlier = pool.train(old, solver=solver)["model"]
    grown = pool.upload(table(20, ["blue"], ["maybe", "maybe"]).join([head, ""]),
                        append_to=old["id"])
    warm = pool.train(grown, warm_start=earlier, search={"c": [1, 4]})
    assert "few_warm_rows" not in [warning["code"] for warning in warm["warnings"]]
    answer = pool.predict(warm["model"], "size,colour\n110,blue\n60,red\n160,green\n")
    assert answer["predictions"] == ["maybe", "no", "yes"]


def test_what_cannot_begin_warm_is_refused_with_the_cause(pool):
    dataset = pool.upload(blobs())
    svm, weights = (pool.train(dataset, solver=solver)["model"] for solver in ("smo", "linear"))
    named = pool.upload("size,colour,label\n" + table(40, ["red", "green"], "ab"), label="label")
    narrow = pool.upload("size,label\n" + table(40, "r", "ab", ["size", "label"]), label="label")
    for rows, spec, cause in [
        (dataset, {"warm_start": svm, "solver": "qr"}, "the solver qr cannot"),
        (dataset, {"warm_start": svm, "solver": "gilbert"}, "the solver gilbert cannot"),
        (dataset, {"warm_start": svm, "solver": "linear"}, "takes weights"),
        (dataset, {"warm_start": weights, "solver": "smo"}, "only weights"),
        (dataset, {"warm_start": svm, "type": "one_class"}, "its type is c_svc"),
        (dataset, {"warm_start": svm, "max_iterations": 5}, "max_iterations"),
        (dataset, {"warm_start": pool.train(dataset, type="kmeans")["model"]}, "no SVM"),
        (named, {"warm_start": svm}, "the dataset is a table"),
        (narrow, {"warm_start": pool.train(named)["model"]}, '"colour"'),
    ]:
        refusal = pool.submit(rows, 422, **spec)
        assert refusal["code"] == "unsuitable_warm_start" and cause in refusal["detail"]
    assert pool.submit(dataset, 422, warm_start=svm, epsilon=1)["code"] == "unused_parameter"
    assert pool.submit(dataset, 422, preprocessing="keep")["code"] == "unused_parameter"


def test_a_waiting_job_holds_its_model(pool):
    dataset = pool.upload(blobs())
    model = pool.train(dataset)["model"]
    job = pool.submit(dataset, warm_start=model, backend="cuda")
    pool.delete(f"/v1/models/{model}", 409)
    pool.post(f"/v1/jobs/{job['id']}/cancel")
    pool.delete(f"/v1/models/{model}")


def test_the_command_begins_at_an_alias(pool, prefix, tmp_path):
    earlier = pool.train(pool.upload(OLD), c=5)["model"]
    pool.request("PUT", "/v1/aliases/nightly", json={"model": earlier})
    (tmp_path / "rows").write_text(ALL)
    subprocess.run([prefix / "bin/svmpool", "train", tmp_path / "rows", "--warm-start", "nightly",
                    "--name", "tonight"], env=pool.client_env, check=True, capture_output=True)
    [job] = pool.get("/v1/jobs", q="tonight")["items"]
    spec = pool.get(f"/v1/jobs/{job['id']}")["spec"]
    assert (spec["warm_start"], spec["c"]) == (earlier, 5)


def test_the_dashboard_retrains_from_a_model(pool, browser):
    earlier = pool.train(pool.upload(OLD), c=5, folds=2)["model"]
    grown = pool.upload(ALL)
    browser.sign_in(pool, f"models/{earlier}")
    browser.fill("Rows to retrain on", grown["id"])
    browser.emulate("dark", 360)
    assert not browser.accessibility_faults()
    browser.press("Retrain from this model")
    [job] = until(lambda: pool.get("/v1/jobs", dataset=grown["id"])["items"])
    spec = pool.wait(job)["spec"]
    assert (spec["warm_start"], spec["c"], spec["folds"]) == (earlier, 5, 2)
