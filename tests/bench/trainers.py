"""Times svmpool and its peers on one workload, each in fresh processes."""

import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from primal import with_width
from service import generated_rows, serve
from workloads import Rows, Workload

REPEATS = 3
ONEDAL_CACHES_MB = (200, 2000)


@dataclass(frozen=True)
class Run:
    trainer: str
    train_s: float
    peak_bytes: int
    score: float | None = None
    predict_s: float | None = None
    model: str = ""  # in LIBSVM's format
    result: dict[str, Any] = field(default_factory=dict)


def score_of(workload: Workload, predictions: list[float], test: Rows) -> float:
    error = np.array(predictions) - test.y
    return float(np.mean(error == 0 if workload.epsilon is None else error**2))


def run_svmpool(workload: Workload, train: Rows, test: Rows, threads: int) -> Run:
    with serve("--workers", "cpu", "--threads", str(threads)) as server:
        dataset, other = server.upload(train.text), server.upload(generated_rows(40, 2))
        question = json.dumps({"dataset": server.upload(test.text)}).encode()
        train_s, predict_s = [], []
        for _ in range(REPEATS):
            server.train(other)  # so that the worker has nothing of the dataset left
            started = time.perf_counter()
            job = server.train(dataset, **workload.parameters())
            train_s.append(time.perf_counter() - started)
        for _ in range(REPEATS):
            started = time.perf_counter()
            answer = server.call(f"/v1/models/{job['model']}/predict", question)
            predict_s.append(time.perf_counter() - started)
        model = server.fetch(f"/v1/models/{job['model']}/export?format=libsvm").decode()
    return Run("svmpool", min(train_s), job["peak_memory_bytes"],
               score_of(workload, answer["predictions"], test), min(predict_s), model,
               job["result"])


def save_matrix(stem: Path, matrix: Any) -> None:
    if scipy.sparse.issparse(matrix):
        scipy.sparse.save_npz(stem, matrix, compressed=False)
    else:
        np.save(stem, matrix)


def run_onedal(workload: Workload, train: Rows, test: Rows, python: Path, threads: int) -> Run:
    """In float32, and dense where the rows are narrow: its sparse path is wrong on empty rows."""
    x, test_x = (with_width(rows.x, train.x.shape[1]).astype(np.float32) for rows in (train, test))
    parameters = {"C" if name == "c" else name: value
                  for name, value in workload.parameters().items() if name != "type"}
    processors = sorted(os.sched_getaffinity(0))[:threads]
    runs = []
    with tempfile.TemporaryDirectory() as name:
        save_matrix(Path(name) / "x", x)
        save_matrix(Path(name) / "test", test_x)
        np.save(Path(name) / "y", train.y)
        for cache_mb in ONEDAL_CACHES_MB * (REPEATS if workload.small else 1):
            runs.append(json.loads(subprocess.check_output(
                [python, Path(__file__).with_name("fit_onedal.py"), name,
                 json.dumps({**parameters, "cache_size": cache_mb})],
                preexec_fn=lambda: os.sched_setaffinity(0, processors))))
    best = min(runs, key=lambda run: float(run["train_s"]))
    return Run("oneDAL", best["train_s"], best["peak_bytes"],
               score_of(workload, best["predictions"], test), min(run["predict_s"] for run in runs))


def run_libsvm(workload: Workload, train: Rows) -> Run:
    flags = {"-s": 0 if workload.epsilon is None else 3, "-t": 0 if workload.gamma is None else 2,
             "-c": workload.c, "-g": workload.gamma, "-p": workload.epsilon, "-m": 2000}
    words = [str(word) for flag in flags.items() if flag[1] is not None for word in flag]
    with tempfile.TemporaryDirectory() as name:
        rows, model, memory = (Path(name) / file for file in ("rows", "model", "memory"))
        rows.write_bytes(train.text)
        times = []
        for _ in range(REPEATS if workload.small else 1):
            started = time.perf_counter()
            subprocess.run(["time", "-f", "%M", "-o", memory, "svm-train", "-q", *words, rows,
                            model], check=True)
            times.append(time.perf_counter() - started)
        return Run("LIBSVM", min(times), 1024 * int(memory.read_text()), model=model.read_text())
