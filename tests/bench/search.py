"""Measures searches through the service, against their targets.

usage: SVMPOOL_DATA=FOLDER ./dev bench search [--only NAME...] [--baseline PREFIX] [--workers N]

The folder holds svmguide1.xz, svmguide3.xz and the tables that docs/search.md names. PREFIX is the
build/prefix of another checkout, which then runs each automatic search too.
"""

from __future__ import annotations

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from qr import verdict
from service import Server, serve

GRID = {"c": [2.0**power for power in range(-5, 16, 2)],
        "gamma": [2.0**power for power in range(-15, 4, 2)]}
LEAST_SPEED_UP = 5
MOST_SCORE_LOST = 0.002


class Table(NamedTuple):
    file: str
    label: str | None  # None for LIBSVM text
    svm_type: str
    target: float
    large: bool = False  # so that the speed-up has a target too


TABLES = {
    "svmguide3": Table("svmguide3.xz", None, "c_svc", 0.83),
    "penguins": Table("penguins_raw.csv", "Species", "c_svc", 0.98),
    "titanic": Table("titanic.csv", "Survived", "c_svc", 0.81),
    "bank": Table("bank-additional.csv", "y", "c_svc", 0.90),
    "winequality-white": Table("winequality-white.csv", "quality", "epsilon_svr", 0.47, True),
    "magic04": Table("magic04.csv.xz", "class", "c_svc", 0.87, True),
}


def scaled(folder: Path, name: str, scratch: Path) -> Path:
    """To the range -1 to 1, by LIBSVM's own tool."""
    raw, path = scratch / "raw", scratch / name
    raw.write_bytes(lzma.decompress((folder / f"{name}.xz").read_bytes()))
    path.write_bytes(subprocess.check_output(["svm-scale", raw], stderr=subprocess.DEVNULL))
    return path


def run_svm_grid(rows: Path, cores: int) -> tuple[float, float]:
    """Seconds and accuracy. Editing the script is the only way to give it more than one core."""
    script = rows.with_name("grid.py")
    script.write_text(Path("/usr/bin/svm-grid").read_text().replace(
        "nr_local_worker = 1", f"nr_local_worker = {cores}"))
    started = time.perf_counter()
    output = subprocess.check_output([sys.executable, script, "-svmtrain", "/usr/bin/svm-train",
                                      "-gnuplot", "null", "-out", "null", rows], text=True)
    return time.perf_counter() - started, float(output.split()[-1]) / 100


def wait_for_workers(server: Server, count: int) -> None:
    while sum(each["state"] == "idle" for each in server.call("/v1/workers")["items"]) < count:
        time.sleep(0.05)


def search(server: Server, dataset: str, **spec: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    job = server.train(dataset, **spec)
    return time.perf_counter() - started, job["result"]["search"]


def report_grid(server: Server, rows: Path, cores: int) -> None:
    ours_s, found = search(server, server.upload(rows.read_bytes()), search=GRID, folds=5)
    theirs_s, accuracy = run_svm_grid(rows, cores)
    verdict(f"svm-grid's 110 points on svmguide1, on {cores} cores",
            f"{theirs_s / ours_s:.1f} times as fast ({ours_s:.1f} s and {theirs_s:.1f} s)",
            "10 times", theirs_s >= 10 * ours_s and not found["failed"])
    best = found["best_trial_score"]
    verdict("its best accuracy", f"{best:.4f}, and svm-grid's {accuracy:.4f}",
            "within 0.003", abs(best - accuracy) <= 0.003)


def search_table(server: Server, folder: Path, table: Table, **spec: Any) -> tuple[float, Any]:
    path = "/v1/datasets" + (f"?label={table.label}" if table.label else "")
    dataset = server.call(path, (folder / table.file).read_bytes())["id"]
    return search(server, dataset, type=table.svm_type, scale="standard", search="auto", **spec)


def report_auto(server: Server, other: Server | None, folder: Path, name: str) -> None:
    table = TABLES[name]
    # The targets are for 0.1.0's folds, which let a row's copy be scored where the row was learnt.
    seconds, found = search_table(server, folder, table, split="random")
    score, lower = found["best_trial_score"], found["metric"] == "mse"
    verdict(name, f"{found['metric']} {score:.4f} at {json.dumps(found['best'])}, "
            f"{found['trials']} trials ({found['skipped']} skipped, {found['failed']} failed) "
            f"in {seconds:.2f} s", f"{'under' if lower else 'at least'} {table.target}",
            score < table.target if lower else score >= table.target)
    if not other:
        return
    other_s, theirs = search_table(other, folder, table)
    their_score = theirs.get("best_trial_score", theirs["score"])  # 0.1.0 has only the second
    lost = score - their_score if lower else their_score - score
    verdict("  against the baseline",
            f"{other_s / seconds:.1f} times as fast ({other_s:.2f} s), and its best is "
            f"{their_score:.4f}",
            f"{LEAST_SPEED_UP} times, " * table.large + f"at most {MOST_SCORE_LOST} worse",
            lost <= MOST_SCORE_LOST and (other_s >= LEAST_SPEED_UP * seconds or not table.large))


def main() -> None:
    cores = len(os.sched_getaffinity(0))
    names = ["grid", *TABLES]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--baseline", type=Path, metavar="PREFIX")
    # Many small fits gain more from a worker for each core than from threads.
    parser.add_argument("--workers", type=int, default=cores, help="they share the cores")
    options = parser.parse_args()
    if not os.environ.get("SVMPOOL_DATA"):
        sys.exit("SVMPOOL_DATA does not name a folder of real datasets")
    folder = Path(os.environ["SVMPOOL_DATA"])
    pool = ["--workers", ",".join(["cpu"] * options.workers),
            "--threads", str(max(cores // options.workers, 1))]

    with ExitStack() as stack:
        server = stack.enter_context(serve(*pool))
        other = options.baseline and stack.enter_context(serve(*pool, prefix=options.baseline))
        for each in filter(None, [server, other]):
            wait_for_workers(each, options.workers)
        for name in options.only:
            if name == "grid":
                scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                report_grid(server, scaled(folder, "svmguide1", scratch), cores)
            else:
                report_auto(server, other, folder, name)


if __name__ == "__main__":
    main()
