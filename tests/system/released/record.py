"""Makes the fixture of a release: one of everything that it stores, and what it said of each.

    python3 tests/system/released/record.py PREFIX tests/system/released/VERSION.tar.xz

PREFIX is where that release is installed. The archive holds `data`, a data directory as a crash
left it; `backup`, made a moment before; and `answers.json`.
"""

import gzip
import json
import os
import random
import signal
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from conftest import Pool, blobs, until  # noqa: E402

RANDOM = random.Random(1)
POINTS = [[round(RANDOM.gauss(0, 1), 3) for _ in range(3)] for _ in range(40)]
RECORDS = [{"id": f"c{row}", "age": None if row % 11 == 5 else RANDOM.randint(18, 80),
            "plan": RANDOM.choice(["basic", "Basic", "plus", "pro", None]), "faults": 0,
            "spend": round(RANDOM.uniform(5, 900), 2), "churned": ["no", "no", "yes"][row % 3]}
           for row in range(60)]


def table(records):
    lines = [list(records[0]), *(["" if cell is None else cell for cell in record.values()]
                                 for record in records)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def kernel(rows):
    return [[sum(a * b for a, b in zip(row, point)) for point in POINTS] for row in rows]


def numbered(labels):
    return "".join(f"{label} 0:{a} 2:{b} 7:{c}\n" for label, (a, b, c) in zip(labels, POINTS))


SIDES = ["west" if a < 0 else "east" for a, _, _ in POINTS]
NEW_CUSTOMERS = table([*RECORDS[:6], {**RECORDS[0], "plan": "gold", "faults": 7}])

# name: the body, its options, and rows to predict
DATASETS = {
    "two": (blobs(spread=1.5), {}, blobs(8, seed=1)),
    "three": (gzip.compress(blobs(classes=3, spread=1.5).encode()), {}, blobs(8, 2, 3, seed=1)),
    "sparse": (numbered(a + b for a, b, _ in POINTS), {}, numbered([0, 1, 2])),
    "json": ({"x": POINTS, "y": SIDES, "weight": [1, 2, 0.5, 0] * 10}, {}, {"x": POINTS[:6]}),
    "kernel": ({"x": kernel(POINTS), "y": SIDES}, {}, {"x": kernel([[1, 0, 2], [-1, 1, 0]])}),
    "csv": (table(RECORDS), {"label": "churned"}, NEW_CUSTOMERS),
    "tsv": (table(RECORDS).replace(",", "\t"), {"label": "spend"}, NEW_CUSTOMERS),
    "records": ({"records": RECORDS}, {"label": "plan"}, {"records": RECORDS[:6]}),
    "edges": ("1 2\n2 3\n3 1\n3 4\n", {"format": "edges"}, None),
}

JOBS = [
    ("two", {"probability": True, "folds": 3}),
    ("two", {"search": {"c": [1, 10], "gamma": [0.1, 1]}, "folds": 3, "holdout": 0.2}),
    ("two", {"solver": "gilbert"}),
    ("two", {"type": "one_class"}),
    ("two", {"kernel": "sigmoid", "gamma": 0.1}),
    ("three", {"type": "nu_svc", "probability": True, "scale": "minmax"}),
    ("three", {"solver": "qr", "qr": {"rank": 8, "landmarks": "kmeans"}}),
    ("three", {"type": "kmeans", "clusters": 3}),
    ("sparse", {"type": "epsilon_svr", "probability": True, "scale": "standard"}),
    ("sparse", {"type": "nu_svr", "kernel": "poly", "degree": 2}),
    ("json", {"kernel": "linear", "class_weight": "balanced"}),
    ("kernel", {"kernel": "precomputed"}),
    ("csv", {"probability": True, "folds": 3, "metric": "f1"}),
    ("csv", {"type": "one_class", "nu": 0.1}),
    ("csv", {"type": "kmeans", "clusters": 2}),
    ("csv", {"type": "profile"}),
    ("tsv", {"type": "epsilon_svr", "c": 100}),
    ("records", {"probability": True}),
    ("edges", {"type": "graph"}),
]


def prediction(pool, model, rows):
    model = pool.get(f"/v1/models/{model}")
    query = {} if model["type"] == "kmeans" else {
        "decision_values": "true", "probabilities": json.dumps(model["probability"])}
    return {"model": model["id"], "rows": rows, "query": query,
            "answer": pool.predict(model, rows, **query)}


def store_finished(pool):
    datasets = {name: pool.upload(body, name=name, **options)
                for name, (body, options, _) in DATASETS.items()}
    jobs = [pool.train(datasets[name], **spec) for name, spec in JOBS]
    predictions = [prediction(pool, job["model"], DATASETS[name][2])
                   for job, (name, _) in zip(jobs, JOBS) if job["model"]]
    imported = pool.post("/v1/models", pool.export(jobs[0]["model"]), 201, name="imported")
    predictions.append(prediction(pool, imported["id"], DATASETS["two"][2]))
    pool.train(datasets["two"], type="predict", model=imported["id"], probabilities=True)
    pool.train(datasets["two"], "failed", time_limit_s=1e-9)
    pool.post(f"/v1/jobs/{pool.submit(datasets['two'], backend='cuda')['id']}/cancel")
    return predictions


def documents(pool):
    items = {kind: pool.get(f"/v1/{kind}")["items"] for kind in ["datasets", "models", "jobs"]}
    paths = [f"/v1/{kind}/{item['id']}" for kind in items for item in items[kind]]
    paths += [f"/v1/jobs/{job['id']}/events" for job in items["jobs"]]
    paths += [f"/v1/jobs/{job['id']}/trials" for job in items["jobs"] if "search" in job["spec"]]
    outputs = [f"/v1/jobs/{job['id']}/output" for job in items["jobs"] if job["output_bytes"]]
    return ({path: pool.get(path) for path in [*paths, "/v1/tokens", "/v1/worker-keys"]},
            {path: pool.request("GET", path, 200).text for path in outputs})


def store_tokens(pool):
    tokens = [pool.post("/v1/tokens", {"owner": "ada", "role": role}, 201)
              for role in ["user", "read_only", "admin"]]
    pool.delete(f"/v1/tokens/{tokens[-1]['id']}")
    pool.post("/v1/worker-keys", {"name": "rack 1"}, 201)
    as_ada = {"Authorization": f"Bearer {tokens[0]['token']}"}
    pool.upload(blobs(seed=2), name="hers", headers=as_ada)
    return {"user": tokens[0]["token"], "read_only": tokens[1]["token"],
            "revoked": tokens[2]["token"]}


def store_unfinished(pool):
    """One job is running on a stopped executor. A plain job and a search wait behind it."""
    executor = until(lambda: pool.workers()[0]["state"] == "idle" and pool.workers())[0]
    os.kill(executor["executor_pid"], signal.SIGSTOP)
    jobs = [pool.submit("two")]
    until(lambda: pool.get(f"/v1/jobs/{jobs[0]['id']}")["state"] == "running")
    jobs += [pool.submit("csv", probability=True), pool.submit("three", search={"c": [1, 2]})]
    return [job["id"] for job in jobs]


def main(prefix, archive):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        pool = Pool(prefix / "bin", folder)
        answers = {"tokens": store_tokens(pool), "predictions": store_finished(pool)}
        answers["documents"], answers["outputs"] = documents(pool)
        answers["unfinished"] = store_unfinished(pool)
        subprocess.run([prefix / "bin/svmpool-backup", "create", pool.data_dir, folder / "backup"],
                       check=True)
        pool.kill()
        (folder / "answers.json").write_text(json.dumps(answers))
        with tarfile.open(archive, "w:xz") as packed:
            for name in ["data", "backup", "answers.json"]:
                packed.add(folder / name, name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
