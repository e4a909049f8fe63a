"""The solver qr: against LIBLINEAR and NumPy, in several processes, and on shards."""

import json
import lzma
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from conftest import PATIENCE_S, ROOT, blobs, until
from pytest import approx
from sklearn.datasets import load_svmlight_file

ROWS = blobs(600, features=3, spread=1.5)
THREE_CLASSES = blobs(450, features=3, classes=3, spread=1.5)
ENDLESS = {"c": 1e9, "tolerance": 1e-14, "qr": {"method": "dual_ascent", "processes": 2}}
MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 "
          "--mca odls_base_sigkill_timeout 0").split()
ONE_HOST = "--mca plm ^rsh,ssh,slurm --mca btl self,vader".split()


def train(pool, dataset, state="succeeded", **spec):
    return pool.train(dataset, state, solver="qr", **spec)


def objective(job):
    return job["result"]["objective"]


def warnings(job):
    return [warning["code"] for warning in job["warnings"]]


def read_rows(path):
    x, y = load_svmlight_file(str(path))
    return x.toarray(), y


@pytest.fixture(scope="module")
def program(prefix):
    if not (prefix / "bin/svmpool-qr").exists():
        pytest.skip("svmpool was built without MPI")
    return prefix / "bin/svmpool-qr"


@pytest.fixture(scope="module")
def rows(pool):
    return pool.upload(ROWS)


@pytest.mark.parametrize("method", ["newton", "dual_ascent"])
@pytest.mark.parametrize("spec, rank, optimum, bias", [
    ({"kernel": "linear"}, None, 115.137423, 0.655013),
    ({"gamma": 1 / 13}, 270, 104.524827, -0.154882),
])
def test_heart_scale(pool, real_data, method, spec, rank, optimum, bias):
    heart = pool.upload(lzma.decompress((real_data / "heart_scale.xz").read_bytes()))
    result = train(pool, heart, qr={"rank": rank, "method": method}, **spec)["result"]
    assert result["objective"] == approx(optimum, abs=2e-6)
    assert -result["machines"][0]["rho"] == approx(bias, abs=1e-5)
    assert result["qr"]["trace_left"] == 0


def test_linear_kernel_matches_liblinear(pool, rows, tmp_path):
    (tmp_path / "rows").write_text(ROWS)
    subprocess.run("liblinear-train -q -s 2 -B 1 -c 3 -e 1e-9 rows model".split(),
                   cwd=tmp_path, check=True)
    expected = [float(w) for w in (tmp_path / "model").read_text().split("\nw\n")[1].split()]
    job = train(pool, rows, kernel="linear", c=3, tolerance=1e-12, conventions="libsvm")
    machine = pool.get(f"/v1/models/{job['model']}/weights")["machines"][0]
    assert [*machine["weights"].values(), machine["bias"]] == approx(expected, abs=1e-5)
    assert pool.get(f"/v1/models/{job['model']}/support")["rows"] == [None] * 3


@pytest.mark.parametrize("landmarks", ["pivots", "kmeans"])
def test_the_exported_model_has_the_reported_figures(pool, rows, tmp_path, landmarks):
    job = train(pool, rows, gamma=0.3, c=2, class_weight={"2": 3}, conventions="libsvm",
                qr={"rank": 20, "landmarks": landmarks})
    header, vectors = pool.export(job["model"]).split("SV\n")
    (tmp_path / "vectors").write_text(vectors)
    (tmp_path / "rows").write_text(ROWS)
    (z, coef), (x, y) = read_rows(tmp_path / "vectors"), read_rows(tmp_path / "rows")
    rho = float(header.split("rho ")[1].split()[0])

    def kernel(a, b):
        return np.exp(-0.3 * ((a[:, None] - b) ** 2).sum(2))

    weight, sign = np.where(y == 2, 3, 1), np.where(y == 1, 1, -1)
    slack = np.maximum(0, 1 - sign * (kernel(x, z) @ coef - rho))
    primal = (coef @ kernel(z, z) @ coef + rho**2) / 2 + 2 * weight @ slack**2
    explained = (kernel(x, z) * np.linalg.solve(kernel(z, z), kernel(z, x)).T).sum(1)
    assert len(z) == 20
    assert objective(job) == approx(primal, rel=1e-9)
    assert job["result"]["qr"]["trace_left"] == approx(np.average(1 - explained, weights=weight))
    are_rows = [(x == landmark).all(1).any() for landmark in z]
    assert all(are_rows) == (landmarks == "pivots")


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_kmeans_model_lends_its_centres(pool, rows, tmp_path, scale):
    clusters = pool.train(rows, type="kmeans", clusters=6, scale=scale)["model"]
    job = train(pool, rows, search={"c": [1, 2]}, qr={"centres": clusters})
    assert job["spec"]["qr"]["rank"] == 6
    (tmp_path / "vectors").write_text(pool.export(job["model"]).split("SV\n")[1])
    (tmp_path / "rows").write_text(ROWS)
    x = read_rows(tmp_path / "rows")[0]
    member = np.array(pool.predict(clusters, ROWS)["predictions"])
    means = sorted(x[member == cluster].mean(0).tolist() for cluster in set(member))
    landmarks = sorted(read_rows(tmp_path / "vectors")[0].tolist())
    assert np.array(landmarks) == approx(np.array(means), abs=0.05)

    narrow = pool.upload(blobs())
    for dataset, qr in [(rows, {"centres": job["model"]}), (narrow, {"centres": clusters}),
                        (rows, {"centres": clusters, "rank": 7})]:
        assert pool.submit(dataset, 422, solver="qr", qr=qr)["code"] == "unsuitable_model"


