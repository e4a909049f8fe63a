"""Times svmpool and its peers on one workload, each in fresh processes."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from files import Rows
from primal import with_width
from service import Server, generated_rows, serve
from workloads import Workload

REPEATS = 3
ENOUGH_S = 5  # nothing is repeated once it has had so long
# A shared machine's slow spells can outlast many short runs. So every trainer's fit and prediction
# is repeated for at least so long.
LEAST_S = 2


@dataclass(frozen=True)
class Run:
    trainer: str
    train_s: float
    peak_bytes: int
    score: float | None = None
    predict_s: float | None = None
    kernel_values: int | None = None
    cache_mb: int | None = None
    estimate_s: float | None = None  # of a worker that had run no job


def score_of(workload: Workload, predictions: list[float], test: Rows) -> float:
    error = np.array(predictions) - test.y
    return float(np.mean(error == 0 if workload.epsilon is None else error**2))


def time_in_turns(actions: list[Callable[[], Any]],
                  between: Callable[[], object] = lambda: None,
                  repeats: int = REPEATS, least_s: float = 0) -> list[tuple[float, Any]]:
    """Each action's best seconds, and its answer. Turns share out the machine's slow spells."""
    times: list[list[float]] = [[] for _ in actions]
    answers = {}
    while due := [place for place, own in enumerate(times)
                  if sum(own) < (ENOUGH_S if len(own) < repeats else least_s)]:
        for place in due:
            between()
            started = time.perf_counter()
            answers[place] = actions[place]()
            times[place].append(time.perf_counter() - started)
    return [(min(times[place]), answer) for place, answer in answers.items()]


def empty_workers(servers: list[Server]) -> None:
    """Trains on other rows, so that no worker has anything of the dataset left."""
    for server in servers:
        server.train(server.upload(generated_rows(40, 2)))


def fresh_estimate(server: Server, dataset: str, workload: Workload) -> float:
    """Ask before the worker's first job: after that, the server knows the answer."""
    job = json.dumps({"dataset": dataset, **workload.parameters()}).encode()
    return float(server.call("/v1/jobs?dry_run=true", job)["estimates"]["cpu"])


def run_svmpool(workload: Workload, train: Rows, test: Rows, threads: int,
                baseline: Path | None = None) -> tuple[list[Run], str]:
    """This build's run and the baseline's, and this build's model in LIBSVM's format."""
    with ExitStack() as stack:
        start = partial(serve, "--workers", "cpu", "--threads", str(threads))
        builds = {"svmpool": stack.enter_context(start())}
        while not builds["svmpool"].call("/v1/workers")["items"]:
            time.sleep(0.01)  # so that nothing disturbs the worker while it measures its rates
        if baseline:
            builds["baseline"] = stack.enter_context(start(prefix=baseline))
        servers = list(builds.values())
        datasets = [server.upload(train.text) for server in servers]
        estimates = {"svmpool": fresh_estimate(servers[0], datasets[0], workload)}
        fits = time_in_turns([partial(server.train, dataset, **workload.parameters())
                              for server, dataset in zip(servers, datasets)],
                             between=partial(empty_workers, servers), least_s=LEAST_S)
        paths = [f"/v1/models/{job['model']}" for _, job in fits]
        predictions = time_in_turns([
            partial(server.call, f"{path}/predict",
                    json.dumps({"dataset": server.upload(test.text)}).encode())
            for server, path in zip(servers, paths)], least_s=LEAST_S)
        model = servers[0].fetch(f"{paths[0]}/export?format=libsvm").decode()
    return [Run(name, train_s, job["peak_memory_bytes"],
                score_of(workload, answer["predictions"], test), predict_s,
                job["result"]["kernel_evaluations"], estimate_s=estimates.get(name))
            for name, (train_s, job), (predict_s, answer) in zip(builds, fits, predictions)], model


def save_matrix(stem: Path, matrix: Any) -> None:
    if scipy.sparse.issparse(matrix):
        scipy.sparse.save_npz(stem, matrix, compressed=False)
    else:
        np.save(stem, matrix)


def run_onedal(workload: Workload, train: Rows, test: Rows, python: Path, threads: int,
               caches_mb: list[int]) -> Run:
    """In float32, and dense where the rows are narrow: its sparse path is wrong on empty rows."""
    x, test_x = (with_width(rows.x, train.x.shape[1]).astype(np.float32) for rows in (train, test))
    parameters = {"C" if name == "c" else name: value
                  for name, value in workload.parameters().items() if name != "type"}
    processors = sorted(os.sched_getaffinity(0))[:threads]
    runs: list[Any] = []
    with tempfile.TemporaryDirectory() as name:
        save_matrix(Path(name) / "x", x)
        save_matrix(Path(name) / "test", test_x)
        np.save(Path(name) / "y", train.y)
        for cache_mb in caches_mb:
            # A long fit is stopped once it is slower than one with another cache.
            most_s = min((run["train_s"] for run in runs if run["train_s"] > LEAST_S), default=0)
            fit = subprocess.run(
                [python, Path(__file__).with_name("fit_onedal.py"), name,
                 json.dumps({**parameters, "cache_size": cache_mb}), str(LEAST_S), str(most_s)],
                stdout=subprocess.PIPE, preexec_fn=lambda: os.sched_setaffinity(0, processors))
            if fit.returncode != -signal.SIGALRM:
                fit.check_returncode()
                runs.append({**json.loads(fit.stdout), "cache_mb": cache_mb})
    best = min(runs, key=lambda run: float(run["train_s"]))
    return Run("oneDAL", best["train_s"], best["peak_bytes"],
               score_of(workload, best["predictions"], test), min(run["predict_s"] for run in runs),
               cache_mb=best["cache_mb"])


def run_libsvm(workload: Workload, train: Rows) -> tuple[Run, str]:
    """The run, and its model."""
    flags = {"-s": 0 if workload.epsilon is None else 3, "-t": 0 if workload.gamma is None else 2,
             "-c": workload.c, "-g": workload.gamma, "-p": workload.epsilon, "-m": 2000}
    words = [str(word) for flag in flags.items() if flag[1] is not None for word in flag]
    with tempfile.TemporaryDirectory() as name:
        rows, model, memory = (Path(name) / file for file in ("rows", "model", "memory"))
        rows.write_bytes(train.text)
        command: list[str | Path] = ["time", "-f", "%M", "-o", memory, "svm-train", "-q", *words,
                                     rows, model]
        [(train_s, _)] = time_in_turns([partial(subprocess.run, command, check=True)], repeats=1,
                                       least_s=LEAST_S)
        return Run("LIBSVM", train_s, 1024 * int(memory.read_text())), model.read_text()
