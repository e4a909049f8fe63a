"""Large models and outputs, damage, and disks that are too small."""

import gzip
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing, suppress
from datetime import datetime

import pytest
from conftest import ROOT, Pool, blobs, until
from test_access import sign_in
from test_operations import PRIVATE_NAMESPACES, backup, namespaces  # noqa: F401

MB = 1 << 20


def submit_prediction(client, megabytes, status=202):
    """26 classes have 325 decision values, which take about 6.5 KB for each row."""
    model = client.train(client.upload(blobs(rows=78, features=1, classes=26)))["model"]
    rows = client.upload("1:1\n" * int(160 * megabytes))
    return client.submit(rows, status, type="predict", model=model, decision_values=True)


def output_of(pool, job, status=200):
    return pool.request("GET", f"/v1/jobs/{job['id']}/output", status)


def large_model(megabytes):
    """In LIBSVM's format: 100 classes, so about 800 bytes are stored for each vector."""
    each = 13 * megabytes
    return (f"svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class 100\ntotal_sv {100 * each}\n"
            f"rho{' 0' * 4950}\nlabel {' '.join(map(str, range(100)))}\nnr_sv{f' {each}' * 100}\n"
            "SV\n" + f"{'1 ' * 99}1:1\n" * (100 * each))


def files(data_dir):
    return sorted((data_dir / "contents").iterdir(), key=lambda file: file.stat().st_size)


def flip_a_bit(file, offset):
    content = bytearray(file.read_bytes())
    content[offset] ^= 1
    file.chmod(0o600)
    file.write_bytes(content)


def test_large_things_are_files_in_backups_until_deleted(prefix, start_pool, tmp_path):
    pool = start_pool()
    job = pool.wait(submit_prediction(pool, 5))
    model = pool.post("/v1/models", large_model(8), 201)
    output = output_of(pool, job).content
    assert [file.stat().st_size for file in files(pool.data_dir)] == [len(output), model["bytes"]]
    assert files(pool.data_dir)[0].read_bytes() == output

    backup(prefix, "create", pool.data_dir, tmp_path / "copy")
    backup(prefix, "restore", tmp_path / "copy", tmp_path / "data")
    with closing(Pool(prefix / "bin", tmp_path)) as restored:
        assert output_of(restored, job).content == output
        restored.train(restored.upload("1:1\n"), type="predict", model=model["id"])
        restored.delete(f"/v1/jobs/{job['id']}")
        restored.delete(f"/v1/models/{model['id']}")
        assert not files(restored.data_dir)


def test_damage_is_refused_and_listed_by_a_backup(prefix, start_pool, tmp_path):
    pool = start_pool()
    small, large = (pool.wait(submit_prediction(pool, megabytes)) for megabytes in (0.01, 5))
    model = pool.post("/v1/models", large_model(8), 201)
    start = output_of(pool, small).content[:60]
    pool.stop()
    database = pool.data_dir / "svmpool.db"
    flip_a_bit(database, database.read_bytes().index(start))
    for file in files(pool.data_dir):
        flip_a_bit(file, 100)

    pool.start()
    for job in (small, large):
        assert output_of(pool, job, 500).json()["code"] == "output_corrupt"
    assert pool.predict(model, "1:1\n", 500)["code"] == "model_corrupt"
    for command in (["create", pool.data_dir, tmp_path], ["verify", tmp_path]):
        named = re.findall(r"(?m)^  (\w+): ", backup(prefix, *command, status=3))
        assert sorted(named) == sorted(item["id"] for item in (small, large, model))


def test_a_large_output_of_version_1_stays_readable_and_can_be_deleted(prefix, tmp_path):
    output = b"".join(b"%d\n" % row for row in range(900_000))
    (tmp_path / "data/datasets").mkdir(parents=True)
    with closing(sqlite3.connect(tmp_path / "data/svmpool.db")) as db, db:
        db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA user_version = 1;"
                         + (ROOT / "schema/migrations/001-create.sql").read_text())
        db.execute("INSERT INTO jobs (id, owner, dataset, type, state, output, output_bytes,"
                   " part_count, created_at, spec, warnings) VALUES ('old', 'admin', '', 'predict',"
                   " 'succeeded', 'lease', ?, 0, 0, '{}', '[]')", [len(output)])
        db.executemany("INSERT INTO chunks VALUES ('lease', ?, ?)",
                       [(at, output[at:at + MB]) for at in reversed(range(0, len(output), MB))])
    backup(prefix, "create", tmp_path / "data", tmp_path / "copy")
    with closing(Pool(prefix / "bin", tmp_path, workers="none")) as pool:
        assert output_of(pool, {"id": "old"}).content == output
        pool.delete("/v1/jobs/old")
        until(lambda: (pool.data_dir / "svmpool.db").stat().st_size < 2 * MB)


