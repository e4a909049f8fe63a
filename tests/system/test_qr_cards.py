"""The solver qr on simulated cards: one, and one for each MPI process."""

import pytest
from cards import stand_in_host
from conftest import Pool, blobs, until
from pytest import approx

ROWS = blobs(2000, features=3, spread=1.5)
RANK = 24
UNITS = 4


def train(pool, dataset, state="succeeded", backend="xrt", c=0.01, tolerance=1e-8, **qr):
    return pool.train(dataset, state, solver="qr", backend=backend, c=c, tolerance=tolerance,
                      qr={"rank": RANK, "method": "dual_ascent", **qr})


def objective(job):
    return job["result"]["objective"]


def cycles(job):
    return job["result"]["simulated"]["modelled_cycles"]


@pytest.fixture(scope="module")
def both(simulator, prefix, tmp_path_factory):
    pool = Pool(prefix / "bin", tmp_path_factory.mktemp("qr"), workers="cpu,xrt:sim")
    pool.workers(2)
    yield pool
    pool.close()


@pytest.fixture(scope="module")
def mpi(prefix):
    if not (prefix / "bin/svmpool-qr").exists():
        pytest.skip("svmpool was built without MPI")


@pytest.fixture
def two_cards(simulator, mpi, prefix, start_pool, tmp_path):
    """Starts a pool on a host whose two cards each admit one process at a time."""
    xclbin, env = stand_in_host(prefix, tmp_path, 2)
    return lambda workers, **more: start_pool("--xclbin", xclbin, workers=workers,
                                              env={**env, **more})


def test_every_iteration_passes_over_q_on_the_card(both):
    dataset = both.upload(ROWS)
    cpu, card = (train(both, dataset, backend=backend, c=1) for backend in ("cpu", "xrt"))
    newton = train(both, dataset, c=1, method="newton")
    assert [objective(card), objective(newton)] == approx([objective(cpu)] * 2, rel=1e-7)
    assert card["result"]["iterations"] == cpu["result"]["iterations"]

    longer = train(both, dataset, c=1, tolerance=1e-14)
    sweeps = longer["result"]["iterations"] - card["result"]["iterations"]
    words_of_q = 2000 * 4
    assert 1 < (cycles(longer) - cycles(card)) / sweeps / (words_of_q / UNITS) < 1.7


@pytest.mark.parametrize("left_out", [b"svm_ascent", b"svm_householder"])
def test_the_host_takes_a_step_that_the_xclbin_lacks(both, prefix, start_pool, tmp_path, left_out):
    whole = (prefix / "lib/svmpool/sim/simulated-card.xclbin").read_bytes()
    (tmp_path / "less.xclbin").write_bytes(whole.replace(left_out, left_out.upper()))
    less = start_pool("--xclbin", tmp_path / "less.xclbin", workers="xrt:sim")
    lacking, full = (train(pool, pool.upload(ROWS)) for pool in (less, both))
    assert objective(lacking) == approx(objective(full), rel=1e-7)
    assert cycles(lacking) < cycles(full)


def test_two_simulated_cards_share_the_work(both, mpi):
    dataset = both.upload(blobs(8000, features=3, spread=1.5))
    one, two = (train(both, dataset, processes=count) for count in (1, 2))
    assert objective(two) == approx(objective(one), rel=1e-7)
    assert 0.45 < cycles(two) / cycles(one) < 0.7


def test_a_worker_lends_its_card_and_has_it_back_even_after_a_cancel(two_cards):
    pool = two_cards("xrt:1", SVMPOOL_MPI_DEVICES="xrt:1,xrt:0")
    dataset = pool.upload(ROWS)
    two = train(pool, dataset, processes=2)
    endless = pool.submit(pool.upload(blobs(4000, spread=0.2)), solver="qr", backend="xrt", c=1e9,
                          tolerance=1e-14, qr={"rank": 8, "method": "dual_ascent", "processes": 2})
    until(lambda: (pool.get(f"/v1/jobs/{endless['id']}")["progress"] or {}).get("iterations"))
    pool.request("POST", f"/v1/jobs/{endless['id']}/cancel")
    pool.wait(endless, "cancelled")
    one = train(pool, dataset)
    assert objective(two) == approx(objective(one), rel=1e-7)
    assert one["attempts"] == two["attempts"] == 1


@pytest.mark.parametrize("workers, cards, processes, code, words", [
    ("xrt:0", "", 2, "too_many_processes", "this worker has only xrt:0"),
    ("xrt:0", "xrt:0,xrt:1", 3, "too_many_processes", "has 3 processes"),
    ("xrt:0,xrt:1", "xrt:0,xrt:1", 2, "mpi_unavailable", "Device or resource busy"),
])
def test_too_few_free_cards_fail_the_job_and_not_the_worker(two_cards, workers, cards, processes,
                                                            code, words):
    pool = two_cards(workers, SVMPOOL_MPI_DEVICES=cards)
    pool.workers(len(workers.split(",")))
    dataset = pool.upload(ROWS)
    error = train(pool, dataset, "failed", processes=processes)["error"]
    assert error["code"] == code and words in error["detail"]
    assert train(pool, dataset, method="newton")["attempts"] == 1
