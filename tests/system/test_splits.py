"""Folds and holdouts by group and time, held-out predictions, importances and anomalies."""

import io
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.model_selection import (PredefinedSplit, TimeSeriesSplit, cross_val_predict,
                                     cross_val_score)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR, OneClassSVM

EXACT = {"gamma": 0.3, "tolerance": 1e-6}
FEATURES = ["a", "b", "c"]


def table(rows=120, seed=0):
    """`amount` and `y` depend on a and b. Sites have uneven sizes, and `t` is in no order."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(3), columns=FEATURES)
    frame["amount"] = (2 * frame.a + frame.b ** 2 + random.normal(0, 0.5, rows)).round(3)
    frame["y"] = np.where(frame.amount > 1.5, "yes", "no")
    frame["site"] = [f"s{int(14 * u ** 2)}" for u in random.random(rows)]
    frame["t"] = random.permutation(rows)
    frame["id"] = [f"r{seed}-{row}" for row in range(rows)]
    return frame


def upload(pool, frame, label="y", **roles):
    columns = list(dict.fromkeys([*FEATURES, "id", label, *roles.values()]))
    return pool.upload(frame[columns].to_csv(index=False), label=label, **roles)


def output(pool, job):
    return pd.read_csv(io.StringIO(pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text))


def trained_on(pool, job):
    """The rows of a regression with epsilon 0 and a tiny c, which are all support vectors."""
    return pool.get(f"/v1/models/{job['model']}/support")["rows"]


def reference(estimator, **settings):
    return make_pipeline(StandardScaler(), estimator(gamma=EXACT["gamma"], tol=1e-6, **settings))


def codes(job):
    return [warning["code"] for warning in job["warnings"]]


def test_patients_are_not_recognised(pool, prefix, inputs, tmp_path):
    """Each patient's label is random, so only a model that has seen the patient can know it."""
    path, saved = inputs / "defaults/patients.csv", tmp_path / "held.csv"
    summary = subprocess.check_output(
        [prefix / "bin/svmpool", "train", path, "--label", "y", "--folds", "5", "--importance",
         "--predictions", saved], env=pool.client_env, text=True)
    held, patients = pd.read_csv(saved), pd.read_csv(path).patient_id
    assert (held.actual == held.prediction).mean() < 0.7
    assert held.fold.groupby(patients).nunique().max() == 1
    assert "patient_id" in summary and "importance" in summary

    dataset = pool.upload(path, label="y")
    assert pool.train(dataset, folds=5, split="random")["result"]["cv"]["score"] > 0.95
    job = pool.train(dataset, search={"c": [1, 10]}, holdout=0.3, probability=True)
    result = job["result"]
    assert job["spec"]["split"] == "group" and result["search"]["score"] < 0.7
    assert result["report"]["split"] == {
        "by": "group", "group": "patient_id", "inferred": True,
        "groups": patients.nunique() - patients[output(pool, job).row].nunique()}
    assert output(pool, job).probability.between(0.02, 0.98).all()


def test_grouped_scores_are_scikit_learns(pool):
    frame = table()
    job = pool.train(upload(pool, frame, group="site"), folds=4, **EXACT)
    held = output(pool, job)
    assert list(held.id) == list(frame.id) and list(held.actual) == list(frame.y)
    assert held.fold.groupby(frame.site).nunique().max() == 1
    assert np.ptp(held.fold.value_counts()) <= frame.site.value_counts().max()

    same = {"X": frame[FEATURES], "y": frame.y, "cv": PredefinedSplit(held.fold)}
    decision = cross_val_predict(reference(SVC), **same, method="decision_function")
    assert list(held.decision) == pytest.approx(decision, abs=1e-3)
    cv = job["result"]["cv"]
    assert cv["scores"] == pytest.approx(cross_val_score(reference(SVC), **same))
    assert cv["metrics"]["roc_auc"] == pytest.approx(metrics.roc_auc_score(frame.y, decision))
    curve = set(zip(*np.round(metrics.roc_curve(frame.y == "yes", decision,
                                                drop_intermediate=False)[:2], 6)))
    assert curve >= {(round(point["false_positive_rate"], 6), round(point["true_positive_rate"], 6))
                     for point in job["result"]["report"]["roc"]}

    wrong = held[held.actual != held.prediction].sort_values("decision", key=lambda f: -abs(f))
    assert job["result"]["report"]["mistakes"] == [
        {"row": row.row, "id": row.id, "actual": row.actual, "predicted": row.prediction}
        for row in wrong[:20].itertuples()]


