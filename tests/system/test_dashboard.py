"""The dashboard, used as a person would use it: in a browser, against a real server and worker."""

import csv
import json
import shutil
import sqlite3
import subprocess

import pytest

from browser import Browser, customers, newest, start_firefox, submit_endless, until
from conftest import Pool, blobs

HOSTILE = "<img src=x onerror=alert(1)>"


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
        f"jobs/{failed['id']}": ["Raise “Time limit, in seconds”"],
        f"jobs/{clusters['id']}": ["Cluster 1", "Centres"],
        f"jobs/{pool.train(graph, type='graph')['id']}": ["Diameter\n2", "Triangles\n1"],
        "datasets": ["customers", "churned"],
        f"datasets/{table['id']}": ["Train a model", "Distributions", "Correlations"],
        "models": ["Baseline 50.0%"],
        f"models/{search['model']}": ["Decision boundary", "ROC curve", "Calibration"],
        f"models/{regression['model']}": ["Residuals", "one value for every row"],
        f"models/{clusters['model']}": ["Decision boundary"],
        f"compare?a={search['model']}&b={linear['model']}": ["RBF Linear", "ROC curve"],
        "pool": ["Ready for a job"],
    }
    pool.close()


@pytest.fixture
def firefox(tmp_path_factory, start_pool):
    if not shutil.which("geckodriver"):
        pytest.skip("geckodriver is not on PATH: conda-forge has it")
    started = Browser(tmp_path_factory.mktemp("downloads"), start_firefox)
    yield started
    started.driver.quit()


@pytest.mark.parametrize("fixture", ["browser", "firefox"])
def test_from_a_csv_to_downloaded_predictions(request, fixture, start_pool, tmp_path):
    browser = request.getfixturevalue(fixture)
    (tmp_path / "customers.csv").write_text(customers())
    (tmp_path / "new.csv").write_text("plan,spend,age\nplus,20,72\nbasic,35,25\nbasic,80,66\n")
    browser.sign_in(start_pool())
    browser.see("Train your first model")
    browser.choose_file(tmp_path / "customers.csv")
    browser.fill("Label column", "churned")
    browser.see("Classes of churned")
    assert browser.type("C", ".75") == ".75"
    browser.press("Train")
    browser.press("Open the model")
    browser.see("Accuracy\n100.0%", "Baseline\n66.7%")

    for age, expected in (("70", "yes"), ("2.5e1", "no")):
        assert browser.type("age", age) == age
        browser.press("Predict")
        browser.see(f"churned: {expected}")

    browser.choose_file(tmp_path / "new.csv")
    browser.press("Download the predictions")
    rows = csv.DictReader(browser.downloaded("new predictions.csv").splitlines())
    assert [row["prediction"] for row in rows] == ["yes", "no", "yes"]


@pytest.mark.parametrize("file, label, shown", [
    ("prices.csv", "price", "Default: Regression"), ("fraud_legit.csv", "y", "Default: fraud")])
def test_train_gives_the_job_that_curl_and_the_command_give(browser, pool, prefix, inputs, file,
                                                            label, shown):
    command = [prefix / "bin/svmpool", "train", inputs / "defaults" / file, "--label", label]
    subprocess.run(command, env=pool.client_env, capture_output=True, check=True)
    spec = newest(pool, "jobs")["spec"]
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
    assert newest(pool, "jobs")["spec"] == spec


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
    assert newest(pool, "jobs")["spec"] == pool.train(ages, type="epsilon_svr")["spec"]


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
    browser.see("Running", "Training stops when the gap is under", " left")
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
    browser.see("No match")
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
