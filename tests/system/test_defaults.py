"""With no settings, an ordinary file gives the model that a careful user would have asked for."""

import csv
import io
import lzma
import math
import random
import subprocess

import numpy as np
import pytest
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

SEEDS = range(3)


@pytest.fixture(scope="module")
def files(inputs):
    return inputs / "defaults"


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def warning(answer, code):
    return answer["warnings"][codes(answer).index(code)]["message"]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def command(prefix, pool, *arguments):
    return subprocess.run([prefix / "bin/svmpool", *map(str, arguments)], env=pool.client_env,
                          text=True, capture_output=True)


def test_prices_are_a_regression_in_their_own_unit(pool, files):
    prices = pool.upload(files / "prices.csv", label="price")
    deviation = np.std([float(row["price"]) for row in csv.DictReader(open(files / "prices.csv"))])
    for spec in [{}, {"type": "epsilon_svr"}]:
        job = pool.train(prices, folds=5, **spec)
        assert job["spec"]["type"] == "epsilon_svr" and codes(job) == []
        assert [job["spec"][key] / deviation for key in ["c", "epsilon", "tolerance"]] == (
            pytest.approx([1, 0.1, 0.001]))
        assert job["result"]["cv"]["metrics"]["r2"] > 0.9
    assert pool.train(prices, type="nu_svr", folds=5)["result"]["cv"]["metrics"]["r2"] > 0.9


def test_a_useless_model_is_called_so_without_folds(pool, files):
    job = pool.train(pool.upload(files / "prices.csv", label="price"), c=1)
    assert codes(job) == ["no_better_than_baseline"]
    assert job["result"]["training"]["metrics"]["r2"] < 0.05


def test_a_tiny_target_is_learnt(pool, files):
    job = pool.train(pool.upload(files / "tiny_target.csv", label="strain"), search="auto")
    assert job["result"]["cv"]["metrics"]["r2"] > 0.9 and "constant_model" not in codes(job)


def test_a_toss_up_is_refused_and_either_answer_is_taken(pool):
    draw = random.Random(0)
    ages = pool.upload({"x": [[draw.random()] for _ in range(900)],
                        "y": [draw.randint(18, 60) for _ in range(900)]})
    refusal = pool.submit(ages, 422)
    assert refusal["code"] == "ambiguous_type" and refusal["pointer"] == "/type"
    assert "c_svc" in refusal["detail"] and "epsilon_svr" in refusal["detail"]
    for spec, chosen in [({"class_weight": "balanced"}, "c_svc"), ({"epsilon": 1}, "epsilon_svr"),
                         ({"conventions": "libsvm"}, "c_svc"), ({"type": "nu_svr"}, "nu_svr")]:
        answer = pool.post("/v1/jobs", {"dataset": ages["id"], **spec}, dry_run="true")
        assert answer["spec"]["type"] == chosen


def test_a_setting_for_classes_does_not_make_classes_of_prices(pool, files):
    prices = pool.upload(files / "prices.csv", label="price")
    for spec in [{"class_weight": "balanced"}, {"solver": "qr"}, {"metric": "f1", "folds": 5}]:
        assert "the label is a quantity" in pool.submit(prices, 422, **spec)["detail"]


def test_a_setting_for_regressions_does_not_make_a_quantity_of_two_classes(pool, inputs):
    assert pool.submit(pool.upload(inputs / "base.svm"), 422, epsilon=1)["pointer"] == "/epsilon"


def test_a_matrix_of_unequal_scales_is_standardised(pool):
    x, y = load_wine(return_X_y=True)
    wine = pool.upload({"x": x.tolist(), "y": y.tolist()})
    job = pool.train(wine, folds=5)
    assert job["result"]["cv"]["score"] > 0.95 and codes(job) == []
    for spec, scale in [({"gamma": 1e-5}, "none"), ({"kernel": "linear", "c": 1}, "none"),
                        ({"search": {"gamma": [1, 2]}}, "none"), ({"c": 3}, "standard"),
                        ({"kernel": "linear"}, "standard"), ({"type": "kmeans"}, "standard")]:
        answer = pool.post("/v1/jobs", {"dataset": wine["id"], **spec}, dry_run="true")
        assert answer["spec"]["scale"] == scale
        assert ("unequal_scales" in codes(answer)) == (scale == "none")