def test_time_ordered_scores_are_scikit_learns(pool):
    frame = table(103)
    dataset = upload(pool, frame, "amount", time="t")
    spec = {"folds": 4, "metric": "r2", "epsilon": 0.1, **EXACT}
    ordered = frame.sort_values("t")
    scores = cross_val_score(reference(SVR, C=2), ordered[FEATURES], ordered.amount,
                             cv=TimeSeriesSplit(4))
    job = pool.train(dataset, c=2, probability=True, **spec)
    assert job["result"]["cv"]["scores"] == pytest.approx(scores, abs=1e-4)
    assert job["result"]["cv"]["score"] == pytest.approx(scores.mean(), abs=1e-4)
    assert job["result"]["report"]["split"] == {"by": "time", "time": "t", "from": 23}
    assert sorted(frame.t[output(pool, job).row]) == list(range(23, 103))

    search = pool.train(dataset, search={"c": [2]}, **spec)
    trial, = pool.get(f"/v1/jobs/{search['id']}/trials")["items"]
    assert trial["scores"] == pytest.approx(scores, abs=1e-4)
    latest = output(pool, pool.train(dataset, holdout=0.2))
    assert sorted(frame.t[latest.row]) == list(range(82, 103))


@pytest.mark.parametrize("solver", ["smo", "linear"])
def test_probabilities_come_from_the_rows_that_a_time_split_scores(pool, solver):
    frame = table(150)
    frame["y"] = np.digitize(frame.a, [-0.5, 0.5])
    job = pool.train(upload(pool, frame, time="t"), solver=solver, probability=True)
    answer = pool.predict(job["model"], "a,b,c\n-1.2,0,0\n1.2,0,0\n", probabilities="true")
    assert answer["probabilities"][0]["0"] > 0.7 and answer["probabilities"][1]["2"] > 0.7


def test_rows_of_one_time_stay_together(pool):
    frame = table(60).assign(t=[0] * 50 + [1, 1, 1, 2, 3, 3, 3, 3, 3, 3])
    held = output(pool, pool.train(upload(pool, frame, time="t"), folds=3, probability=True))
    assert list(held.fold) == list(frame.t[50:])


def test_with_groups_and_times_held_out_rows_are_both_later_and_of_other_groups(pool):
    frame = table()
    dataset = upload(pool, frame, "amount", group="site", time="t")
    job = pool.train(dataset, holdout=0.3, folds=2, epsilon=0, c=1e-3)
    held, kept = frame.loc[output(pool, job).row], frame.loc[trained_on(pool, job)]
    assert kept.t.max() < held.t.min() and not set(kept.site) & set(held.site)
    assert job["result"]["report"]["split"].keys() >= {"group", "time"}
    assert len(output(pool, pool.train(dataset, holdout=0.3, split="time"))) == 36


