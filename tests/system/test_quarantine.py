"""A device that is shown to compute wrongly is set aside until an operator brings it back."""

import subprocess

import pytest
from conftest import ROOT, blobs, until
from test_xrt import faulty, requeue_errors  # noqa: F401 (a fixture)


@pytest.fixture(scope="module")
def liar(prefix, tmp_path_factory):
    """The environment of a CPU worker that passes its self-test, and gets larger problems wrong."""
    folder = tmp_path_factory.mktemp("liar")
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}", ROOT / "tests/system/liar.c",
                    f'-DHONEST="{prefix}/lib/svmpool/svmpool-cpu.so"',
                    "-o", folder / "svmpool-cpu.so"], check=True)
    return {"SVMPOOL_PLUGIN_PATH": str(folder)}


def test_wrong_known_answers_quarantine_the_device_until_it_is_resumed(faulty):  # noqa: F811
    start, fault_file = faulty
    pool = start()
    dataset = pool.upload(blobs(spread=2))
    path = "/v1/workers/" + pool.train(dataset, backend="xrt")["worker"]
    fault_file.write_text("wrong")
    job = pool.submit(dataset, backend="xrt", c=2)
    until(lambda: pool.get(path)["state"] == "quarantined")
    assert pool.get(path)["error"]["code"] == "audit_failed"
    waiting = until(lambda: pool.get(f"/v1/jobs/{job['id']}")["waiting"])
    assert waiting["code"] == "workers_resting"

    fault_file.unlink(missing_ok=True)
    pool.request("POST", path + "/resume", 204)
    assert pool.wait(job)["attempts"] == 2


@pytest.mark.parametrize("count", [1, 2])
def test_an_audit_that_no_device_passes_fails_the_job_alone(start_pool, liar, count):
    pool = start_pool("--threads", "1", workers=",".join(["cpu"] * count), env=liar)
    pool.workers(count)
    job = pool.train(pool.upload(blobs(rows=200, spread=2)), "failed")
    assert job["error"]["code"] == "audit_disputed" and job["error"]["advice"]
    assert job["attempts"] == count
    pool.train(pool.upload(blobs()))
    assert not any(worker["error"] for worker in pool.workers(count))


def test_success_on_another_device_quarantines_the_first(start_pool, start_worker, liar):
    pool = start_pool("--threads", "1", env=liar)
    start_worker(pool)
    until(lambda: [worker["state"] for worker in pool.workers(2)] == ["idle", "idle"])
    sound, flawed = sorted(pool.workers(2), key=lambda worker: worker["local"])
    job = pool.train(pool.upload(blobs(rows=200, spread=2)))  # first where the dataset is
    assert job["worker"] == sound["id"] and requeue_errors(pool, job) == ["audit_disputed"]

    path = f"/v1/workers/{flawed['id']}"
    until(lambda: pool.get(path)["state"] == "quarantined")
    assert sound["id"] in pool.get(path)["error"]["detail"]
    pool.request("POST", path + "/resume", 204)
    assert until(lambda: (now := pool.get(path))["state"] == "idle" and now)["error"] is None


def test_float32_is_refused_beyond_its_range(pool, inputs):
    dataset = pool.upload(inputs / "defaults/huge_values.svm")
    job = pool.train(dataset, "failed", precision="float32", scale="none")
    assert job["error"]["code"] == "precision_lost" and "range of float32" in job["error"]["detail"]
    assert job["attempts"] == 1
