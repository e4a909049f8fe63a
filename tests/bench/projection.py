"""Projects whole fits on a U200, beside the CPU's. paper_card/ has the card, and its rates."""

from __future__ import annotations

import io
import os
import struct
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from files import Folder
from real_valued import embeddings
from service import Server, generated_rows, serve
from trainers import empty_workers, time_in_turns
from workloads import read_workloads, select

PAPER_CARD = Path(__file__).resolve().parents[2] / "build/release/tests/bench/paper_card"
LEDGER = struct.Struct("3d")  # as in paper_card/ledger.h
THREADS = 2
LARGE = "embed768x60k"
WORKLOADS = [LARGE, "mnist", "embed768", "mixture100", "a9a", "ijcnn1"]


@dataclass(frozen=True)
class Projection:
    host_s: float
    transfers_s: float
    launches_s: float
    objective: float

    @property
    def seconds(self) -> float:
        return self.host_s + self.transfers_s + self.launches_s


@contextmanager
def serve_paper_card(device: str, ledger: Path) -> Iterator[Server]:
    ledger.write_bytes(bytes(LEDGER.size))
    plugins = f"{PAPER_CARD}:{os.environ['SVMPOOL_PREFIX']}/lib/svmpool"
    with patch.dict(os.environ, SVMPOOL_PLUGIN_PATH=plugins, SVMPOOL_LEDGER=str(ledger)), \
            serve("--workers", device, "--threads", str(THREADS)) as server:
        yield server


def project(device: str, rows: bytes, spec: dict[str, Any]) -> Projection:
    with tempfile.NamedTemporaryFile() as file, serve_paper_card(device, Path(file.name)) as server:
        dataset = server.upload(rows)
        server.train(server.upload(generated_rows(40, 2)), backend="xrt")  # after the self-test
        before = np.array(LEDGER.unpack(Path(file.name).read_bytes()))
        started = time.perf_counter()
        job = server.train(dataset, backend="xrt", **spec)
        wall_s = time.perf_counter() - started
        stand_in, transfers, launches = LEDGER.unpack(Path(file.name).read_bytes()) - before
    return Projection(wall_s - stand_in, transfers, launches, job["result"]["objective"])


def time_cpu(rows: bytes, spec: dict[str, Any]) -> tuple[float, float]:
    """The best seconds, and the objective."""
    with serve("--workers", "cpu", "--threads", str(THREADS)) as server:
        [(seconds, job)] = time_in_turns([partial(server.train, server.upload(rows), **spec)],
                                         between=partial(empty_workers, [server]))
    return seconds, job["result"]["objective"]


def read_workload(folder: Folder, name: str) -> tuple[bytes, dict[str, Any]]:
    """The large one is embed768 with 60,000 rows."""
    like = "embed768" if name == LARGE else name
    workload = select(read_workloads(folder), [like])[0]
    if name != LARGE:
        return workload.read(folder)[0].text, workload.parameters()
    x, y = embeddings(folder, rows=60000, width=768, classes=2)
    arrays = io.BytesIO()
    np.savez(arrays, x=x.astype(np.float32), y=y)
    return arrays.getvalue(), workload.parameters()


def report(folder: Folder, names: list[str]) -> None:
    print("\nWhole fits in seconds. The CPU's are measured. The card's are PROJECTIONS for a U200 "
          "at 250 MHz:\nplace-and-route has not been run, and no card has.\n")
    print(f"| workload | CPU, {THREADS} cores | 16-bit kernel | its launches | transfers | host | "
          "times as fast | float kernels | times as fast |\n|---|" + "--:|" * 8)
    for name in names:
        rows, spec = read_workload(folder, name)
        cpu_s, objective = time_cpu(rows, spec)
        tiles, floats = (project(device, rows, spec) for device in ("xrt:0", "xrt:1"))
        if any(abs(card.objective / objective - 1) > 1e-4 for card in (tiles, floats)):
            raise SystemExit(f"On {name}, a projected fit missed the CPU's objective.")
        print(f"| {name} | {cpu_s:.2f} | {tiles.seconds:.2f} | {tiles.launches_s:.2f} | "
              f"{tiles.transfers_s:.2f} | {tiles.host_s:.2f} | {cpu_s / tiles.seconds:.1f} | "
              f"{floats.seconds:.2f} | {cpu_s / floats.seconds:.2f} |", flush=True)