def test_tables_and_searches(pool):
    table = pool.upload("size,colour,kind\n" + "".join(
        f"{row % 7 + row % 2 * 9},{'red' if row % 3 else 'blue'},{'ab'[row % 2]}\n"
        for row in range(90)), format="csv", label="kind")
    for spec in [{"kernel": "linear"}, {"qr": {"landmarks": "kmeans", "rank": 5}}]:
        job = train(pool, table, search={"c": [0.1, 10]}, **spec)
        assert job["result"]["search"]["score"] == 1
        new = pool.predict(job["model"], "size,colour\n1,red\n14,blue\n", format="csv")
        assert new["predictions"] == ["a", "b"]


def test_classes_folds_and_probabilities(pool, tmp_path):
    dataset = pool.upload(THREE_CLASSES)
    exact = pool.train(dataset, folds=3)
    job = train(pool, dataset, folds=3, probability=True, qr={"rank": 40})
    assert job["result"]["cv"]["score"] > exact["result"]["cv"]["score"] - 0.03
    (tmp_path / "model").write_text(pool.export(job["model"]))
    (tmp_path / "rows").write_text(THREE_CLASSES)
    subprocess.run("svm-predict -q rows model out".split(), cwd=tmp_path, check=True)
    predicted = pool.predict(job["model"], THREE_CLASSES)
    assert predicted["predictions"] == [int(y) for y in (tmp_path / "out").read_text().split()]
    assert predicted["metrics"]["accuracy"] > 0.8


def test_too_low_a_rank_earns_a_warning(pool, rows):
    assert "low_rank" in warnings(train(pool, rows, gamma=5, qr={"rank": 4}))
    assert "low_rank" not in warnings(train(pool, rows))


def test_a_job_of_hours_is_pointed_here(start_pool):
    idle = start_pool(workers="none")
    huge = idle.upload(b"1 1:1\n2 1:2\n" * 1200000)
    job = {"dataset": huge["id"], "c": 100}
    assert "long_job" in warnings(idle.post("/v1/jobs", job, dry_run="true"))
    assert "long_job" in warnings(idle.submit(huge, c=100))
    assert "long_job" not in warnings(idle.submit(huge, c=100, solver="qr"))


@pytest.mark.parametrize("spec, pointer", [
    ({"qr": {"rank": 0}}, "/qr/rank"),
    ({"qr": {"processes": "2; reboot"}}, "/qr/processes"),
    ({"qr": {"launcher": "sh"}}, "/qr/launcher"),
    ({"qr": {"method": "lbfgs"}}, "/qr/method"),
    ({"qr": {"processes": 2}, "backend": "cuda"}, "/qr/processes"),
    ({"solver": "smo", "qr": {}}, "/qr"),
    ({"type": "nu_svc"}, "/solver"),
    ({"kernel": "sigmoid"}, "/kernel"),
    ({"shrinking": False}, "/shrinking"),
])
def test_refusals(pool, rows, spec, pointer):
    assert pool.submit(rows, 422, **{"solver": "qr", **spec})["pointer"] == pointer


