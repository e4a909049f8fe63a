"""Heavy requests: they come in batches, share the server, stay within its limits, and can stop."""

import bz2
import csv
import gzip
import http.client
import json
import os
import random
import re
import shutil
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from conftest import PATIENCE_S, Pool, blobs, until
from test_access import sign_in
from test_operations import namespaces  # noqa: F401
from test_storage import MB, files, fill, flip_a_bit, small_disk  # noqa: F401

CSV = {"Accept": "text/csv"}


def send(client, path, body=None, headers=None):
    """Makes a request on a connection of its own, and reads nothing yet."""
    connection = http.client.HTTPConnection(urlsplit(client.url).netloc, timeout=PATIENCE_S)
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    connection.request("GET" if body is None else "POST", path, body,
                       {"Authorization": f"Bearer {client.token}", **(headers or {})})
    return closing(connection)


def fetch(client, path, body=None, headers=None):
    """The response, with the size of its body in place of the body."""
    with send(client, path, body, headers) as connection:
        response = connection.getresponse()
        response.size = sum(map(len, iter(lambda: response.read(MB), b"")))
        return response


def status_of(pool, field):
    status = Path(f"/proc/{pool.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1])


def is_computing(pool):
    def ticks():
        return sum(map(int, Path(f"/proc/{pool.process.pid}/stat").read_text().split()[13:15]))
    before = ticks()
    time.sleep(0.3)
    return ticks() > before + 2


def same_rows(count):
    return gzip.compress(b"1:1\n" * count)


def long_labels(client):
    """The path that predicts 200 bytes of CSV for each row."""
    model = client.train(client.upload(f"{'a' * 199} 1:1\n{'b' * 199} 1:2\n"))["model"]
    return f"/v1/models/{model}/predict"


def classifier(classes, each=1):
    """In LIBSVM's format. Class c has its vectors at c, and wins near there."""
    pairs = classes * (classes - 1) // 2
    vectors = (("-1 " * c + "1 " * (classes - 1 - c) + f"1:{c}\n") * each for c in range(classes))
    return (f"svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class {classes}\n"
            f"total_sv {classes * each}\nrho{' 0' * pairs}\n"
            f"label {' '.join(map(str, range(classes)))}\nnr_sv{f' {each}' * classes}\nSV\n"
            + "".join(vectors))


def test_batches_add_up_to_the_answer_for_each_row(start_pool):
    pool = start_pool("--threads", "3")
    labels = ['say "a"', "back\\slash", "é"]
    gauss = random.Random(0).gauss
    records = [{"id": f"r{r}", "x": round(gauss(r % 3, 1), 3), "label": labels[r % 3]}
               for r in range(50)]
    model = pool.train(pool.upload(json.dumps(records), label="label"), probability=True)["model"]
    path = f"/v1/models/{model}/predict?probabilities=true&decision_values=true"
    few = pool.post(path, json.dumps(records))
    assert set(few["probabilities"][0]) == set(labels)

    copies = 800
    many = [{**record, "id": f"r{r}"} for r, record in enumerate(records * copies)]
    stored = pool.upload(json.dumps(many), label="label")["id"]
    with send(pool, path, json.dumps(many)) as connection:
        answer = json.load(connection.getresponse())
    for member in ("predictions", "probabilities", "decision_values"):
        assert answer[member] == few[member] * copies
    assert answer["metrics"]["correct"] == few["metrics"]["correct"] * copies

    table = pool.request("POST", path, 200, CSV, json={"dataset": stored})
    rows = list(csv.reader(table.text.splitlines()))[1:]
    assert [row[:2] for row in rows] == [[f"r{r}", y] for r, y in enumerate(answer["predictions"])]
    assert json.loads(table.headers["Svmpool-Report"])["metrics"]["rows"] == len(many)
    job = pool.train(stored, type="predict", model=model, probabilities=True, decision_values=True)
    assert pool.request("GET", f"/v1/jobs/{job['id']}/output").text == table.text


def test_answers_larger_than_the_memory_are_given(start_pool):
    pool = start_pool("--threads", "2")
    path = long_labels(pool)
    many_classes = pool.post("/v1/models", classifier(1000), 201)["id"]
    pool.stop()
    pool.command[:0] = ["prlimit", f"--as={300 * MB}"]
    pool.start()

    rows = same_rows(400_000)
    with ThreadPoolExecutor(6) as threads:
        answers = list(threads.map(lambda _: fetch(pool, path, rows, CSV), range(6)))
    for answer in answers:
        assert answer.size > 80e6 if answer.status == 200 else answer.headers["Retry-After"]
    assert fetch(pool, path, same_rows(1_600_000), CSV).size > 300 * MB

    wanted = list(range(0, 1000, 10))  # whose decision values would take 400 MB together
    assert pool.predict(many_classes, {"x": [[c] for c in wanted]})["predictions"] == wanted
    path = f"/v1/models/{many_classes}/predict?decision_values=true"
    assert fetch(pool, path, "1:1\n" * 3).size > 3 * 499_500 * 2


def test_a_connection_that_predicts_gets_no_threads_to_do_it(start_pool):
    pool = start_pool("--threads", "16", workers="none")
    path = f"/v1/models/{pool.post('/v1/models', classifier(2, 600), 201)['id']}/predict"
    before = status_of(pool, "Threads")
    with ExitStack() as stack:
        for query in ("", "?decision_values=true") * 2:
            connection = stack.enter_context(send(pool, path + query, "1:1\n" * 20_000))
            assert json.load(connection.getresponse())["predictions"] == [1] * 20_000
        assert status_of(pool, "Threads") <= before + 4


def test_owners_take_turns_and_work_stops_with_its_client(start_pool):
    pool = start_pool("--threads", "1", workers="none")
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    slow = ada.post("/v1/models", classifier(2, 200_000), 201)["id"]
    minutes = (f"/v1/models/{slow}/predict?decision_values=true", same_rows(4_000_000))
    unpacks_for_minutes = bz2.compress(b"#\n" * 500_000) * 5_000
    quick = bo.post("/v1/models", classifier(2), 201)["id"]

    def cancelled():
        return pool.log.read_text().count("cancelled")

    with send(ada, *minutes), send(ada, *minutes):
        until(lambda: is_computing(pool))
        assert fetch(bo, f"/v1/models/{quick}/predict", same_rows(300_000)).size > 600_000
        assert ada.predict(slow, "1:1\n" * 100)["predictions"] == [1] * 100
    until(lambda: cancelled() == 2 and not is_computing(pool))

    with send(bo, f"/v1/models/{quick}/predict", unpacks_for_minutes):
        until(lambda: is_computing(pool))
    until(lambda: cancelled() == 3 and not is_computing(pool))

    with send(ada, *minutes):
        until(lambda: is_computing(pool))
        pool.stop()
    assert cancelled() == 4


def test_one_owner_cannot_hold_all_of_the_memory(start_pool):
    pool = start_pool("--request-memory", "64M", workers="none")
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    table = "\n".join(",".join(cell(c) for c in range(100)) for cell in
                      [lambda c: f"{c}{'n' * 200}"] + [str] * 300)
    samples = [f"/v1/datasets/{client.upload(table)['id']}/sample?rows=300" for client in (ada, bo)]
    with ExitStack() as stack:
        unread = [stack.enter_context(send(ada, samples[0])).getresponse() for _ in range(16)]
        assert (unread[0].status, unread[-1].status) == (200, 503)
        assert unread[-1].headers["Retry-After"] and json.load(unread[-1])["code"] == "busy"
        assert fetch(bo, samples[1]).status == 200
        with send(ada, "/v1/datasets", blobs()) as waiting:
            for response in unread:
                response.close()
            stack.close()
            assert waiting.getresponse().status == 201

    refusal = ada.post("/v1/models", classifier(100, 400), 413)
    assert refusal["code"] == "memory_limit" and "--request-memory" in refusal["advice"]
    wide = gzip.compress(b'{"x": [[' + b"1," * 3_000_000 + b"1]]}")
    assert ada.upload(wide, 413)["code"] == "memory_limit"


@pytest.mark.parametrize("option", ["--model-cache=16M", "--request-memory=80M"])
def test_open_models_count_at_their_unpacked_size(start_pool, option):
    pool = start_pool(option, workers="none")
    packs_well = classifier(100, 100).replace("-1 ", "1 ").replace("1 1 ", "0 0 ")  # 8 MB when open
    models = [pool.post("/v1/models", packs_well, 201) for _ in range(20)]
    assert sum(model["bytes"] for model in models) < 16 * MB
    before = status_of(pool, "VmRSS")
    for model in models:
        pool.predict(model, "1:1")
    assert (status_of(pool, "VmRSS") - before) << 10 < 80 * MB


def test_an_output_is_read_as_it_is_taken_and_never_looks_whole_if_it_is_not(start_pool):
    pool = start_pool("--request-memory", "64M")
    model = long_labels(pool).split("/")[3]
    job = pool.train(pool.upload(same_rows(150_000)), type="predict", model=model)
    path = f"/v1/jobs/{job['id']}/output"
    with ExitStack() as stack:
        slow = [stack.enter_context(send(pool, path)).getresponse() for _ in range(6)]
        assert [response.status for response in slow] == [200] * 6
        assert len(slow[0].read()) > 30e6
        [file] = files(pool.data_dir)
        flip_a_bit(file, -1)
        with pytest.raises(http.client.IncompleteRead):
            slow[1].read()
    assert pool.request("GET", path, 500).json()["code"] == "output_corrupt"


def test_answers_leave_room_on_the_disk_and_are_given_when_it_is_full(small_disk):  # noqa: F811
    pool, disk = small_disk
    path = long_labels(pool)
    model = pool.post("/v1/models", classifier(100, 100), 201)
    pool.stop()
    pool.command.append("--request-memory=128M")
    pool.start()

    with send(pool, path, same_rows(150_000), CSV) as unread:
        assert unread.getresponse().status == 200
        room = os.statvfs(disk)
        assert room.f_bavail > room.f_blocks / 4
        pool.upload(blobs(rows=60_000))
    assert pool.predict(path.split("/")[3], same_rows(700_000), 507)["code"] == "disk_full"
    assert pool.upload(gzip.compress(b"1\n" * 3_000_000), 507)["code"] == "disk_full"

    exported = pool.export(model)
    fill(disk)
    assert len(exported) > 2 * MB and pool.export(model) == exported


def wide_table(columns, rows, cell):
    header = ",".join(f"col{c}" for c in range(columns)) + ",y\n"
    return header + "".join(",".join(cell(r, c) for c in range(columns)) + f",{r % 2}\n"
                            for r in range(rows))


def categories(columns):
    return wide_table(columns, 2000, lambda r, c: f"p{(r // 2 + c) % 1000}")


def test_onnx_exports_wait_for_their_memory(start_pool):
    pool = start_pool("--threads", "16")
    table = wide_table(10_000, 12, lambda r, c: f"{(r * c + r) % 97 / 8}")
    model = pool.train(pool.upload(table, label="y"), kernel="linear")["model"]
    pool.stop()
    pool.command[pool.command.index("--workers") + 1] = "none"
    pool.command[:0] = ["prlimit", f"--as={400 * MB}"]
    pool.start()
    path = f"/v1/models/{model}/export?format=onnx"
    with ThreadPoolExecutor(16) as threads:
        statuses = set(threads.map(lambda _: fetch(pool, path).status, range(16)))
    assert 200 in statuses and statuses <= {200, 503}


def test_categories_count_at_their_size_in_a_graph_and_in_a_description(start_pool):
    pool = start_pool()
    model = pool.train(pool.upload(categories(150), label="y"), kernel="linear")["model"]
    dataset = pool.upload(categories(500), label="y")["id"]
    pool.stop()
    pool.command.append("--request-memory=64M")
    pool.start()
    assert pool.request("GET", f"/v1/models/{model}/weights").ok
    for path in (f"/v1/models/{model}/export?format=onnx", f"/v1/datasets/{dataset}/sample"):
        assert pool.request("GET", path, 413).json()["code"] == "memory_limit"


@pytest.mark.parametrize("start", [b"1 1:1\n", gzip.compress(b"1 1:1\n")[:12]],
                         ids=["text", "gzip"])
def test_paused_uploads_leave_memory_for_other_owners(start_pool, start):
    pool = start_pool("--request-memory", "64M", workers="none")
    ada, bo = sign_in(pool, "ada"), sign_in(pool, "bo")
    model = bo.post("/v1/models", classifier(2), 201)
    unfinished = {"Content-Length": str(10 * MB)}
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(send(ada, "/v1/datasets", start, unfinished))
        assert bo.upload(blobs(rows=100_000))["rows"] == 100_000

        stack.enter_context(send(ada, "/v1/datasets", b"1 1:1\n" * 500_000, unfinished))
        until(lambda: not is_computing(pool))
        assert bo.upload("1 1:1\n")["rows"] == 1
        assert len(bo.predict(model, "1:1\n" * 10_000)["predictions"]) == 10_000


@pytest.mark.skipif(os.geteuid() != 0, reason="a limit on threads needs a user of its own")
def test_idle_connections_make_way_before_threads_run_out(prefix):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.chmod(folder, 0o777)
        pool = stack.enter_context(closing(Pool(prefix / "bin", Path(folder), "--threads", "28")))
        pool.stop()
        shutil.rmtree(pool.data_dir)
        pool.command[:0] = ["prlimit", "--nproc=64", "setpriv", "--reuid=54322", "--regid=54322",
                            "--clear-groups"]
        pool.start()
        pool.train(pool.upload(blobs(rows=2000, classes=5)))
        address = urlsplit(pool.url)
        for _ in range(80):
            stack.enter_context(socket.create_connection((address.hostname, address.port)))

        def is_healthy():
            time.sleep(0.1)
            with suppress(ConnectionError):
                return fetch(pool, "/healthz").status == 200
        assert any(is_healthy() for _ in range(100))  # long before the idle ones time out
