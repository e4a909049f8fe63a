"""Workers that reach the server over TCP, with a key and without its disk."""

import json
import os
import signal
import socket
import sqlite3
import struct
import subprocess
from contextlib import closing, suppress

import pytest
import zmq
from conftest import PATIENCE_S, blobs, until
from test_operations import PRIVATE_NAMESPACES, namespaces  # noqa: F401 (a fixture)
from test_recovery import assert_one_success, submit_frozen

LISTEN = ("--worker-listen", "tcp://127.0.0.1:*")
STATUS = {
    "type": "status", "worker": "impostor", "state": "idle",
    "about": {"host": "h", "pid": 1, "executor_pid": 2},
    "device": {"id": "cpu", "backend": "cpu", "name": "n", "memory_bytes": 2**34, "max_columns": 0,
               "threads": 1, "float64": True, "precomputed": True, "simulated": False,
               "last_resort": False},
}


@pytest.fixture
def remote(start_pool):
    return start_pool(*LISTEN, workers="none")


class Peer:
    """Speaks the protocol by hand."""

    def __init__(self, pool, key):
        self.socket = zmq.Context.instance().socket(zmq.DEALER)
        self.socket.linger = 0
        self.socket.rcvtimeo = PATIENCE_S * 1000
        if key:
            self.socket.curve_serverkey = key["server_key"].encode()
            self.socket.curve_publickey = key["public_key"].encode()
            self.socket.curve_secretkey = key["secret_key"].encode()
        self.events = self.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
        self.socket.connect(pool.worker_endpoint)

    def send(self, header, version=1):
        text = json.dumps(header).encode()
        self.socket.send(struct.pack("<II", version, len(text)) + text)

    def receive(self):
        frame = self.socket.recv()
        return json.loads(frame[8:8 + struct.unpack_from("<I", frame, 4)[0]])


def issue_key(pool, folder):
    key = pool.post("/v1/worker-keys", {"name": "rack 1"}, 201)
    (folder / "key").write_text(json.dumps(key))
    return key


