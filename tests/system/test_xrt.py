"""Jobs on the simulated Alveo card, its faults, and the ways to open a card."""

import lzma
import re

import pytest
from cards import stand_in_host
from conftest import Pool, blobs, until

REAL = [("heart_scale", {}), ("svmguide1", {"c": 8, "gamma": 0.002}),
        ("pendigits", {"c": 8, "gamma": 0.0001}), ("a9a", {})]
ARRAY = {"solver": "gilbert", "kernel": "linear", "gilbert": {"bits": 8}}


@pytest.fixture(scope="module")
def both(simulator, prefix, tmp_path_factory):
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("xrt"), workers="cpu,xrt:sim")
    pool.workers(2)
    yield pool
    pool.close()


@pytest.fixture
def faulty(simulator, start_pool, tmp_path):
    """A pool with only a card, and the file through which that card takes a fault."""
    path = tmp_path / "fault"
    env = {"SVMPOOL_SIM_FAULT_FILE": str(path), "SVMPOOL_XRT_TIMEOUT_S": "0.2"}
    return lambda: start_pool(workers="xrt:sim", env=env), path


def requeue_errors(pool, job):
    return [event["error"]["code"] for event in pool.events(job) if event["type"] == "requeued"]


def assert_card_matches_cpu(pool, dataset, **spec):
    cpu, card = (pool.train(dataset, backend=backend, **spec) for backend in ("cpu", "xrt"))
    assert card["device"]["id"] == "xrt:sim" and card["device"]["simulated"]
    assert card["attempts"] == 1
    assert card["result"]["objective"] == pytest.approx(cpu["result"]["objective"], rel=1e-4)
    assert card["result"]["simulated"]["modelled_cycles"] > 0
    assert "simulated" not in cpu["result"]
    return cpu, card


@pytest.mark.parametrize("solver", ["smo", "gilbert"])
@pytest.mark.parametrize("name, spec", REAL, ids=[name for name, _ in REAL])
def test_real_data_reaches_the_cpus_objective(both, real_data, name, spec, solver):
    lines = lzma.decompress((real_data / f"{name}.xz").read_bytes()).splitlines(keepends=True)
    dataset = both.upload(b"".join(lines[:5000] if name == "a9a" else lines))
    assert_card_matches_cpu(both, dataset, solver=solver, **spec)


@pytest.mark.parametrize("spec", [
    {"precision": "float32"}, {"precision": "float64", "kernel": "poly", "coef0": 1},
    {"type": "epsilon_svr"}, {"type": "one_class"}, {"folds": 3, "probability": True},
    {"solver": "gilbert", "precision": "float32"}, {"solver": "gilbert", "type": "nu_svc"},
], ids=str)
def test_jobs_of_every_kind_match_the_cpu(both, spec):
    dataset = both.upload(blobs(150, 20, classes=3, spread=3))
    _, card = assert_card_matches_cpu(both, dataset, **spec)
    assert card["device"]["precision"] == spec.get("precision", card["device"]["precision"])


def test_the_array_and_its_twin_give_one_model(both):
    cpu, card = assert_card_matches_cpu(both, both.upload(blobs(100, 5, spread=2)), **ARRAY)
    assert cpu["result"]["iterations"] == card["result"]["iterations"] > 100
    assert both.export(cpu["model"]) == both.export(card["model"])


def test_a_wide_dataset_waits_for_a_card_or_goes_elsewhere(both):
    wide = both.upload(blobs(4, 8001))
    job = both.submit(wide, backend="xrt")
    assert job["state"] == "queued" and "8000" in job["waiting"]["message"]
    both.post(f"/v1/jobs/{job['id']}/cancel", status=None)
    assert both.train(wide)["device"]["backend"] == "cpu"
    assert both.train(both.upload(blobs(4, 8000)), backend="xrt")["device"]["backend"] == "xrt"


def test_a_dataset_too_large_as_dense_rows_fails_and_says_so(simulator, start_pool):
    pool = start_pool("--memory", "8M", workers="xrt:sim")
    rows = "".join(f"{row % 2} {row + 1}:1\n" for row in range(2000))
    job = pool.train(pool.upload(rows), "failed", backend="xrt")
    assert job["error"]["code"] == "device_too_small" and job["attempts"] == 1