def test_a_result_stops_at_the_quota(start_pool):
    pool = start_pool("--storage-quota", "2M")
    ada = sign_in(pool, "ada")
    assert submit_prediction(ada, 50, 413)["code"] == "storage_quota"
    job = ada.wait(submit_prediction(ada, 5), "failed")
    assert (job["error"]["code"], job["attempts"]) == ("storage_quota", 1)
    ada.wait(submit_prediction(ada, 1))
    pool.wait(submit_prediction(pool, 3))  # an admin has none


def test_a_compressed_upload_stops_at_the_quota_as_it_is_parsed(start_pool):
    pool = start_pool("--storage-quota", "3M", workers="none")
    text = b"1 1:1\n" * 400_000 + b"a fault that is never reached\n"  # it fits, but not once parsed
    assert sign_in(pool, "ada").upload(gzip.compress(text), 413)["code"] == "storage_quota"


def test_a_page_token_counts_nobodys_items(start_pool):
    pool = start_pool(workers="none")
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    for client in (ada, bo, bo, ada):
        client.submit(client.upload(blobs()))
    for collection in ("datasets", "jobs"):
        page = ada.get(f"/v1/{collection}", page_size=1)
        created = datetime.fromisoformat(page["items"][0]["created_at"].replace("Z", "+00:00"))
        assert int(page["next_page_token"]) == round(created.timestamp() * 1e6)


@pytest.fixture
def small_disk(namespaces, start_pool):  # noqa: F811
    """A pool on a disk of 32 MiB that outlasts the server, and that disk's path from outside."""
    pool = start_pool()
    pool.stop()
    mount = 'mount -t tmpfs -o size=32m none "$0" && echo && exec cat'
    with subprocess.Popen([*PRIVATE_NAMESPACES[:-1], "sh", "-c", mount, pool.data_dir],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        pool.command[:0] = ["nsenter", f"--target={holder.pid}", "--user", "--mount",
                            "--preserve-credentials"]
        pool.start()
        yield pool, ROOT.joinpath(f"/proc/{holder.pid}/root{pool.data_dir}")


def fill(disk):
    with suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(MB))
    assert shutil.disk_usage(disk).free == 0


def test_a_result_that_the_disk_cannot_hold_fails_only_its_job(small_disk):
    pool, disk = small_disk
    assert submit_prediction(pool, 500, 507)["code"] == "disk_full"
    job = submit_prediction(pool, 15)  # the worker shares the disk, and has room for one copy
    other = pool.submit(pool.upload(blobs()))
    job = pool.wait(job, "failed")
    assert (job["error"]["code"], job["attempts"]) == ("disk_full", 1)
    assert "server's disk" in job["error"]["detail"]
    pool.wait(other)
    until(lambda: shutil.disk_usage(disk).free > 20 * MB)
    assert pool.post("/v1/models", large_model(22), 507)["code"] == "disk_full"


def test_a_server_starts_and_deletes_on_a_full_disk(small_disk):
    pool, disk = small_disk
    datasets = [pool.upload(blobs(seed=seed)) for seed in range(2)]
    waiting = pool.submit(datasets[1], backend="cuda")
    models = [pool.post("/v1/models", large_model(megabytes), 201) for megabytes in (3, 5)]

    def restart_on_a_full_disk(end):
        fill(disk)
        end()
        fill(disk)
        pool.start()
        fill(disk)

    restart_on_a_full_disk(pool.kill)
    pool.upload(blobs(), 507)
    pool.post(f"/v1/jobs/{waiting['id']}/cancel")
    restart_on_a_full_disk(pool.stop)
    pool.delete(f"/v1/datasets/{datasets[1]['id']}")
    restart_on_a_full_disk(pool.stop)

    def unused():
        return shutil.disk_usage(disk).free + (disk / "reserve").stat().st_size

    for model in models:
        before = unused()
        pool.delete(f"/v1/models/{model['id']}")
        until(lambda: unused() > before + model["bytes"] / 3)
    (disk / "reserve").unlink()
    restart_on_a_full_disk(pool.stop)
    assert pool.get("/v1/datasets")["items"] == datasets[:1]
    (disk / "filler").unlink()
    pool.train(datasets[0])


def test_a_damaged_model_fails_a_job_at_its_first_attempt(start_pool):
    pool = start_pool()
    model = pool.post("/v1/models", large_model(8), 201)
    pool.predict(model, "1:1\n")  # the server keeps it open, so the job is accepted
    [file] = files(pool.data_dir)
    flip_a_bit(file, 100)
    job = pool.wait(pool.submit(pool.upload("1:1\n"), type="predict", model=model["id"]), "failed")
    assert (job["error"]["code"], job["attempts"]) == ("model_corrupt", 1)
