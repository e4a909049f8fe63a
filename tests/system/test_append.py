"""Datasets that are an earlier one's rows and then some more."""

import io
import json
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing

import numpy as np
import pytest
from conftest import Pool, blobs, until
from test_operations import backup

HEADER = "id,size,colour,day,y\n"


def sales(first, count, colours=("red", "blue"), classes=("no", "yes")):
    draw = random.Random(first)
    return "".join(
        f"r{row},{row % len(classes) + draw.random():.2f},{draw.choice(colours)},"
        f"2024-03-{row % 28 + 1:02},{classes[row % len(classes)]}\n"
        for row in range(first, first + count))


def npz(**arrays):
    body = io.BytesIO()
    np.savez(body, **arrays)
    return body.getvalue()


def chain(pool, first, *more, **options):
    datasets = [pool.upload(first, **options)]
    for rows in more:
        datasets.append(pool.upload(rows, append_to=datasets[-1]["id"]))
    return datasets


def sample(pool, dataset):
    return pool.get(f"/v1/datasets/{dataset['id']}/sample", rows=1000)["items"]


def assert_same(pool, appended, whole):
    for key in "rows features nonzeros base positional weighted grouped classes variance".split():
        assert appended[key] == pytest.approx(whole[key]) if key == "variance" else (
            appended[key] == whole[key]), key
    assert appended.get("table", {}).get("columns") == whole.get("table", {}).get("columns")
    assert sample(pool, appended) == sample(pool, whole)
    jobs = [pool.train(dataset, folds=2) for dataset in (appended, whole)]
    assert jobs[0]["spec"]["gamma"] == pytest.approx(jobs[1]["spec"]["gamma"])
    answers = [pool.predict(job["model"], {"dataset": dataset["id"]}, decision_values="true")
               for job, dataset in zip(jobs, (appended, whole))]
    assert answers[0]["predictions"] == answers[1]["predictions"]
    np.testing.assert_allclose(*(answer["decision_values"] for answer in answers), atol=1e-9)


def stored(pool):
    """The bytes of the datasets' files, and those that count against quotas."""
    with closing(sqlite3.connect(pool.data_dir / "svmpool.db")) as db:
        [[used]] = db.execute("SELECT sum(bytes) FROM usage")
    return sum(file.stat().st_size for file in (pool.data_dir / "datasets").iterdir()), used


def test_an_appended_table_is_the_table_uploaded_whole(pool):
    old, new = sales(0, 40), sales(40, 30, ("amber", "RED"), ("no", "yes", "maybe"))
    later = sales(70, 6)
    shuffled = "".join(";".join(line.split(",")[::-1]) + "\n"
                       for line in (HEADER + new).splitlines())
    records = json.dumps([dict(zip(HEADER.strip().split(","), line.split(",")))
                          for line in later.splitlines()])
    total = f"Total,{sum(float(line.split(',')[1]) for line in old.splitlines()):.2f},,,\n"
    *_, before, appended = chain(pool, "Sales\n" + HEADER + old + total, shuffled, records,
                                 sales(76, 1), label="y", time="day")
    assert appended["appended_to"] == before["id"]
    assert [each["label"] for each in appended["classes"]] == ["no", "yes", "maybe"]
    whole = pool.upload(HEADER + old + new + later + sales(76, 1), label="y", time="day")
    assert_same(pool, appended, whole)
    again = pool.upload(None, **{"from": appended["id"]}, label="colour")
    assert (again["rows"], len(again["classes"])) == (77, 3)


def test_appended_libsvm_text_may_bring_features_and_classes(pool):
    old, new = blobs(), blobs(features=9, classes=3, seed=1) + "1 0:1\n"
    assert_same(pool, chain(pool, old, new)[-1], pool.upload(old + new))


def test_appended_arrays_keep_their_labels_weights_and_groups(pool):
    x = np.random.default_rng(0).normal(size=(60, 3))
    x[:30] = x[:30].astype(np.float32)
    y, group = np.array(["b", "a"] * 15 + ["c", "a", "b"] * 10), np.arange(60) % 7
    weight = np.r_[np.ones(30), np.full(30, 2.0)]
    appended = chain(pool, npz(x=x[:30].astype(np.float32), y=y[:30], group=group[:30]),
                     npz(x=x[30:], y=y[30:], group=group[30:], weight=weight[30:]))[-1]
    assert appended["grouped"]
    assert_same(pool, appended, pool.upload(npz(x=x, y=y, group=group, weight=weight)))


ARRAYS = npz(x=np.eye(2), y=[0, 1])
TABLE = "a,b,y\n1,red,no\n2,blue,yes\n"


