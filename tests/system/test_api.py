"""The HTTP API, on a healthy server."""

import bz2
import gzip
import hashlib
import json
import lzma
import re
import socket
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import requests
from conftest import OPENAPI, ROOT, blobs, until

OPERATIONS = [(method.upper(), path) for path, item in OPENAPI["paths"].items()
              for method in item if method != "parameters"]


@pytest.fixture(scope="module")
def dataset(pool):
    return pool.upload(blobs())


@pytest.fixture(scope="module")
def model(pool, dataset):
    return pool.train(dataset)["model"]


def connect(pool, head):
    """Sends the start of a request, with the token, and returns the socket."""
    address = urlsplit(pool.url)
    connection = socket.create_connection((address.hostname, address.port))
    headers = f"Host: pool\r\nAuthorization: Bearer {pool.token}"
    connection.sendall(f"{head}\r\n{headers}\r\n\r\n".encode())
    return connection


@pytest.mark.parametrize("method, path", [op for op in OPERATIONS if op[1].startswith("/v1")])
def test_every_operation_exists_and_needs_the_token(pool, method, path):
    path = path.replace("{id}", "absent")
    for header in (None, "Bearer", "Bearer wrong", f"Basic {pool.token}", f"Bearer {pool.token}x"):
        refusal = pool.request(method, path, 401, headers={"Authorization": header})
        assert refusal.headers["WWW-Authenticate"] == "Bearer"
    answer = pool.request(method, path, json={"model": "absent"} if method == "PUT" else None)
    if "absent" in path:
        assert answer.status_code == 404 and answer.json()["code"].endswith("_not_found")
    else:
        assert answer.status_code in ([200] if method == "GET" else [201, 400])


def test_probes_description_and_page_need_no_token(pool):
    anonymous = {"Authorization": None}
    for probe in ("/healthz", "/readyz"):
        pool.request("GET", probe, 200, anonymous)
    served = pool.request("GET", "/openapi.yaml", 200, anonymous)
    assert served.content == (ROOT / "schema/openapi.yaml").read_bytes()

    page = pool.session.get(pool.url)
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assets = re.findall(r'"(assets/[^"]+)"', page.text)
    assert assets and all(pool.session.get(f"{pool.url}/{asset}").ok for asset in assets)
    assert pool.get("/assets/absent.js", 404)["code"] == "not_found"


def test_wrong_paths_methods_and_parameters_are_named(pool):
    assert pool.get("/v1/job", 404)["code"] == "not_found"
    assert pool.request("PUT", "/v1/jobs", 405).headers["Allow"] == "POST, GET"
    for query, named in [("limit=1", "limit"), ("page_size=0", "page_size"), ("state=x", "state"),
                         ("page_token=x", "page_token"), ("state=queued&state=failed", "state"),
                         ("state=queued%00", "state")]:
        assert named in pool.get(f"/v1/jobs?{query}", 400)["detail"]
    assert "wait" in pool.post("/v1/jobs?wait=-1", {}, 400)["detail"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress, bz2.compress])
def test_an_upload_is_found_by_its_hash(pool, pack):
    body = pack(blobs(rows=30, seed=1).encode())
    name = "<b>'é\" ; DROP TABLE datasets"
    created = pool.request("POST", "/v1/datasets", 201, data=body, params={"name": name})
    stored = created.json()
    assert (stored["rows"], stored["features"], stored["name"]) == (30, 2, name)
    assert pool.get(created.headers["Location"]) == stored
    assert pool.get("/v1/datasets", sha256=hashlib.sha256(body).hexdigest())["items"] == [stored]


def test_equal_uploads_share_a_file_until_the_last_is_deleted(pool):
    first, second = (pool.upload(blobs(seed=2)) for _ in range(2))
    [file] = (pool.data_dir / "datasets").glob(first["sha256"] + "*")
    pool.delete(f"/v1/datasets/{first['id']}")
    pool.train(second)
    pool.delete(f"/v1/datasets/{second['id']}")
    assert not file.exists()
    mapped = ROOT.joinpath(f"/proc/{pool.workers()[0]['executor_pid']}/maps")
    until(lambda: file.name not in mapped.read_text())


