"""Backup, retention, a full disk, metrics and chaos."""

import gzip
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from conftest import PATIENCE_S, ROOT, Pool, blobs, until

PRIVATE_NAMESPACES = ["unshare", "--user", "--map-root-user", "--mount", "--net"]


@pytest.fixture
def namespaces():
    if subprocess.run([*PRIVATE_NAMESPACES, "true"], capture_output=True).returncode:
        pytest.skip("this host lets no user make namespaces")


def backup(prefix, *arguments, status=0):
    ended = subprocess.run([prefix / "bin/svmpool-backup", *arguments], capture_output=True,
                           text=True, timeout=PATIENCE_S)
    assert ended.returncode == status, ended.stderr
    return ended.stderr


def test_a_live_backup_restores_to_a_working_server(prefix, start_pool, tmp_path):
    pool = start_pool()
    dataset = pool.upload(blobs())
    model = pool.train(dataset)["model"]
    waiting = pool.submit(dataset, backend="cuda")
    done = threading.Event()

    def churn():
        while not done.is_set():
            pool.delete(f"/v1/datasets/{pool.upload(blobs(seed=1))['id']}")

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for copy in "abc":
            backup(prefix, "create", pool.data_dir, tmp_path / copy)
    finally:
        done.set()
        thread.join()
    subprocess.run(["sha256sum", "--quiet", "-c", "SHA256SUMS"], cwd=tmp_path / "c", check=True)

    assert "not empty" in backup(prefix, "restore", tmp_path / "c", pool.data_dir, status=1)
    backup(prefix, "restore", tmp_path / "c", tmp_path / "data")
    with closing(Pool(prefix / "bin", tmp_path)) as restored:
        assert restored.export(model) == pool.export(model)
        assert restored.get(f"/v1/jobs/{waiting['id']}")["state"] == "queued"
        assert restored.get("/v1/worker-keys") == pool.get("/v1/worker-keys")
        restored.train(dataset)

    spoilt = next((tmp_path / "a/datasets").iterdir())
    spoilt.write_bytes(spoilt.read_bytes()[:-1] + bytes([spoilt.read_bytes()[-1] ^ 1]))
    (tmp_path / "b/SHA256SUMS").unlink()
    for copy, cause in [("a", "has changed"), ("b", "not a finished backup")]:
        assert cause in backup(prefix, "verify", tmp_path / copy, status=1)
        assert cause in backup(prefix, "restore", tmp_path / copy, tmp_path / "new", status=1)
        assert not (tmp_path / "new").exists()


