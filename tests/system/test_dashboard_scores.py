"""The dashboard's threshold panel, and its picture of a search with variants."""

import re

import numpy as np
from selenium.webdriver.common.keys import Keys

from oracle import as_json


def overlapping(pool):
    y = (np.arange(200) % 4 == 0).astype(int)
    return pool.upload(as_json(np.random.default_rng(0).normal(size=(200, 3)) + y[:, None], y))


def test_the_panel_says_what_a_prediction_at_its_threshold_gives(browser, pool):
    dataset = overlapping(pool)
    job = pool.train(dataset, test_dataset=dataset["id"], threshold=0.3)
    browser.sign_in(pool, f"models/{job['model']}")
    browser.see("Precision and recall for 1", "The model's own threshold is 0.3.")
    slider, = browser.all("input[type=range]")
    slider.send_keys(Keys.HOME)
    browser.see("100.0%, 50 of 50 rows", "100.0%, 150 of 150 rows")
    slider.send_keys(Keys.PAGE_UP * 7)
    threshold = re.search(r"--threshold=([\d.]+)", browser.text())[1]
    (_, alarms), (_, found) = pool.predict(job["model"], {"dataset": dataset["id"]},
                                           threshold=threshold)["report"]["confusion"]["counts"]
    browser.see(f", {found} of 50 rows", f", {alarms} of 150 rows")
    assert 0 < alarms < 150
    browser.emulate("dark", 360)
    assert not browser.accessibility_faults()


def test_each_variant_of_a_search_has_its_own_map(browser, pool):
    job = pool.train(overlapping(pool), search={
        "kernel": "auto", "class_weight": [None, {"1": 2}], "c": [0.1, 1], "gamma": [0.1, 1]})
    browser.sign_in(pool, f"jobs/{job['id']}")
    best = job["result"]["search"]["best"]
    browser.see("Kernel = rbf, class weights = none", "Kernel = linear, class weights = 1: 2",
                "12 of 12 trials", f"The best has kernel = {best['kernel']}")
    assert len(browser.all("td.best")) == 1