@pytest.mark.parametrize("share", [0.1, 0.3, 0.8])
@pytest.mark.parametrize("roles", [{}, {"group": "site"}])
def test_a_holdout_keeps_its_members_when_rows_are_appended(pool, roles, share):
    first = table(200).assign(site=lambda frame: "s" + (frame.t // 4).astype(str))
    copies = first[:30].assign(id=lambda frame: "copy-" + frame.id)
    longer = pd.concat([first, table(77, seed=1), copies], ignore_index=True)
    before, after = (output(pool, pool.train(upload(pool, frame, **roles), holdout=share))
                     for frame in (first, longer))
    assert list(before.id) == list(after.id[after.row < 200])
    assert list("copy-" + before.id[before.row < 30]) == list(after.id[after.row >= 277])
    if not roles:
        assert (before.actual.value_counts() - share * first.y.value_counts()).abs().max() < 2
    other = pool.train(upload(pool, first, **roles), holdout=share, seed=1)
    assert list(output(pool, other).id) != list(before.id)


def test_duplicates_stay_together_unless_the_split_is_random(pool):
    noise = table(60).assign(y=list("pq") * 30)
    noise.loc[::7, "b"] = np.nan
    frame = pd.concat([noise] * 4, ignore_index=True).assign(id=range(240))
    dataset, spec = upload(pool, frame), {"folds": 5, "gamma": 10, "c": 10}
    job = pool.train(dataset, **spec)
    assert job["result"]["cv"]["score"] < 0.7
    assert job["result"]["report"]["split"] == {"by": "random", "duplicates": 180}
    assert output(pool, job).fold.groupby(frame.index % 60).nunique().max() == 1
    for plain in {"split": "random"}, {"conventions": "libsvm"}, {"folds": 61}:
        result = pool.train(dataset, **{**spec, **plain})["result"]
        assert result["cv"]["score"] > 0.9 and result["report"]["split"] == {"by": "random"}


def test_rows_that_cannot_help_repeating_are_not_duplicates(pool):
    bits = np.random.default_rng(0).integers(2, size=(160, 4))
    job = pool.train(pool.upload({"x": bits.tolist(), "y": (bits.sum(1) % 2).tolist()}),
                     folds=5, c=100)
    assert job["result"]["cv"]["score"] > 0.95
    dataset = job["spec"]["dataset"]
    assert "repeated_rows" not in codes(pool.train(dataset, test_dataset=dataset))


@pytest.mark.parametrize("label", ["y", "amount"])
def test_a_test_dataset_that_repeats_training_rows_is_scored_without_them_too(pool, label):
    def noise(seed):
        return table(60, seed).assign(y=list("pq") * 30)

    def tested(*frames):
        test = upload(pool, pd.concat(frames), label)
        job = pool.train(upload(pool, noise(0), label), test_dataset=test["id"], gamma=10, c=10)
        return job["result"]["test"]["score"], [
            each["message"] for each in job["warnings"] if each["code"] == "repeated_rows"]

    honest, warnings = tested(noise(1))
    assert not warnings and not tested(noise(1), noise(0)[:1])[1]
    warning, = tested(noise(1), noise(0)[:40])[1]
    assert warning.startswith("40 of the 100 rows") and warning.endswith(f"60 it is {honest:.4g}")
    assert tested(noise(0))[1][0].startswith("60 of the 60 rows")


@pytest.mark.parametrize("drifts", [True, False])
def test_a_table_with_dates_is_also_scored_on_its_latest_rows(pool, drifts):
    frame = table(200)
    days = pd.Timestamp("2021-03-01") + pd.to_timedelta(frame.t, "D")
    frame = frame.assign(day=days, amount=frame.a + drifts * (frame.t / 50) ** 2)
    dataset = pool.upload(frame[["a", "day", "amount"]].to_csv(index=False), label="amount")
    spec = {"metric": "mae", "probability": True}
    job = pool.train(dataset, folds=5, **spec)
    latest = job["result"]["report"]["latest"]
    assert (latest["time"], latest["from"], latest["rows"]) == ("day", "2021-08-08", 40)
    ordered = pool.train(dataset, holdout=0.2, split="time", **spec)["result"]
    assert latest["score"] == pytest.approx(ordered["test"]["score"], rel=0.02)
    assert ("worse_on_latest_rows" in codes(job)) == drifts and "latest" not in ordered["report"]


@pytest.mark.parametrize("roles, spec, code, pointer", [
    ({}, {"split": "group", "folds": 3}, "unsuitable_dataset", "/split"),
    ({}, {"split": "time", "folds": 3}, "unsuitable_dataset", "/split"),
    ({"group": "site"}, {"split": "group"}, "unused_parameter", "/split"),
    ({"group": "site"}, {"folds": 4}, "too_few_rows", "/folds"),
    ({"group": "site"}, {"folds": 3, "holdout": 0.3}, "too_few_rows", "/folds"),
    ({"group": "site"}, {"holdout": 0.9}, "too_few_rows", "/holdout"),
    ({"time": "t"}, {"folds": 3}, "too_few_rows", "/folds"),
    ({}, {"importance": True, "folds": 40}, "too_few_rows", "/importance"),
    ({}, {"type": "one_class", "positive": "maybe"}, "unknown_label", "/positive"),
])
def test_impossible_requests_are_refused_at_submission(pool, roles, spec, code, pointer):
    frame = table(60).assign(site=list("uvw") * 20, t=[1, 2, 3] * 20)
    problem = pool.submit(upload(pool, frame, **roles), 422, **spec)
    assert (problem["code"], problem["pointer"]) == (code, pointer)


@pytest.mark.parametrize("roles, spec", [
    ({"group": "site"}, {"holdout": 0.3, "folds": 3}),
    ({"group": "site"}, {"holdout": 0.3, "search": {"c": [1, 2]}}),
    ({"time": "t"}, {"holdout": 0.3, "folds": 2}),
    ({"time": "t"}, {"holdout": 0.3, "search": {"c": [1, 2]}}),
])
def test_a_holdout_leaves_the_groups_and_times_that_the_folds_need(pool, roles, spec):
    """Each site has a class's first row or is drawn, and the latest times have few rows."""
    frame = table(60).assign(site=list("uvwx") * 15, t=[1] * 48 + [2, 3, 4] * 4)
    for labels in list("pqrs" + "pqr" * 18 + "ss"), list("ppqq") * 15:
        pool.train(upload(pool, frame.assign(y=labels), **roles), **spec)


@pytest.mark.parametrize("roles, spec, pointer", [
    ({"group": "site", "time": "t"}, {"folds": 2}, "/folds"),
    ({"group": "site", "time": "t"}, {"threshold": 0.3}, "/probability"),
    ({"group": "site"}, {"holdout": 0.3}, "/holdout"),
])
def test_a_split_that_only_the_rows_rule_out_is_refused_at_submission(pool, roles, spec, pointer):
    """One site has all the early rows, and each has a class to itself."""
    sites = ["u"] * 50 + ["v"] * 10
    frame = table(60).assign(site=sites, t=range(60), y=[site + "!" for site in sites])
    problem = pool.submit(upload(pool, frame, **roles), 422, **spec)
    assert (problem["code"], problem["pointer"]) == ("too_few_rows", pointer)


def test_searches_and_probabilities_make_do_with_few_groups(pool):
    dataset = upload(pool, table(60).assign(site=list("uvw") * 20), group="site")
    job = pool.train(dataset, search={"c": [1, 2]}, probability=True)
    assert job["spec"]["folds"] == 3 and job["progress"]["finished"] == job["progress"]["total"]


@pytest.mark.parametrize("source", ["folds", "holdout", "test_dataset"])
def test_importances_are_scikit_learns(pool, source):
    """The shuffles differ, so the two agree only to within their spread."""
    frame = table(600)
    frame["c"] = np.where(frame.c > 0, "up", np.where(frame.c > -1, "flat", "down"))
    frame["amount"] += 2 * (frame.c == "flat")
    spec, train = {"folds": {"folds": 3}, "holdout": {"holdout": 0.5}}.get(source), frame
    if not spec:
        spec, train = {source: upload(pool, frame[300:], "amount")["id"]}, frame[:300]
    job = pool.train(upload(pool, train, "amount"), importance=True, c=2, epsilon=0.1, gamma=0.3,
                     **spec)
    held = output(pool, job)
    folds = held.get("fold", pd.Series(1, held.index)).set_axis(held.id).reindex(frame.id)

    encoder = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["c"]))
    model, drops = make_pipeline(encoder, SVR(gamma=0.3, C=2)), []
    x, y = frame[FEATURES], frame.amount
    for rest, fold in PredefinedSplit(folds.fillna(-1)).split():
        model.fit(x.loc[rest], y[rest])
        drops.append(permutation_importance(model, x.loc[fold], y[fold], random_state=0,
                                            scoring="neg_mean_squared_error").importances)
    theirs = dict(zip(FEATURES, np.hstack(drops)))
    ours = job["result"]["report"]["importance"]
    assert [column["name"] for column in ours] == sorted(theirs, key=lambda c: -theirs[c].mean())
    for column in ours:
        assert column["drop"] == pytest.approx(theirs[column["name"]].mean(), rel=0.12)
        assert 0 < column["spread"] < 0.4 * column["drop"]


