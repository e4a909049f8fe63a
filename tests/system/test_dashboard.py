"""The dashboard, used as a person would use it: in Chromium, against a real server and worker."""

import csv
import json
import random
import sqlite3
import subprocess

import pytest
from selenium.webdriver.common.keys import Keys

from browser import until
from conftest import Pool, blobs

HOSTILE = "<img src=x onerror=alert(1)>"


def customers(rows=90):
    """Those who are over 50 leave, whatever their plan."""
    pick = random.Random(0)
    ages = [pick.randint(60, 80) if row % 3 == 0 else pick.randint(20, 40) for row in range(rows)]
    return "age,spend,plan,churned\n" + "".join(
        f"{age},{pick.uniform(5, 90):.2f},{pick.choice(['basic', 'plus'])},"
        f"{'yes' if age > 50 else 'no'}\n" for age in ages)


def submit_endless(pool, **spec):
    """Thousands of folds of overlapping classes: it would run for many minutes."""
    dataset = pool.upload(blobs(rows=3000, spread=3))
    return pool.submit(dataset, c=1000, folds=3000, name="endless", **spec)


@pytest.fixture(scope="module")
def showcase(prefix, tmp_path_factory):
    """A pool with one of everything, and the address of each view with some text that it shows."""
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"))
    table = pool.upload(customers(), name="customers", label="churned")
    plane = pool.upload(blobs(spread=1), name="plane")
    spend = pool.upload(customers(), name="spend", label="spend")
    graph = pool.upload("1 2\n2 3\n3 1\n3 4\n", name="kite", format="edges")
    search = pool.train(plane, search={"c": [1, 10], "gamma": [0.1, 1]}, probability=True)
    adaptive = pool.train(plane, search="auto")
    linear = pool.train(plane, kernel="linear", folds=5)
    regression = pool.train(spend, type="epsilon_svr", folds=3)
    clusters = pool.train(plane, type="kmeans", clusters=2)
    pool.train(table, type="profile")
    failed = pool.wait(submit_endless(pool, time_limit_s=0.05), "failed")
    yield pool, {
        "jobs": ["Accuracy", "2 clusters", "Failed"],
        f"jobs/{search['id']}": ["4 of 4 trials have ended", "Time per phase", "Resolved settings"],
        f"jobs/{adaptive['id']}": ["were skipped as unlikely to win", "≈", "Skipped"],
        f"jobs/{linear['id']}": ["Training stops when the gap is under 0.001. It reached"],
        f"jobs/{failed['id']}": [failed["error"]["advice"][1:]],
        f"jobs/{clusters['id']}": ["Cluster 1", "Centres"],
        f"jobs/{pool.train(graph, type='graph')['id']}": ["Diameter\n2", "Triangles\n1"],
        "datasets": ["customers", "churned"],
        f"datasets/{table['id']}": ["Train a model", "Distributions", "Correlations"],
        "models": ["Baseline 50.0%"],
        f"models/{search['model']}": ["Decision boundary", "ROC curve", "Calibration"],
        f"models/{regression['model']}": ["Residuals", "always the mean"],
        f"models/{clusters['model']}": ["Decision boundary"],
        f"compare?a={search['model']}&b={linear['model']}": ["rbf linear", "ROC curve"],
        "pool": ["Ready for a job"],
    }
    pool.close()


def test_from_a_csv_to_downloaded_predictions(browser, start_pool, tmp_path):
    (tmp_path / "customers.csv").write_text(customers())
    (tmp_path / "new.csv").write_text("plan,spend,age\nplus,20,72\nbasic,35,25\nbasic,80,66\n")
    browser.sign_in(start_pool())
    browser.see("Train your first model")
    browser.choose_file(tmp_path / "customers.csv")
    browser.fill("Label column", "churned")
    browser.press("Use as the label")
    browser.see("Classes of churned")
    browser.press("Train")
    browser.press("Open the model")
    browser.see("Accuracy\n100.0%", "Baseline\n66.7%")

    for age, expected in (("70", "yes"), ("30", "no")):
        browser.fill("age", age)
        browser.press("Predict")
        browser.see(f"churned: {expected}")

    browser.choose_file(tmp_path / "new.csv")
    browser.press("Download the predictions")
    rows = csv.DictReader(browser.downloaded("new predictions.csv").splitlines())
    assert [row["prediction"] for row in rows] == ["yes", "no", "yes"]


def newest_spec(pool):
    return pool.get("/v1/jobs")["items"][0]["spec"]


@pytest.mark.parametrize("file, label, shown", [
    ("prices.csv", "price", "Regression (auto)"), ("fraud_legit.csv", "y", "Default: fraud")])
