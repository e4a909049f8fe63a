"""Times training and prediction through HTTP against oneDAL and LIBSVM: see docs/performance.md."""

import argparse
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import chart
from primal import primal
from service import generated_rows, report_latency, serve
from trainers import Run, run_libsvm, run_onedal, run_svmpool
from workloads import Workload, read_rows, read_workloads

CURVE_MULTIPLY_ADDS = 10  # to turn a product into an RBF value
SCALING_TURNS = 3  # so that a slow spell of the machine does not fall on one side alone
SMALL_SLACK = 1.001  # a small workload's primal may exceed LIBSVM's by so much
HEADER = """\
| workload | svmpool s | oneDAL s | LIBSVM s | ratio | MB, ours : peer | kernel values | \
G/s | of ceiling | prediction ratio | score, ours : oneDAL | primal, of limit |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|"""


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    ours: Run
    onedal: Run | None
    libsvm: Run | None
    entries: float  # in an average row
    primal_share: float  # of the limit

    @property
    def peer(self) -> Run | None:
        peers = [run for run in (self.onedal, self.libsvm) if run]
        return min(peers, key=lambda run: run.train_s) if peers else None

    @property
    def ratio(self) -> float | None:
        """None without a peer, or if the model is not exact enough to count."""
        counts = self.primal_share <= 1
        return self.peer.train_s / self.ours.train_s if self.peer and counts else None

    @property
    def prediction_ratio(self) -> float | None:
        theirs = self.onedal.predict_s if self.onedal else None
        return theirs / self.ours.predict_s if theirs and self.ours.predict_s else None


def multiply_add_ceiling(size: int = 3072) -> float:
    """The BLAS's best float32 multiply-adds a second."""
    matrix, times = np.ones((size, size), np.float32), []
    for _ in range(4):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    return size**3 / min(times)


def measure(workload: Workload, options: argparse.Namespace) -> Outcome:
    train, test = read_rows(options.data, workload.train), read_rows(options.data, workload.test)
    ours = run_svmpool(workload, train, test, options.threads)
    onedal = options.onedal and run_onedal(workload, train, test, options.onedal, options.threads)
    libsvm = run_libsvm(workload, train) if options.libsvm or workload.small else None
    limit = workload.primal_limit
    if limit is None:
        assert libsvm
        limit = SMALL_SLACK * primal(workload, libsvm.model, train)
    return Outcome(workload, ours, onedal, libsvm, train.x.nnz / train.x.shape[0],
                   primal(workload, ours.model, train) / limit)


def table_row(outcome: Outcome, ceiling: float) -> str:
    def show(value: float | None, form: str) -> str:
        return "-" if value is None else format(value, form)

    ours, onedal, peer = outcome.ours, outcome.onedal, outcome.peer
    values = ours.result["kernel_evaluations"]
    rate = values / ours.train_s
    computed = outcome.workload.kernel != "linear"  # a linear fit sums its vectors instead
    cells = [
        outcome.workload.name,
        *(show(run.train_s if run else None, ".3g") for run in (ours, onedal, outcome.libsvm)),
        show(outcome.ratio, ".1f"),
        f"{ours.peak_bytes / 1e6:.0f} : {show(peer.peak_bytes / 1e6 if peer else None, '.0f')}",
        f"{values / 1e6:.0f}M",
        f"{rate / 1e9:.2f}",
        show(rate * (outcome.entries + CURVE_MULTIPLY_ADDS) / ceiling if computed else None, ".0%"),
        show(outcome.prediction_ratio, ".1f"),
        f"{ours.score:.4f} : {show(onedal.score if onedal else None, '.4f')}",
        f"{outcome.primal_share:.5f}" + (" FAILED" if outcome.primal_share > 1 else ""),
    ]
    return "| " + " | ".join(cells) + " |"


def report_means(outcomes: list[Outcome]) -> None:
    large = [outcome for outcome in outcomes if not outcome.workload.small]
    for what, ratios in (("Training", [outcome.ratio for outcome in large]),
                         ("Prediction", [outcome.prediction_ratio for outcome in large])):
        if counted := [ratio for ratio in ratios if ratio]:
            print(f"\n{what}, over {len(counted)} of WORKLOADS.tsv: geometric mean "
                  f"{geometric_mean(counted):.1f} times the peer, and {min(counted):.1f} at least")


def report_scaling(workload: Workload, options: argparse.Namespace) -> None:
    train, test = read_rows(options.data, workload.train), read_rows(options.data, workload.test)
    turns = [[run_svmpool(workload, train, test, threads).train_s
              for threads in (1, options.threads)] for _ in range(SCALING_TURNS)]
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


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="WORKLOAD", help="all of them by default")
    add("--data", type=Path, default=os.environ.get("SVMPOOL_DATA"), metavar="FOLDER",
        help="the datasets and WORKLOADS.tsv; $SVMPOOL_DATA by default")
    add("--onedal", type=Path, metavar="PYTHON", help="a Python that has scikit-learn-intelex")
    add("--libsvm", action="store_true", help="run svm-train on the large workloads too (slow)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--chart", type=Path, metavar="FILE.svg")
    add("--scaling", action="store_true", help="instead, compare with one thread")
    add("--rows", type=int, help="instead, train on so many generated rows, and on fewer")
    options = parser.parse_args()
    if not options.rows and not options.data:
        parser.error("name the datasets' folder with --data")
    if options.scaling and options.threads < 2:
        parser.error("--scaling needs two threads or more")
    return options


def main() -> None:
    options = read_options()
    if options.rows:
        report_growth(options.rows, options.threads)
        return
    known = {workload.name: workload for workload in read_workloads(options.data)}
    if unknown := set(options.names) - set(known):
        sys.exit(f"No workload is called {', '.join(unknown)}. There are: {', '.join(known)}.")
    workloads = [known[name] for name in options.names or known]
    if options.scaling:
        for workload in workloads:
            report_scaling(workload, options)
        return

    ceiling, outcomes = multiply_add_ceiling(), []
    print(f"{options.threads} threads; ceiling {ceiling / 1e9:.0f}G multiply-adds a second")
    with serve("--workers", "cpu") as server:
        tiny = server.upload(generated_rows(40, 2))
        report_latency("Tiny job, submit to succeeded", 100, lambda: server.train(tiny))
    print("\n" + HEADER)
    for workload in workloads:
        outcomes.append(measure(workload, options))
        print(table_row(outcomes[-1], ceiling), flush=True)
    report_means(outcomes)
    if options.chart:
        options.chart.write_text(chart.draw([
            (each.workload.name, each.ours.train_s, each.peer.trainer, each.peer.train_s)
            for each in outcomes if each.peer and each.ratio]))
    sys.exit(any(outcome.primal_share > 1 for outcome in outcomes))


if __name__ == "__main__":
    main()