def test_importance_alone_asks_for_folds_and_numbers_a_matrixs_columns(pool):
    frame = table(200)
    rows = "".join(f"{int(row.a > 0)} 1:{row.c} 3:{row.a}\n" for row in frame.itertuples())
    job = pool.train(pool.upload(rows), importance=True, kernel="linear")
    drops = {column["name"]: column["drop"] for column in job["result"]["report"]["importance"]}
    assert job["spec"]["folds"] == 5
    assert drops == {"3": pytest.approx(0.5, abs=0.08), "2": 0, "1": pytest.approx(0, abs=0.03)}


def test_a_text_and_a_date_are_each_shuffled_whole(pool):
    """Two rows differ in their note half of the time, and in being a weekend 20 times in 49."""
    frame = table(210)
    day = pd.Timestamp("2021-03-01") + pd.to_timedelta(frame.t, "D")
    note = np.where(frame.a > 0, "the parcel came late again ", "all was well with the parcel ")
    frame = frame.assign(day=day, note=note + frame.id,
                         amount=3 * (frame.a > 0) + 2 * (day.dt.weekday > 4))
    dataset = pool.upload(frame[["c", "day", "note", "amount"]].to_csv(index=False),
                          label="amount", text="note")
    ranked = pool.train(dataset, type="c_svc", importance=True)["result"]["report"]["importance"]
    assert {column["name"]: column["drop"] for column in ranked} == pytest.approx(
        {"note": 0.5, "day": 20 / 49, "c": 0}, abs=0.06)


