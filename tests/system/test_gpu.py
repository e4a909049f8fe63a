"""GPU workers in the service. The OpenCL device is PoCL's, unless the host has a real one."""

import os
import random
import subprocess

import pytest

from conftest import PATIENCE_S, Pool, blobs
from oracle import svm_train


def require(prefix, backend):
    if not (prefix / f"lib/svmpool/svmpool-{backend}.so").exists():
        pytest.skip(f"the {backend} back end was not built")


@pytest.fixture(scope="module")
def mixed(prefix, tmp_path_factory):
    require(prefix, "opencl")
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"), workers="opencl:0,cpu")
    pool.workers(2)
    yield pool
    pool.close()


def documents(rows, seed):
    """Twelve words a row, from two overlapping vocabularies with indices in the millions."""
    sample = random.Random(seed).sample
    return "".join(
        f"{row % 2} "
        + " ".join(f"{(word + row % 2 * 300) * 997}:0.3"
                   for word in sorted(sample(range(1, 1500), 12)))
        + "\n" for row in range(rows))


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_sparse_rows_beyond_one_working_set_train_as_in_libsvm(mixed, tmp_path, precision):
    text, spec = documents(1500, seed=1), {"type": "c_svc", "kernel": "rbf", "c": 4, "gamma": 0.5}
    job = mixed.train(mixed.upload(text), backend="opencl", precision=precision, **spec)
    assert (job["device"]["backend"], job["device"]["precision"]) == ("opencl", precision)
    assert job["result"]["objective"] == pytest.approx(svm_train(tmp_path, text, spec)[1], rel=1e-5)


def test_a_job_scores_its_test_set_as_the_cpu_does(mixed):
    train, test = (mixed.upload(blobs(rows, features=8, classes=3, spread=3, seed=rows))
                   for rows in (300, 3000))
    gpu, cpu = (mixed.train(train, backend=backend, test_dataset=test["id"], tolerance=1e-8)
                for backend in ("opencl", "cpu"))
    assert 0.5 < cpu["result"]["test"]["score"] < 1
    assert gpu["result"]["test"] == cpu["result"]["test"]


def test_the_same_job_gives_the_same_model(mixed):
    dataset = mixed.upload(blobs(rows=1200, features=4, spread=2))
    first, second = (mixed.export(mixed.train(dataset, backend="opencl")["model"]) for _ in "12")
    assert first == second


def test_auto_gives_a_small_job_to_the_cpu(mixed):
    assert mixed.train(mixed.upload(blobs()))["device"]["backend"] == "cpu"


def list_devices(prefix, **env):
    """The id, "auto" or "on request", and the name of each."""
    output = subprocess.check_output([prefix / "bin/svmpool-worker", "--list-devices"], text=True,
                                     env={**os.environ, **env}, timeout=PATIENCE_S)
    return [line.split("\t") for line in output.splitlines()]


def test_a_processor_behind_opencl_gets_no_worker_unless_asked(prefix):
    require(prefix, "opencl")
    devices = list_devices(prefix, OCL_ICD_VENDORS="pocl.icd")
    assert [use for device, use, _ in devices if device.startswith("opencl")] == ["on request"]


def test_without_drivers_the_cpu_remains(prefix, tmp_path):
    devices = list_devices(prefix, OCL_ICD_VENDORS=str(tmp_path), CUDA_VISIBLE_DEVICES="")
    backends = {device.partition(":")[0] for device, _, _ in devices}
    assert "cpu" in backends and not backends & {"cuda", "opencl"}