def test_datasets_are_fetched_verified_and_bounded(remote, start_worker, tmp_path):
    start_worker(remote, "--cache-size", "1M")
    cache = tmp_path / "cached-datasets"
    small, test = remote.upload(blobs()), remote.upload(blobs(seed=1))
    assert remote.train(small, test_dataset=test["id"])["result"]["test"]["score"] == 1
    assert len(list(cache.iterdir())) == 2

    large = remote.upload(blobs(rows=100, features=100) * 75)
    job = remote.train(large)
    [kept] = cache.iterdir()
    assert kept.stat().st_size > 5 * 2**20
    assert kept.read_bytes() == (remote.data_dir / "datasets" / kept.name).read_bytes()
    assert not remote.get(f"/v1/workers/{job['worker']}")["local"]

    [original] = (remote.data_dir / "datasets").glob(small["sha256"] + "*")
    spoilt = bytearray(original.read_bytes())
    spoilt[len(spoilt) // 2:] = spoilt[len(spoilt) // 2:][::-1]
    (cache / original.name).write_bytes(spoilt)
    assert remote.train(small)["attempts"] == 2
    assert (cache / original.name).read_bytes() == original.read_bytes()


def test_workers_that_share_a_full_cache_spare_each_others_inputs(remote, start_worker, tmp_path):
    start_worker(remote, "--cache-size", "1")
    job, worker = submit_frozen(remote)
    start_worker(remote, "--cache-size", "1")
    for seed in (1, 2):
        remote.train(remote.upload(blobs(seed=seed)))
    assert len(list((tmp_path / "cached-datasets").iterdir())) == 2
    os.kill(worker["executor_pid"], signal.SIGCONT)
    assert remote.wait(job)["attempts"] == 1


def test_a_worker_comes_back_after_another_protocol_on_the_port(remote, start_worker):
    start_worker(remote)
    remote.workers()
    remote.stop()
    with socket.create_server(("127.0.0.1", int(remote.worker_endpoint.split(":")[2]))) as proxy:
        proxy.settimeout(PATIENCE_S)
        for _ in range(4):  # twice for each of its connections
            with proxy.accept()[0] as connection, suppress(ConnectionResetError):
                connection.sendall(b"HTTP/1.1 503 Service Unavailable\r\n\r\n" * 2)
                while connection.recv(100):
                    pass
    remote.command[-1] = remote.worker_endpoint
    remote.start()
    assert remote.train(remote.upload(blobs()))["attempts"] == 1


@pytest.mark.usefixtures("namespaces")
def test_a_name_with_only_an_ipv6_address(start_pool, prefix, tmp_path):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this host has no IPv6")
    pool = start_pool("--worker-listen", "tcp://[::1]:*", workers="none")
    (tmp_path / "hosts").write_text("::1 localhost\n")
    worker = subprocess.Popen([
        *PRIVATE_NAMESPACES[:-1], "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$@"',
        tmp_path / "hosts", prefix / "bin/svmpool-worker", "--cache-dir", tmp_path,
        "--key-file", pool.data_dir / "worker.key",
        "--server", pool.worker_endpoint.replace("[::1]", "localhost")])
    try:
        pool.train(pool.upload(blobs()))
    finally:
        worker.terminate()
        worker.wait()


def test_a_job_survives_a_restart_of_the_server(remote, start_worker):
    start_worker(remote)
    job, worker = submit_frozen(remote)
    remote.kill()
    os.kill(worker["executor_pid"], signal.SIGCONT)
    remote.command[-1] = remote.worker_endpoint
    remote.start()
    assert_one_success(remote, job, [])


def test_a_stranger_gets_no_task_and_no_data(remote, tmp_path):
    job = remote.submit(remote.upload(blobs()))
    key = issue_key(remote, tmp_path)
    public, secret = (half.decode() for half in zmq.curve_keypair())
    for wrong in (None, {**key, "public_key": public, "secret_key": secret}):
        stranger = Peer(remote, wrong)
        stranger.send(STATUS)
        assert stranger.events.poll(PATIENCE_S * 1000)
        assert not stranger.socket.poll(0)
    assert not remote.get("/v1/workers")["items"]
    assert remote.get(f"/v1/jobs/{job['id']}")["attempts"] == 0

    peer = Peer(remote, key)
    fetch = {"type": "fetch", "lease": "guessed", "role": "train", "offset": 0}
    peer.send(fetch)
    assert peer.receive()["type"] == "release"
    peer.send(STATUS)
    fetch["lease"] = peer.receive()["lease"]
    peer.send(fetch)
    assert peer.receive()["type"] == "data"

    remote.delete(f"/v1/worker-keys/{key['id']}")
    peer.send(fetch)
    peer.send({**STATUS, "worker": "another"})
    assert [peer.receive()["type"] for _ in range(3)] == ["revoked"] * 3
    assert not remote.get("/v1/workers")["items"]
    assert remote.get(f"/v1/jobs/{job['id']}")["state"] == "queued"


def test_a_revoked_worker_exits_and_stays_out(remote, start_worker, tmp_path):
    key = issue_key(remote, tmp_path)
    worker = start_worker(remote, "--key-file", tmp_path / "key")
    assert remote.workers()[0]["public_key"] == key["public_key"]
    remote.delete(f"/v1/worker-keys/{key['id']}")
    for refused in (worker, start_worker(remote, "--key-file", tmp_path / "key")):
        assert refused.wait(PATIENCE_S) == 1
        assert "revoked" in refused.stderr.read()


def test_a_database_error_is_no_revocation(remote, start_worker):
    connected = start_worker(remote)
    remote.workers()
    with closing(sqlite3.connect(remote.data_dir / "svmpool.db", timeout=PATIENCE_S)) as database:
        database.execute("ALTER TABLE worker_keys RENAME TO unreadable")
        arriving = start_worker(remote)
        until(lambda: "cannot check the key" in remote.log.read_text())
        database.execute("ALTER TABLE unreadable RENAME TO worker_keys")
    remote.workers(2)
    assert connected.poll() is None and arriving.poll() is None


def test_a_result_that_can_never_be_stored_fails_the_job(remote, tmp_path):
    job = remote.submit(remote.upload(blobs()))
    peer = Peer(remote, issue_key(remote, tmp_path))
    for attempt in range(4):
        peer.send({**STATUS, "worker": f"worker-{attempt}"})
        lease = peer.receive()["lease"]
        for _ in range(5):
            peer.send({"type": "result", "lease": lease, "offset": 0, "payload_bytes": 10})
        assert peer.receive() == {"type": "release", "lease": lease}
    assert remote.wait(job, "failed")["error"]["code"] == "result_not_stored"


def test_another_protocol_version_is_refused(remote, tmp_path):
    peer = Peer(remote, issue_key(remote, tmp_path))
    peer.send(STATUS, version=2)
    assert peer.receive()["type"] == "stop"
    assert "protocol version 2, not 1" in remote.log.read_text()
    assert not remote.get("/v1/workers")["items"]


def test_sigterm_hands_the_job_back(remote, start_worker):
    leaving = start_worker(remote)
    job, _ = submit_frozen(remote)
    leaving.terminate()
    assert leaving.wait(PATIENCE_S) == 0
    start_worker(remote)
    assert_one_success(remote, job, ["worker_stopped"])


def test_a_drain_lets_the_job_finish_or_hands_it_back_at_the_deadline(start_pool):
    pool = start_pool()
    job, worker = submit_frozen(pool)
    path = f"/v1/workers/{worker['id']}"
    pool.request("POST", path + "/drain", 204)
    until(lambda: pool.get(path)["state"] == "draining")
    os.kill(worker["executor_pid"], signal.SIGCONT)
    assert_one_success(pool, job, [])
    until(lambda: pool.get(path)["state"] == "drained")
    pool.delete(f"/v1/models/{pool.wait(job)['model']}")

    pool.request("POST", path + "/resume", 204)
    job, _ = submit_frozen(pool)
    pool.request("POST", path + "/drain?deadline=0.1", 204)
    until(lambda: pool.get(path)["state"] == "drained")
    assert pool.get(f"/v1/jobs/{job['id']}")["waiting"]["code"] == "workers_resting"
    pool.request("POST", path + "/resume", 204)
    assert_one_success(pool, job, ["worker_drained"])


def test_a_search_spreads_over_workers_and_keeps_its_trials_over_a_restart(start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu")
    dataset = pool.upload(blobs(rows=200, spread=2))
    search = {"search": {"c": [1, 8], "gamma": [0.1, 1]}, "folds": 3}
    undisturbed = pool.train(dataset, **search)

    until(lambda: [worker["state"] for worker in pool.workers(2)] == ["idle", "idle"])
    os.kill(pool.workers(2)[0]["executor_pid"], signal.SIGSTOP)
    job = pool.submit(dataset, **search)
    path = f"/v1/jobs/{job['id']}"
    until(lambda: pool.get(path)["progress"] == {"stage": "searching", "finished": 5, "total": 6})
    pool.kill()
    pool.start()
    assert pool.export(pool.wait(job)["model"]) == pool.export(undisturbed["model"])
    started = [event.get("part", 0) for event in pool.events(job) if event["type"] == "started"]
    assert len(started) == 6 + 1 + 1 and started[-1] == 0
    assert len(pool.get(path + "/trials")["items"]) == 4
    assert len(pool.request("GET", path + "/trials?format=csv", 200).text.splitlines()) == 5


def test_a_prediction_job_brings_the_model_and_leaves_a_file(remote, start_worker):
    wide = blobs(rows=150, features=2000, spread=40)
    dataset = remote.upload(wide)
    worker = start_worker(remote)
    model = remote.train(dataset, name="wide")["model"]
    assert remote.get("/v1/models/wide")["bytes"] > 2**20
    worker.terminate()
    worker.wait()

    job = remote.submit(dataset, type="predict", model="wide")
    assert remote.delete(f"/v1/models/{model}", 409).json()["code"] == "model_in_use"
    remote.get(f"/v1/jobs/{job['id']}/output", 404)
    start_worker(remote)
    job = remote.wait(job)
    output = remote.request("GET", f"/v1/jobs/{job['id']}/output", 200)
    assert (job["model"], job["output_bytes"]) == (None, len(output.content))
    labels = [int(line.split(",")[-1]) for line in output.text.splitlines()[1:]]
    assert labels == remote.predict(model, wide)["predictions"]
