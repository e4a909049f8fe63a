"""Tokens, roles, owners and quotas, and clients that hold connections."""

import copy
import gzip
import json
import re
import socket
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from conftest import OPENAPI, blobs, until

OPERATIONS = [(method.upper(), path) for path, item in OPENAPI["paths"].items()
              for method in item if method != "parameters" and path.startswith("/v1")]


def sign_in(pool, owner, role="user"):
    """The same pool, as seen with a new token."""
    client = copy.copy(pool)
    client.issued = pool.post("/v1/tokens", {"owner": owner, "role": role}, 201)
    client.token = client.issued["token"]
    return client


@pytest.fixture(scope="module")
def ada(pool):
    client = sign_in(pool, "ada")
    dataset = client.upload(blobs(seed=7), name="secret")
    job = client.train(dataset, name="secret")
    client.items = {"datasets": dataset["id"], "jobs": job["id"], "models": job["model"]}
    alias = client.request("PUT", "/v1/aliases/hers", 200, json={"model": job["model"]}).json()
    client.items["aliases"] = alias["id"]
    client.sha256 = dataset["sha256"]
    return client


@pytest.fixture(scope="module")
def bo(pool):
    return sign_in(pool, "bo")


@pytest.fixture(scope="module")
def adas_reader(pool):
    return sign_in(pool, "ada", "read_only")


@pytest.mark.parametrize("method, template", OPERATIONS)
def test_every_operation_heeds_role_and_owner(ada, bo, adas_reader, method, template):
    collection = template.split("/")[2]
    path = template.replace("{id}", ada.items.get(collection, "any"))
    for_admins = collection in ("tokens", "worker-keys") or (
        collection == "workers" and method != "GET")
    reads = method == "GET" or template.endswith("/predict")

    ada.request(method, path, 401, headers={"Authorization": None})
    refused = adas_reader.request(method, path).status_code == 403
    assert refused == (for_admins or not reads)

    answer = bo.request(method, path)
    if for_admins:
        assert answer.status_code == 403
    elif method == "PUT":  # which takes only a name of the caller's own
        assert answer.status_code == 422
    elif "{id}" in template:
        absent = bo.request(method, template.replace("{id}", "any"), 404)
        assert answer.text.replace(ada.items.get(collection, "any"), "any") == absent.text
    else:
        assert not any(item in answer.text for item in ada.items.values())


def test_anothers_items_cannot_be_reached_from_a_body_a_hash_or_a_name(pool, ada, bo):
    own = bo.upload(blobs(seed=8))
    model = bo.train(own)["model"]
    for hers in (ada.items["datasets"], "secret"):
        bo.submit(hers, 404)
        bo.submit(own, 404, test_dataset=hers)
        bo.post("/v1/jobs", {"dataset": hers}, 404, dry_run="true")
        bo.predict(model, {"dataset": hers}, 404)
    bo.get("/v1/models/secret", 404)
    bo.submit(own, 404, type="predict", model=ada.items["models"])
    for query in ({"sha256": ada.sha256}, {"owner": "ada"}, {"name": "secret"}):
        assert not bo.get("/v1/datasets", **query)["items"]
        assert [d["id"] for d in pool.get("/v1/datasets", **query)["items"]] == [
            ada.items["datasets"]]

    same = bo.upload(blobs(seed=7))
    bo.delete(f"/v1/datasets/{same['id']}")
    key = {"Idempotency-Key": "shared"}
    ada.wait(ada.post("/v1/jobs", {"dataset": "secret"}, 202, key))
    assert bo.post("/v1/jobs", {"dataset": own["id"]}, 202, key)["owner"] == "bo"


def test_a_name_stands_for_the_newest_and_deletes_only_if_unique(bo):
    old, new = (bo.upload(blobs(seed=seed), name="my rows é") for seed in (1, 2))
    job = bo.train("my rows é", name="mine")
    assert job["spec"]["dataset"] == new["id"]
    assert [found["id"] for found in bo.get("/v1/jobs", dataset=new["id"])["items"]] == [job["id"]]
    assert bo.predict("mine", {"dataset": "my rows é"})["metrics"]["accuracy"] == 1
    assert bo.delete("/v1/datasets/my rows é", 409).json()["code"] == "ambiguous_name"
    bo.delete(f"/v1/datasets/{old['id']}")
    bo.delete("/v1/datasets/my rows é")


