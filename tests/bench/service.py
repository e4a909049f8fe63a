"""Measures the service around the solver: latency, request rates, uploads and memory.

usage: SVMPOOL_PREFIX=build/prefix python3 tests/bench/service.py [--upload-mb N] [FILE]

FILE is LIBSVM text to train and predict on; a9a is the usual one. One client makes one request at
a time over a kept connection, so rates include its own time.
"""

import argparse
import http.client
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

TOKEN = "token-for-benchmarks"


class Server:
    def __init__(self, pid: int, address: str) -> None:
        self.pid = pid
        self.connection = http.client.HTTPConnection(address)

    def fetch(self, path: str, body: bytes | Iterable[bytes] | None = None) -> bytes:
        headers = {"Authorization": f"Bearer {TOKEN}"}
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

    def peak_memory_mb(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@contextmanager
def serve(*options: str) -> Iterator[Server]:
    program = Path(os.environ.get("SVMPOOL_PREFIX", "build/prefix")) / "bin/svmpool-server"
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
        [str(program), "--data-dir", folder, "--listen", "127.0.0.1:0", *options],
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


def report_latency(what: str, count: int, action: Callable[[], object]) -> None:
    action()
    times = []
    for _ in range(count):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    times.sort()
    print(f"{what}: median {times[count // 2] * 1e3:.2f} ms, "
          f"p99 {times[count * 99 // 100] * 1e3:.2f} ms, {count / sum(times):.0f} a second")


def report_share(server: Server, dataset: str) -> Any:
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
    return job


def report_upload(server: Server, megabytes: int) -> None:
    block = generated_rows(2000, 40)
    copies = max(1, megabytes * 10**6 // len(block))
    started = time.perf_counter()
    server.upload(block for _ in range(copies))
    sent_mb = copies * len(block) / 1e6
    print(f"Upload of {sent_mb:.0f} MB: {sent_mb / (time.perf_counter() - started):.0f} MB/s, "
          f"and the server's peak memory is {server.peak_memory_mb():.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--upload-mb", type=int, default=1000)
    arguments = parser.parse_args()
    rows = arguments.file.read_bytes() if arguments.file else generated_rows(10000, 40)

    with serve("--workers", "cpu") as server:
        tiny = server.upload(generated_rows(40, 2))
        report_latency("Tiny job, submit to succeeded", 300, lambda: server.train(tiny))
        job = report_share(server, server.upload(rows))
        report_latency("Status", 3000, lambda: server.call(f"/v1/jobs/{job['id']}"))
        path, row = f"/v1/models/{job['model']}/predict", rows.partition(b"\n")[0]
        report_latency("One-row prediction", 3000, lambda: server.call(path, row))
    with serve("--workers", "none") as server:
        report_upload(server, arguments.upload_mb)


if __name__ == "__main__":
    main()