def test_damaged_items_cost_the_backup_nothing_else(prefix, start_pool, tmp_path):
    pool = start_pool()
    sound, changed, lost = (pool.upload(blobs(seed=seed)) for seed in range(3))
    model, broken = (pool.train(sound)["model"] for _ in range(2))
    exported = pool.export(model)
    pool.stop()
    [file] = (pool.data_dir / "datasets").glob(changed["sha256"] + "*")
    file.chmod(0o600)
    with file.open("r+b") as rows:
        rows.seek(file.stat().st_size // 2)
        rows.write(b"?" * 100)  # more than any padding
    next((pool.data_dir / "datasets").glob(lost["sha256"] + "*")).unlink()
    with closing(sqlite3.connect(pool.data_dir / "svmpool.db")) as database, database:
        database.execute("DELETE FROM chunks WHERE content IN"
                         " (SELECT content FROM models WHERE id = ?)", [broken])

    copy = tmp_path / "copy"
    for command in (["create", pool.data_dir, copy], ["verify", copy],
                    ["restore", copy, tmp_path / "data"]):
        named = re.findall(r"(?m)^  (\w+): ", backup(prefix, *command, status=3))
        assert sorted(named) == sorted([changed["id"], lost["id"], broken])
    with closing(Pool(prefix / "bin", tmp_path)) as restored:
        assert restored.export(model) == exported
        restored.train(sound)
        restored.upload(blobs(seed=1))
        restored.train(changed)
        restored.delete(f"/v1/datasets/{lost['id']}")
        restored.delete(f"/v1/models/{broken}")
        backup(prefix, "create", restored.data_dir, tmp_path / "mended")


def test_retention_spares_what_is_needed_or_not_asked_for(start_pool):
    pool = start_pool()
    unused, needed = pool.upload(blobs()), pool.upload(blobs(seed=1))
    model = pool.train(unused)["model"]
    waiting = pool.submit(needed, backend="cuda")
    pool.stop()
    pool.command += ["--keep-jobs", "1s", "--keep-datasets", "1s"]
    pool.start()

    def ids(collection):
        return [item["id"] for item in pool.get(f"/v1/{collection}")["items"]]

    until(lambda: ids("datasets") == [needed["id"]] and ids("jobs") == [waiting["id"]])
    until(lambda: len(list((pool.data_dir / "datasets").iterdir())) == 1)
    assert ids("models") == [model]


def start_on_a_small_disk(start_pool, megabytes):
    """Returns the pool, and a path to its data directory from outside its namespace."""
    pool = start_pool()
    pool.stop()
    mount = f'mount -t tmpfs -o size={megabytes}m none "$0" && exec "$@"'
    pool.command[:0] = [*PRIVATE_NAMESPACES[:-1], "sh", "-c", mount, pool.data_dir]
    pool.start()
    return pool, ROOT.joinpath(f"/proc/{pool.process.pid}/root{pool.data_dir}")


def test_large_bodies_stop_short_of_filling_the_disk(namespaces, start_pool):
    pool, disk = start_on_a_small_disk(start_pool, 100)
    model = pool.train(pool.upload(blobs()))["model"]
    rows = blobs(rows=1000, features=10).encode() * 20  # 2 MB

    def leave_free(megabytes):
        with (disk / "filler").open("ab") as filler:
            filler.write(bytes(shutil.disk_usage(disk).free - (megabytes << 20)))

    def more_than_fits():
        yield from [rows] * 25
        until(lambda: shutil.disk_usage(disk).free > 19 << 20)  # given back before the body ends

    leave_free(20)
    assert pool.upload(more_than_fits(), 507)["code"] == "disk_full"
    leave_free(9)  # room for these rows, but under the floor
    for path in ("/v1/datasets", "/v1/models", f"/v1/models/{model}/predict"):
        assert pool.post(path, rows, 507)["code"] == "disk_full"
    pool.upload(gzip.compress(rows, 1), 507)
    pool.predict(model, gzip.compress(rows, 1), 507)
    pool.predict(pool.train(pool.upload(blobs(seed=1)))["model"], blobs())


def test_a_full_disk_loses_nothing_and_recovers(namespaces, start_pool):
    pool, disk = start_on_a_small_disk(start_pool, 24)
    dataset, spare = pool.upload(blobs()), pool.upload(blobs(seed=1))
    model = pool.train(dataset)["model"]

    filler = disk / "filler"
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(24 << 20))
    assert pool.upload(blobs(seed=2), 507)["code"] == "disk_full"
    accepted = []
    while (answer := pool.request("POST", "/v1/jobs", json={"dataset": dataset["id"]})).ok:
        accepted.append(answer.json())
    assert answer.status_code == 507
    assert pool.predict(model, blobs())["metrics"]["accuracy"] == 1
    pool.delete(f"/v1/datasets/{spare['id']}")
    pool.upload(blobs(seed=2), 507)  # what the reserve gave up is for deletions only

    filler.unlink()
    for job in accepted:
        pool.wait(job)
    pool.train(pool.upload(blobs(seed=2)))
    assert len(pool.get("/v1/jobs", page_size=1000)["items"]) == len(accepted) + 2


def test_metrics_follow_the_pool(start_pool):
    pool = start_pool()
    dataset = pool.upload(blobs())
    pool.train(dataset)
    pool.submit(dataset, backend="cuda")

    def figures():
        text = pool.request("GET", "/metrics", 200, {"Authorization": None}).text
        return {name: float(value) for name, value in re.findall(r"(?m)^svmpool_(.+) (\S+)$", text)}

    until(lambda: any("device_busy" in name and value for name, value in figures().items()))
    now = figures()
    assert now['jobs{state="queued"}'] == now['jobs_ended_total{state="succeeded"}'] == 1
    assert now['phase_seconds_count{phase="train"}'] == now['workers{state="idle"}'] == 1
    assert now["queue_age_seconds"] > 0 and now['http_responses_total{status="202"}'] == 2

    rules = (ROOT / "deploy/helm/svmpool/alerts.yaml").read_text()
    text = pool.request("GET", "/metrics", 200).text
    assert all(f"# TYPE {name} " in text for name in re.findall(r"svmpool_\w+", rules))


def test_a_little_chaos(namespaces, prefix):
    subprocess.run([sys.executable, ROOT / "tests/system/chaos.py", prefix, "--jobs", "24",
                    "--kills", "6"], check=True, timeout=3 * PATIENCE_S)


def test_an_idle_server_moves_its_log_into_the_database_file(start_pool):
    pool = start_pool(workers="none")
    dataset = pool.upload(blobs())
    until(lambda: dataset["id"].encode() in (pool.data_dir / "svmpool.db").read_bytes())


def test_a_server_refuses_an_unfinished_restore(prefix, start_pool, tmp_path):
    pool = start_pool(workers="none")
    pool.upload(blobs(rows=10))
    pool.upload(blobs(rows=50_000))
    backup(prefix, "create", pool.data_dir, tmp_path / "copy")
    half = tmp_path / "half"
    stopped = subprocess.run(["prlimit", "--core=0", "--fsize=100000",
                              prefix / "bin/svmpool-backup", "restore", tmp_path / "copy", half])
    restored = set(half.rglob("*"))
    assert stopped.returncode and list((half / "datasets").iterdir())

    server = subprocess.run([prefix / "bin/svmpool-server", "--data-dir", half, "--workers", "none",
                             "--listen", "127.0.0.1:0"], capture_output=True, text=True,
                            timeout=PATIENCE_S)
    assert server.returncode == 1 and "has not finished" in server.stderr
    assert set(half.rglob("*")) == restored