@pytest.mark.parametrize("method", ["newton", "dual_ascent"])
def test_any_number_of_processes_gives_one_model(pool, program, method):
    dataset = pool.upload(THREE_CLASSES)
    jobs = [train(pool, dataset, class_weight={"3": 2},
                  qr={"rank": 140, "method": method, "processes": n}) for n in (1, 2, 4)]
    supports = [sorted(pool.get(f"/v1/models/{job['model']}/support")["rows"]) for job in jobs]
    assert supports[1:] == supports[:1] * 2
    assert [objective(job) for job in jobs] == approx([objective(jobs[0])] * 3, rel=1e-6)
    reports = [job["result"]["qr"] for job in jobs]
    assert 0 == reports[0]["bytes_sent"] < reports[1]["bytes_sent"] < reports[2]["bytes_sent"]
    assert (reports[2]["timing"]["qr_s"] > 0) == (method == "dual_ascent")


def test_traffic_does_not_grow_with_the_rows(pool, program):
    few, many = (
        train(pool, pool.upload(blobs(count, spread=1.5)), qr={"rank": 30, "processes": 2})
        for count in (300, 9000))
    hessian = 2 * 8 * 31 * 32 / 2
    for job in (few, many):
        assert hessian < job["result"]["qr"]["bytes_per_iteration"] < 2 * hessian


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, read_proc(listing).split()):
            found += [child, *descendants(child)]
    return found


def read_proc(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def is_rank(pid):
    return read_proc(f"/proc/{pid}/cmdline").split("\0")[0].endswith("svmpool-qr")


def working_ranks(pool, job, attempt):
    def under_way():
        now = pool.get(f"/v1/jobs/{job['id']}")
        ranks = list(filter(is_rank, descendants(pool.process.pid)))
        iterating = (now["progress"] or {}).get("iterations")
        return now["attempts"] == attempt and iterating and len(ranks) == 2 and ranks
    return until(under_way)


def test_a_dead_process_fails_the_attempt_and_cancel_ends_them_all(start_pool, program, tmp_path):
    private = start_pool(env={"SVMPOOL_MPI_DIR": str(tmp_path)})
    dataset = private.upload(blobs(8000, spread=0.2))
    job = private.submit(dataset, solver="qr", **ENDLESS)
    first = working_ranks(private, job, 1)
    os.kill(first[1], signal.SIGKILL)
    until(lambda: not any(map(is_rank, first)))
    second = working_ranks(private, job, 2)
    assert "process_lost" in json.dumps(private.events(job))

    private.request("POST", f"/v1/jobs/{job['id']}/cancel")
    private.wait(job, "cancelled")
    until(lambda: not any(map(is_rank, second)))
    train(private, dataset, qr={"rank": 8})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("spec, code", [
    ({"c": 1e308, "qr": {"processes": 2}}, "precision_lost"),
    ({"qr": {"processes": 4096}}, "too_many_processes"),
])
def test_a_failure_in_the_processes_reaches_the_job(pool, rows, program, spec, code):
    assert train(pool, rows, "failed", **spec)["error"]["code"] == code


@pytest.fixture
def namespaces():
    """Two new network namespaces, joined only to each other, as 10.0.0.1 and 10.0.0.2."""
    names = [f"svmpool-{os.getpid()}-{n}" for n in (1, 2)]
    steps = [f"netns add {name}" for name in names]
    steps.append(f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}")
    for n, name in enumerate(names, 1):
        steps += [f"-n {name} address add 10.0.0.{n}/24 dev wire",
                  f"-n {name} link set wire up", f"-n {name} link set lo up"]
    if not shutil.which("ip"):
        pytest.skip("network namespaces need iproute2")
    try:
        for step in steps:
            done = subprocess.run(["ip", *step.split()], capture_output=True, text=True)
            if done.returncode:
                pytest.skip(f"cannot create network namespaces: {done.stderr.strip()}")
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], capture_output=True)


