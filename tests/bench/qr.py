"""Measures the solver qr through the service, against its targets.

usage: SVMPOOL_DATA=FOLDER ./dev bench qr [--rows N | --card]

The skin figures need skin_nonskin.tr.xz and skin_nonskin.t.xz in SVMPOOL_DATA.
"""

import argparse
import io
import lzma
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from service import Server, serve
from sklearn.datasets import load_svmlight_file
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

SKIN_GAMMA = 2**-8
FEATURES = 18
BLOCK_ROWS = 100000
TURNS = 3
# A virtual machine soon hands freed pages back to its host, and they are slow to touch again. After
# a pause, neither side starts with pages that the other has just freed.
SETTLE_S = 10
ASCENT_ROWS = 50000
CARD_HZ = 250e6
# Assumed for each iteration: a wave of launches, and a small transfer each way for four units.
CARD_OVERHEAD_S = 80e-6 + 8 * 13e-6


def verdict(what: str, figure: str, target: str, met: bool) -> None:
    print(f"{'met   ' if met else 'MISSED'} {what}: {figure} (target: {target})", flush=True)


def split(job: Any) -> str:
    report = job["result"]["qr"]
    times = ", ".join(f"{name[:-2]} {s:.2f} s" for name, s in report["timing"].items())
    return (f"       {job['result']['iterations']} iterations; {times}; "
            f"{report['bytes_sent']} bytes sent; {report['trace_left']:.1%} of the trace left out")


def timed(server: Server, rows: bytes | str, **spec: Any) -> tuple[float, Any]:
    """From the first byte of the upload, if there is one, to the stored model."""
    started = time.perf_counter()
    dataset = server.upload(rows) if isinstance(rows, bytes) else rows
    job = server.train(dataset, solver="qr", **spec)
    return time.perf_counter() - started, job


def nystroem(train: bytes, test: bytes) -> tuple[float, float]:
    """Seconds to fit rows in memory, and the accuracy. The dual is the faster of its solvers."""
    (x, y), (test_x, test_y) = (load_svmlight_file(io.BytesIO(rows)) for rows in (train, test))
    x, test_x = x.toarray(), test_x.toarray()
    peer = make_pipeline(Nystroem(gamma=SKIN_GAMMA, n_components=256, random_state=0),
                         LinearSVC(C=1, dual=True))
    started = time.perf_counter()
    peer.fit(x, y)
    return time.perf_counter() - started, peer.score(test_x, test_y)


def report_skin(folder: Path) -> None:
    train, test = (lzma.decompress((folder / f"skin_nonskin.{part}.xz").read_bytes())
                   for part in ("tr", "t"))
    with serve("--workers", "cpu") as server:
        seconds, job = timed(server, train, gamma=SKIN_GAMMA, qr={"rank": 64})
        verdict("skin at rank 64, upload included", f"{seconds:.2f} s", "under 5 s", seconds < 5)
        print(split(job))
    with serve("--workers", "cpu") as server:
        seconds, job = timed(server, train, gamma=SKIN_GAMMA)
        accuracy = server.call(f"/v1/models/{job['model']}/predict", test)["metrics"]["accuracy"]
    verdict(f"skin at the default rank, {job['result']['qr']['rank']}",
            f"{accuracy:.2%} in {seconds:.2f} s", "99.7%", accuracy >= 0.997)
    print(split(job))
    peer_s, peer_accuracy = nystroem(train, test)
    verdict("beside scikit-learn's Nystroem with LinearSVC",
            f"{peer_s / seconds:.1f} times as fast as its {peer_s:.2f} s, for {peer_accuracy:.2%}",
            "2 times, and more accurate", peer_s >= 2 * seconds and accuracy > peer_accuracy)


def generated(rows: int) -> Iterator[bytes]:
    """Normal features, and labels from a noisy quadratic, as LIBSVM text of fixed width."""
    random = np.random.default_rng(0)
    line = "0" + "".join(f" {f + 1}:+0.0000" for f in range(FEATURES)) + "\n"
    signs = np.array([at for at, character in enumerate(line) if character == "+"])
    for first in range(0, rows, BLOCK_ROWS):
        x = random.standard_normal((min(BLOCK_ROWS, rows - first), FEATURES), np.float32)
        score = x[:, :6].sum(1) + (x[:, 6:12] ** 2 - 1).sum(1) / 2 + random.normal(0, 2, len(x))
        text = np.tile(np.frombuffer(line.encode(), np.uint8), (len(x), 1))
        text[:, 0] += score > 0
        text[:, signs] = np.where(x < 0, ord("-"), ord("+"))
        digits = (abs(x) * 1e4).astype(np.uint32)
        for place in (6, 5, 4, 3, 1):
            digits, digit = np.divmod(digits, 10)
            text[:, signs + place] = ord("0") + digit
        yield text.tobytes()


