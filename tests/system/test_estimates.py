"""Workers measure their rates, and the server predicts times from them."""

import subprocess

import pytest

from conftest import blobs, until


def dry_run(pool, dataset, **spec):
    return pool.post("/v1/jobs", {"dataset": dataset["id"], **spec}, dry_run="true")


def test_a_worker_states_its_rates_and_abilities_and_corrects_the_rates(start_pool):
    pool = start_pool()
    [worker] = pool.workers()
    assert {"host", "analytics", "rbf", "precomputed"} <= set(worker["device"]["abilities"])
    assert len(worker["rates"]) == 9 and all(rate > 0 for rate in worker["rates"].values())
    pool.train(pool.upload(blobs(500, spread=2)))
    assert pool.workers()[0]["rates"]["value_s"] != worker["rates"]["value_s"]


def test_estimates_grow_with_the_work(start_pool):
    pool = start_pool()
    pool.workers()
    small, large = pool.upload(blobs(100)), pool.upload(blobs(20000))
    seconds = [dry_run(pool, dataset, **spec)["estimates"]["cpu"] for dataset, spec in [
        (small, {}), (large, {}), (large, {"folds": 10}), (large, {"folds": 10, "c": 100})]]
    assert 0 < seconds[0] < seconds[1] < seconds[2] < seconds[3]
    assert dry_run(pool, large, type="kmeans", clusters=3)["estimates"]["cpu"] > 0
    assert dry_run(pool, large, backend="cuda")["estimates"] == {}


def test_a_job_is_expected_to_take_as_long_as_it_did(start_pool):
    pool = start_pool()
    dataset = pool.upload(blobs(30000, spread=0.1))  # far easier than its size suggests
    timing = pool.train(dataset)["timing"]
    assert dry_run(pool, dataset)["estimates"]["cpu"] == pytest.approx(
        timing["load_s"] + timing["train_s"], abs=0.005)


def test_a_simulated_card_has_an_estimate_that_says_so(simulator, start_pool):
    pool = start_pool(workers="cpu,xrt:sim")
    pool.workers(2)
    dataset = pool.upload(blobs(2000))
    answer = dry_run(pool, dataset)
    assert set(answer["estimates"]) == {"cpu", "xrt"} and answer["simulated"] == ["xrt"]
    assert set(dry_run(pool, dataset, type="profile")["estimates"]) == {"cpu"}


def test_only_a_running_job_has_time_left(start_pool):
    pool = start_pool()
    noise = pool.upload(blobs(20000, spread=50))
    for spec in [{}, {"search": {"gamma": [0.1, 1]}, "folds": 3}]:
        path = f"/v1/jobs/{pool.submit(noise, c=1e6, **spec)['id']}"
        assert until(lambda: pool.get(path)["remaining_s"]) > 0
        assert pool.get("/v1/jobs", state="running")["items"][0]["remaining_s"] > 0
        queued = pool.submit(noise)
        assert queued["remaining_s"] is None
        pool.post(f"/v1/jobs/{queued['id']}/cancel")
        assert pool.post(f"{path}/cancel")["remaining_s"] is None


def test_the_command_gives_the_estimates_of_a_dry_run(prefix, pool):
    pool.workers()
    command = subprocess.run([prefix / "bin/svmpool", "train", "-", "--dry-run"], input=blobs(),
                             env=pool.client_env, text=True, capture_output=True, check=True)
    assert "likely time: " in command.stderr and " on cpu" in command.stderr
