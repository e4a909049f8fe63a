"""Fixtures that run the installed programs, and check every answer against openapi.yaml.

`pool` is a server with one CPU worker that all tests share. `start_pool` makes private ones.
"""

import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest
import requests
import yaml

ROOT = Path(__file__).resolve().parents[2]
OPENAPI = yaml.load((ROOT / "schema/openapi.yaml").read_text(), yaml.CSafeLoader)
VALIDATOR = jsonschema.validators.validator_for({})  # of the latest draft that it knows
TROUBLE = "Sanitizer|runtime error:|CRITICAL"
PATIENCE_S = 120  # for what takes milliseconds on an idle machine


def until(condition, timeout=PATIENCE_S):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def blobs(rows=60, features=2, classes=2, spread=0.5, seed=0):
    """LIBSVM text: a cloud of points for each of the labels 1, 2 and so on."""
    gauss = random.Random(seed).gauss
    return "".join(
        f"{row % classes + 1} "
        + " ".join(f"{f + 1}:{gauss(2 * (row % classes), spread):.4f}" for f in range(features))
        + "\n" for row in range(rows))


def check_against_openapi(method, path, response):
    resolver = jsonschema.RefResolver.from_schema(OPENAPI)

    def follow(node):
        return resolver.resolve(node["$ref"])[1] if "$ref" in node else node

    operations = [item.get(method.lower()) for template, item in OPENAPI["paths"].items()
                  if re.fullmatch(template.replace("{id}", "[^/]+"), path.partition("?")[0])]
    if response.ok:
        assert any(operations), f"openapi.yaml lacks {method} {path}"
        described = follow(operations[0]["responses"][str(response.status_code)])
    else:
        described = OPENAPI["components"]["responses"]["Problem"]

    for header, rule in described.get("headers", {}).items():
        assert header in response.headers or not follow(rule).get("required")
    if "content" not in described:
        assert not response.content
        return
    media_type = response.headers["Content-Type"].partition(";")[0]
    schema = described["content"][media_type]["schema"]
    body = response.json() if media_type.endswith("json") else response.text
    VALIDATOR(schema, resolver=resolver).validate(body)


class Pool:
    """A running svmpool-server, and a client of it."""

    def __init__(self, programs, folder, *options, workers="cpu", env=None):
        self.data_dir = folder / "data"
        self.log = folder / "server.log"
        self.token = "token-for-tests"
        self.env = {**os.environ, "SVMPOOL_TOKEN": self.token, **(env or {})}
        self.command = [programs / "svmpool-server", "--data-dir", self.data_dir,
                        "--listen", "127.0.0.1:0", "--workers", workers, *options]
        self.session = requests.Session()
        self.session.trust_env = False
        self.start()

    def start(self):
        """Also starts it again, on the same data and a new port."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, env=self.env, text=True,
                                            stdout=subprocess.PIPE, stderr=log)
        with self.process.stdout as output:
            announcement = output.readline()
        address = re.search(r"https?://\S+", announcement)
        self.worker_endpoint = next(iter(re.findall(r"tcp://\S+", announcement)), None)
        assert address, self.log.read_text()
        self.url = address[0]
        self.client_env = {**os.environ, "SVMPOOL_URL": self.url, "SVMPOOL_TOKEN": self.token}

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_S) == 0, self.log.read_text()
        assert not re.search(TROUBLE, self.log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        if self.process.returncode != -signal.SIGKILL:
            self.stop()

    def request(self, method, path, status=None, headers=None, **arguments):
        """Takes the arguments of requests.request. Without `status`, any will do."""
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        response = self.session.request(method, self.url + path, headers=headers, **arguments)
        assert status in (None, response.status_code), f"{response.status_code} {response.text}"
        check_against_openapi(method, path, response)
        return response

    def get(self, path, status=200, **query):
        return self.request("GET", path, status, params=query).json()

    def delete(self, path, status=204):
        return self.request("DELETE", path, status)

    def post(self, path, body=None, status=200, headers=None, **query):
        """The body is a dict (sent as JSON), text, bytes or a Path."""
        if isinstance(body, Path):
            body = body.read_bytes()
        elif isinstance(body, str):
            body = body.encode()
        content = {"json" if isinstance(body, dict) else "data": body}
        return self.request("POST", path, status, headers, params=query, **content).json()

    def upload(self, body, status=201, **query):
        return self.post("/v1/datasets", body, status, **query)

    def submit(self, dataset, status=202, **spec):
        """`dataset` is what upload() returned, or its id."""
        return self.post("/v1/jobs", {"dataset": id_of(dataset), **spec}, status)

    def wait(self, job, state="succeeded"):
        job = self.get(f"/v1/jobs/{id_of(job)}", wait=PATIENCE_S)
        assert job["state"] == state, job
        return job

    def train(self, dataset, state="succeeded", **spec):
        return self.wait(self.submit(dataset, **spec), state)

    def events(self, job):
        return self.get(f"/v1/jobs/{id_of(job)}/events", page_size=1000)["items"]

    def predict(self, model, body, status=200, **query):
        return self.post(f"/v1/models/{id_of(model)}/predict", body, status, **query)

    def export(self, model):
        return self.request("GET", f"/v1/models/{id_of(model)}/export?format=libsvm", 200).text

    def workers(self, count=1):
        """Waits until so many are connected."""
        def connected():
            items = self.get("/v1/workers")["items"]
            return len(items) >= count and items
        return until(connected)


def id_of(thing):
    return thing["id"] if isinstance(thing, dict) else thing


@pytest.fixture(scope="session")
def prefix():
    """Where svmpool is installed."""
    return Path(os.environ.get("SVMPOOL_PREFIX", ROOT / "build/prefix")).resolve()


@pytest.fixture(scope="session")
def simulator(prefix):
    if not (prefix / "lib/svmpool/sim/simulated-card.so").exists():
        pytest.skip("the simulated card is not installed: it needs XRT 2.13")


@pytest.fixture(scope="session")
def inputs():
    return ROOT / "tests/inputs"


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("SVMPOOL_DATA"):
        pytest.skip("SVMPOOL_DATA does not name a folder of real datasets")
    return Path(os.environ["SVMPOOL_DATA"])


@pytest.fixture(scope="session")
def pool(prefix, tmp_path_factory):
    shared = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"))
    yield shared
    shared.close()


@pytest.fixture
def start_pool(prefix, tmp_path_factory):
    """start_pool("--threads", "1", workers="cpu,xrt:sim", env={...})"""
    started = []

    def start(*options, **settings):
        started.append(Pool(prefix / "bin", tmp_path_factory.mktemp("pool"), *options, **settings))
        return started[-1]

    yield start
    for private in started:
        private.close()


@pytest.fixture
def start_worker(prefix, tmp_path):
    """Starts a worker that the server does not supervise: over TCP, if the pool listens there."""
    started = []

    def start(pool, *options):
        server = pool.worker_endpoint or f"ipc://{pool.data_dir}/worker.sock"
        started.append(subprocess.Popen(
            [prefix / "bin/svmpool-worker", "--server", server, "--cache-dir", tmp_path,
             "--key-file", pool.data_dir / "worker.key", *options],
            stderr=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for worker in started:
        worker.terminate()
        assert not re.search(TROUBLE, worker.communicate()[1])


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    from browser import Browser  # which imports this file
    started = Browser(tmp_path_factory.mktemp("downloads"))
    yield started
    started.driver.quit()


@pytest.fixture
def browser(chromium, start_pool):
    """Needs `start_pool` so that the page is closed before its server stops."""
    yield chromium
    errors = chromium.console_errors()
    chromium.reset()
    assert not errors
