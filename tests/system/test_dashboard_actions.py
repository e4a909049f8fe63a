"""The dashboard acts on what is on screen, and on nothing else."""

import csv

from selenium.webdriver.common.keys import Keys

from browser import customers, newest, submit_endless, until


def roles(pool, dataset):
    columns = pool.get(f"/v1/datasets/{dataset}")["table"]["columns"]
    return {column["name"]: column["role"] for column in columns}


def test_a_number_is_sent_as_it_was_typed_key_by_key(browser, pool):
    rows = "x,other,y\n" + "".join(f"{x / 8},{x % 3},{x / 8}\n" for x in range(-20, 20))
    model = pool.train(pool.upload(rows, label="y"), type="epsilon_svr", kernel="linear")["model"]
    browser.sign_in(pool, f"models/{model}")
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


def test_train_uses_the_columns_on_screen_and_leaves_no_look_alikes(browser, pool):
    dataset = pool.upload(customers(93), name="edited", label="churned")

    def family():
        return [item["name"] for item in pool.get("/v1/datasets", q="edited")["items"]]

    browser.sign_in(pool)
    for _ in range(2):
        browser.visit(f"datasets/{dataset['id']}")
        browser.fill("Name", "kept")
        browser.fill("Type of age", "category")
        browser.fill("Role of plan", "ignored")
        browser.fill("Type of age", "number")
        browser.fill("Role of plan", "feature")
        with browser.network(latency=60):
            browser.fill("Role of spend", "ignored")
            browser.press("Train")
        browser.see("Resolved settings")
        spec = newest(pool, "jobs")["spec"]
        assert roles(pool, spec["dataset"]) == {
            "age": "feature", "spend": "ignored", "plan": "feature", "churned": "label"}
        assert spec["name"] == "kept"
        assert family() == ["edited (without spend)", "edited"]
    browser.visit("datasets")
    browser.see("edited")
    assert "without spend" not in browser.text()


def test_an_upload_stays_one_dataset_however_its_columns_are_edited(browser, pool, tmp_path):
    (tmp_path / "single.csv").write_text(customers(96))
    browser.sign_in(pool, "datasets")
    browser.choose_file(tmp_path / "single.csv")
    browser.fill("Role of spend", "ignored")
    browser.fill("Label column", "churned")
    browser.see("Classes of churned", "2 features")

    browser.fill("Type of plan", "number")
    browser.see('"basic" is not a number')
    assert browser.refusals() == ["400"] and "Train" not in browser.buttons()
    browser.fill("Type of plan", "category")
    browser.press("Train")
    browser.see("Resolved settings")
    [dataset] = pool.get("/v1/datasets", q="single")["items"]
    assert dataset["name"] == "single" and newest(pool, "jobs")["spec"]["dataset"] == dataset["id"]
    assert roles(pool, dataset["id"])["spend"] == "ignored"


def test_the_form_has_the_servers_parameters_and_sends_only_those_in_sight(browser, pool):
    browser.sign_in(pool, f"datasets/{pool.upload(customers(), label='churned')['id']}")
    browser.press("More settings")
    shown = {field.get_attribute("name") for field in browser.all("form [name]")}
    assert shown >= {row["name"] for row in pool.get("/v1/parameters")["items"]
                     if "c_svc" in row.get("types", ["c_svc"]) and row["kind"] != "object"
                     and "smo" in row.get("solvers", ["smo"])
                     and "rbf" in row.get("kernels", ["rbf"])} - {"dataset"}
    browser.fill("Kernel", "poly")
    browser.fill("Degree", "2")
    browser.fill("Kernel", "rbf")
    browser.fill("Solver", "qr")
    browser.fill("QR rank", "16")
    browser.fill("Gamma", "auto")
    browser.press("Train")
    browser.see("QR rank\n16")
    assert "degree" not in newest(pool, "jobs")["spec"]


def test_a_search_tries_the_other_kinds_of_model_that_are_ticked(browser, pool):
    browser.sign_in(pool, f"datasets/{pool.upload(customers(30), label='churned')['id']}")
    for label in "Find the best settings", "Also try the linear kernel":
        browser.use(f"//label[starts-with(., '{label}')]", lambda tick: tick.click())
    browser.press("Train")
    browser.press("Open the model")
    browser.see("About the model")
    trials = pool.get(f"/v1/jobs/{newest(pool, 'jobs')['id']}/trials")["items"]
    assert {trial["settings"]["kernel"] for trial in trials} == {"rbf", "linear"}


def test_a_double_click_does_not_undo_itself(browser, start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu")
    job = submit_endless(pool, backend="cuda")
    browser.sign_in(pool)
    assert browser.double_click("Cancel", between="Run again") == "Run again"
    browser.visit("pool")
    browser.see("Idle\n2")
    assert browser.double_click("Drain", between="Resume") == "Resume"
    polls = len(browser.requests("/v1/workers"))
    until(lambda: len(browser.requests("/v1/workers")) > polls + 1)
    assert sorted(worker["state"] for worker in pool.workers(2)) == ["drained", "idle"]
    assert [item["id"] for item in pool.get("/v1/jobs")["items"]] == [job["id"]]


def test_reading_options_belong_to_one_file_and_to_its_download(browser, pool, tmp_path):
    model = pool.train(pool.upload(customers(), label="churned"), probability=True)["model"]
    (tmp_path / "gaps.csv").write_text("age,spend,plan\n999,20,plus\n")
    (tmp_path / "next.csv").write_text("age,spend,plan,town\n25,20,plus,Köln\n")
    browser.sign_in(pool, f"models/{model}")
    browser.choose_file(tmp_path / "gaps.csv")
    browser.see("Scored 1 row")
    browser.press("Reading options")
    browser.fill("Missing values", "999\t")
    browser.fill("Charset", "windows-1252\t")
    browser.press("Download the predictions")
    assert browser.downloaded("gaps predictions.csv") == pool.request(
        "POST", f"/v1/models/{model}/predict?missing=999&probabilities=true", 200,
        {"Accept": "text/csv"}, data=(tmp_path / "gaps.csv").read_bytes()).text.replace("\r", "")

    browser.choose_file(tmp_path / "next.csv")
    browser.press("Download the predictions")
    assert len(list(csv.DictReader(browser.downloaded("next predictions.csv").splitlines()))) == 1
    assert "charset" not in browser.requests("/predict")[-1]["name"]


def test_another_users_link_clears_the_page_at_once(browser, pool):
    pool.train(pool.upload(customers(), label="churned"), name="confidential")
    token = pool.post("/v1/tokens", {"owner": "second"}, 201)["token"]
    browser.sign_in(pool)
    browser.see("confidential")
    with browser.network(latency=500):
        assert "confidential" not in browser.run("""
            location.hash = arguments[0];
            return new Promise((done) => addEventListener("hashchange", done))
                .then(() => document.body.innerText)""", f"#token={token}")
    browser.see("Train your first model")
