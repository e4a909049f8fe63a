"""Times a warm retrain against a cold one, and what checkpoints and crashes cost a long fit.

usage: SVMPOOL_DATA=FOLDER ./dev bench retrain [--only warm|kills] [--rows N] [WORKLOAD...]

The exit status is 1 if a figure misses its target.
"""

import argparse
import json
import os
import random
import re
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import real_valued
from files import Folder, Rows
from primal import primal
from service import Server, serve
from trainers import empty_workers, time_in_turns
from workloads import Workload, read_workloads, select

NEW_SHARE = 0.02
LEAST_GAIN, MOST_DIFFERENCE = 2, 1e-4
KILLS, KILL_INTERVAL_S, MOST_WORK = 10, 2, 1.5
DEFAULT_INTERVAL_S, SHORTEST_INTERVAL_S, MOST_OVERHEAD = 30, 0.1, 0.02
PRIMAL_SLACK = 5e-4  # over the dual's optimum: what mixture30's own limit allows
POLL_S = 0.05


def verdict(met: bool) -> str:
    return "" if met else " MISSED"


@contextmanager
def one_worker(threads: int, *options: str) -> Iterator[Server]:
    with serve("--workers", "cpu", "--threads", str(threads), *options) as server:
        while not server.call("/v1/workers")["items"]:
            time.sleep(POLL_S)
        yield server


def report_warm(server: Server, workload: Workload, folder: Folder) -> bool:
    real_valued.provide(folder, workload.train)
    lines = folder.read(workload.train).splitlines(keepends=True)
    old = round(len(lines) / (1 + NEW_SHARE))
    first = server.upload(b"".join(lines[:old]))
    grown = server.call(f"/v1/datasets?append_to={first}", b"".join(lines[old:]))["id"]
    train = partial(server.train, scale="none", **workload.parameters())
    earlier = train(first)["model"]
    (cold_s, cold), (warm_s, warm) = time_in_turns(
        [partial(train, grown), partial(train, grown, warm_start=earlier)],
        between=partial(empty_workers, [server]))
    cold, warm = cold["result"], warm["result"]
    difference = abs(warm["objective"] / cold["objective"] - 1)
    fast, exact = cold_s >= LEAST_GAIN * warm_s, difference <= MOST_DIFFERENCE
    print(f"| {workload.name} | {cold_s:.3g} | {warm_s:.3g} | {cold_s / warm_s:.1f}{verdict(fast)} "
          f"| {cold['kernel_evaluations'] / 1e6:.0f}M : {warm['kernel_evaluations'] / 1e6:.0f}M "
          f"| {difference:.0e}{verdict(exact)} |", flush=True)
    return fast and exact


