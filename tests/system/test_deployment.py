"""What a pool shows to its network, and the chart that deploys one."""

import os
import shutil
import subprocess
from base64 import b64decode
from pathlib import Path

import pytest
import yaml
from conftest import PATIENCE_S, ROOT, until
from test_operations import PRIVATE_NAMESPACES, namespaces  # noqa: F401 (a fixture)

CHART = ROOT / "deploy/helm/svmpool"


def render(*options):
    """The chart's objects, by kind and name."""
    if not shutil.which("helm"):
        pytest.skip("helm is not installed")
    text = subprocess.check_output(["helm", "template", "pool", CHART, *options])
    return {(item["kind"], item["metadata"]["name"]): item
            for item in yaml.safe_load_all(text) if item}


def pod(item):
    return item["spec"]["template"]["spec"]


def environment(item):
    return {entry["name"]: entry.get("value") or entry["valueFrom"]["secretKeyRef"]
            for entry in pod(item)["containers"][0]["env"]}


@pytest.mark.usefixtures("namespaces")
@pytest.mark.parametrize("address", ["0.0.0.0:8080", "[::]:8080"])
def test_plain_http_is_refused_beyond_loopback(prefix, tmp_path, address):
    command = [prefix / "bin/svmpool-server", "--data-dir", tmp_path / "data", "--listen", address]
    ended = subprocess.run([*PRIVATE_NAMESPACES, *command], capture_output=True, text=True,
                           timeout=PATIENCE_S)
    assert ended.returncode == 2 and "--tls-proxy" in ended.stderr
    assert not (tmp_path / "data").exists()


def test_an_exposed_server_shows_its_metrics_only_for_a_token(start_pool):
    pool = start_pool("--tls-proxy", "yes", env={"SVMPOOL_METRICS_TOKEN": "monitor"})
    for path, token, status in [("/metrics", None, 401), ("/metrics", "Bearer wrong", 401),
                                ("/metrics", "Bearer monitor", 200), ("/healthz", None, 200),
                                ("/metrics", f"Bearer {pool.token}", 200),
                                ("/v1/workers", "Bearer monitor", 401)]:
        pool.request("GET", path, status, {"Authorization": token})

    [worker] = pool.workers()
    for pid in (worker["pid"], worker["executor_pid"]):
        assert b"_TOKEN=monitor" not in (variables := Path(f"/proc/{pid}/environ").read_bytes())
        assert pool.token.encode() not in variables


def test_counters_exist_before_their_first_count(start_pool):
    text = start_pool(workers="none").request("GET", "/metrics", 200).text
    for series in ('jobs_ended_total{state="failed"}', 'retries_total{cause="worker_lost"}',
                   'http_responses_total{status="500"}', 'refused_workers_total{cause="key"}'):
        assert f"svmpool_{series} 0\n" in text


def test_the_charts_monitor_reaches_a_server_with_the_charts_secrets(start_pool, tmp_path):
    chart = render("--set", "monitoring.enabled=true")

    def secret(name, key):
        return b64decode(chart["Secret", name]["data"][key]).decode()

    server = chart["StatefulSet", "pool"]
    [volume] = pod(server)["volumes"]
    for key in ("tls.crt", "tls.key"):
        (tmp_path / key).write_text(secret(volume["secret"]["secretName"], key))
    given = environment(server)
    pool = start_pool("--tls-proxy", "yes", workers="none", env={
        "SVMPOOL_METRICS_TOKEN": secret(**given["SVMPOOL_METRICS_TOKEN"]),
        **{name: given[name].replace("/tls", str(tmp_path), 1)
           for name in ("SVMPOOL_TLS_CERT", "SVMPOOL_TLS_KEY")}})

    [monitor] = chart["ServiceMonitor", "pool"]["spec"]["endpoints"]
    (tmp_path / "ca.crt").write_text(secret(**monitor["tlsConfig"]["ca"]["secret"]))
    token = secret(**monitor["authorization"]["credentials"])
    assert pool.url.startswith(monitor["scheme"] + "://")
    pool.request("GET", "/metrics", 200, {"Authorization": f"Bearer {token}"},
                 verify=tmp_path / "ca.crt")


def test_the_chart_passes_on_its_values(tmp_path):
    (tmp_path / "values").write_text("server: {tlsProxy: true, env: {SVMPOOL_JOB_QUOTA: 1000000}}")
    chart = render("-f", tmp_path / "values")
    given = environment(chart["StatefulSet", "pool"])
    assert given["SVMPOOL_JOB_QUOTA"] == "1000000" and given["SVMPOOL_TLS_PROXY"] == "yes"
    assert "SVMPOOL_TLS_CERT" not in given

    worker = chart["Deployment", "pool-cpu"]
    assert pod(worker)["containers"][0]["resources"]["limits"] == {"cpu": "2", "memory": "4Gi"}
    assert environment(worker)["SVMPOOL_CACHE_SIZE"] == "20Gi"
    assert {"name": "cache", "emptyDir": {"sizeLimit": "50Gi"}} in pod(worker)["volumes"]

    cards = render("-f", CHART.parent / "cards.yaml")
    assert {name for kind, name in cards if kind == "Deployment"} == {"pool-alveo", "pool-gpu"}
    assert pod(cards["Deployment", "pool-gpu"])["containers"][0]["resources"]["limits"] == {
        "cpu": "4", "memory": "16Gi", "nvidia.com/gpu": 1}


def test_the_charts_probe_follows_the_workers_connection(start_pool, start_worker, tmp_path):
    worker = render()["Deployment", "pool-cpu"]
    health = tmp_path / "connected"

    def is_ready():
        probe = pod(worker)["containers"][0]["readinessProbe"]["exec"]["command"]
        return not subprocess.run(probe, env={**os.environ, "SVMPOOL_HEALTH_FILE": health},
                                  capture_output=True).returncode

    assert not is_ready()
    pool = start_pool(workers="none")
    process = start_worker(pool, "--health-file", health,
                           "--cache-size", environment(worker)["SVMPOOL_CACHE_SIZE"])
    until(is_ready)
    pool.kill()
    assert any("no answer" in line for line in process.stderr)
    os.utime(health, (0, 0))
    assert not is_ready()
    pool.start()
    until(is_ready)
