"""Text columns and categories of many values, from the upload to predictions."""

import csv
import io
import random
import subprocess

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from installed_package import svmpool

TOPICS = {"cook": "oven salt onion", "sail": "mast keel tide", "ski": "snow slope lift"}


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def chatter(rng, words):
    return [f"w{int(rng.paretovariate(0.5)) % 300}" for _ in range(words)]


def posts(count=150, seed=0):
    rng = random.Random(seed)
    rows = []
    for row in range(count):
        topic = sorted(TOPICS)[row % 3]
        words = chatter(rng, rng.randint(3, 40)) + rng.choices(TOPICS[topic].split(), k=3)
        rng.shuffle(words)
        rows.append({"post": " ".join(words), "topic": topic})
    return rows


@pytest.fixture(scope="module")
def dataset(pool):
    return pool.upload(as_csv(posts()), label="topic")


@pytest.fixture(scope="module")
def job(pool, dataset):
    return pool.train(dataset, folds=3)


def test_the_features_are_scikit_learns_tf_idf(pool, job):
    texts = [row["post"] for row in posts()]
    words = TfidfVectorizer().fit(texts).vocabulary_
    pairs = TfidfVectorizer(ngram_range=(2, 2), min_df=2).fit(texts).vocabulary_
    terms = [*words, *pairs]
    oracle = TfidfVectorizer(ngram_range=(1, 2), vocabulary=terms, sublinear_tf=True,
                             smooth_idf=False).fit(texts)
    machines = pool.get(f"/v1/models/{job['model']}/weights")["machines"]
    assert set(machines[0]["weights"]) <= {f"post: {term}" for term in terms}
    weights = [[each["weights"].get(f"post: {term}", 0) for each in machines] for term in terms]
    new = [row["post"].upper() for row in posts(20, seed=1)] + ["never seen"]
    expected = oracle.transform(new) @ np.array(weights) + [each["bias"] for each in machines]
    answer = pool.predict(job["model"], {"records": [{"post": text} for text in new]},
                          decision_values="true")
    np.testing.assert_allclose(answer["decision_values"], expected, atol=1e-6)


@pytest.mark.parametrize("spec, solver", [
    ({}, "linear"), ({"search": "auto", "folds": 2}, "linear"), ({"probability": True}, "linear"),
    ({"gamma": 1}, "smo"), ({"kernel": "linear"}, "smo"), ({"type": "nu_svc"}, "smo")])
def test_text_gets_the_linear_solver_unless_the_job_needs_another(pool, dataset, spec, solver):
    job = pool.train(dataset, **spec)
    assert job["spec"]["solver"] == solver
    assert pool.predict(job["model"], as_csv(posts(30, seed=2)))["metrics"]["accuracy"] > 0.9


def test_every_way_of_sending_rows_gives_the_same_answer(pool, job):
    rows = [{"id": "a", "post": ""}, {"id": "b", "post": 'Snow, "slope"\nlift 東京'},
            {"id": "c", "post": "tide " * 60000}, *({"id": "d", **row} for row in posts(40, 3))]
    rows = [{"id": row["id"], "post": row["post"]} for row in rows]
    stored = pool.upload(as_csv(rows), ignore="post")
    answers = [pool.predict(job["model"], body, decision_values="true")
               for body in (as_csv(rows), {"records": rows}, {"dataset": stored["id"]})]
    assert answers[0]["predictions"][1:3] == ["ski", "sail"]
    assert all(each["decision_values"] == answers[0]["decision_values"] for each in answers)
    done = pool.train(stored, type="predict", model=job["model"], decision_values=True)
    output = pool.request("GET", f"/v1/jobs/{done['id']}/output", 200).text
    _, *lines = csv.reader(io.StringIO(output))
    assert [[float(cell) for cell in line[-3:]] for line in lines] == answers[0]["decision_values"]
    exported = pool.request("GET", f"/v1/models/{job['model']}/export?format=svmpool", 200).content
    frame = pytest.importorskip("pandas", minversion="1.1").DataFrame(rows)
    np.testing.assert_allclose(svmpool.load(exported).decision_values(frame),
                               answers[0]["decision_values"], rtol=1e-12)