def processor_seconds(pid: int) -> float:
    """Of a process and all that descend from it, those that have ended too."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    children = [int(child) for listing in Path(f"/proc/{pid}/task").glob("*/children")
                for child in listing.read_text().split()]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(processor_seconds, children))


class LongFit:
    """One job on a server of its own. Its cost is that of the server and the worker together."""

    def __init__(self, server: Server, workload: Workload, rows: Rows) -> None:
        spec = {"dataset": server.upload(rows.text), "scale": "none", **workload.parameters()}
        self.server, self.before, self.began = server, processor_seconds(server.pid), time.time()
        self.path = f"/v1/jobs/{server.call('/v1/jobs', json.dumps(spec).encode())['id']}"

    def cost(self) -> float:
        return processor_seconds(self.server.pid) - self.before

    def finish(self) -> Any:
        job = self.server.call(f"{self.path}?wait=86400")
        if job["state"] != "succeeded":
            raise RuntimeError(job)
        return job

    def reach(self, iterations: int, attempt: int = 1) -> None:
        while True:
            job = self.server.call(self.path)
            progress = job["progress"] or {}
            if job["finished_at"] or (job["state"] == "running" and job["attempts"] >= attempt
                                      and progress.get("iterations", -1) >= iterations):
                return
            time.sleep(POLL_S)

    def checkpoints(self) -> int:
        metrics = self.server.fetch("/metrics").decode()
        return int(re.findall(r'checkpoints_total\{outcome="saved"\} (\d+)', metrics)[0])


def report_kills(workload: Workload, rows: Rows, threads: int) -> tuple[bool, int]:
    """Also returns the iterations of the fit when it is left alone."""
    with one_worker(threads) as server:
        fit = LongFit(server, workload, rows)
        calm = fit.finish()["result"]
        calm_cost, calm_s = fit.cost(), time.time() - fit.began
    print(f"Left alone, {rows.x.shape[0]} rows take {calm_s:.1f} s, and {calm_cost:.1f} s of "
          "processor time.", flush=True)
    if calm_s / KILLS < 2 * KILL_INTERVAL_S:
        sys.exit("That is too short for a checkpoint between any two kills. Give more --rows.")

    with one_worker(threads, "--checkpoint-every", str(KILL_INTERVAL_S)) as server:
        fit, draw = LongFit(server, workload, rows), random.Random(0)
        for attempt in range(1, KILLS + 1):
            fit.reach(0, attempt)
            time.sleep(max(calm_s / KILLS - draw.uniform(0, KILL_INTERVAL_S), 0))
            os.kill(server.call("/v1/workers")["items"][0]["executor_pid"], signal.SIGKILL)
        job = fit.finish()
        cost, seconds = fit.cost(), time.time() - fit.began
        model = server.fetch(f"/v1/models/{job['model']}/export?format=libsvm").decode()
    share = primal(workload, model, rows) / (-calm["objective"] * (1 + PRIMAL_SLACK))
    hit, cheap = job["attempts"] == KILLS + 1, cost <= MOST_WORK * calm_cost
    values = job["result"]["kernel_evaluations"] / calm["kernel_evaluations"]
    print(f"Killed {job['attempts'] - 1} times{verdict(hit)}, they take {seconds:.1f} s, and "
          f"{cost / calm_cost:.2f} times the processor time{verdict(cheap)}. The work that was "
          f"kept has {values:.2f} times the kernel values. The primal is {share:.5f} of its "
          f"limit{verdict(share <= 1)}.", flush=True)
    return hit and cheap and share <= 1, calm["iterations"]


def report_overhead(workload: Workload, rows: Rows, threads: int, iterations: int) -> bool:
    """The default's cost is far below a timing's noise, so it is measured at a short interval."""
    def cost_at(interval: str) -> tuple[float, float, int]:
        with one_worker(threads, "--checkpoint-every", interval) as server:
            fit = LongFit(server, workload, rows)
            fit.reach(iterations)
            return fit.cost(), time.time() - fit.began, fit.checkpoints()

    plain, plain_s, _ = cost_at("1h")
    saving, _, count = cost_at(str(SHORTEST_INTERVAL_S))
    each = (saving - plain) / count
    overhead = each / (DEFAULT_INTERVAL_S * plain / plain_s)
    print(f"{count} checkpoints take {1e3 * each:.0f} ms of processor time each, which is "
          f"{overhead:.2%} at the default interval{verdict(overhead < MOST_OVERHEAD)}.")
    return overhead < MOST_OVERHEAD


def long_rows(folder: Folder, count: int) -> Rows:
    """By mixture30's recipe."""
    x, y = real_valued.mixture(folder, rows=count, width=30)
    name = f"mixture30x{count}"
    if not folder.find(name):
        folder.keep(name, real_valued.libsvm_text(x, y))
    return Rows(folder.read(name), scipy.sparse.csr_matrix(x.astype(np.float32), dtype=float), y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("workloads", nargs="*", default=["a9a", "mixture30"], metavar="WORKLOAD")
    parser.add_argument("--only", choices=["warm", "kills"])
    parser.add_argument("--rows", type=int, default=300_000, help="of the long fit")
    parser.add_argument("--threads", type=int, help="default: all, and one for the long fit")
    options = parser.parse_args()
    if not os.environ.get("SVMPOOL_DATA"):
        sys.exit("SVMPOOL_DATA does not name a folder of real datasets")
    folder = Folder(Path(os.environ["SVMPOOL_DATA"]))
    workloads, met = read_workloads(folder), []

    if options.only != "kills":
        print("| workload | cold s | warm s | ratio | kernel values | objectives differ by |")
        print("|---|--:|--:|--:|--:|--:|")
        with one_worker(options.threads or len(os.sched_getaffinity(0))) as server:
            met += [report_warm(server, workload, folder)
                    for workload in select(workloads, options.workloads)]
    if options.only != "warm":
        [workload] = select(workloads, ["mixture30"])
        rows, threads = long_rows(folder, options.rows), options.threads or 1
        survived, iterations = report_kills(workload, rows, threads)
        met += [survived, report_overhead(workload, rows, threads, iterations // 8)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