def best_in_turns(server: Server, dataset: str) -> list[tuple[float, Any]]:
    """The quickest job with one process, and with two."""
    runs: dict[int, list[tuple[float, Any]]] = {1: [], 2: []}
    for _ in range(TURNS):
        for processes, own in runs.items():
            time.sleep(SETTLE_S)
            own.append(timed(server, dataset, qr={"rank": 128, "processes": processes}))
    return [min(own, key=lambda run: run[0]) for own in runs.values()]


def report_generated(rows: int) -> None:
    blocks = list(generated(rows))
    with serve("--workers", "cpu") as server:
        seconds, job = timed(server, server.upload(blocks), qr={"rank": 128})
    gigabytes = job["peak_memory_bytes"] / 1e9
    verdict(f"{rows} generated rows at rank 128", f"{seconds:.1f} s and {gigabytes:.2f} GB",
            "under 60 s and 4 GB", seconds < 60 and gigabytes < 4)
    print(split(job))

    with serve("--workers", "cpu", "--threads", "1") as server:
        dataset = server.upload(blocks)
        server.train(dataset, solver="qr", qr={"rank": 1})  # the worker now has the rows
        (one_s, one), (two_s, two) = best_in_turns(server, dataset)
        _, few = timed(server, server.upload(generated(rows // 20)),
                       qr={"rank": 128, "processes": 2})
    alone, together = (sum(job["result"]["qr"]["timing"].values()) for job in (one, two))
    verdict("two single-threaded processes beside one",
            f"{alone / together:.2f} times as fast ({together:.1f} s and {alone:.1f} s)",
            "1.7 times", alone >= 1.7 * together)
    print(f"       {one_s / two_s:.2f} times ({two_s:.1f} s and {one_s:.1f} s) for the whole job, "
          "with handing out the rows and starting MPI")
    print(split(two))
    small, large = (job["result"]["qr"]["bytes_per_iteration"] for job in (few, two))
    verdict("bytes per iteration", f"{small} for {rows // 20} rows, and {large} for {rows}",
            "no growth", large < 1.01 * small)


def report_ascent() -> None:
    """Two jobs that differ only in tolerance give the card's cycles for an iteration."""
    spec = {"c": 0.1, "qr": {"rank": 128, "method": "dual_ascent"}}
    with serve("--workers", "cpu,xrt:sim") as server:
        dataset = server.upload(generated(ASCENT_ROWS))
        cpu, short, long = (
            timed(server, dataset, backend=backend, tolerance=tolerance, **spec)[1]["result"]
            for backend, tolerance in [("cpu", 1e-14), ("xrt", 0.5), ("xrt", 1e-14)])
    cycles = ((long["simulated"]["modelled_cycles"] - short["simulated"]["modelled_cycles"])
              / (long["iterations"] - short["iterations"]))
    print(f"an iteration of dual ascent, {ASCENT_ROWS} rows at rank 128: "
          f"{cpu['qr']['timing']['solve_s'] / cpu['iterations'] * 1e3:.2f} ms on the CPU; "
          f"{cycles:.0f} modelled cycles, a projected "
          f"{(cycles / CARD_HZ + CARD_OVERHEAD_S) * 1e3:.2f} ms, on a card that has not been built")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2000000, help="how many to generate")
    parser.add_argument("--card", action="store_true",
                        help="instead, project dual ascent on a card from the simulated one")
    arguments = parser.parse_args()
    if arguments.card:
        report_ascent()
        return
    if os.environ.get("SVMPOOL_DATA"):
        report_skin(Path(os.environ["SVMPOOL_DATA"]))
    else:
        print("Skipped skin: SVMPOOL_DATA does not name a folder of real datasets")
    report_generated(arguments.rows)


if __name__ == "__main__":
    main()