@pytest.mark.parametrize("lines", [
    "post\nsnow; lift\nmast; keel\n", "post\nsnow, lift\nmast, keel\n",
    "post\nsnow 1:2 lift\nkeel\n", 'POST\n"snow, lift"\nmast; keel\n' + "oven\n" * 5])
def test_one_column_of_texts_is_not_cut_at_their_punctuation(pool, job, lines):
    assert pool.predict(job["model"], lines)["predictions"][:2] == ["ski", "sail"]


def test_unknown_words_are_a_novelty(pool, dataset):
    model = pool.train(dataset, type="one_class")["model"]
    answer = pool.predict(model, "post\nw1 w2 snow w1 w3\nw1 zebra quartz violin\nzebra\n",
                          decision_values="true")
    usual, odd, strange = answer["decision_values"]
    assert usual > odd > strange


def test_appended_texts_train_as_if_they_had_come_at_once(pool, dataset):
    first = pool.upload(as_csv(posts()[:90]), label="topic")
    joined = pool.upload(as_csv(posts()[90:]), append_to=first["id"])
    assert pool.train(joined)["result"]["objective"] == pool.train(dataset)["result"]["objective"]


def test_held_out_rows_add_nothing_to_the_vocabulary(pool):
    rows = [{"post": f"common words only{row}", "y": row % 2} for row in range(40)]
    job = pool.train(pool.upload(as_csv(rows), label="y"), holdout=0.25)
    weights = pool.get(f"/v1/models/{job['model']}/weights")["machines"][0]["weights"]
    assert sum("only" in name for name in weights) == 30
    assert pool.get(f"/v1/models/{job['model']}")["table"]["columns"][0]["terms"] == 33


def test_held_out_labels_do_not_weigh_the_texts(pool):
    """Of many texts of noise, some suit the labels by chance."""
    rng = random.Random(0)
    names = [f"text{n}" for n in range(20)]
    rows = [{**{name: " ".join(rng.choices("abcdefgh", k=4)) for name in names}, "y": row % 2}
            for row in range(40)]

    def upload(rows):
        return pool.upload(as_csv(rows), label="y", text=",".join(names))

    job = pool.train(upload(rows), holdout=0.3, solver="linear")
    output = pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text
    held = {int(line["row"]): float(line["decision"]) for line in csv.DictReader(output.split())}
    kept = [row for n, row in enumerate(rows) if n not in held]
    alone = pool.train(upload(kept), solver="linear")
    answer = pool.predict(alone["model"], as_csv([rows[n] for n in held]), decision_values="true")
    np.testing.assert_allclose(np.ravel(answer["decision_values"]), list(held.values()), atol=1e-3)


@pytest.mark.parametrize("spec", [{}, {"kernel": "linear"}])
def test_the_weights_call_shows_each_classs_words(pool, dataset, spec):
    model = pool.train(dataset, **spec)["model"]
    answer = pool.get(f"/v1/models/{model}/weights", machines="false")
    assert list(answer) == ["strongest_words"]
    assert {each["label"]: {word["word"] for word in each["words"][:3]}
            for each in answer["strongest_words"]} == {
        topic: set(words.split()) for topic, words in TOPICS.items()}


def test_two_classes_and_a_regression_have_words_for_each_side(pool):
    rng = random.Random(0)
    rows = [{"note": " ".join([mood, *chatter(rng, 5)]), "mood": mood,
             "price": (mood == "good") * 10 + rng.random()} for mood in ["good", "poor"] * 30]
    for label, other, sides in (("mood", "price", {"good": "good", "poor": "poor"}),
                                ("price", "mood", {"up": "good", "down": "poor"})):
        model = pool.train(pool.upload(as_csv(rows), label=label, ignore=other))["model"]
        assert {each.get("label") or each["direction"]: each["words"][0]["word"]
                for each in pool.get(f"/v1/models/{model}/weights")["strongest_words"]} == sides


