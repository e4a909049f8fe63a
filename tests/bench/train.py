"""Times training and prediction through HTTP against oneDAL and LIBSVM: see docs/performance.md."""

from __future__ import annotations

import argparse
import os
import sys
import time
from pathlib import Path

import numpy as np

import chart
import tables
from files import CACHE, Folder
from outcomes import Outcome, by_kind, read_outcomes
from primal import primal
from service import generated_rows, report_latency, serve
from trainers import run_libsvm, run_onedal, run_svmpool
from workloads import KINDS, Workload, read_workloads, select

SCALING_TURNS = 3  # so that a slow spell of the machine does not fall on one side alone
SMALL_SLACK = 1.001  # a small workload's primal may exceed LIBSVM's by so much


def multiply_add_ceiling(size: int = 3072) -> float:
    """The BLAS's best float32 multiply-adds a second."""
    matrix, times = np.ones((size, size), np.float32), []
    for _ in range(4):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    return size**3 / min(times)


def measure(workload: Workload, options: argparse.Namespace, ceiling: float) -> Outcome:
    train, test = workload.read(Folder(options.data))
    runs, model = run_svmpool(workload, train, test, options.threads, options.baseline)
    if options.onedal:
        runs.append(run_onedal(workload, train, test, options.onedal, options.threads,
                               options.onedal_caches))
    if options.libsvm or workload.small:
        libsvm, libsvm_model = run_libsvm(workload, train)
        runs.append(libsvm)
    limit = workload.primal_limit or SMALL_SLACK * primal(workload, libsvm_model, train)
    return Outcome(workload, {run.trainer: run for run in runs}, train.x.nnz / train.x.shape[0],
                   primal(workload, model, train) / limit, ceiling)


def measure_all(workloads: list[Workload], options: argparse.Namespace) -> list[Outcome]:
    """Saves each outcome at once, so that an interrupted run loses only one."""
    ceiling, outcomes = multiply_add_ceiling(), []
    print(f"{options.threads} threads; the BLAS makes {ceiling / 1e9:.0f}G multiply-adds a second")
    with serve("--workers", "cpu") as server:
        tiny = server.upload(generated_rows(40, 2))
        report_latency("Tiny job, submit to succeeded", 100, lambda: server.train(tiny))
    print(f"Saving the figures in {options.save}", flush=True)
    options.save.parent.mkdir(parents=True, exist_ok=True)
    with options.save.open("a") as saved:
        for workload in workloads:
            outcomes.append(measure(workload, options, ceiling))
            print(outcomes[-1].as_json(), file=saved, flush=True)
            print(tables.progress_line(outcomes[-1]), flush=True)
    return outcomes


def report(outcomes: list[Outcome], chart_file: Path | None) -> None:
    for title, some in by_kind(outcomes).items():
        print(f"\n{title}\n\n{tables.results(some)}")
    if chart_file:
        chart_file.write_text(chart.draw(outcomes))
    sys.exit(not all(outcome.exact for outcome in outcomes))


def report_scaling(workload: Workload, options: argparse.Namespace) -> None:
    train, test = workload.read(Folder(options.data))
    turns = [[run.train_s for threads in (1, options.threads)
              for run in run_svmpool(workload, train, test, threads)[0]]
             for _ in range(SCALING_TURNS)]
    one, many = np.min(turns, axis=0)
    serial = max(0, many / one * options.threads - 1) / (options.threads - 1)
    print(f"{workload.name}: {one:.3g} s on one thread and {many:.3g} s on {options.threads}, "
          f"{one / many:.2f} times as fast; by Amdahl's law {serial:.0%} is serial", flush=True)


def report_growth(rows: int, threads: int) -> None:
    """On four uniform features, split by a wavy surface."""
    x = np.random.default_rng(0).uniform(-1, 1, (rows, 4))
    y = np.sin(3 * x[:, 0]) * x[:, 1] + x[:, 2] ** 2 > x[:, 3] + 0.3
    lines = [b"%d 1:%.5f 2:%.5f 3:%.5f 4:%.5f\n" % (label, *row) for label, row in zip(y, x)]
    for count in (rows // 4, rows // 2, rows):
        with serve("--workers", "cpu", "--threads", str(threads)) as server:
            job = server.train(server.upload(b"".join(lines[:count])), c=10, gamma=1)
        print(f"{count:,} rows: {job['timing']['total_s']:.1f} s, "
              f"{job['result']['support_vectors']:,} support vectors, "
              f"{job['peak_memory_bytes'] / count:.0f} bytes a row", flush=True)


def megabytes(sizes: str) -> list[int]:
    return [int(size) for size in sizes.split(",")]


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="WORKLOAD",
        help=f"workloads, or kinds of them ({', '.join(KINDS)}); all by default")
    add("--data", type=Path, default=os.environ.get("SVMPOOL_DATA"), metavar="FOLDER",
        help="the datasets, WORKLOADS.tsv and REAL_VALUED.tsv; $SVMPOOL_DATA by default")
    add("--onedal", type=Path, metavar="PYTHON", help="a Python that has scikit-learn-intelex")
    add("--onedal-caches", type=megabytes, default="2000,200", metavar="MB,MB",
        help="oneDAL counts with the best of these cache sizes; %(default)s by default")
    add("--libsvm", action="store_true", help="run svm-train on the large workloads too (slow)")
    add("--baseline", type=Path, metavar="PREFIX", help="time the build installed there too")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--chart", type=Path, metavar="FILE.svg")
    add("--save", type=Path, default=CACHE / time.strftime("%Y%m%d-%H%M%S.jsonl"), metavar="FILE",
        help="add the figures to this file; a new one in build/bench by default")
    add("--show", type=Path, metavar="FILE", help="instead, report the figures saved there")
    add("--scaling", action="store_true", help="instead, compare with one thread")
    add("--rows", type=int, help="instead, train on so many generated rows, and on fewer")
    options = parser.parse_args()
    if not (options.rows or options.show or options.data):
        parser.error("name the datasets' folder with --data")
    if options.baseline and not (options.baseline / "bin/svmpool-server").exists():
        parser.error(f"{options.baseline} has no bin/svmpool-server")
    if options.scaling and options.threads < 2:
        parser.error("--scaling needs two threads or more")
    return options


def main() -> None:
    options = read_options()
    if options.rows:
        report_growth(options.rows, options.threads)
    elif options.show:
        saved = read_outcomes(options.show)
        report([saved[each] for each in select(list(saved), options.names)], options.chart)
    else:
        workloads = select(read_workloads(Folder(options.data)), options.names)
        if options.scaling:
            for workload in workloads:
                report_scaling(workload, options)
        else:
            report(measure_all(workloads, options), options.chart)


if __name__ == "__main__":
    main()