@pytest.mark.parametrize("widths, levels", [([1, 1, 30], [0, 0, 0]), ([1, 1, 1], [40, -70, 2020])])
def test_measurements_of_unlike_widths_or_levels_are_standardised(pool, widths, levels):
    x = np.random.default_rng(0).normal(size=(300, 3))
    y = x[:, 0] ** 2 + x[:, 1] ** 2 > 1.4
    job = pool.train(pool.upload({"x": (x * widths + levels).tolist(), "y": y.tolist()}), folds=5)
    assert job["result"]["cv"]["score"] > 0.9


def test_weights_that_sum_to_1_train_as_ones_do(pool):
    x = np.random.default_rng(0).normal(size=(200, 2))
    rows = {"x": x.tolist(), "y": (x[:, 0] > 0).tolist()}
    plain, shares = (pool.train(pool.upload({**rows, **more}), folds=5)["result"]["cv"]["score"]
                     for more in [{}, {"weight": [1 / 200] * 200}])
    assert shares == pytest.approx(plain, abs=0.01) and plain > 0.9


def test_one_mistyped_price_does_not_spoil_the_rest(pool, files):
    text = (files / "prices.csv").read_text()
    model = pool.train(pool.upload(text + "100,3,North,99999999\n", label="price"))["model"]
    assert pool.predict(model, text)["metrics"]["r2"] > 0.9


def test_a_label_of_durations_is_refused(pool):
    rows = [[row % 7, f"{row // 60}:{row % 60:02}"] for row in range(200)]
    refusal = pool.submit(pool.upload(as_csv([["x", "y"], *rows]), label="y"), 422)
    assert refusal["code"] == "unsuitable_labels" and "c_svc" in refusal["advice"]


def test_a_profile_counts_the_positive_class_as_1_in_any_order(pool):
    rows = [[row, ["no", "yes"][row >= 10]] for row in range(30)]
    for ordered in [rows, rows[::-1]]:
        dataset = pool.upload(as_csv([["dose", "ill"], *ordered]), label="ill")
        assert pool.train(dataset, type="profile")["result"]["columns"][0]["pearson"] > 0.8


def test_a_flag_is_not_drowned_by_an_amount(pool):
    draw = random.Random(0)
    x = [[draw.uniform(2e4, 9e4), row % 4 == 0] for row in range(200)]
    job = pool.train(pool.upload({"x": x, "y": [flag for _, flag in x]}), folds=5)
    assert job["result"]["cv"]["score"] == 1


@pytest.mark.parametrize("spec", [{}, {"nu": 0.000004}, {"nu": 0.01, "gamma": 30}, {"nu": 0.3},
                                  {"nu": 0.1, "kernel": "linear"}])
def test_at_most_nu_of_the_training_rows_are_outside(pool, files, spec):
    rows = files / "one_class_uniform.svm"
    job = pool.train(pool.upload(rows), type="one_class", **spec)
    nu = job["spec"]["nu"]
    assert nu == spec.get("nu", 0.05)
    outside = pool.predict(job["model"], rows)["predictions"].count(-1)
    assert job["result"]["machines"][0]["bounded"] * 0.8 - 1 <= outside <= math.ceil(nu * 500)
    assert pool.predict(job["model"], {"x": [[-3, -3, -3, -3]]})["predictions"] == [-1]


def test_one_class_has_probabilities(pool, files):
    rows = files / "one_class_uniform.svm"
    job = pool.train(pool.upload(rows), type="one_class", probability=True)
    answer = pool.predict(job["model"], rows, probabilities="true", decision_values="true")
    inside = np.array([chances["1"] for chances in answer["probabilities"]])
    assert np.all(np.diff(inside[np.argsort(np.ravel(answer["decision_values"]))]) >= 0)
    assert (inside.min(), inside.max()) == (0.001, 0.999)


