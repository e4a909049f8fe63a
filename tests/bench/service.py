"""Measures the service around the solver: latency, request rates, uploads and memory.

usage: SVMPOOL_PREFIX=build/prefix python3 tests/bench/service.py [--upload-mb N] [--load] [FILE]

FILE is LIBSVM text to train and predict on; a9a is the usual one. One client makes one request at
a time over a kept connection, so rates include its own time; the rates under load are wrk's.
--load measures instead what one owner's heavy requests do to the server and to another owner.
"""

import argparse
import gzip
import http.client
import io
import json
import os
import random
import re
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

TOKEN = "token-for-benchmarks"


class Server:
    def __init__(self, pid: int, address: str, token: str = TOKEN) -> None:
        self.pid, self.address, self.token = pid, address, token
        self.connection = http.client.HTTPConnection(address)

    def fetch(self, path: str, body: bytes | Iterable[bytes] | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {self.token}"}
        self.connection.request("GET" if body is None else "POST", path, body, headers)
        response = self.connection.getresponse()
        answer = response.read()
        if response.status >= 400:
            raise RuntimeError(answer)
        return answer

    def call(self, path: str, body: bytes | Iterable[bytes] | None = None) -> Any:
        return json.loads(self.fetch(path, body))

    def upload(self, body: bytes | Iterable[bytes]) -> str:
        return str(self.call("/v1/datasets", body)["id"])

    def train(self, dataset: str, **spec: Any) -> Any:
        job = self.call("/v1/jobs?wait=86400", json.dumps({"dataset": dataset, **spec}).encode())
        if job["state"] != "succeeded":
            raise RuntimeError(job)
        return job

    def sign_in(self, owner: str) -> "Server":
        issued = self.call("/v1/tokens", json.dumps({"owner": owner, "role": "user"}).encode())
        return Server(self.pid, self.address, issued["token"])

    def status_of(self, path: str, body: bytes) -> int:
        """Posts on a connection of its own, and drops the answer as it arrives."""
        with closing(http.client.HTTPConnection(self.address)) as connection:
            connection.request("POST", path, body, {"Authorization": f"Bearer {self.token}"})
            response = connection.getresponse()
            while response.read(1 << 20):
                pass
            if response.length:
                raise RuntimeError("the answer was cut short")
            return response.status

    def peak_memory_mb(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def serve(*options: str, data_dir: str | None = None,
          address_space: int | None = None, prefix: Path | None = None) -> Iterator[Server]:
    prefix = prefix or Path(os.environ.get("SVMPOOL_PREFIX", "build/prefix"))
    program = prefix / "bin/svmpool-server"
    limit = ["prlimit", f"--as={address_space}"] if address_space else []
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
        [*limit, str(program), "--data-dir", data_dir or folder, "--listen", "127.0.0.1:0",
         "--log-level", "warning", *options],
        env={**os.environ, "SVMPOOL_TOKEN": TOKEN}, stdout=subprocess.PIPE, text=True,
    ) as process:
        try:
            assert process.stdout
            yield Server(process.pid, process.stdout.readline().split("http://")[1].strip())
        finally:
            process.terminate()


def generated_rows(count: int, features: int) -> bytes:
    uniform = random.Random(0).random
    return "".join(
        f"{row % 2} " + " ".join(f"{f + 1}:{uniform() + row % 2 / 9:.6f}" for f in range(features))
        + "\n" for row in range(count)).encode()


def report_latency(what: str, count: int, action: Callable[[], object]) -> float:
    """Returns the median."""
    action()
    times = []
    for _ in range(count):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    times.sort()
    print(f"{what}: median {times[count // 2] * 1e3:.2f} ms, "
          f"p99 {times[count * 99 // 100] * 1e3:.2f} ms, {count / sum(times):.0f} a second")
    return times[count // 2]


def report_load(what: str, server: Server, path: str, body: bytes | None = None) -> None:
    url = f"http://{server.connection.host}:{server.connection.port}{path}"
    with tempfile.NamedTemporaryFile("w") as script:
        if body:
            print(f'wrk.method = "POST"; wrk.body = [[{body.decode()}]]', file=script, flush=True)
        said = subprocess.check_output(["wrk", "-t1", "-c4", "-d2s", "--latency", "-s", script.name,
                                        "-H", f"Authorization: Bearer {TOKEN}", url], text=True)
    if "Non-2xx" in said:
        raise RuntimeError(said)
    [(p99, rate)] = re.findall(r"99%\s+(\S+).*Requests/sec:\s+(\d+)", said, re.DOTALL)
    print(f"{what}, on 4 connections: {rate} a second, p99 {p99}")


def report_prediction(server: Server, dataset: str, row: bytes) -> None:
    """On a9a these settings make most rows support vectors."""
    path = f"/v1/models/{server.train(dataset, c=4, gamma=0.5)['model']}/predict"
    report_latency("One-row prediction", 1000, lambda: server.call(path, row))
    report_load("One-row prediction", server, path, row)


def report_polls_while_training(server: Server) -> None:
    endless = {"dataset": server.upload(generated_rows(20000, 2)), "c": 1e6, "folds": 1000}
    path = "/v1/jobs/" + server.call("/v1/jobs", json.dumps(endless).encode())["id"]
    report_load("Status while a job trains", server, path)
    server.call(path + "/cancel", b"")  # refused if the job has not lasted


def report_many_workers(count: int) -> None:
    with serve("--threads", "1", "--workers", ",".join(["cpu"] * count)) as server:
        while len(server.call("/v1/workers")["items"]) < count:
            time.sleep(0.1)
        tiny = server.upload(generated_rows(40, 2))
        report_latency(f"Tiny job with {count} workers", 200, lambda: server.train(tiny))


def copy_first_job(data_dir: str, total: int) -> None:
    """Fills a stopped server's database with finished jobs and their events."""
    with closing(sqlite3.connect(Path(data_dir) / "svmpool.db")) as db, db:
        columns = ", ".join(column[1] for column in db.execute("PRAGMA table_info(jobs)")
                            if column[1] not in ("seq", "id"))
        [(last,)] = db.execute("SELECT max(seq) FROM jobs")
        db.executemany(f"INSERT INTO jobs (id, {columns}) SELECT 'job_' || hex(randomblob(12)),"
                       f" {columns} FROM jobs WHERE seq = 1", [()] * (total - last))
        db.execute("INSERT INTO events (job, type, at, detail) SELECT jobs.seq, events.type, at,"
                   " detail FROM jobs JOIN events ON job = 1 WHERE jobs.seq > ?", [last])


def time_with_history(data_dir: str, stored: int) -> list[float]:
    copy_first_job(data_dir, stored)
    with serve("--workers", "cpu", data_dir=data_dir) as server:
        tiny = server.upload(generated_rows(40, 2))
        actions = {"tiny job": lambda: server.train(tiny),
                   "list": lambda: server.call("/v1/jobs?page_size=50"),
                   "list by state": lambda: server.call("/v1/jobs?state=failed")}
        return [report_latency(f"With {stored} stored jobs, {name}", 100, action)
                for name, action in actions.items()]


def report_history() -> None:
    with tempfile.TemporaryDirectory() as data_dir:
        with serve("--workers", "cpu", data_dir=data_dir) as server:
            server.train(server.upload(generated_rows(40, 2)))
        few, many = (time_with_history(data_dir, stored) for stored in (1000, 100000))
    print(f"100 times the jobs: at worst {max(b / a for a, b in zip(few, many)):.2f} times as slow")


def report_share(server: Server, dataset: str) -> None:
    """The time from submit to succeeded that is neither loading nor training."""
    runs = []
    for _ in range(5):
        started = time.perf_counter()
        job = server.train(dataset)
        total = time.perf_counter() - started
        runs.append((total - job["timing"]["load_s"] - job["timing"]["train_s"], total))
    share, total = sorted(runs)[2]
    size = server.call(f"/v1/models/{job['model']}")["bytes"]
    print(f"The service's share of a job with a {size / 1e6:.1f} MB model: "
          f"{share * 1e3:.1f} of {total * 1e3:.0f} ms")


def report_upload(server: Server, megabytes: int) -> None:
    block = generated_rows(2000, 40)
    copies = max(1, megabytes * 10**6 // len(block))
    started = time.perf_counter()
    server.upload(block for _ in range(copies))
    sent_mb = copies * len(block) / 1e6
    print(f"Upload of {sent_mb:.0f} MB: {sent_mb / (time.perf_counter() - started):.0f} MB/s, "
          f"and the server's peak memory is {server.peak_memory_mb():.0f} MB")


def report_array_upload() -> None:
    """The median of three uploads, each to a new server."""
    file = io.BytesIO()
    np.save(file, np.random.default_rng(0).standard_normal((100_000, 768), np.float32))
    body, runs = file.getvalue(), []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as data_dir, \
                serve("--workers", "none", data_dir=data_dir) as server:
            started = time.perf_counter()
            server.upload(body)
            seconds = time.perf_counter() - started
            [stored] = Path(data_dir, "datasets").iterdir()
            runs.append((seconds, stored.stat().st_size, server.peak_memory_mb()))
    seconds, size, memory = sorted(runs)[1]
    with tempfile.TemporaryFile(buffering=0) as copy:
        started = time.perf_counter()
        copy.write(body)
        os.fsync(copy.fileno())
        disk_rate = len(body) / (time.perf_counter() - started) / 1e6
    print(f"Upload of a 100,000 x 768 float32 .npy: {len(body) / seconds / 1e6:.0f} MB/s, stored "
          f"in {size / len(body):.4f} times its size, and the server's peak memory is "
          f"{memory:.0f} MB. A plain write and sync of the same bytes: {disk_rate:.0f} MB/s")


@contextmanager
def watched_by_another_owner(server: Server, load: str) -> Iterator[None]:
    """Times a one-row prediction and /readyz, in turn, for as long as the block lasts."""
    other = server.sign_in("another")
    path = f"/v1/models/{other.train(other.upload(generated_rows(1000, 10)))['model']}/predict"
    probes = {"another owner's one-row prediction": (path, b"1:1"), "/readyz": ("/readyz", None)}
    times: dict[str, list[float]] = {name: [] for name in probes}
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.01):
            for name, request in probes.items():
                started = time.perf_counter()
                other.fetch(*request)
                times[name].append(time.perf_counter() - started)

    with ThreadPoolExecutor(1) as thread:
        watching = thread.submit(watch)
        try:
            yield
        finally:
            ended.set()
        watching.result()
    for name, taken in times.items():
        taken.sort()
        print(f"During {load}, {name}: p99 {taken[len(taken) * 99 // 100] * 1e3:.1f} ms, "
              f"at worst {taken[-1] * 1e3:.1f} ms, of {len(taken)}")


def report_large_predictions() -> None:
    with serve("--workers", "cpu", address_space=1 << 30) as server:
        heavy = server.sign_in("heavy")
        job = heavy.train(heavy.upload(generated_rows(40, 1)), kernel="linear", probability=True)
        path = f"/v1/models/{job['model']}/predict?probabilities=true"
        rows = gzip.compress(b"1:1\n" * 2_000_000)
        started = time.perf_counter()
        status = heavy.status_of(path, rows)
        print(f"Two million rows with probabilities: status {status} after "
              f"{time.perf_counter() - started:.2f} s, and the server's peak memory is "
              f"{server.peak_memory_mb():.0f} MB")

        with watched_by_another_owner(server, "twenty of those"), ThreadPoolExecutor(20) as threads:
            started = time.perf_counter()
            statuses = Counter(threads.map(lambda _: heavy.status_of(path, rows), range(20)))
        print(f"Twenty at once under a limit of 1 GiB: statuses {dict(statuses)} after "
              f"{time.perf_counter() - started:.1f} s, and the server's peak memory is "
              f"{server.peak_memory_mb():.0f} MB")


def large_model(classes: int, each: int) -> Iterator[bytes]:
    yield (f"svm_type c_svc\nkernel_type rbf\ngamma 1\nnr_class {classes}\n"
           f"total_sv {classes * each}\nrho{' 0' * (classes * (classes - 1) // 2)}\n"
           f"label {' '.join(map(str, range(classes)))}\nnr_sv{f' {each}' * classes}\n"
           "SV\n").encode()
    for _ in range(classes):
        yield (b"1 " * (classes - 1) + b"1:1\n") * each


def report_large_import() -> None:
    """The model takes 1.1 GB once it is stored, and the server twice that to import it."""
    with serve("--workers", "cpu", "--request-memory", "5G") as server:
        with watched_by_another_owner(server, "the import of a 270 MB model"):
            started = time.perf_counter()
            server.sign_in("heavy").call("/v1/models", large_model(1000, 134))
        print(f"That import: {time.perf_counter() - started:.1f} s, and the server's peak memory "
              f"is {server.peak_memory_mb():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--upload-mb", type=int, default=1000)
    parser.add_argument("--load", action="store_true")
    arguments = parser.parse_args()
    if arguments.load:
        report_large_predictions()
        report_large_import()
        return
    rows = arguments.file.read_bytes() if arguments.file else generated_rows(10000, 40)

    with serve("--workers", "cpu") as server:
        tiny = server.upload(generated_rows(40, 2))
        report_latency("Tiny job, submit to succeeded", 300, lambda: server.train(tiny))
        dataset = server.upload(rows)
        report_share(server, dataset)
        report_prediction(server, dataset, rows.partition(b"\n")[0])
        report_polls_while_training(server)
    report_many_workers(64)
    report_history()
    with serve("--workers", "none") as server:
        report_upload(server, arguments.upload_mb)
    report_array_upload()


if __name__ == "__main__":
    main()
