"""The benchmark's workloads: those of a folder's two tables, and three small ones."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from typing import Any

import real_valued
from files import Folder, Rows


@dataclass(frozen=True)
class Kind:
    """Of data. Each kind has its own table of results, and its own mean."""
    title: str
    table: str | None = None  # the file that lists its workloads


KINDS = {
    "classic": Kind("Classic datasets: flags, counts, pixels and text", "WORKLOADS.tsv"),
    "real-valued": Kind("Real values: standardised tables and embeddings", "REAL_VALUED.tsv"),
    "small": Kind("Small datasets"),
}


@dataclass(frozen=True)
class Workload:
    kind: str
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

    def read(self, folder: Folder) -> tuple[Rows, Rows]:
        """The training rows and the test rows."""
        real_valued.provide(folder, self.train)
        return folder.rows(self.train), folder.rows(self.test)


SMALL = [
    Workload("small", "svmguide1", "svmguide1", "svmguide1.t", "c_svc", "rbf", 8, 0.002),
    Workload("small", "pendigits", "pendigits", "pendigits.t", "c_svc", "rbf", 8, 0.0001),
    Workload("small", "abalone", "abalone", "abalone.t", "epsilon_svr", "rbf", 8, 1, 0.1),
]


def read_workloads(folder: Folder) -> list[Workload]:
    def number(text: str) -> float | None:
        return None if text == "-" else float(text)

    return [
        Workload(name, row["name"], row["train"], row["test"], row["type"], row["kernel"],
                 float(row["c"]), number(row["gamma"]), number(row["epsilon"]),
                 float(row["primal_limit"]))
        for name, kind in KINDS.items() if kind.table and folder.find(kind.table)
        for row in csv.DictReader(folder.read(kind.table).decode().splitlines(), delimiter="\t")
    ] + SMALL


def select(workloads: list[Workload], names: list[str]) -> list[Workload]:
    """Each name is a workload's or a kind's. None at all selects everything."""
    known = dict.fromkeys([each.kind for each in workloads] + [each.name for each in workloads])
    if unknown := [name for name in names if name not in known]:
        raise SystemExit(f"Nothing is called {', '.join(unknown)}. There are: {', '.join(known)}.")
    return [each for each in workloads if not names or {each.name, each.kind} & set(names)]
