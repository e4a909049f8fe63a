"""GPU workers in the service. The OpenCL device is PoCL's, unless the host has a real one."""

import os
import random
import subprocess

import pytest

from conftest import PATIENCE_S, ROOT, Pool, blobs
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


def test_many_classes_share_their_launches(mixed):
    two, eight = (mixed.train(mixed.upload(blobs(rows=30 * classes, classes=classes, spread=1)),
                              backend="opencl")["result"] for classes in (2, 8))
    assert len(eight["machines"]) == 28
    assert 0 < eight["launches"] <= 2 * two["launches"]


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_folds_share_their_launches_and_score_as_on_the_cpu(mixed, scale):
    dataset = mixed.upload(blobs(rows=200, features=3, classes=3, spread=2))
    spec = {"scale": scale, "tolerance": 1e-5, "probability": True}
    plain = mixed.train(dataset, backend="opencl", scale=scale, tolerance=1e-5)["result"]
    gpu, cpu = (mixed.train(dataset, backend=backend, folds=20, **spec)["result"]
                for backend in ("opencl", "cpu"))
    assert gpu["cv"]["scores"] == cpu["cv"]["scores"]
    assert gpu["launches"] < 15 * plain["launches"] and "launches" not in cpu


def search_trials(pool, dataset, values, **spec):
    job = pool.train(dataset, backend="opencl", search={"c": values}, folds=2, **spec)
    return job["result"]["launches"], pool.get(f"/v1/jobs/{job['id']}/trials")["items"]


def test_a_trial_does_not_depend_on_its_batch(mixed):
    dataset = mixed.upload(blobs(rows=120, spread=2))
    spec = {"type": "epsilon_svr", "scale": "none", "gamma": 1}
    few, alone = search_trials(mixed, dataset, [4], **spec)
    many, together = search_trials(mixed, dataset, [0.25, 0.5, 1, 2, 4, 8], **spec)
    assert together[4]["scores"] == alone[0]["scores"]
    assert len({trial["score"] for trial in together}) == 6 and many < 2 * few


def test_a_trial_that_fails_spares_the_rest_of_its_batch(mixed):
    dataset = mixed.upload(blobs(rows=40, spread=3))
    spec = {"kernel": "linear", "solver": "smo", "precision": "float32", "time_limit_s": 1}
    _, trials = search_trials(mixed, dataset, [1, 1e12], **spec)
    assert [trial["state"] for trial in trials] == ["succeeded", "failed"]


def test_a_regression_is_predicted_on_the_device(mixed):
    train, test = (mixed.upload(blobs(rows, features=3, classes=9, spread=3, seed=rows))
                   for rows in (700, 600))
    spec = {"type": "epsilon_svr", "epsilon": 0.01, "scale": "none", "gamma": 0.1}
    plain, gpu = (mixed.train(train, backend="opencl", **spec, **scored)
                  for scored in ({}, {"test_dataset": test["id"]}))
    cpu = mixed.train(train, backend="cpu", test_dataset=test["id"], **spec)
    assert gpu["result"]["launches"] > plain["result"]["launches"]
    assert gpu["result"]["test"]["score"] == pytest.approx(cpu["result"]["test"]["score"], rel=1e-3)


@pytest.fixture
def stand_in(prefix):
    """The environment in which the CUDA plug-in finds the tests' driver."""
    require(prefix, "cuda")
    folder = ROOT / "build/release/tests/cuda_sim"
    if not (folder / "libcuda.so.1").exists():
        pytest.skip("the stand-in driver was not built")
    assert not list(prefix.rglob("libcuda.so*"))
    return {"LD_LIBRARY_PATH": str(folder)}


def test_a_worker_on_the_cuda_stand_in_trains_and_says_so(prefix, tmp_path, stand_in):
    pool = Pool(prefix / "bin", tmp_path, workers="cuda:sim,cpu", env=stand_in)
    try:
        pool.workers(2)
        dataset = pool.upload(blobs(classes=3, spread=2))
        gpu, cpu = (pool.train(dataset, backend=backend) for backend in ("cuda", "auto"))
    finally:
        pool.close()
    assert (gpu["device"]["id"], gpu["device"]["simulated"]) == ("cuda:sim", True)
    assert cpu["device"]["id"] == "cpu"
    assert gpu["result"]["objective"] == pytest.approx(cpu["result"]["objective"], rel=1e-4)


@pytest.mark.parametrize("capability, driver, usable", [
    (61, 99000, False), (75, 99000, True), (89, 99000, True), (990, 99000, True),
    (90, 10020, False)])
def test_cuda_offers_only_devices_that_can_run_its_images(prefix, stand_in, capability, driver,
                                                          usable):
    devices = list_devices(prefix, CUDA_SIM_CAPABILITY=str(capability),
                           CUDA_SIM_VERSION=str(driver), **stand_in)
    assert (["cuda:sim", "on request", "PTX interpreter"] in devices) == usable
