"""The benchmark's workloads: a folder's WORKLOADS.tsv, and three small ones."""

import csv
import lzma
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from sklearn.datasets import load_svmlight_file


@dataclass(frozen=True)
class Workload:
    name: str
    train: str
    test: str
    type: str
    kernel: str
    c: float
    gamma: float | None
    epsilon: float | None = None
    primal_limit: float | None = None  # if None, it is taken from LIBSVM's model in the same run

    @property
    def small(self) -> bool:
        return self.primal_limit is None

    def parameters(self) -> dict[str, Any]:
        names = ("type", "kernel", "c", "gamma", "epsilon")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


SMALL = [
    Workload("svmguide1", "svmguide1", "svmguide1.t", "c_svc", "rbf", 8, 0.002),
    Workload("pendigits", "pendigits", "pendigits.t", "c_svc", "rbf", 8, 0.0001),
    Workload("abalone", "abalone", "abalone.t", "epsilon_svr", "rbf", 8, 1, 0.1),
]


def read_workloads(folder: Path) -> list[Workload]:
    def number(text: str) -> float | None:
        return None if text == "-" else float(text)

    with (folder / "WORKLOADS.tsv").open() as table:
        return [
            Workload(row["name"], row["train"], row["test"], row["type"], row["kernel"],
                     float(row["c"]), number(row["gamma"]), number(row["epsilon"]),
                     float(row["primal_limit"]))
            for row in csv.DictReader(table, delimiter="\t")
        ] + SMALL


@dataclass(frozen=True)
class Rows:
    text: bytes
    x: Any  # a SciPy CSR matrix
    y: Any


def parse_rows(text: bytes) -> Rows:
    return Rows(text, *load_svmlight_file(BytesIO(text), zero_based=False))


def read_rows(folder: Path, name: str) -> Rows:
    packed = folder / f"{name}.xz"
    return parse_rows(
        lzma.decompress(packed.read_bytes()) if packed.exists() else (folder / name).read_bytes())