def test_a_column_that_was_always_0_marks_outliers(pool, files):
    healthy = pool.upload(files / "healthy.csv")
    model = pool.train(healthy, type="one_class")["model"]
    assert pool.predict(model, files / "healthy_new.csv")["predictions"] == [1, -1, -1]

    header, *rows = csv.reader(open(files / "healthy.csv"))
    table = as_csv([[*header, "ok"], *([*row, 1] for row in rows), [70, 3000, 5, -1]])
    job = pool.train(pool.upload(table, label="ok"), type="one_class", folds=5)
    assert job["result"]["cv"]["metrics"]["classes"][1]["recall"] == 1


def test_f1_is_of_the_rarer_class_unless_another_is_named(pool, files):
    rows = files / "fraud_legit.csv"
    dataset = pool.upload(rows, label="y")
    for spec, positive in [({}, "fraud"), ({"positive": "Legit"}, "legit")]:
        job = pool.train(dataset, folds=5, metric="f1", probability=True, **spec)
        cv = job["result"]["cv"]
        assert job["spec"]["positive"] == cv["positive"] == cv["metrics"]["positive"] == positive
        classes = {each["label"]: each for each in cv["metrics"]["classes"]}
        assert list(classes) == ["fraud", "legit"] and cv["score"] == classes[positive]["f1"]
        answer = pool.predict(job["model"], rows, decision_values="true", probabilities="true")
        assert answer["pairs"][0][0] == positive
        assert list(answer["probabilities"][0]) == ["fraud", "legit"]
        assert [value > 0 for value, in answer["decision_values"]] == [
            label == positive for label in answer["predictions"]]
    assert pool.submit(dataset, 422, positive="other")["code"] == "unknown_label"


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "f1", "roc_auc"])
def test_the_baseline_is_that_of_the_metric(pool, files, metric):
    truth = [row["y"] == "fraud" for row in csv.DictReader(open(files / "fraud_legit.csv"))]
    job = pool.train(pool.upload(files / "fraud_legit.csv", label="y"), search={"c": [0.1, 0.3]},
                     class_weight="balanced", metric=metric)
    score = getattr(metrics, f"{metric}_score")
    assert job["result"]["cv"]["baseline"] == pytest.approx(
        max(score(truth, [constant] * len(truth)) for constant in [False, True]))
    assert ("no_better_than_baseline" in codes(job)) == (metric == "accuracy")


def test_the_baseline_of_mae_is_the_median(pool):
    y = [1.5, 2, 2.5, 3, 40, 1, 7]
    job = pool.train(pool.upload({"x": [[row] for row in range(7)], "y": y}), folds=2, metric="mae")
    assert job["result"]["cv"]["baseline"] == pytest.approx(np.abs(y - np.median(y)).mean())


def test_a_leak_is_named_at_submission(pool, files):
    job = pool.submit(pool.upload(files / "leak.csv", label="left"), folds=5)
    assert codes(job) == ["label_leak"] and "exit_reason" in warning(job, "label_leak")
    mended = pool.upload(files / "leak.csv", label="left", ignore="exit_reason")
    assert codes(pool.submit(mended)) == []