@pytest.mark.parametrize("old, new, code, words", [
    (TABLE, "a,y\n3,no\n", "unknown_column", 'lack the column "b"'),
    (TABLE, "3,no\n", "feature_count", "no header"),
    (TABLE, "a,b,y\n3,red,no\nfour,red,no\n", "bad_number", "line 3"),
    (TABLE, "a,b,y\nx,red,no\ny,red,no\nz,red,no\n", "cannot_append", '"a" holds numbers'),
    (TABLE, "1 1:1\n", "cannot_append", "named columns"),
    ("a;y\n1,5;no\n2,5;yes\n", '[{"a": 1.125, "y": "no"}]', "ambiguous_number", "1.125"),
    ("1 1:1\n", TABLE, "cannot_append", "named columns"),
    ("1 1:1\n", "1:1\n", "cannot_append", "labels"),
    ("1 1:1\n", "spam 1:1\n", "cannot_append", "text labels"),
    (ARRAYS, npz(x=np.eye(3), y=[0, 1, 0]), "feature_count", "3 features"),
    (ARRAYS, npz(x=np.eye(2), y=[0, 1], group=[0, 1]), "cannot_append", "groups"),
    (ARRAYS, "1 1:1\n", "cannot_append", "by position"),
], ids=lambda value: value if str(value).isidentifier() else "")
def test_rows_of_another_kind_are_refused(pool, old, new, code, words):
    earlier = pool.upload(old, **({"label": "y"} if "y\n" in str(old) else {}))
    refusal = pool.upload(new, None, append_to=earlier["id"])
    assert (refusal.get("code"), words in refusal.get("detail", "")) == (code, True), refusal


def test_rows_are_stored_once_and_for_as_long_as_they_are_needed(prefix, start_pool, tmp_path):
    pool = start_pool(workers="none", env={"SVMPOOL_STORAGE_QUOTA": "300K"})
    token = pool.post("/v1/tokens", {"owner": "ada", "role": "user"}, 201)["token"]
    admin, pool.token = pool.token, token
    first = pool.upload(blobs(rows=2000, features=10))
    alone, _ = stored(pool)
    second = pool.upload(blobs(features=10, seed=1), append_to=first["id"])
    left, right = (pool.upload(blobs(features=10, seed=seed), append_to=second["id"])
                   for seed in (2, 3))
    size, used = stored(pool)
    assert size == used < 1.2 * alone
    assert pool.upload(blobs(1500, 10), 413, append_to=left["id"])["code"] == "storage_quota"
    pool.token = admin
    assert pool.upload(blobs(), 400, append_to=first["id"])["code"] == "cannot_append"

    rows = sample(pool, right)
    for dataset in first, second:
        pool.delete(f"/v1/datasets/{dataset['id']}")
    assert stored(pool) == (size, used)
    pool.upload(blobs(), 404, append_to=first["id"])
    pool.delete(f"/v1/datasets/{left['id']}")
    backup(prefix, "create", pool.data_dir, tmp_path / "copy")
    pool.delete(f"/v1/datasets/{right['id']}")
    until(lambda: stored(pool) == (0, 0))

    backup(prefix, "restore", tmp_path / "copy", tmp_path / "data")
    with closing(Pool(prefix / "bin", tmp_path, workers="none")) as restored:
        assert sample(restored, right) == rows


def test_a_remote_worker_trains_on_a_long_chain(start_pool, start_worker, tmp_path):
    pool = start_pool("--worker-listen", "tcp://127.0.0.1:*", workers="none")
    start_worker(pool)
    nights = [blobs(rows=100, features=100) * 14] + [blobs(2, 100, seed=n) for n in range(30)]
    *earlier, last = chain(pool, *nights)
    for dataset in earlier:
        pool.delete(f"/v1/datasets/{dataset['id']}")
    whole = pool.upload("".join(nights))
    models = [pool.train(rows, gamma=0.01)["model"] for rows in (last, whole)]
    assert pool.export(models[0]) == pool.export(models[1])


def test_a_submission_reads_no_pieces_and_a_job_finds_their_damage(start_pool, tmp_path):
    pool = start_pool()
    first, last = chain(pool, blobs(), blobs(seed=1))
    [file] = (pool.data_dir / "datasets").glob(first["sha256"] + "*")
    shutil.move(file, tmp_path / "away")
    pool.post("/v1/jobs", {"dataset": last["id"], "test_dataset": last["id"]}, dry_run="true")
    sound = (tmp_path / "away").read_bytes()
    file.write_bytes(sound[:1000] + b"?" * 100 + sound[1100:])
    assert pool.train(last, "failed")["error"]["code"] == "dataset_corrupt"
    pool.upload(blobs())
    pool.train(last)


def test_the_command_appends(prefix, pool, tmp_path):
    def upload(rows, *options):
        (tmp_path / "rows.csv").write_text(HEADER + rows)
        command = [prefix / "bin/svmpool", "upload", "rows.csv", "--name", "nightly", *options]
        return subprocess.check_output(command, cwd=tmp_path, env=pool.client_env).decode().strip()

    upload(sales(0, 30), "--label", "y")
    upload(sales(30, 5), "--append-to", "nightly")
    assert pool.get(f"/v1/datasets/{upload(sales(35, 5), '--append-to', 'nightly')}")["rows"] == 40


def test_the_dashboard_appends(browser, pool, tmp_path):
    first = pool.upload(HEADER + sales(0, 30), label="y")
    browser.sign_in(pool, f"datasets/{first['id']}")
    browser.press("Add rows")
    (tmp_path / "new.csv").write_text(HEADER + "r30,1,red,03/04/2024,no\n")
    browser.choose_file(tmp_path / "new.csv")
    browser.see("may start with the day or the month")
    assert browser.refusals() == ["400"]
    browser.press("Use “Order of dates: Day, month, year”")
    browser.see("31 rows")
