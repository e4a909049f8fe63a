"""Measures searches through the service, against their targets.

usage: SVMPOOL_DATA=FOLDER ./dev bench search [--only grid|auto]

The folder holds svmguide1.xz, svmguide3.xz and the four tables that docs/search.md names.
"""

import argparse
import json
import lzma
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from qr import verdict
from service import Server, serve

GRID = {"c": [2.0**power for power in range(-5, 16, 2)],
        "gamma": [2.0**power for power in range(-15, 4, 2)]}
TABLES = [
    ("penguins_raw.csv", "Species", "c_svc", 0.98),
    ("titanic.csv", "Survived", "c_svc", 0.81),
    ("bank-additional.csv", "y", "c_svc", 0.90),
    ("winequality-white.csv", "quality", "epsilon_svr", 0.47),
]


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
    verdict("its best accuracy", f"{found['score']:.4f}, and svm-grid's {accuracy:.4f}",
            "within 0.003", abs(found["score"] - accuracy) <= 0.003)


def report_auto(server: Server, name: str, dataset: str, svm_type: str, target: float) -> None:
    seconds, found = search(server, dataset, type=svm_type, search="auto")
    score, lower = found["score"], found["metric"] == "mse"
    verdict(name, f"{found['metric']} {score:.4f} at {json.dumps(found['best'])}, "
            f"{found['trials']} trials ({found['failed']} failed) in {seconds:.1f} s",
            f"{'under' if lower else 'at least'} {target}",
            score < target if lower else score >= target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=["grid", "auto"])
    only = parser.parse_args().only
    if not os.environ.get("SVMPOOL_DATA"):
        sys.exit("SVMPOOL_DATA does not name a folder of real datasets")
    folder, cores = Path(os.environ["SVMPOOL_DATA"]), len(os.sched_getaffinity(0))

    # Many small fits gain more from a worker for each core than from threads.
    with (serve("--workers", ",".join(["cpu"] * cores), "--threads", "1") as server,
          tempfile.TemporaryDirectory() as scratch):
        if only != "auto":
            report_grid(server, scaled(folder, "svmguide1", Path(scratch)), cores)
        if only == "grid":
            return
        rows = scaled(folder, "svmguide3", Path(scratch)).read_bytes()
        report_auto(server, "svmguide3", server.upload(rows), "c_svc", 0.83)
        for name, label, svm_type, target in TABLES:
            table = server.call(f"/v1/datasets?label={label}", (folder / name).read_bytes())
            report_auto(server, name, table["id"], svm_type, target)


if __name__ == "__main__":
    main()
