"""What the dashboard says is true, and in the user's own terms."""

import random

from browser import customers, submit_endless, until
from conftest import blobs


def farms():
    pick = random.Random(0)
    areas = [pick.uniform(40, 400) for _ in range(60)]
    return "area,harvest\n" + "".join(
        f"{area:.1f},{area * 31000 + pick.gauss(0, 1e6) + 5e6:.0f} kg\n" for area in areas)


def test_compare_judges_only_on_the_same_rows_and_shows_the_settings(browser, pool):
    train = pool.upload(blobs(spread=2))
    first, second = (pool.train(train, test_dataset=pool.upload(blobs(spread=spread))["id"],
                                c=3.5, class_weight={"1": 2.5})["model"] for spread in (0.1, 4))
    browser.sign_in(pool, f"compare?a={first}&b={second}")
    assert "Better" not in browser.text()
    browser.see("scored on different rows", "3.5 3.5", "1: 2.5")

    whole = pool.upload(customers(), label="churned")
    ageless = pool.upload(None, ignore="age", **{"from": whole["id"]})
    first, second = (pool.train(dataset, folds=3)["model"] for dataset in (whole, ageless))
    browser.visit(f"compare?a={first}&b={second}")
    browser.see("100.0% Better")
    assert "different rows" not in browser.text()
    browser.visit(f"models/{first}")
    browser.see("C\n1\n")


def test_a_model_is_headed_by_its_jobs_metric_and_shows_its_threshold(browser, pool):
    job = pool.train(pool.upload(customers(), label="churned"), folds=3, metric="f1",
                     probability=True, name="by f1")
    browser.sign_in(pool, f"models/{job['model']}")
    browser.see("ROC curve for yes")
    assert browser.all(".stat dt")[0].text == "F1 for yes"
    browser.press("Predict")
    browser.see("It answers yes above the threshold of")
    browser.visit("models?q=by f1")
    browser.see("F1 for yes: 1")


def test_a_scored_file_says_what_its_figures_come_from(browser, pool, tmp_path):
    dataset = pool.upload(customers(), label="churned")
    (tmp_path / "few.csv").write_text(
        "age,spend,plan,churned\n70,20,plus,yes\n25,30,basic,\n900,900,basic,\n")
    browser.sign_in(pool, f"models/{pool.train(dataset)['model']}")
    browser.choose_file(tmp_path / "few.csv")
    browser.see("Scored 3 rows", "only the 1 row with a label")

    detector = pool.train(dataset, type="one_class")["model"]
    outliers = pool.predict(detector, tmp_path / "few.csv")["predictions"].count(-1)
    browser.visit(f"models/{detector}")
    browser.choose_file(tmp_path / "few.csv")
    browser.see(f"Outliers: {outliers}.")
    assert "Accuracy" not in browser.text()


def test_centres_and_errors_are_in_the_columns_own_units(browser, pool):
    rows = "metres,grams\n" + "".join(
        f"{1.5 + row % 2 / 4},{(90000 if row % 2 else 50000) + row // 2 % 2 * 2}\n"
        for row in range(16))
    job = pool.train(pool.upload(rows), type="kmeans", clusters=2)
    browser.sign_in(pool, f"jobs/{job['id']}")
    browser.see("Centres", "1.75", "50,001", "90,001")

    job = pool.train(pool.upload(farms(), label="harvest"), type="epsilon_svr", folds=3)
    error = f"{job['result']['cv']['score'] ** 0.5:,.0f}\xa0kg"
    browser.visit(f"models/{job['model']}")
    browser.see(f"RMSE of harvest\n{error}")
    assert "e+" not in browser.text()


def test_close_numbers_are_told_apart_and_years_have_no_comma(browser, pool):
    dataset = pool.upload("pressure,year\n" + "".join(
        f"{1013.1 + row % 4 / 10:.1f},{2015 + row % 5}\n" for row in range(20)))
    pool.train(dataset, type="profile")
    browser.sign_in(pool, f"datasets/{dataset['id']}")
    browser.see("1013.1 to 1013.4", "2015 to 2019")
    for ticks in browser.run("""return Object.values(Chart.instances).map((chart) =>
            Object.values(chart.scales)[0].ticks.map((tick) => tick.label ?? tick))"""):
        assert len(set(ticks)) == len(ticks) > 1 and "," not in "".join(ticks)


def test_a_profile_shows_dates_as_dates(browser, pool):
    dataset = pool.upload("sold,x\n" + "".join(f"2024-03-{day:02},{day % 3}\n"
                                               for day in range(1, 21)))
    pool.train(dataset, type="profile")
    browser.sign_in(pool, f"datasets/{dataset['id']}")
    browser.see("2024-03-01 to 2024-03-20")


def test_a_mended_file_is_not_blamed_on_the_server(browser, pool, tmp_path):
    path = tmp_path / "mended.csv"
    path.write_text(customers() + "1,2,basic,no,surplus\n")
    browser.sign_in(pool, "datasets")
    browser.choose_file(path)
    browser.see("Line 92")
    path.write_text(customers())
    browser.press("Reading options")
    browser.fill("Decimal mark", "point")
    browser.press("Try again with these options")
    browser.see("The file has changed since you chose it")
    browser.choose_file(path)
    browser.see("90 rows")
    assert len(browser.console_errors()) == 2


def test_the_news_of_an_outage_ends_with_it(browser, pool):
    job = submit_endless(pool, backend="cuda")
    browser.sign_in(pool, f"jobs/{job['id']}")
    with browser.network(offline=True):
        browser.press("Cancel")
        browser.see("Dismiss", "Stale")
    until(lambda: "Stale" not in browser.text())
    assert "does not answer" not in browser.text()
    assert all("net::ERR_" in error for error in browser.console_errors())
    pool.post(f"/v1/jobs/{job['id']}/cancel")


def test_what_is_cancelled_or_left_out_says_so(browser, pool):
    dataset = pool.upload(blobs(features=65, rows=20))
    pool.train(dataset, type="profile")
    for spec in {"type": "profile"}, {"search": {"c": [1, 2]}}:
        job = pool.submit(dataset, backend="cuda", **spec)
        pool.post(f"/v1/jobs/{job['id']}/cancel")
    browser.sign_in(pool, f"datasets/{dataset['id']}")
    browser.see("Distributions", "too many columns for a map")
    browser.visit(f"jobs/{job['id']}")
    browser.see("Not run")
    assert "Pending" not in browser.text()


def test_a_pool_says_why_its_idle_device_waits_and_stays_drained(simulator, browser, start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu,xrt:sim")
    browser.sign_in(pool, "pool")
    browser.see("Devices\n3")
    for worker in pool.workers(3):
        if not worker["device"]["simulated"]:
            pool.request("POST", f"/v1/workers/{worker['id']}/drain", 204)
    browser.see("Out of service\n2")
    job = pool.submit(pool.upload(blobs()), name="patient")
    browser.see("Will not take patient", "It is simulated")
    assert "Ready for a job" not in browser.text()

    browser.driver.get("about:blank")
    pool.stop()
    pool.start()
    browser.sign_in(pool, "pool")
    browser.see("Devices\n3", "Out of service\n2")
    browser.visit(f"jobs/{job['id']}")
    browser.see("Queued", "Idle device xrt:sim: It is simulated")
