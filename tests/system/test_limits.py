"""A worker short of memory, threads or disk fails a job once and names the cause, or runs it."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import PATIENCE_S, blobs, until
from test_operations import PRIVATE_NAMESPACES, namespaces  # noqa: F401 (a fixture)

SPARSE = "".join(f"{row % 2} {row + 1}:1\n" for row in range(3000))
# Each needs over 40 MB.
LARGE = {
    "classes": (lambda: blobs(rows=1200, classes=600), {"type": "c_svc"}),
    "search": (lambda: blobs(rows=1200, classes=600),
               {"type": "c_svc", "search": {"c": [1]}, "folds": 2}),
    "gilbert": (lambda: blobs(rows=1200, classes=600), {"type": "c_svc", "solver": "gilbert"}),
    "qr": (lambda: blobs(rows=1000, spread=9) * 40, {"solver": "qr", "gamma": 1}),
    "kmeans": (lambda: SPARSE, {"type": "kmeans", "clusters": 1500}),
    "graph": (lambda: "".join(f"{2 * n} {2 * n + 1}\n" for n in range(300_000)), {"type": "graph"}),
    "profile": (lambda: blobs(rows=100, features=50) * 400, {"type": "profile"}),
}


@pytest.fixture
def hemmed_in(prefix, start_pool, tmp_path):
    """A pool whose only worker starts under this command, and with these options."""
    started = []

    def start(command, *options, folder=tmp_path, **settings):
        pool = start_pool("--worker-listen", "tcp://127.0.0.1:*", "--lease-timeout", "2",
                          workers="none")
        key = Path(shutil.copy(pool.data_dir / "worker.key", folder))
        key.chmod(0o644)
        started.append(subprocess.Popen(
            [*command, prefix / "bin/svmpool-worker", "--server", pool.worker_endpoint,
             "--key-file", key, "--cache-dir", folder / "cache", *options],
            stderr=subprocess.PIPE, text=True, **settings))
        pool.workers()
        return pool

    yield start
    for worker in started:
        worker.terminate()
        assert not re.search("Sanitizer|runtime error:", worker.communicate()[1])


def assert_all_fail_for_memory(pool):
    jobs = {name: pool.submit(pool.upload(rows(), format="edges" if name == "graph" else "libsvm"),
                              time_limit_s=PATIENCE_S / 2, **spec)
            for name, (rows, spec) in LARGE.items()}
    for name, job in jobs.items():
        job = pool.wait(job, "failed")
        assert job["attempts"] == 1 and "memory" in job["error"]["detail"], name
        assert job["error"]["advice"], name
    pool.train(pool.upload(blobs()))


def test_the_memory_option_holds_for_every_type(start_pool):
    assert_all_fail_for_memory(start_pool("--memory", "10M", "--lease-timeout", "2"))


def test_a_failed_allocation_is_no_crash(hemmed_in):
    assert_all_fail_for_memory(hemmed_in(["prlimit", "--data=40000000"], "--threads", "1"))


def test_estimates_are_within_a_factor_of_two(start_pool):
    pool = start_pool("--threads", "1")
    idle = pool.train(pool.upload(blobs()))["peak_memory_bytes"]
    dataset = pool.upload(blobs(rows=600, classes=300))

    def check(dataset, **spec):
        needs = pool.post("/v1/jobs", {"dataset": dataset["id"], **spec}, dry_run="true")["needs"]
        job = pool.train(dataset, **spec)
        assert 0.5 < needs["memory_bytes"] / (job["peak_memory_bytes"] - idle) < 2
        return job

    model = check(dataset, type="c_svc")["model"]
    check(pool.upload(blobs(rows=100)), type="predict", model=model)


def long_output(pool, rows):
    """Submits a job whose output has 200 bytes for each row."""
    model = pool.train(pool.upload({"x": [[0], [1]], "y": ["a" * 199, "b" * 199]}))["model"]
    return pool.submit(pool.upload("1:1\n" * rows), type="predict", model=model)


def test_an_output_may_be_larger_than_the_workers_memory(start_pool):
    pool = start_pool("--memory", "16M")
    job = pool.wait(long_output(pool, 200_000))
    output = pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text
    assert output == "prediction\n" + ("b" * 199 + "\n") * 200_000

    def held():
        files = Path(f"/proc/{pool.workers()[0]['executor_pid']}/fd")
        return (files / "4").stat().st_size + (files / "5").stat().st_size

    until(lambda: held() <= 2**20)


@pytest.mark.usefixtures("namespaces")
def test_a_small_disk(hemmed_in, tmp_path):
    mount = 'mkdir "$0" && mount -t tmpfs -o size=6m none "$0" && exec "$@"'
    pool = hemmed_in([*PRIVATE_NAMESPACES[:-1], "sh", "-c", mount, tmp_path / "cache"])
    for seed in range(3):  # 2.5 MB each, so the cache must give way
        dataset = pool.upload(blobs(rows=100, features=100, seed=seed) * 30)
        assert pool.train(dataset)["attempts"] == 1

    job = pool.wait(long_output(pool, 50_000), "failed")
    assert job["attempts"] == 1 and "worker's disk" in job["error"]["detail"]
    job = pool.train(pool.upload(blobs(rows=100, features=100) * 90), "failed")
    assert job["error"]["code"] == "disk_full" and "worker's disk" in job["error"]["detail"]


@pytest.mark.skipif(os.geteuid() != 0, reason="it needs a user that has no other processes")
def test_a_limit_on_threads(hemmed_in):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        pool = hemmed_in(["prlimit", "--nproc=12"], "--threads", "64", folder=Path(folder),
                         user=54321)
        assert 1 < pool.workers()[0]["device"]["threads"] < 12
        dataset = pool.upload(blobs(rows=2000, classes=5, features=20, spread=3))
        for spec in ({}, {"solver": "gilbert"}, {"solver": "qr"}, {"type": "kmeans"},
                     {"type": "profile"}, {"folds": 3}):
            assert pool.train(dataset, **spec)["attempts"] == 1