def test_train_gives_the_job_that_curl_and_the_command_give(browser, pool, prefix, inputs, file,
                                                            label, shown):
    command = [prefix / "bin/svmpool", "train", inputs / "defaults" / file, "--label", label]
    subprocess.run(command, env=pool.client_env, capture_output=True, check=True)
    spec = newest_spec(pool)
    assert pool.train(spec["dataset"])["spec"] == spec
    jobs = len(pool.get("/v1/jobs", dataset=spec["dataset"])["items"])

    browser.sign_in(pool)
    browser.visit(f"datasets/{spec['dataset']}")
    browser.see(shown)
    [c] = browser.all("input[name=c]")
    assert float(c.get_attribute("placeholder").replace(",", "")) == pytest.approx(spec["c"], 1e-3)
    browser.press("Train")
    browser.see("its training rows")
    assert len(pool.get("/v1/jobs", dataset=spec["dataset"])["items"]) == jobs + 1
    assert newest_spec(pool) == spec


def test_a_toss_up_is_put_to_the_user(browser, pool):
    ages = pool.upload("x,age\n" + "".join(
        f"{row % 97 / 10},{18 + row * 7 % 43 + row % 2}\n" for row in range(400)), label="age")
    browser.sign_in(pool)
    browser.visit(f"datasets/{ages['id']}")
    browser.see("could name classes")
    assert ["422" in error for error in browser.console_errors()] == [True]
    browser.press("Train")
    assert browser.all("select[name=type]:invalid:focus")
    browser.fill("Type", "epsilon_svr")
    until(lambda: browser.all("input[name=epsilon]:not([placeholder=''])"))
    browser.press("Train")
    browser.see("Resolved settings")
    assert newest_spec(pool) == pool.train(ages, type="epsilon_svr")["spec"]


def test_the_positive_class_is_chosen_and_named(browser, pool):
    browser.sign_in(pool)
    browser.visit(f"datasets/{pool.upload(customers(), label='churned')['id']}")
    browser.fill("Positive class", "no")
    browser.fill("Folds", "3")
    browser.press("Train")
    browser.press("Open the model")
    browser.see("F1 for no", "ROC AUC for no", "ROC curve for no")


def test_a_model_that_scales_leaves_with_its_range_file(browser, pool):
    job = pool.train(pool.upload(blobs()), scale="standard", name="scaled")
    browser.sign_in(pool)
    browser.visit(f"models/{job['model']}")
    browser.press("Download LIBSVM, scaled")
    assert browser.downloaded("scaled.model").startswith("svm_type c_svc")
    browser.press("Download its svm-scale range")
    assert browser.downloaded("scaled.range").startswith("x\n")


def test_a_number_is_sent_as_it_was_typed_key_by_key(browser, pool):
    rows = "x,other,y\n" + "".join(f"{x / 8},{x % 3},{x / 8}\n" for x in range(-20, 20))
    model = pool.train(pool.upload(rows, label="y"), type="epsilon_svr", kernel="linear")["model"]
    browser.sign_in(pool)
    browser.visit(f"models/{model}")
    browser.fill("other", "1")
    for keys, shown in (("-0.9", "-0.9"), (".75", ".75"), ("1e-3", "1e-3"),
                        (f"1.5{Keys.BACKSPACE}25", "1.25"),
                        (f"1.5{Keys.HOME}{Keys.DELETE}-2", "-2.5")):
        assert browser.type("x", keys) == shown
        browser.press("Predict")
        [expected] = pool.predict(model, f"x,other\n{shown},1\n")["predictions"]
        browser.see(f"y: {expected:.6g}")

    sent = len(browser.requests("/predict"))
    assert browser.type("x", "1,5") == "1,5"
    browser.press("Predict")
    assert browser.all("input:invalid:focus") and len(browser.requests("/predict")) == sent


def test_the_example_leads_to_a_model(browser, start_pool):
    browser.sign_in(start_pool())
    browser.press("Train the example")
    browser.press("Open the model")
    browser.see("Classifier of moon", "Decision boundary")


def test_a_running_job_is_watched_cancelled_and_run_again(browser, start_pool):
    pool = start_pool("--threads", "1")
    job = submit_endless(pool)
    waiting = pool.submit(job["spec"]["dataset"], name="next", backend="cuda")
    browser.sign_in(pool)
    browser.press("endless")
    browser.see("Running", "Training stops when the gap is under")
    browser.visit("jobs")
    reason = pool.get(f"/v1/jobs/{waiting['id']}")["waiting"]["message"]
    browser.see("Number 1 in the queue", reason[1:])
    browser.press("endless")
    browser.see("Resolved settings")
    browser.press("Cancel")
    browser.see("Cancelled")
    pool.wait(job, "cancelled")

    browser.press("Run again")
    browser.see("Running")
    again = pool.get("/v1/jobs")["items"][0]
    assert again["id"] != job["id"] and again["spec"] == job["spec"]


