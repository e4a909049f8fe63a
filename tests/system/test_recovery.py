"""Real processes die, hang and restart, and each job still ends once."""

import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

from conftest import PATIENCE_S, blobs, until

# Overlapping classes at a tolerance that takes far longer to reach than any test waits.
ENDLESS = {"c": 1e6, "gamma": 1, "tolerance": 1e-9, "folds": 1000}


def is_gone(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def idle_worker(pool):
    return until(lambda: next((w for w in pool.workers() if w["state"] == "idle"), None))


def submit_frozen(pool):
    """Returns a job that stays running, since its executor is stopped, and its worker."""
    worker = idle_worker(pool)
    os.kill(worker["executor_pid"], signal.SIGSTOP)
    job = pool.submit(pool.upload(blobs()))
    until(lambda: pool.get(f"/v1/jobs/{job['id']}")["progress"])
    return job, worker


def start_endless(pool):
    job = pool.submit(pool.upload(blobs(rows=3000, spread=5)), **ENDLESS)
    until(lambda: (pool.get(f"/v1/jobs/{job['id']}")["progress"] or {}).get("iterations"))
    return job


def assert_one_success(pool, job, retried_for):
    job = pool.wait(job)
    events = pool.events(job)
    assert [e["error"]["code"] for e in events if e["type"] == "requeued"] == retried_for
    assert [e["type"] for e in events].count("succeeded") == 1
    assert job["attempts"] == len(retried_for) + 1
    assert [model["id"] for model in pool.get("/v1/models")["items"]] == [job["model"]]
    assert pool.predict(job["model"], blobs())["metrics"]["accuracy"] == 1
    with closing(sqlite3.connect(f"file:{pool.data_dir}/svmpool.db?mode=ro", uri=True)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("SELECT count(*) FROM tasks").fetchone() == (0,)


def test_killed_executor(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    os.kill(worker["executor_pid"], signal.SIGKILL)
    assert_one_success(pool, job, ["executor_crashed"])


def test_killed_worker(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    os.kill(worker["pid"], signal.SIGKILL)
    assert_one_success(pool, job, ["worker_lost"])
    until(lambda: is_gone(worker["executor_pid"]))


def test_killed_server(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    pool.kill()
    until(lambda: is_gone(worker["pid"]) and is_gone(worker["executor_pid"]))
    pool.start()
    assert_one_success(pool, job, ["server_lost"])


def test_stopped_server(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    pool.stop()
    assert is_gone(worker["pid"]) and is_gone(worker["executor_pid"])
    pool.start()
    assert_one_success(pool, job, ["worker_stopped"])


def test_hung_executor(start_pool):
    pool = start_pool("--hang-timeout", "1.5")
    job, worker = submit_frozen(pool)
    assert_one_success(pool, job, ["executor_hung"])
    assert is_gone(worker["executor_pid"])


def test_hung_worker(start_pool):
    pool = start_pool("--lease-timeout", "3")
    job, worker = submit_frozen(pool)
    os.kill(worker["pid"], signal.SIGSTOP)
    assert_one_success(pool, job, ["worker_lost"])
    assert is_gone(worker["pid"])


def test_deleted_worker_hands_its_job_back(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    assert pool.get(f"/v1/workers/{worker['id']}")["job"] == job["id"]
    pool.delete(f"/v1/workers/{worker['id']}")
    assert_one_success(pool, job, ["worker_stopped"])


def test_a_job_that_keeps_killing_its_executor_fails(start_pool):
    pool = start_pool()
    job = start_endless(pool)
    for attempt in range(1, 5):
        def is_training():
            now = pool.get(f"/v1/jobs/{job['id']}")
            return now["attempts"] == attempt and now["progress"]
        until(is_training)
        os.kill(pool.workers()[0]["executor_pid"], signal.SIGKILL)
    error = pool.wait(job, "failed")["error"]
    assert error["code"] == "executor_crashed" and "3 retries" in error["detail"]
    pool.train(pool.upload(blobs()))


def test_cancel_frees_the_worker_for_the_most_urgent_job(start_pool):
    pool = start_pool()
    running = start_endless(pool)
    dataset = pool.upload(blobs())
    plain, urgent = pool.submit(dataset), pool.submit(dataset, priority=1)
    assert (urgent["waiting"]["code"], urgent["waiting"]["position"]) == ("workers_busy", 1)

    assert pool.post(f"/v1/jobs/{running['id']}/cancel")["state"] == "cancelled"
    assert pool.wait(urgent)["started_at"] < pool.wait(plain)["started_at"]
    assert pool.wait(running, "cancelled")["model"] is None
    assert any(event["type"] == "progress" for event in pool.events(running))


def test_cancel_replaces_an_executor_that_ignores_it(start_pool):
    pool = start_pool()
    job = start_endless(pool)
    executor = pool.workers()[0]["executor_pid"]
    os.kill(executor, signal.SIGSTOP)
    pool.post(f"/v1/jobs/{job['id']}/cancel")
    assert pool.train(pool.upload(blobs()))["attempts"] == 1
    assert is_gone(executor)


def test_a_job_at_fault_is_not_retried(pool):
    dataset = pool.upload(blobs(rows=3000, spread=5))
    job = pool.train(dataset, "failed", **ENDLESS, time_limit_s=0.05)
    assert (job["error"]["code"], job["attempts"]) == ("time_limit", 1)


def test_a_worker_without_its_device_exits_saying_so(pool, start_worker):
    worker = start_worker(pool, "--device", "cuda:99")
    assert worker.wait(PATIENCE_S) == 1
    assert "cannot use device cuda:99" in worker.stderr.read()