def test_a_broken_or_cut_off_upload_leaves_nothing(start_pool):
    pool = start_pool(workers="none")
    descriptors = ROOT.joinpath(f"/proc/{pool.process.pid}/fd")

    def open_uploads():
        return [link for link in descriptors.iterdir() if "/datasets/" in str(link.resolve())]

    rows = blobs(rows=2000) * 100
    refusal = pool.upload(rows + "1 1:oops\n" + rows, 400)
    assert refusal["line"] == 200001 and "oops" in refusal["detail"]
    until(lambda: not open_uploads())

    with connect(pool, "POST /v1/datasets HTTP/1.1\r\nContent-Length: 99999999") as connection:
        connection.sendall(rows.encode())
        until(open_uploads)
    until(lambda: not open_uploads())
    assert not pool.get("/v1/datasets")["items"]
    assert not list((pool.data_dir / "datasets").iterdir())


def test_limits_are_named(start_pool):
    pool = start_pool("--max-dataset-size", "10K", "--max-import-size", "1K", workers="none")
    large = blobs(rows=1000).encode()
    assert "--max-dataset-size" in pool.upload(large, 413)["detail"]
    assert "--max-dataset-size" in pool.upload(iter([large]), 413)["detail"]
    pool.upload(gzip.compress(b"1 1:1\n" * 10000), 413)
    assert "--max-import-size" in pool.post("/v1/models", large, 413)["detail"]
    assert pool.post("/v1/jobs", " " * (2**20 + 1), 413)["code"] == "too_large"
    assert pool.post("/v1/jobs", "[" * 33 + "]" * 33, 413)["code"] == "too_deep"
    with connect(pool, "POST /v1/datasets HTTP/1.1\r\nContent-Length: 99999999999") as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_unclear_bodies_are_refused(pool):
    form = pool.request("POST", "/v1/models", 415, files={"file": blobs()})
    assert "--data-binary" in form.json()["advice"]
    head = "POST /v1/datasets HTTP/1.1\r\nContent-Length: 5\r\nTransfer-Encoding: chunked"
    with connect(pool, head) as connection:
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_a_path_or_parameter_is_not_cut_at_a_nul(pool, dataset):
    for path in ("/healthz%00x", f"/v1/datasets/{dataset['id']}%00x"):
        assert pool.get(path, 404)["code"] == "not_found"
    pool.request("DELETE", f"/v1/datasets/{dataset['id']}%00", 404)
    assert pool.get("/v1/jobs?state%00x=failed", 400)["code"] == "unknown_parameter"


ROWS = b"1 1:1\r\n2 1:2 # --B\r\n\r\n"
FILE = b'Content-Disposition: form-data; name="file"'


@pytest.mark.parametrize("parameters, before, headers, after", [
    ('boundary="B"', b"", b"Content-Type: text/plain\r\nContent-Disposition: form-data; name=file; "
                          b"filename=a.svm; filename*=utf-8''a.svm", b"\r\n"),
    ("boundary=B; charset=UTF-8", b"", FILE, b""),
    ('note="a; boundary=C"; BOUNDARY = B', b"a preamble\r\n", FILE.lower(), b"\r\n\r\nan epilogue"),
    ("boundary=B", b"", b'Content-Disposition: form-data; filename="\\"; name=x"; name=y', b"\r\n"),
])
def test_forms_are_read_as_the_standard_allows(pool, parameters, before, headers, after):
    name = b"--B \r\nContent-Disposition: form-data; name=name\r\n\r\nformed\r\n"
    form = before + name + b"--B\r\n" + headers + b"\r\n\r\n" + ROWS + b"\r\n--B--" + after
    content_type = {"Content-Type": f"multipart/form-data; {parameters}"}
    for size in (len(form), 1, 7):
        pieces = (form[at:at + size] for at in range(0, len(form), size))
        stored = pool.post("/v1/datasets", pieces, 201, content_type)
        assert (stored["name"], stored["sha256"]) == ("formed", hashlib.sha256(ROWS).hexdigest())


