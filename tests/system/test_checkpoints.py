"""A long job is interrupted in each way, and goes on from its checkpoint."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from conftest import Pool, blobs, until

ROWS = blobs(rows=3000, spread=2)
# Many short fits: the job outlasts a few interruptions on any machine, and is then cancelled.
ENDLESS = {"c": 100, "gamma": 1, "folds": 3000}
ONE_FIT = {"c": 10, "gamma": 1}


def query(pool, sql, *values):
    with closing(sqlite3.connect(pool.data_dir / "svmpool.db", timeout=60)) as db, db:
        return db.execute(sql, values).fetchall()


def await_checkpoint(pool, job):
    """Until the present attempt has saved some progress."""
    until(lambda: query(pool, "SELECT 1 FROM tasks WHERE job = ? AND progressed AND lease NOT NULL",
                        job["id"]))


def await_events(pool, job, kind, count=1):
    def enough():
        events = [event for event in pool.events(job) if event["type"] == kind]
        return len(events) >= count and events
    return until(enough)


def finished(pool, job):
    return (pool.get(f"/v1/jobs/{job['id']}")["progress"] or {}).get("finished", 0)


def start_endless(pool):
    job = pool.submit(pool.upload(ROWS), **ENDLESS)
    until(lambda: finished(pool, job) > 1)
    return job


def cancel(pool, job):
    pool.post(f"/v1/jobs/{job['id']}/cancel")
    assert query(pool, "SELECT count(*) FROM contents") == [(0,)]


def test_an_attempt_that_made_progress_uses_no_retry(start_pool):
    pool = start_pool("--threads", "1", "--checkpoint-every", "0.1")
    job = start_endless(pool)
    for crash in range(1, 6):
        await_checkpoint(pool, job)
        os.kill(pool.workers()[0]["executor_pid"], signal.SIGKILL)
        resumptions = await_events(pool, job, "resumed", crash)
    saved = [event["saved_s"] for event in resumptions]
    assert saved == sorted(set(saved))
    assert query(pool, "SELECT losses FROM tasks") == [(0,)]
    cancel(pool, job)


def test_a_drain_a_stop_and_a_backup_keep_the_work(start_pool, prefix, tmp_path):
    pool = start_pool("--threads", "1", "--checkpoint-every", "1h")
    job = start_endless(pool)
    assert query(pool, "SELECT checkpoint FROM tasks") == [(None,)]
    worker = f"/v1/workers/{pool.workers()[0]['id']}"
    pool.request("POST", f"{worker}/drain?deadline=0", 204)
    await_events(pool, job, "requeued")
    pool.request("POST", f"{worker}/resume", 204)
    first = await_events(pool, job, "resumed")[0]

    so_far = finished(pool, job)
    saved = query(pool, "SELECT checkpoint FROM tasks")
    until(lambda: finished(pool, job) > so_far + 50)
    pool.stop()
    assert query(pool, "SELECT checkpoint FROM tasks") != saved

    backup = [prefix / "bin/svmpool-backup"]
    subprocess.run([*backup, "create", pool.data_dir, tmp_path / "backup"], check=True)
    subprocess.run([*backup, "restore", tmp_path / "backup", tmp_path / "data"], check=True)
    with closing(Pool(prefix / "bin", tmp_path, "--threads", "1")) as restored:
        assert await_events(restored, job, "resumed", 2)[1]["saved_s"] > first["saved_s"]
        cancel(restored, job)


@pytest.fixture
def left_alone(pool):
    return lambda rows: pool.train(pool.upload(rows), **ONE_FIT)["result"]


def interrupt(pool, start_worker):
    """Returns a job whose worker has left with a checkpoint in the middle of its fit, and its rows.
    The rows grow until the fit outlasts the signal, however quick or busy the machine is."""
    for count in range(24_000, 120_000, 12_000):
        rows = blobs(rows=count, features=3, spread=2)
        worker = start_worker(pool, "--threads", "1")
        job = pool.submit(pool.upload(rows), **ONE_FIT)
        path = f"/v1/jobs/{job['id']}"
        until(lambda: (now := pool.get(path))["finished_at"]
              or (now["progress"] or {}).get("iterations"))
        worker.terminate()
        if until(lambda: {"requeued", "succeeded"}
                 & {event["type"] for event in pool.events(job)}) == {"requeued"}:
            return job, rows
        worker.wait()
    pytest.fail("the fit is too short to interrupt")


def test_a_fit_goes_on_with_another_worker(start_pool, start_worker, left_alone):
    pool = start_pool("--worker-listen", "tcp://127.0.0.1:*", workers="none")
    job, rows = interrupt(pool, start_worker)
    start_worker(pool, "--threads", "1", "--checkpoint-every", "0.1")
    result, calm = pool.wait(job)["result"], left_alone(rows)
    assert [event["type"] for event in pool.events(job)].count("resumed") == 1
    assert result["objective"] == pytest.approx(calm["objective"], rel=1e-5)
    assert result["kernel_evaluations"] < 1.3 * calm["kernel_evaluations"]
    assert query(pool, "SELECT count(*) FROM contents WHERE name NOT IN"
                 " (SELECT content FROM models UNION SELECT output FROM jobs)") == [(0,)]


def test_a_damaged_checkpoint_means_a_fresh_start(start_pool, start_worker, left_alone):
    pool = start_pool(workers="none")
    job, rows = interrupt(pool, start_worker)
    assert query(pool, "UPDATE chunks SET bytes = zeroblob(length(bytes))") == []
    start_worker(pool, "--threads", "1")
    assert pool.wait(job)["result"]["objective"] == left_alone(rows)["objective"]
    assert "resumed" not in [event["type"] for event in pool.events(job)]
    assert 'checkpoints_total{outcome="unreadable"} 1' in pool.request("GET", "/metrics").text
