"""No job succeeds on a dataset file that differs from its checksums."""

import os
import signal

import pytest
from conftest import blobs, until

ROWS = blobs(rows=1000, spread=2)


def overwrite(file, offset, size):
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(bytes(size))


DAMAGE = {
    "values": lambda file: overwrite(file, 4096, 4096),
    "header": lambda file: overwrite(file, 0, 4096),
    "length": lambda file: os.truncate(file, 4096),
}


def file_of(pool):
    [file] = (pool.data_dir / "datasets").iterdir()
    file.chmod(0o600)
    return file


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_after_the_first_use_fails_the_job_and_an_upload_heals_it(start_pool, kind):
    pool = start_pool()
    dataset = pool.upload(ROWS)
    first = pool.train(dataset)
    [worker] = pool.workers()
    path = f"/v1/workers/{worker['id']}"
    pool.request("POST", path + "/drain", 204)
    until(lambda: pool.get(path)["state"] == "drained")
    job = pool.submit(dataset)
    DAMAGE[kind](file_of(pool))
    pool.request("POST", path + "/resume", 204)
    error = pool.wait(job, "failed")["error"]
    assert error["code"] == "dataset_corrupt" and "Upload" in error["advice"]

    pool.upload(ROWS)
    assert pool.export(pool.train(dataset)["model"]) == pool.export(first["model"])
    assert pool.get(path)["executor_pid"] == worker["executor_pid"]


def test_damage_during_a_job_fails_it(start_pool):
    pool = start_pool()
    [worker] = pool.workers()
    job = pool.submit(pool.upload(ROWS), folds=300, c=100)
    until(lambda: (pool.get(f"/v1/jobs/{job['id']}")["progress"] or {}).get("iterations"))
    os.kill(worker["executor_pid"], signal.SIGSTOP)
    DAMAGE["values"](file_of(pool))
    os.kill(worker["executor_pid"], signal.SIGCONT)
    assert pool.wait(job, "failed")["error"]["code"] == "dataset_corrupt"
