"""Real-valued jobs on the card's 16-bit kernel, as its twin and as the RTL, against svm-train."""

from pathlib import Path

import numpy as np
import pytest
from conftest import Pool
from oracle import TYPES, ModelFile, as_json, as_text, kernel_matrix, svm_train

PARAMETERS = {
    "c_svc": {"c": 2},
    "nu_svc": {"nu": 0.6},
    "one_class": {"nu": 0.3},
    "epsilon_svr": {"c": 1, "epsilon": 0.15},
    "nu_svr": {"c": 1, "nu": 0.4},
}
RBF = {"kernel": "rbf", "gamma": 1}
TOLERANCE = 1e-3  # the default


def embeddings(svm_type, count, width=256):
    """Unit vectors near a space of six dimensions."""
    draw = np.random.default_rng(1)
    hidden = draw.normal(0.5, 1, (count, 6))
    x = hidden @ draw.normal(size=(6, width)) + draw.normal(size=(count, width))
    target = hidden[:, 0] - hidden[:, 1] + draw.normal(0, 0.5, count)
    y = {"c_svc": np.sign(target), "nu_svc": np.sign(target), "one_class": np.ones(count)}
    return x / np.linalg.norm(x, axis=1)[:, None], y.get(svm_type, target / 2)


@pytest.fixture(scope="module")
def twin(simulator, prefix, tmp_path_factory):
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("twin"), workers="xrt:sim")
    yield pool
    pool.close()


def train(pool, x, y, **spec):
    job = pool.train(pool.upload(as_json(x, y)), backend="xrt", **spec)
    assert job["attempts"] == 1
    return job


def cycles(job):
    return job["result"]["simulated"]["modelled_cycles"]


def assert_is_libsvms(pool, job, folder, x, y, spec):
    text, objective = svm_train(folder, as_text(x, y), {**spec, "tolerance": 1e-6})
    assert job["result"]["objective"] == pytest.approx(objective, rel=1e-4)
    expected = ModelFile(text, x.shape[1]).decide(x)
    found = ModelFile(pool.export(job["model"]), x.shape[1]).decide(x)
    assert np.abs(found - expected).max() < 5 * TOLERANCE * max(1, np.abs(expected).max())


def true_gap(pool, job, x, y, spec):
    """Of a two-class c_svc with RBF, over every row, in float64."""
    model = ModelFile(pool.export(job["model"]), x.shape[1])
    values = kernel_matrix(spec, x, model.vectors)
    coef = np.zeros(len(y))
    coef[values.argmax(axis=0)] = model.coef[:, 0]
    target = np.where(y == model.labels[0], 1, -1)
    gradient = values @ model.coef[:, 0] - target
    may_rise = coef < np.maximum(target, 0) * spec["c"] - 1e-9
    may_fall = coef > np.minimum(target, 0) * spec["c"] + 1e-9
    return gradient[may_fall].max() - gradient[may_rise].min()


@pytest.mark.parametrize("kernel", [RBF, {"kernel": "linear"}], ids=["rbf", "linear"])
@pytest.mark.parametrize("svm_type", TYPES)
def test_the_twins_solution_is_libsvms(twin, tmp_path, svm_type, kernel):
    x, y = embeddings(svm_type, 240)
    spec = {"type": svm_type, **kernel, **PARAMETERS[svm_type]}
    job = train(twin, x, y, **spec)
    assert_is_libsvms(twin, job, tmp_path, x, y, spec)
    # So few cycles show that the fit ended on the 16-bit kernel.
    assert cycles(job) < cycles(train(twin, x, y, precision="float32", **spec)) / 2
    assert "counted_cycles" not in job["result"]["simulated"]


@pytest.mark.parametrize("c", [1, 30, 1000, 30000])
def test_narrow_rows_end_within_the_tolerance_whatever_16_bits_can_do(twin, c):
    x, y = embeddings("c_svc", 300, width=3)
    spec = {**RBF, "c": c}
    assert true_gap(twin, train(twin, x, y, **spec), x, y, spec) < TOLERANCE


def test_the_card_corrects_many_rows_itself_and_the_host_few(simulator, start_pool):
    pool = start_pool(workers="xrt:sim")
    spec = {"kernel": "rbf", "gamma": 3, "c": 100, "tolerance": 1e-4}
    for count, on_host in (400, False), (120, True):
        x, y = embeddings("c_svc", count)
        assert true_gap(pool, train(pool, x, y, **spec), x, y, spec) < spec["tolerance"]
        mapped = Path(f"/proc/{pool.workers()[0]['executor_pid']}/maps").read_text()
        assert ("svmpool-cpu.so" in mapped) == on_host


def test_the_rtl_trains_the_twins_model_in_the_twins_cycles(twin, prefix, start_pool, tmp_path):
    if not (prefix / "lib/svmpool/sim/simulated-rtl.so").exists():
        pytest.skip("xrt:rtl is not installed: ./dev rtl-check builds it")
    pool = start_pool(workers="xrt:rtl")
    x, y = embeddings("c_svc", 240)
    spec = {"type": "c_svc", "c": 10, **RBF}
    job, twins = train(pool, x, y, **spec), train(twin, x, y, **spec)
    assert job["device"]["id"] == "xrt:rtl" and job["device"]["simulated"]
    assert_is_libsvms(pool, job, tmp_path, x, y, spec)
    assert true_gap(pool, job, x, y, spec) < TOLERANCE
    assert pool.export(job["model"]) == twin.export(twins["model"])
    assert job["result"]["simulated"]["counted_cycles"] == cycles(job) == cycles(twins)
