"""Jobs on the simulated Alveo card, its faults, and the script that builds a real xclbin."""

import lzma
import os
import re
import subprocess

import pytest
from conftest import ROOT, Pool, blobs, until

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


def build_xclbin(folder, *arguments, tools=None):
    """Runs the script with stand-ins for the tools of Vitis that are named."""
    for name, script in (tools or {}).items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    env = {**os.environ, "PATH": f"{folder}:/usr/bin:/bin", "SVMPOOL_XCLBIN_DIR": str(folder)}
    return subprocess.run([ROOT / "dev", "xclbin", *arguments], env=env, text=True,
                          capture_output=True)


@pytest.mark.parametrize("card", ["u200", "U250", "u280", "xilinx_u55c_gen3x16_xdma_2_1"])
def test_the_build_wires_every_port_of_every_kernel(tmp_path, card):
    result = build_xclbin(tmp_path, card, tools={"v++": 'echo "$@"', "platforminfo": "true"})
    assert result.returncode == 0, result.stderr
    assert card.lower() in result.stdout and "--link" in result.stdout
    config = next(tmp_path.glob("*/link.cfg")).read_text()
    kernels = dict(re.findall(r"nk=(\w+):(\d)", config))
    assert sorted(kernels.values()) == ["1", "1", "4", "4"]
    for name, source in re.findall(r"--kernel (\w+) .* (\S+)$", result.stdout, re.M):
        assert name in (ROOT / source).read_text()
        banks = [set(re.findall(rf"sp={name}_{unit + 1}\.m_axi_gmem[01]:(\S+)", config))
                 for unit in range(int(kernels.pop(name)))]
        assert all(len(bank) == 1 for bank in banks) and len(set.union(*banks)) == len(banks)
    assert not kernels


@pytest.mark.parametrize("arguments, tools, message", [
    (["u200"], {}, "v++ is not on the PATH"),
    (["u200"], {"v++": "true", "platforminfo": "false"}, "cannot find the platform xilinx_u200"),
    (["u50"], {}, "not a platform"),
    (["u200", "rows16"], {}, "not a kernel"),
])
def test_the_build_says_what_is_missing(tmp_path, arguments, tools, message):
    result = build_xclbin(tmp_path, *arguments, tools=tools)
    assert result.returncode == 1 and message in result.stderr
