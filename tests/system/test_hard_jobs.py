"""Seeded jobs whose numbers strain the arithmetic. They may fail, but no worker may suffer.

SVMPOOL_HARD_JOBS is how many to run, and SVMPOOL_HARD_WORKERS the devices, as for --workers.
"""

import os
import random
from collections import Counter

from conftest import PATIENCE_S

JOBS = int(os.environ.get("SVMPOOL_HARD_JOBS", 100))
WORKERS = os.environ.get("SVMPOOL_HARD_WORKERS", "cpu,cpu")
MARKERS = [-3.4028235e38, 3.4e38, -9999, 1e20, 1e150, 1e-40, 5e-324]
TYPES = {"smo": ["c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr"],
         "gilbert": ["c_svc", "nu_svc"], "qr": ["c_svc"], None: ["kmeans", "profile"]}


def magnitude(dice, *reaches):
    return 10 ** dice.uniform(-(reach := dice.choice(reaches)), reach)


def hard_rows(dice):
    rows, width = dice.choice([4, 12, 40, 120]), dice.choice([1, 2, 5, 20])
    common = magnitude(dice, 0, 0, 3, 10, 25, 150)
    scales = [common * magnitude(dice, 0, 0, 0, 8) for _ in range(width)]
    offset = dice.choice([0, 0, 0, 1e3, 1e9])
    x = [[scale * (offset + dice.gauss(row % 2, 1)) for scale in scales] for row in range(rows)]
    flaw, marker = dice.choice(["none", "none", "markers", "twins", "zeros"]), dice.choice(MARKERS)
    for row in x:
        if flaw == "markers" and dice.random() < 0.1:
            row[dice.randrange(width)] = marker
        elif flaw == "twins" and dice.random() < 0.5:
            row[:] = x[0]
        elif flaw == "zeros":
            row[:] = [value * (dice.random() < 0.3) for value in row]
    return x


def hard_dataset(dice, kind):
    x = hard_rows(dice)
    classes, spread = dice.choice([2, 2, 4]), magnitude(dice, 0, 6, 40)
    reach = dice.choice([3, 9, 40])
    y = [spread * dice.gauss(row % 2, 1) if "svr" in kind else row % classes
         for row in range(len(x))]
    weights = {"weight": [magnitude(dice, reach) for _ in x]} if dice.random() < 0.4 else {}
    return {"x": x, "y": y, **weights}


def hard_spec(dice, solver, kind):
    if not solver:
        return {"type": kind, **({"clusters": dice.choice([2, 4])} if kind == "kmeans" else {})}
    kernel = dice.choice(["rbf", "rbf", "linear", "poly", "sigmoid"])
    spec = {"type": kind, "solver": solver, "kernel": kernel,
            "precision": dice.choice(["auto", "float32", "float64"]),
            "scale": dice.choice(["none", "none", "none", "standard"])}
    if kind not in ("nu_svc", "one_class"):
        spec["c"] = magnitude(dice, 0, 3, 9, 30)
    if "nu" in kind or kind == "one_class":
        spec["nu"] = dice.choice([1e-9, 0.01, 0.3, 0.9])
    if kernel != "linear" and dice.random() < 0.6:
        spec["gamma"] = magnitude(dice, 1, 6, 20, 60)
    if kernel == "poly":
        spec.update(degree=dice.choice([1, 3, 10, 100]), coef0=dice.choice([0, 1, -1, 1e6]))
    extras = [{}, {}, {}, {"tolerance": 1e-9}, {"folds": 2}]
    extras += {"gilbert": [{"gilbert": {"steps": "plain"}}, {"gilbert": {"bits": 8}}],
               "qr": [{"qr": {"method": "dual_ascent"}}, {"qr": {"rank": 3}}]}.get(solver, [])
    if kind != "one_class":
        extras.append({"probability": True})
    return {**spec, **dice.choice(extras)}


def run_hard_job(pool, seed):
    """Returns the job once it has ended, or None if the server refuses it."""
    dice = random.Random(seed)
    solver = dice.choice(["smo"] * 5 + ["gilbert"] * 3 + ["qr"] * 2 + [None])
    kind = dice.choice(TYPES[solver])
    upload = pool.request("POST", "/v1/datasets", json=hard_dataset(dice, kind))
    if upload.status_code in (400, 422):
        return None
    spec = {"dataset": upload.json()["id"], "time_limit_s": 0.1, **hard_spec(dice, solver, kind)}
    if (backend := WORKERS.partition(":")[0]) in ("xrt", "cuda", "opencl"):
        spec["backend"] = backend
    answer = pool.request("POST", f"/v1/jobs?wait={PATIENCE_S}", json=spec)
    assert answer.status_code in (202, 422), answer.text
    return answer.json() if answer.ok else None


def test_hard_jobs_harm_no_worker(start_pool):
    pool = start_pool("--threads", "1", workers=WORKERS)

    def executors():
        return {(worker["executor_pid"], worker["error"] is None)
                for worker in pool.workers(len(WORKERS.split(",")))}

    healthy, outcomes, seed = executors(), Counter(), 0
    while sum(outcomes.values()) < JOBS:
        seed += 1
        if job := run_hard_job(pool, seed):
            assert job["state"] in ("succeeded", "failed"), (seed, job)
            code = job["error"]["code"] if job["error"] else "succeeded"
            assert job["attempts"] == 1 or code == "audit_disputed", (seed, pool.events(job))
            outcomes[code] += 1
    print(f"{seed - JOBS} refused;", dict(outcomes))
    assert executors() == healthy
    assert JOBS / 5 < outcomes["succeeded"] < JOBS * 0.9


def test_gilberts_own_rounding_casts_no_doubt_on_the_device(pool):
    dice = random.Random(0)
    x = [[dice.gauss(row % 2, 1)] for row in range(40)]
    weights = [10.0 ** dice.uniform(-40, 0) for _ in x]
    dataset = pool.upload({"x": x, "y": [0, 1] * 20, "weight": weights})
    job = pool.train(dataset, "failed", solver="gilbert", c=1e-6)
    assert job["error"]["code"] == "precision_lost"