def test_users_text_stays_text(browser, pool):
    rows = f"{HOSTILE},kind\n" + f"1.5,{HOSTILE}\n2.5,plain\n" * 5
    dataset = pool.upload(rows, name=HOSTILE, label="kind")
    job = pool.train(dataset, name=f"{HOSTILE}'$(exit 1)", folds=2)
    browser.sign_in(pool)
    for view in ("jobs", "datasets", f"datasets/{dataset['id']}", "models",
                 f"models/{job['model']}", f"jobs/{job['id']}"):
        browser.visit(view)
        browser.see(HOSTILE)
        assert not browser.all("main img")

    browser.press("Copy as curl")
    browser.see("Copied")
    command = browser.clipboard()
    assert pool.token not in command
    answer = subprocess.run(command, shell=True, check=True, capture_output=True,
                            env={**pool.client_env, "no_proxy": "*"})
    assert json.loads(answer.stdout)["spec"] == job["spec"]


def test_a_refused_file_says_why_and_can_be_read_another_way(browser, pool, tmp_path):
    (tmp_path / "ragged.csv").write_text(customers() + "1,2,basic,no,surplus\n")
    browser.sign_in(pool)
    browser.visit("datasets")
    browser.choose_file(tmp_path / "ragged.csv")
    browser.see("Line 92", "with “Bad rows: Drop them” (under “Reading options”).")
    assert ["400" in error for error in browser.console_errors()] == [True]
    browser.press("Reading options")
    browser.fill("Bad rows", "drop")
    browser.press("Try again with these options")
    browser.see("90 rows", "4 features")

    browser.fill("Role of churned", "label")
    browser.fill("Role of spend", "ignored")
    browser.press("Apply")
    browser.see("Classes of churned", "2 features")
    browser.fill("Role of spend", "feature")
    browser.press("Apply")
    browser.see("3 features")


def test_advice_can_be_followed_and_any_column_left_out(browser, pool):
    rows = '"net, gross",1,n,y\n' + "".join(f"{n % 7},{n % 5},{n},{n % 2}\n" for n in range(30))
    browser.sign_in(pool)
    browser.visit(f"datasets/{pool.upload(rows, label='y')['id']}")
    browser.see("2 features")
    browser.fill("Role of net, gross", "ignored")
    browser.press("Apply")
    browser.see("1 feature", 'To train on "n", name it in “Numbers” (under “Reading options”).')
    browser.press("Reading options")
    browser.fill("Numbers", "n")
    browser.press("Read it again")
    browser.see("2 features")
    columns = pool.get("/v1/datasets")["items"][0]["table"]["columns"]
    assert [column["name"] for column in columns if column["role"] == "feature"] == ["1", "n"]


def test_signing_in_and_out(browser, pool):
    browser.sign_in(pool)
    assert browser.driver.current_url == f"{pool.url}/#/jobs"
    with browser.another_tab(f"{pool.url}/#/pool"):
        browser.see("Devices")
        browser.press("Sign out")

    browser.fill("Token", "wrong\n")
    browser.see("That token is not valid")
    assert ["401" in error for error in browser.console_errors()] == [True]
    reader = pool.post("/v1/tokens", {"owner": "guest", "role": "read_only"}, 201)
    browser.fill("Token", reader["token"] + "\n")
    browser.press("Pool")
    browser.see("Devices")
    assert not browser.all("main button")


def test_a_worker_is_drained_and_resumed_by_keyboard(browser, start_pool):
    pool = start_pool()
    browser.sign_in(pool)
    browser.tab_to("Pool")
    browser.see("Idle\n1")
    browser.tab_to("Drain")
    browser.see("Drained")
    assert pool.workers()[0]["state"] == "drained"
    browser.tab_to("Resume")
    browser.see("Idle\n1")


def test_a_simulated_device_is_marked(simulator, browser, start_pool):
    pool = start_pool(workers="xrt:sim")
    job = pool.train(pool.upload(blobs()), backend="xrt")
    browser.sign_in(pool)
    for view in ("jobs", "pool", f"jobs/{job['id']}", f"models/{job['model']}"):
        browser.visit(view)
        browser.see("Simulated")