def test_across_network_namespaces(program, namespaces, start_pool, tmp_path):
    near, far = namespaces
    agent = tmp_path / "enter"  # in place of ssh
    agent.write_text(f'#!/bin/sh\nshift\nexec ip netns exec {far} unshare --uts '
                     'sh -c "hostname far; $*"\n')
    agent.chmod(0o700)
    (tmp_path / "hosts").write_text("10.0.0.1 slots=2\n10.0.0.2 slots=2\n")
    launcher = ["ip netns exec", near, *MPIRUN, f"--hostfile {tmp_path}/hosts --map-by node",
                f"--mca plm_rsh_agent {agent} --mca btl self,tcp --mca mpi_yield_when_idle 1"]
    private = start_pool(env={"SVMPOOL_MPI_LAUNCHER": " ".join(launcher),
                              "SVMPOOL_MPI_DIR": str(tmp_path)})
    dataset = private.upload(ROWS)
    one, two, four = (train(private, dataset, qr={"rank": 100, "processes": n}) for n in (1, 2, 4))
    assert [objective(two), objective(four)] == approx([objective(one)] * 2, rel=1e-6)
    link = json.loads(subprocess.check_output(f"ip -n {far} -j -s link show wire".split()))
    assert link[0]["stats64"]["tx"]["bytes"] > two["result"]["qr"]["bytes_sent"] / 4


def run_on_shards(program, folder, shards, job, data="part-{rank}.svm"):
    for number, lines in enumerate(shards):
        (folder / f"part-{number}.svm").write_text("".join(lines))
    command = [*MPIRUN, *ONE_HOST, "-n", str(len(shards)), program, "--shard", data,
               "--model", "out.model", "--job", json.dumps(job)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=PATIENCE_S)


def test_shards_give_the_model_of_the_joined_file(pool, program, tmp_path):
    # Each shard lacks a class, one has fewer rows than the rank, and only one has feature 4.
    lines = sorted(THREE_CLASSES.splitlines(True), key=lambda line: line[0])[30:]
    lines[-1] = lines[-1].replace("\n", " 4:1\n")
    job = {"class_weight": "balanced", "qr": {"rank": 30, "method": "dual_ascent"}}
    run = run_on_shards(program, tmp_path, [lines[:7], lines[7:200], lines[200:]], job)
    assert run.returncode == 0, run.stderr
    joined = train(pool, pool.upload("".join(lines)), **job)
    assert json.loads(run.stdout)["objective"] == approx(objective(joined), rel=1e-6)

    subprocess.run("svm-predict -q part-2.svm out.model out".split(), cwd=tmp_path, check=True)
    expected = pool.predict(joined["model"], "".join(lines[200:]))["predictions"]
    assert [int(y) for y in (tmp_path / "out").read_text().split()] == expected


@pytest.mark.parametrize("second, job, data, words", [
    ("2 1:oops\n", {}, "part-{rank}.svm", "part-1.svm: line 1"),
    ("2 1:2\n", {"folds": 3}, "part-{rank}.svm", 'not "folds"'),
    ("2 1:2\n", {}, "part-0.svm", "put {rank} in its name"),
])
def test_bad_shards_name_the_cause(program, tmp_path, second, job, data, words):
    run = run_on_shards(program, tmp_path, [["1 1:1\n"], [second]], job, data)
    assert run.returncode and words in run.stderr
    assert not (tmp_path / "out.model").exists()


def test_the_cluster_examples_give_valid_options(program, tmp_path):
    for number in range(2):
        (tmp_path / f"part-{number}.svm").write_text(blobs(seed=number))
    srun = tmp_path / "srun"
    srun.write_text(f'#!/bin/sh\nshift\nexec {" ".join(MPIRUN + ONE_HOST)} -n 2 "$@"\n')
    srun.chmod(0o700)
    env = {**os.environ, "PATH": f"{tmp_path}:{program.parent}:{os.environ['PATH']}"}
    subprocess.run([ROOT / "deploy/slurm/qr.sbatch", "part-{rank}.svm", "slurm.model"],
                   cwd=tmp_path, env=env, check=True, timeout=PATIENCE_S)

    job = yaml.safe_load((ROOT / "deploy/mpijob/qr.yaml").read_text())
    launcher = job["spec"]["mpiReplicaSpecs"]["Launcher"]["template"]["spec"]["containers"][0]
    words = launcher["args"][launcher["args"].index("svmpool-qr"):]
    subprocess.run([srun, "-", *(word.replace("/data/", "") for word in words)],
                   cwd=tmp_path, env=env, check=True, timeout=PATIENCE_S)
    assert len(list(tmp_path.glob("*.model"))) == 2