def test_sorted_rows_are_no_leak_and_a_logarithm_is_one(pool):
    draw = random.Random(0)
    rows = [[draw.choice("ab"), 7, draw.random(), row // 3000] for row in range(6000)]
    assert codes(pool.submit(pool.upload(as_csv([list("pqry"), *rows]), label="y"))) == [
        "constant_columns"]
    rows = [[draw.random(), math.log(price), price] for price in np.geomspace(1, 1e6, 99)]
    job = pool.submit(pool.upload(as_csv([["area", "log", "y"], *rows]), label="y"))
    assert '"log"' in warning(job, "label_leak")


def test_amounts_in_another_unit_are_noticed(pool):
    draw = random.Random(0)
    rows = [[draw.uniform(20, 90), draw.uniform(5, 400)] for _ in range(200)]
    header = ["age", "amount"]
    table = as_csv([[*header, "y"], *([*row, row[1] > 3 * row[0]] for row in rows)])
    model = pool.train(pool.upload(table, label="y"))["model"]
    assert codes(pool.predict(model, as_csv([header, *rows, [95, 500]]))) == []
    cents = [[age, 100 * amount] for age, amount in rows if amount > 50][:30]
    message = warning(pool.predict(model, as_csv([header, *cents])), "out_of_range")
    assert '"amount"' in message and '"age"' not in message and "30 of 30 rows" in message
    hundreds = [[age, amount / 100] for age, amount in rows]
    assert '"amount"' in warning(pool.predict(model, as_csv([header, *hundreds])), "out_of_range")


def test_the_command_ends_with_a_plain_summary(prefix, pool, files):
    prices = command(prefix, pool, "train", files / "prices.csv", "--label", "price").stdout
    assert "epsilon_svr (regression)" in prices and "in the target's unit" in prices
    assert "training rows" in prices and "baseline" in prices
    fraud = command(prefix, pool, "train", files / "fraud_legit.csv", "--label", "y", "--folds", 5,
                    "--metric", "f1").stdout
    assert "for fraud" in fraud and "rows of fraud" in fraud and "rows of legit" in fraud
    assert command(prefix, pool, "train", files / "leak.csv", "--label", "left").stderr.count(
        "exit_reason") == 1


def seeded_table(seed, classes):
    """Rows of an amount with gaps, a measurement, a category, and a target or class number."""
    draw = random.Random(seed)
    rows = []
    for _ in range(150):
        amount, level, plan = draw.uniform(0, 900), draw.gauss(0, 1), draw.choice("abc")
        target = amount / 300 + level + (plan == "a") + draw.gauss(0, 0.4)
        label = min(max(int(target), 0), classes - 1) if classes else target
        rows.append([amount if draw.random() > 0.1 else "", level, plan, label])
    return rows


def fit_and_predict(pool, rows, asked, **spec):
    header = ["amount", "level", "plan", "y"]
    job = pool.train(pool.upload(as_csv([header, *rows]), label="y"), **spec)
    table = as_csv([header[:-1], *(row[:-1] for row in asked)])
    return job, pool.predict(job["model"], table, decision_values="true")


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("spec", [{}, {"type": "nu_svr"}, {"search": {"c": "auto"}}], ids=str)
def test_the_targets_unit_does_not_matter(pool, seed, spec):
    rows = seeded_table(seed, 0)
    plain, expected = fit_and_predict(pool, rows, rows, folds=3, **spec)
    for factor, offset in [(3.7e-13, 0), (2.5e11, 0), (1.8, 1e6)]:
        converted = [[*row[:-1], row[-1] * factor + offset] for row in rows]
        job, answer = fit_and_predict(pool, converted, rows, folds=3, **spec)
        assert (np.array(answer["predictions"]) - offset) / factor == pytest.approx(
            expected["predictions"], abs=0.02)
        assert job["result"]["cv"]["metrics"]["r2"] == pytest.approx(
            plain["result"]["cv"]["metrics"]["r2"], abs=0.002)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("classes", [0, 2, 4])
def test_the_order_of_rows_does_not_matter(pool, seed, classes):
    rows = [[*row[:-1], "wxyz"[row[-1]] if classes else row[-1]]
            for row in seeded_table(seed, classes)]
    plain, expected = fit_and_predict(pool, rows, rows)
    for key in [lambda row: row[-1], lambda row: -row[1]]:
        job, answer = fit_and_predict(pool, sorted(rows, key=key), rows)
        spec = {name: pytest.approx(value) if isinstance(value, float) else value
                for name, value in plain["spec"].items()}
        assert job["spec"] == {**spec, "dataset": job["spec"]["dataset"]}
        assert answer.get("pairs") == expected.get("pairs")
        assert np.array(answer["decision_values"]) == pytest.approx(
            np.array(expected["decision_values"]), abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("spellings", [[["a", "b"], ["b", "a"], [7, 3], ["Ünï", "apple"]],
                                       [["a", "b", "c"], ["z", "y", "x"], [20, 3, 100]]])
def test_the_spelling_of_classes_does_not_matter(pool, seed, spellings):
    """A tied vote goes to the earliest class, so the votes are compared, and not their winner."""
    rows = seeded_table(seed, len(spellings[0]))
    votes, scores = [], []
    for names in spellings:
        job, answer = fit_and_predict(pool, [[*row[:-1], names[row[-1]]] for row in rows], rows,
                                      folds=5, metric="f1")
        votes.append([sorted(names.index(pair[value <= 0])
                             for pair, value in zip(answer["pairs"], values))
                      for values in answer["decision_values"]])
        scores.append(job["result"]["cv"]["score"])
    assert votes[1:] == votes[:-1]
    assert scores[1:] == pytest.approx(scores[:-1], abs=0.02 if len(names) > 2 else 1e-12)


@pytest.mark.parametrize("name, label", [("titanic.csv", "Survived"), ("bank-additional.csv", "y")])
def test_real_tables_score_as_in_a_careful_pipeline(pool, real_data, name, label):
    dataset = pool.upload(real_data / name, label=label)
    text = (real_data / name).read_text()
    rows = list(csv.DictReader(io.StringIO(text), dialect=csv.Sniffer().sniff(text[:2000], ",;")))
    features = [column for column in dataset["table"]["columns"] if column["role"] == "feature"]
    is_number = np.array([column["type"] == "number" for column in features])
    x = np.array([[float(row[column["name"]] or "nan") if number else row[column["name"]]
                   for column, number in zip(features, is_number)] for row in rows], object)
    y = [row[label] for row in rows]
    pipeline = make_pipeline(make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), is_number),
        (OneHotEncoder(handle_unknown="ignore"), ~is_number), sparse_threshold=0), SVC())
    theirs = cross_val_predict(pipeline, x, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
    assert pool.train(dataset, folds=5)["result"]["cv"]["score"] == pytest.approx(
        metrics.accuracy_score(y, theirs), abs=0.01)


@pytest.mark.parametrize("name, options, chosen", [
    ("diamonds.csv.xz", {"label": "price"}, "epsilon_svr"), ("abalone.xz", {}, "epsilon_svr"),
    ("bank-additional.csv", {"label": "age"}, "epsilon_svr"), ("letter.scale.xz", {}, "c_svc"),
    ("winequality-white.csv", {"label": "quality"}, "c_svc")])
def test_real_labels_get_their_type(pool, real_data, name, options, chosen):
    body = (real_data / name).read_bytes()
    dataset = pool.upload(lzma.decompress(body) if name.endswith(".xz") else body, **options)
    answer = pool.post("/v1/jobs", {"dataset": dataset["id"]}, dry_run="true")
    assert answer["spec"]["type"] == chosen


@pytest.mark.parametrize("value, warns", [(-999, True), (99999, True), (9.97e36, True),
                                          (-998, False), (0.5, False)])
def test_a_placeholder_among_the_values_is_named(pool, value, warns):
    rows = [[row % 2, row % 7, value if row == 5 else row % 3 + 1] for row in range(60)]
    table = as_csv([["y", "a", "b"], *rows])
    matrix = "".join(f"{y} 1:{a} 2:{b}\n" for y, a, b in rows)
    for dataset, feature in [(pool.upload(table, label="y"), '"b"'),
                             (pool.upload(matrix), "feature 2")]:
        job = pool.train(dataset)
        assert ("placeholder_values" in codes(job)) == warns
        assert not warns or warning(job, "placeholder_values").startswith(f"{feature} has the")
    as_missing = pool.train(pool.upload(table, label="y", missing=value))
    assert "placeholder_values" not in codes(as_missing)