def test_one_class_learns_normal_rows_and_is_scored_on_anomalies(pool):
    frame = table(150).assign(y=["fault", *["ok"] * 9] * 15)
    frame.loc[frame.y == "fault", "b"] += 3
    dataset, normal = upload(pool, frame), frame.y == "ok"
    job = pool.train(dataset, type="one_class", folds=3, **EXACT)
    assert (job["spec"]["positive"], job["result"]["rows"]) == ("fault", 135)
    held, x, decision = output(pool, job), frame[FEATURES], np.zeros(150)
    assert list(held.actual) == list(np.where(normal, 1, -1))
    for fold in 1, 2, 3:
        model = reference(OneClassSVM, nu=0.05).fit(x[normal & (held.fold != fold)])
        decision[held.fold == fold] = model.decision_function(x[held.fold == fold])
    assert list(held.decision) == pytest.approx(decision, abs=1e-3)
    cv = job["result"]["cv"]
    assert (cv["metric"], cv["positive"]) == ("roc_auc", -1)
    assert cv["score"] == pytest.approx(metrics.roc_auc_score(~normal, -decision), abs=1e-3)

    tested = pool.train(upload(pool, frame[normal]), type="one_class", test_dataset=dataset["id"],
                        metric="f1", **EXACT)
    outside = np.array(pool.predict(job["model"], x.to_csv(index=False))["predictions"]) == -1
    assert tested["result"]["test"]["score"] == pytest.approx(metrics.f1_score(~normal, outside))
    assert "unknown_labels" not in codes(tested)
    unlabelled = pool.train(pool.upload(x[normal].to_csv(index=False)), type="one_class",
                            test_dataset=dataset["id"], metric="f1", **EXACT)
    assert unlabelled["result"]["test"]["score"] == tested["result"]["test"]["score"]
    holdout = pool.train(dataset, type="one_class", positive="fault", holdout=0.2)
    assert list(output(pool, holdout).actual.value_counts()) == [27, 3]


def test_a_large_output_and_its_model_both_arrive(pool):
    frame = table(300)
    frame["id"] += "x" * 4000
    job = pool.train(upload(pool, frame, id="id"), folds=2)
    assert job["output_bytes"] > 1 << 20 and list(output(pool, job).id) == list(frame.id)
    assert len(pool.predict(job["model"], frame.to_csv(index=False))["predictions"]) == 300


def test_the_dashboard_shows_the_split_the_mistakes_and_the_importances(pool, browser):
    job = pool.train(upload(pool, table(), group="site"), importance=True, name="sites")
    browser.sign_in(pool)
    browser.visit(f"models/{job['model']}")
    browser.see("Rows with the same site stayed together", "Which columns matter",
                job["result"]["report"]["mistakes"][0]["id"])
    browser.press("Download held-out predictions")
    assert browser.downloaded("sites held-out.csv").startswith("id,row,fold,actual,prediction")
    browser.emulate("dark", 360)
    assert not browser.accessibility_faults()