def test_a_lost_server_shows_as_stale_and_recovers(browser, start_pool):
    pool = start_pool(workers="none")
    dataset = pool.upload(blobs())
    pool.submit(dataset, name="before")
    browser.sign_in(pool)
    browser.see("before")
    pool.stop()
    browser.see("The server does not answer", "before")
    pool.command[pool.command.index("--listen") + 1] = pool.url.removeprefix("http://")
    pool.start()
    pool.submit(dataset, name="after")
    browser.see("after")
    assert "does not answer" not in browser.text()
    assert all("net::ERR_" in error for error in browser.console_errors())


def test_polling_pauses_in_a_hidden_tab(browser, pool):
    browser.sign_in(pool)
    browser.visit("pool")
    browser.see("Devices")
    browser.run("""const original = fetch;
                   window.hiddenAtFetch = [];
                   window.fetch = (...request) => {
                     hiddenAtFetch.push(document.hidden);
                     return original(...request);
                   };
                   document.onvisibilitychange = () => hiddenAtFetch.push("changed")""")
    with browser.another_tab(f"{pool.url}/#/pool"):
        until(lambda: len(browser.requests("/v1/workers")) >= 3)
    until(lambda: browser.run("""return hiddenAtFetch.lastIndexOf("changed") >= 1 &&
                                        hiddenAtFetch.at(-1) === false"""))
    assert True not in browser.run("return hiddenAtFetch")


def test_the_jobs_view_costs_the_same_with_100000_jobs(browser, start_pool):
    pool = start_pool()
    pool.train(pool.upload(blobs()))
    pool.stop()
    with sqlite3.connect(pool.data_dir / "svmpool.db") as db:
        copied = ", ".join(row[1] for row in db.execute("PRAGMA table_info(jobs)")
                           if row[1] not in ("seq", "id"))
        db.execute(f"""WITH n(i) AS (VALUES (2) UNION SELECT i + 1 FROM n WHERE i < 100000)
                       INSERT INTO jobs (id, {copied}) SELECT 'job_' || i, {copied} FROM n, jobs""")
    db.close()
    pool.start()

    browser.sign_in(pool)
    browser.see("job_100000", "job_99951")
    browser.press("Older")
    browser.see("job_99950")
    assert len(browser.all("tbody tr")) == 50
    browser.press("Failed")
    browser.see("No job matches")
    assert all("page_size=50" in request["name"] for request in browser.requests("/v1/jobs"))


def test_trials_are_sorted_by_any_column(browser, showcase):
    pool, views = showcase
    browser.sign_in(pool)
    browser.visit(next(view for view in views if view.startswith("jobs/")))
    for expected in (["1", "1", "10", "10"], ["10", "10", "1", "1"]):
        browser.press("C")
        cells = browser.all("table[aria-label=Trials] td:nth-child(2)")
        assert [cell.text for cell in cells] == expected


def test_every_view_is_legible_in_both_themes_and_on_a_phone(browser, showcase):
    pool, views = showcase
    browser.sign_in(pool)
    for view, texts in views.items():
        browser.visit(view)
        browser.see(*texts)
        for theme, width in (("dark", 360), ("light", 1280)):
            browser.emulate(theme, width)
            assert not browser.accessibility_faults(), f"{view}, {theme}"


def test_a_narrowed_page_fits_before_its_charts_are_redrawn(browser, showcase):
    pool, views = showcase
    browser.sign_in(pool)
    browser.visit(next(view for view in views if view.startswith("models/")))
    browser.see("ROC curve")
    browser.run("Object.values(Chart.instances).forEach((chart) => chart.unbindEvents())")
    browser.emulate("light", 360)
    assert not browser.accessibility_faults()


def test_a_sample_spans_the_dataset_and_keeps_its_values(pool):
    table = pool.upload("size,colour,y\n0,red,a\n2.5,,b\n,blue,a\n1,red,b\n", label="y")
    assert pool.get(f"/v1/datasets/{table['id']}/sample")["items"][:3] == [
        {"row": 0, "label": "a", "values": {"size": 0, "colour": "red"}},
        {"row": 1, "label": "b", "values": {"size": 2.5, "colour": None}},
        {"row": 2, "label": "a", "values": {"size": None, "colour": "blue"}},
    ]
    matrix = pool.upload("".join(f"{row % 2} 7:{row + 1}\n" for row in range(1000)))
    rows = pool.get(f"/v1/datasets/{matrix['id']}/sample", rows=10)["items"]
    assert [item["row"] // 100 for item in rows] == list(range(10))
    assert all(item["values"] == {"7": item["row"] + 1} for item in rows)
    assert {item["label"] for item in rows} == {0, 1}
    pool.get(f"/v1/datasets/{matrix['id']}/sample", 400, rows=1001)