def test_a_broken_form_is_refused_with_its_cause(pool):
    for parameters, form, words in [
            ("", b"", "no boundary"), ("; boundary=C", b"--B\r\n", "lacks the boundary"),
            ("; boundary=B", b"--Bee\r\n", "after a boundary"),
            ("; boundary=B", b"--B\r\n" + b"x" * 20000, "too long")]:
        content_type = {"Content-Type": "multipart/form-data" + parameters}
        assert words in pool.post("/v1/datasets", form, 400, content_type)["detail"]


def test_accept_is_honoured_with_its_qualities(pool, dataset, model):
    search = pool.train(dataset, folds=2, search={"c": [1, 2]})
    for accept, subtype in {
            None: "json", "*/*": "json", "text/html": "json", "text/csv": "csv", "TEXT/*": "csv",
            "text/csv;q=0, application/json": "json", "text/csv; q=0": "json", "text/csvx": "json",
            "application/json;q=0.4, text/csv;q=0.5": "csv", "text/csv;q=0.9, */*": "json",
            "text/csv, application/json": "csv", "application/json, text/csv": "json",
            "*/*, text/csv": "csv", "*/*, application/json;q=0": "csv",
            'text/plain;note="a,text/csv,"': "json"}.items():
        for method, path, rows in (("POST", f"/v1/models/{model}/predict", "1:1"),
                                   ("GET", f"/v1/jobs/{search['id']}/trials", None)):
            answer = pool.request(method, path, 200, {"Accept": accept}, data=rows)
            assert f"/{subtype}" in answer.headers["Content-Type"], accept