def test_the_command_the_client_and_the_dashboard_show_the_words(pool, job, prefix, browser):
    lines = subprocess.check_output([prefix / "bin/svmpool", "words", job["model"]],
                                    env=pool.client_env, text=True).splitlines()
    assert lines[0] == "cook" and lines[1].split()[-1] in TOPICS["cook"]
    pandas = pytest.importorskip("pandas", minversion="1.1")
    client = svmpool.Client(pool.url, pool.token)
    words = client.words(client.train(client.upload(pandas.DataFrame(posts()), label="topic",
                                                    text=["post"])))
    assert set(words[words.label == "ski"].word[:3]) == set(TOPICS["ski"].split())
    browser.sign_in(pool, f"models/{job['model']}")
    browser.see("For sail")
    browser.see("keel")
    browser.emulate("dark", 360)
    assert not browser.accessibility_faults()


@pytest.mark.parametrize("format", ["libsvm", "libsvm-scaled", "svm-scale", "liblinear", "onnx"])
def test_an_export_that_cannot_hold_text_says_so(pool, job, format):
    refusal = pool.get(f"/v1/models/{job['model']}/export", 422, format=format)
    assert refusal["code"] == "not_exportable"
    assert 'text features that this model makes of the column "post"' in refusal["detail"]


def mixed(numbers, label_of):
    rng = random.Random(1)
    rows = []
    for _ in range(400):
        x, mood = [rng.gauss(0, 1) for _ in range(numbers)], rng.choice([-1, 1])
        note = [rng.choice(["fine", "great"] if mood > 0 else ["poor", "awful"]), *chatter(rng, 9)]
        rows.append({**{f"x{n}": round(1000 * value) for n, value in enumerate(x)},
                     "note": " ".join(note), "y": label_of(x, mood)})
    return as_csv(rows)


@pytest.mark.parametrize("numbers, label_of", [
    (2, lambda x, mood: x[0] * x[1] > 0), (12, lambda x, mood: mood > 0),
    (30, lambda x, mood: mood > 0), (3, lambda x, mood: x[0] + mood > 0)],
    ids=["numbers", "text", "text among many", "both"])
def test_neither_text_nor_numbers_drown_the_other(pool, numbers, label_of):
    job = pool.train(pool.upload(mixed(numbers, label_of), label="y"), folds=3)
    assert job["result"]["cv"]["score"] > 0.85


def test_other_jobs_take_text(pool, dataset):
    [column] = pool.train(dataset, type="profile")["result"]["columns"]
    assert (column["type"], column["max"]) == ("text", max(len(row["post"]) for row in posts()))
    assert pool.get(f"/v1/datasets/{dataset['id']}/sample", rows=150)["items"][7]["values"] == {
        "post": posts()[7]["post"]}
    clusters = pool.train(dataset, type="kmeans", clusters=3, restarts=1)
    found = pool.predict(clusters["model"], as_csv(posts()))["predictions"]
    assert [found.count(cluster) for cluster in range(3)] == clusters["result"]["sizes"]


def test_postcodes_are_features_and_the_rare_ones_are_pooled(pool):
    rows = [{"postcode": f"{code:05}", "y": code % 3 == 0} for code in [*range(1100)] * 3]
    rows += [{"postcode": f"{code:05}", "y": True} for code in range(5000, 5050)]
    dataset = pool.upload(as_csv(rows), label="y")
    column = dataset["table"]["columns"][0]
    assert (column["type"], column["category_count"], column["pooled"]) == ("category", 1100, 50)
    model = pool.train(dataset, solver="linear")["model"]
    answer = pool.predict(model, "postcode,id\n00003,a\n1099,b\n05001,c\n99999,d\n",
                          decision_values="true")
    assert answer["predictions"][:2] == ["True", "False"] and not answer["warnings"]
    assert answer["decision_values"][2] == answer["decision_values"][3]
    [profiled] = pool.train(dataset, type="profile")["result"]["columns"]
    assert profiled["categories"][0] == {"value": "(rare)", "count": 50}


def test_real_messages_need_only_their_label(pool, real_data):
    dataset = pool.upload(real_data / "sms-spam.csv.xz", label="v1", charset="windows-1252")
    assert pool.train(dataset, folds=5)["result"]["cv"]["score"] >= 0.98
