"""Dates as features."""

import math
import random
from datetime import datetime, timedelta

import numpy as np
import pytest
from test_onnx import assert_same_answers, run_onnx  # noqa: F401 (a fixture)

EPOCH = datetime(1970, 1, 1)


def moments(count, days=730, seed=0):
    draw = random.Random(seed)
    return [datetime(2022, 1, 1) + timedelta(minutes=draw.randrange(days * 24 * 60))
            for _ in range(count)]


def table(times, label, spell=str):
    draw = random.Random(1)
    noise = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in times]
    return "when|a|b|y\n" + "".join(
        f"{spell(time) if time else ''}|{a:.4f}|{b:.4f}|{label(time, a, b)}\n"
        for time, (a, b) in zip(times, noise))


def weekend(time, *_):
    return "weekend" if time and time.weekday() >= 5 else "weekday"


def score(pool, text, **options):
    job = pool.train(pool.upload(text, label="y", **options), folds=3)
    return job["result"]["cv"]["score"]


@pytest.mark.parametrize("label", [
    weekend,
    lambda time, *_: "night" if time.hour >= 20 or time.hour < 6 else "day",
    lambda time, *_: "winter" if time.month in (11, 12, 1, 2) else "summer",
    lambda time, *_: "early" if time.day <= 10 else "late",
    lambda time, *_: (time - EPOCH).days + 0.5,
], ids="weekday hour month day elapsed".split())
def test_each_part_of_a_date_is_learnt(pool, label):
    assert score(pool, table(moments(450), label)) > 0.92


def test_a_date_that_is_noise_costs_little(pool):
    text = table(moments(450), lambda _, a, b: "in" if math.hypot(a, b) < 1.2 else "out")
    assert score(pool, text) > score(pool, text, ignore="when") - 0.005


SPELLINGS = [
    lambda time: time.strftime("%d.%m.%Y %H:%M"),
    lambda time: time.strftime("%m/%d/%y %I:%M %p"),
    lambda time: (time + timedelta(hours=2)).isoformat() + "+02:00",
    lambda time: (time - datetime(1899, 12, 30)) / timedelta(days=1),
]


def test_every_spelling_trains_and_predicts_alike(pool):
    times = moments(100)

    def train(spell):
        return pool.train(pool.upload(table(times, weekend, spell), label="y", dates="when"))

    def decisions(job, spell):
        rows = table(times, weekend, spell)
        return pool.predict(job["model"], rows, decision_values="true")["decision_values"]

    plain = train(str)
    for spell in SPELLINGS:
        assert decisions(train(spell), str) == decisions(plain, spell) == decisions(plain, str)


def test_only_a_linear_model_continues_a_trend(pool):
    days = [time.replace(hour=0, minute=0) for time in moments(200, days=100)]
    dataset = pool.upload(table(days, lambda time, *_: (time - min(days)).days + 0.5), label="y")
    future = table([min(days) + timedelta(days=1000)], lambda *_: "")
    linear, rbf = (pool.predict(pool.train(dataset, kernel=kernel)["model"], future)
                   for kernel in ("linear", "rbf"))
    assert linear["predictions"] == [pytest.approx(1000, rel=0.15)]
    assert rbf["predictions"] == [pytest.approx(100, rel=0.2)]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_onnx_holds_the_dates(pool, run_onnx, kernel):  # noqa: F811
    def with_category(text):
        return text.replace("\n", "|c\n").replace("y|c", "y|kind", 1)

    dataset = pool.upload(with_category(table(moments(150) + [None] * 5, weekend)), label="y")
    model = pool.train(dataset, kernel=kernel)["model"]
    times = moments(40, seed=1) + [None, EPOCH, datetime(1900, 2, 28, 3), datetime(2400, 2, 29)]
    rows = with_category(table(times, weekend))
    _, a, b, *_ = zip(*(line.split("|") for line in rows.splitlines()[1:]))
    seconds = [(time - EPOCH).total_seconds() if time else np.nan for time in times]
    theirs = run_onnx(model, {"when": seconds, "a": a, "b": b, "kind": ["c"] * len(times)})
    assert_same_answers(pool, model, theirs, rows)


def test_dates_are_shown_as_dates(pool):
    times = [datetime(2024, 3, 1), datetime(2024, 3, 2, 9)]
    dataset = pool.upload(table(times, weekend), label="y")
    sample = pool.get(f"/v1/datasets/{dataset['id']}/sample")["items"]
    assert [row["values"]["when"] for row in sample] == ["2024-03-01", "2024-03-02T09:00:00"]
    assert pool.train(dataset, type="profile")["result"]["columns"][0]["type"] == "date"
    pool.train(dataset, type="kmeans", clusters=2)