@pytest.mark.parametrize("fault, code", [("hang", "device_hung"), ("error", "device_failed")])
def test_a_hang_or_error_gets_a_new_executor_and_a_retry(faulty, fault, code):
    start, fault_file = faulty
    pool = start()
    dataset = pool.upload(blobs())
    pool.train(dataset, backend="xrt")
    fault_file.write_text(fault)  # lasts as long as the executor, so success shows a new one
    job = pool.train(dataset, backend="xrt", c=2)
    assert job["attempts"] == 2 and requeue_errors(pool, job) == [code]


@pytest.mark.parametrize("spec", [{}, ARRAY], ids=["smo", "array"])
def test_the_audit_catches_wrong_data(faulty, spec):
    start, fault_file = faulty
    pool = start()
    dataset = pool.upload(blobs(spread=2))
    pool.train(dataset, backend="xrt")
    fault_file.write_text("wrong")
    job = pool.submit(dataset, backend="xrt", c=2, **spec)
    assert until(lambda: requeue_errors(pool, job)) == ["audit_failed"]


def test_the_self_test_catches_wrong_data(faulty):
    start, fault_file = faulty
    fault_file.write_text("wrong")
    worker, = start().workers()
    assert worker["state"] == "quarantined" and worker["error"]["code"] == "self_test_failed"


def test_a_missing_card_is_named_and_nothing_runs_in_its_place(simulator, start_pool):
    pool = start_pool(workers="cpu,xrt:99")
    until(lambda: "cannot open Alveo card 99" in pool.log.read_text())
    pool.workers()
    job = pool.submit(pool.upload(blobs()), backend="xrt")
    assert job["state"] == "queued" and job["waiting"]["code"].startswith("no_")


def test_a_card_is_named_by_address_and_xrt_says_why_it_is_missing(simulator, start_pool):
    pool = start_pool(workers="xrt:0000:fe:1f.7")
    until(lambda: "XRT says: No such device '0000:fe:1f.7'" in pool.log.read_text())
    assert re.search(r"XRT 2\.13\.\d+, driver", pool.log.read_text())


@pytest.mark.parametrize("mode, built_for_emulation, complaint", [
    ("hw_emu", True, None),
    ("hw_emu", False, "built for a real card, not for hardware emulation"),
    (None, True, "built for hardware emulation (XCL_EMULATION_MODE=hw_emu), not for a real card"),
    ("sw_emu", True, "XCL_EMULATION_MODE must be hw_emu or unset"),
])
def test_hardware_emulation_goes_through_its_own_library(simulator, prefix, start_pool, tmp_path,
                                                         mode, built_for_emulation, complaint):
    library = "libxrt_hwemu.so.2" if mode else "libxrt_core.so.2"
    xclbin, env = stand_in_host(prefix, tmp_path, 1, library, built_for_emulation)
    env.update({"XCL_EMULATION_MODE": mode} if mode else {})
    pool = start_pool("--xclbin", xclbin, workers="xrt:0", env=env)
    if complaint:
        until(lambda: complaint in pool.log.read_text())
    else:
        device = pool.train(pool.upload(blobs()), backend="xrt")["device"]
        assert device["id"] == "xrt:0" and device["simulated"]


def test_the_default_xclbin_trains_and_names_what_it_lacks(simulator, prefix, start_pool, tmp_path):
    whole = (prefix / "lib/svmpool/sim/simulated-card.xclbin").read_bytes()
    (tmp_path / "rows32.xclbin").write_bytes(re.sub(rb"svm_(?!rows32)", b"not_", whole))
    pool = start_pool("--xclbin", tmp_path / "rows32.xclbin", workers="cpu,xrt:sim")
    pool.workers(2)
    dataset = pool.upload(blobs(spread=2))
    assert_card_matches_cpu(pool, dataset)
    job = pool.train(dataset, "failed", backend="xrt", **ARRAY)
    assert "built without Gilbert's array" in job["error"]["detail"]
