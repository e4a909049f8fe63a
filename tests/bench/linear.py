"""Times the solver linear against both of LIBLINEAR's solvers for the same problem."""

from __future__ import annotations

import argparse
import io
import os
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import normalize

from files import Folder
from liblinear import SOLVERS, Liblinear
from service import Server, serve
from trainers import empty_workers, time_in_turns
from workloads import read_workloads, select

WORKLOADS = ["a9a", "text", "mixture100", "embed384x20"]
GENERATED = {"100,000 rows": 10**5, "million": 10**6}
REPEATS = 10  # many of these fits take only a few hundredths of a second
LEAST_MEAN_GAIN = 3
MOST_GROWTH = 12
JOB: dict[str, Any] = {"solver": "linear", "type": "c_svc", "c": 1, "scale": "none"}


@dataclass(frozen=True)
class Outcome:
    seconds: float
    peak_bytes: int
    gain: float  # over the faster of LIBLINEAR's solvers


def generate(rows: int) -> tuple[Any, Any]:
    """Rows of length 1, with about 30 of 200,000 words that follow Zipf's law, and noisy labels."""
    words, each = 200_000, 30
    random = np.random.default_rng(0)
    truth = random.standard_normal(words)
    columns = (10 * (words / 10 + 1)**random.random(rows * each) - 10).astype(np.int32)
    x = scipy.sparse.csr_matrix(
        (0.5 + random.random(rows * each), columns, each * np.arange(rows + 1)), (rows, words))
    x.sum_duplicates()
    x = normalize(x)
    f = x @ truth
    return x, np.where(f + 0.3 * random.standard_normal(rows) > np.median(f), 1, -1)


def as_npz(x: Any, y: Any) -> bytes:
    file = io.BytesIO()
    np.savez(file, y=y, format="csr", shape=x.shape, data=x.data, indices=x.indices,
             indptr=x.indptr)
    return file.getvalue()


def objective_of(server: Server, job: Any, peer: Liblinear) -> float:
    """From the model's weights, by the same code that judges LIBLINEAR's."""
    machines = server.call(f"/v1/models/{job['model']}/weights")["machines"]
    w = np.zeros((peer.problem.n, len(machines)))
    for column, machine in zip(w.T, machines):
        column[[int(index) - 1 for index in machine["weights"]]] = list(machine["weights"].values())
        column[-1] = machine["bias"]
    return peer.objective(w, [machine["labels"][0] for machine in machines])


def compare(name: str, x: Any, y: Any) -> Outcome:
    """The tolerance is the default, or as much lower as it takes to match both of LIBLINEAR's."""
    peer = Liblinear(x, y)
    spec, jobs = dict(JOB), []
    with serve("--workers", "cpu") as server:
        dataset = server.upload(as_npz(x, y))
        while True:
            (job_s, _), *theirs = time_in_turns(
                [lambda: jobs.append(server.train(dataset, **spec)),
                 *(partial(peer.train, solver) for solver in SOLVERS)],
                between=partial(empty_workers, [server]), repeats=REPEATS)
            job = jobs[-1]
            excess = min(peer.objective(*model) for _, model in theirs) / objective_of(
                server, job, peer) - 1
            if excess >= 0:
                break
            spec["tolerance"] = job["spec"]["tolerance"] / 10
            jobs.clear()
    # LIBLINEAR's side stores no model, so the verdict leaves that out on this side too.
    seconds = min(each["timing"]["load_s"] + each["timing"]["train_s"] for each in jobs)
    fastest = min(each for each, _ in theirs)
    print(f"| {name} | {seconds:.3g} | {' | '.join(f'{each:.3g}' for each, _ in theirs)} | "
          f"{fastest / seconds:.1f} | {job_s:.3g} | {fastest / job_s:.1f} | "
          f"{job['spec']['tolerance']:.0e} | {excess:.0e} | {job['peak_memory_bytes'] / 1e6:.0f} |",
          flush=True)
    return Outcome(seconds, job["peak_memory_bytes"], fastest / seconds)


def verdict(text: str, met: bool) -> bool:
    print(text + ("" if met else " MISSED"))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench linear", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these, with no verdict")
    options = parser.parse_args()
    if not os.environ.get("SVMPOOL_DATA"):
        parser.error("SVMPOOL_DATA must name the folder of datasets")
    folder = Folder(Path(os.environ["SVMPOOL_DATA"]))

    print("| workload | training s | dual s | primal s | ratio | whole job s | its ratio | "
          "tolerance | their excess | MB |\n|---|" + "--:|" * 9)
    outcomes = []
    for workload in select(read_workloads(folder), options.names or WORKLOADS):
        rows, _ = workload.read(folder)
        outcomes.append(compare(workload.name, rows.x, rows.y))
    if options.names:
        return
    tenth, whole = (compare(name, *generate(rows)) for name, rows in GENERATED.items())
    gains = [each.gain for each in (*outcomes, whole)]
    growth = whole.seconds / tenth.seconds, whole.peak_bytes / tenth.peak_bytes
    mean = geometric_mean(gains)
    met = [verdict(f"\nThe geometric mean is {mean:.1f}, without the 100,000 rows.",
                   mean >= LEAST_MEAN_GAIN),
           verdict(f"The least is {min(gains):.1f}.", min(gains) >= 1),
           verdict("Ten times the rows take {:.1f} times the time and {:.1f} times the memory."
                   .format(*growth), max(growth) <= MOST_GROWTH)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