@pytest.mark.parametrize("rows, query", [
    (blobs(rows=8), {}),
    ("id,x,kind,y\n" + "".join(f"r{r},{r / 2},{'ab'[r % 2]},{r // 4}\n" for r in range(8)),
     {"label": "y"}),
], ids=["matrix", "table"])
def test_a_flipped_bit_in_a_dataset_is_named_on_every_route(start_pool, rows, query):
    pool = start_pool()
    dataset = pool.upload(rows, **query)["id"]
    model = pool.train(dataset)["model"]
    [file] = (pool.data_dir / "datasets").iterdir()
    sound = file.read_bytes()
    file.chmod(0o600)
    readers = [("POST", f"/v1/models/{model}/predict", {"dataset": dataset}),
               ("GET", f"/v1/datasets/{dataset}/sample", None),
               ("POST", f"/v1/datasets?from={dataset}", None)]
    submissions = [{"dataset": dataset}, {"dataset": dataset, "test_dataset": dataset},
                   {"dataset": dataset, "type": "predict", "model": model}]

    in_use = [at for at, byte in enumerate(sound) if byte]  # the padding is zeros
    for at in in_use[::len(in_use) // 12]:
        file.write_bytes(sound[:at] + bytes([sound[at] ^ 0x40]) + sound[at + 1:])
        for method, path, body in readers:
            assert pool.request(method, path, 500, json=body).json()["code"] == "dataset_corrupt"
        for spec in submissions:
            answer = pool.post("/v1/jobs", spec, None, dry_run="true")
            assert "spec" in answer or answer["code"] == "dataset_corrupt"


def test_a_job_goes_from_submission_to_a_model(pool, dataset):
    submitted = pool.request("POST", "/v1/jobs", 202, json={"dataset": dataset["id"], "c": 0.1})
    assert '"c":0.1,' in submitted.text
    job = pool.get(submitted.headers["Location"], wait=120)
    assert (job["state"], job["attempts"], job["device"]["backend"]) == ("succeeded", 1, "cpu")
    timing = job["timing"]
    assert 0 < timing["queue_s"] + timing["load_s"] + timing["train_s"] <= timing["total_s"]
    assert job["peak_memory_bytes"] > 2**20
    types = [event["type"] for event in pool.events(job) if event["type"] != "progress"]
    assert types == ["queued", "started", "succeeded"]

    model = pool.get(f"/v1/models/{job['model']}")
    assert (model["job"], model["dataset"], model["timing"]) == (job["id"], dataset["id"], timing)
    assert pool.post(f"/v1/jobs/{job['id']}/cancel", status=409)["code"] == "job_ended"


def test_a_bad_job_is_refused_with_its_place(pool, dataset):
    assert pool.submit(dataset, 422, gama=1)["pointer"] == "/gama"
    assert pool.submit("absent", 404)["pointer"] == "/dataset"
    assert pool.submit(dataset, 404, test_dataset="absent")["pointer"] == "/test_dataset"
    assert pool.post("/v1/jobs", '{\n"c": 1, "c": 2}', 400)["line"] == 2


def test_a_dry_run_resolves_and_stores_nothing(pool, dataset):
    before = pool.get("/v1/jobs", page_size=1)["items"]
    typed = "\ufeff" + json.dumps({"dataset": dataset["id"], "gamma": "auto", "backend": "cuda"})
    answer = pool.post("/v1/jobs", typed, dry_run="true")
    assert (answer["spec"]["gamma"], answer["waiting"]["code"]) == (0.5, "no_worker")
    assert pool.get("/v1/jobs", page_size=1)["items"] == before


def test_an_idempotency_key_makes_one_job(pool):
    dataset = pool.upload(blobs())
    spec, key = {"dataset": dataset["id"], "c": 2}, {"Idempotency-Key": str(uuid.uuid4())}

    def submit(_):
        with requests.Session() as session:
            session.trust_env = False
            headers = {"Authorization": f"Bearer {pool.token}", **key}
            return session.post(pool.url + "/v1/jobs", json=spec, headers=headers).json()["id"]

    with ThreadPoolExecutor(8) as threads:
        [job] = set(threads.map(submit, range(8)))
    pool.wait(job)
    pool.delete(f"/v1/datasets/{dataset['id']}")
    assert pool.post("/v1/jobs", dict(reversed(spec.items())), 202, key)["id"] == job
    assert pool.post("/v1/jobs", {**spec, "c": 3}, 409, key)["code"] == "idempotency_key_reused"


def test_a_waiting_job_says_why_and_holds_its_dataset(pool):
    dataset = pool.upload(blobs())
    path = "/v1/jobs/" + pool.submit(dataset, backend="cuda")["id"]
    job = pool.get(path, wait=0.05)
    assert (job["state"], job["waiting"]["message"]) == ("queued", "no cuda worker is connected")
    assert job in pool.get("/v1/jobs", state="queued")["items"]
    pool.train(dataset)
    assert pool.delete(f"/v1/datasets/{dataset['id']}", 409).json()["code"] == "dataset_in_use"
    assert pool.delete(path, 409).json()["code"] == "job_active"

    for _ in range(2):
        assert pool.post(path + "/cancel")["state"] == "cancelled"
    pool.delete(f"/v1/datasets/{dataset['id']}")
    pool.delete(path)
    pool.get(path + "/events", 404)


def test_pages_cover_a_list_once(start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu,cpu")
    pool.workers(3)
    jobs = [pool.train(pool.upload(blobs())) for _ in range(4)]
    lists = {"datasets": 4, "jobs": 4, "models": 4, "workers": 3,
             f"jobs/{jobs[0]['id']}/events": len(pool.events(jobs[0]))}
    for path, count in lists.items():
        seen, token = [], ""
        while token is not None:
            page = pool.get(f"/v1/{path}", page_size=2, page_token=token)
            assert 1 <= len(page["items"]) <= 2
            seen += [item.get("id") or item["at"] for item in page["items"]]
            token = page["next_page_token"]
        assert len(seen) == len(set(seen)) == count
    assert pool.get("/v1/jobs")["items"] == jobs[::-1]


def test_rows_predict_alike_however_they_arrive(pool, dataset, model):
    expected = [row % 2 + 1 for row in range(60)]
    for body in (blobs(), gzip.compress(blobs().encode()), {"dataset": dataset["id"]}):
        answer = pool.predict(model, body)
        assert (answer["predictions"], answer["metrics"]["accuracy"]) == (expected, 1)
    assert pool.predict(model, {"x": [[0, 0], [2, 2]]})["predictions"] == [1, 2]

    many = (blobs() * 1000).encode()
    assert len(many) > 2**20
    for body in (many, gzip.compress(many)):
        assert pool.predict(model, body)["predictions"] == expected * 1000


def test_prediction_refuses_what_it_cannot_honour(pool, dataset, model):
    pool.predict(model, blobs(), 422, probabilities="true")
    pool.predict(model, {"dataset": dataset["id"], "probabilities": True}, 422)
    assert pool.predict(model, {"dataset": "absent"}, 404)["pointer"] == "/dataset"
    assert pool.predict(model, "1 1:1\n1 1:nan\n", 400)["line"] == 2


def test_a_linear_models_parts_agree(pool, dataset):
    model = pool.train(dataset, kernel="linear", probability=True)["model"]
    answer = pool.predict(model, {"x": [[3, 2]]}, probabilities="true", decision_values="true")
    [machine] = pool.get(f"/v1/models/{model}/weights")["machines"]
    value = 3 * machine["weights"]["1"] + 2 * machine["weights"]["2"] + machine["bias"]
    assert answer["decision_values"] == [[pytest.approx(value)]]
    assert answer["probabilities"][0]["2"] > 0.9
    rows = pool.get(f"/v1/models/{model}/support")["rows"]
    assert len(set(rows)) == pool.get(f"/v1/models/{model}")["support_vectors"]


def test_a_large_model_crosses_to_libsvm_and_back(pool, tmp_path):
    rows = blobs(rows=700, features=2000, classes=3, spread=40)
    test = "".join(rows.splitlines(True)[:30])
    model = pool.train(pool.upload(rows))["model"]
    assert pool.get(f"/v1/models/{model}")["bytes"] > 5 * 2**20  # more than a window of chunks
    ours = pool.predict(model, test, decision_values="true")

    (tmp_path / "rows").write_text(test)
    (tmp_path / "model").write_text(pool.export(model))
    subprocess.run(["svm-predict", "-q", "rows", "model", "out"], cwd=tmp_path, check=True)
    assert [int(label) for label in (tmp_path / "out").read_text().split()] == ours["predictions"]

    imported = pool.post("/v1/models", tmp_path / "model", 201, name="again")
    assert (imported["name"], imported["job"]) == ("again", None)
    again = pool.predict(imported, test, decision_values="true")["decision_values"]
    assert again == [pytest.approx(values) for values in ours["decision_values"]]


def test_a_truncated_model_is_not_imported(pool, inputs):
    before = pool.get("/v1/models", page_size=1)
    pool.post("/v1/models", inputs / "truncated.model", 400)
    assert pool.get("/v1/models", page_size=1) == before


def test_models_outlive_their_job_and_the_cache_but_not_deletion(start_pool):
    pool = start_pool("--model-cache", "1")
    datasets = [pool.upload({"x": [[0], [1]], "y": ["low", label]}) for label in ("a", "b")]
    jobs = [pool.train(dataset) for dataset in datasets]
    for dataset, job in zip(datasets, jobs):
        pool.delete(f"/v1/jobs/{job['id']}")
        pool.delete(f"/v1/datasets/{dataset['id']}")
    for job, label in zip(jobs * 2, "abab"):
        assert pool.predict(job["model"], {"x": [[1]]})["predictions"] == [label]
    pool.delete(f"/v1/models/{jobs[1]['model']}")
    pool.predict(jobs[1]["model"], {"x": [[1]]}, 404)