def test_a_token_is_stored_hashed_logged_never_and_revoked_at_once(pool):
    cy = sign_in(pool, "cy", "admin")
    assert cy.get("/v1/me") == {"owner": "cy", "role": "admin"}
    assert "token" not in cy.get(f"/v1/tokens/{cy.issued['id']}")
    refusal = cy.request("GET", f"/v1/jobs?token={cy.token}", 400)
    for file in (pool.log, *pool.data_dir.glob("svmpool.db*")):
        assert cy.token.encode() not in file.read_bytes()

    entries = [json.loads(line) for line in pool.log.read_text().splitlines() if line[:1] == "{"]
    [entry] = [e for e in entries if e.get("request_id") == refusal.headers["X-Request-Id"]]
    assert (entry["owner"], entry["status"], entry["message"]) == ("cy", 400, "GET /v1/jobs")

    pool.delete(f"/v1/tokens/{cy.issued['id']}")
    cy.get("/v1/me", 401)
    for bad in ({}, {"owner": "a b"}, {"owner": "a", "role": "root"}, {"owner": "a", "x": 1}):
        pool.post("/v1/tokens", bad, 422)


def test_quotas_hold_for_each_user(start_pool):
    pool = start_pool("--job-quota", "2", workers="none", env={"SVMPOOL_STORAGE_QUOTA": "200K"})
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    rows = blobs(rows=1500, features=10)
    first = ada.upload(rows)
    assert ada.upload(rows + "1 1:1\n", 413)["code"] == "storage_quota"
    assert len(list((pool.data_dir / "datasets").iterdir())) == 1
    ada.delete(f"/v1/datasets/{first['id']}")

    dataset = ada.upload(rows)
    jobs = [ada.submit(dataset) for _ in range(2)]
    assert ada.submit(dataset, 429)["code"] == "job_quota"
    bo.submit(bo.upload(rows))
    ada.post(f"/v1/jobs/{jobs[0]['id']}/cancel")
    ada.submit(dataset)


def test_uploads_in_progress_stop_at_the_quota(start_pool):
    pool = start_pool("--storage-quota", "200K", workers="none")
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    assert ada.upload("1 1:1\n" * 20_000, 413)["code"] == "storage_quota"  # only once parsed
    too_much = b"1 1:1\n" * 100_000 + b"a fault that is never reached\n"
    for body in (too_much, iter([too_much]), gzip.compress(too_much)):
        assert ada.upload(body, 413)["code"] == "storage_quota"
    assert ada.post("/v1/models", iter([too_much]), 413)["code"] == "storage_quota"

    rows = blobs(rows=1000, features=10)
    address = urlsplit(pool.url)
    with socket.create_connection((address.hostname, address.port)) as unfinished:
        unfinished.sendall("POST /v1/datasets HTTP/1.1\r\nHost: pool\r\n"
                           f"Authorization: Bearer {ada.token}\r\n"
                           "Content-Length: 150000\r\nExpect: 100-continue\r\n\r\n".encode())
        assert unfinished.recv(100).startswith(b"HTTP/1.1 100")
        assert ada.upload(rows, 413)["code"] == "storage_quota"
        bo.upload(rows)
    until(lambda: ada.request("POST", "/v1/datasets", data=rows).ok)


@pytest.mark.parametrize("start", [
    "", "GET /v1/jobs HTTP/1.1\r\nX-Slow: ",
    "POST /v1/datasets HTTP/1.1\r\nHost: pool\r\nAuthorization: Bearer {}\r\n"
    "Content-Length: 999\r\n\r\n1 1:",
])
def test_stalled_clients_cannot_take_every_connection(start_pool, start):
    pool = start_pool("--max-connections", "16", workers="none")
    address = urlsplit(pool.url)
    with ExitStack() as stalled:
        for _ in range(12):
            for _ in range(10):
                connection = socket.create_connection((address.hostname, address.port))
                stalled.enter_context(connection).sendall(start.format(pool.token).encode())
            pool.session.close()
            pool.get("/v1/jobs")


def test_tls(start_pool, tmp_path):
    certificate, key = tmp_path / "tls.crt", tmp_path / "tls.key"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=pool",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)
    pool = start_pool("--tls-cert", certificate, "--tls-key", key)
    assert re.match("https://", pool.url)
    pool.session.verify = str(certificate)
    pool.train(pool.upload(blobs()))
