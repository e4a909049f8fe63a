"""What the benchmark measured for a workload, the ratios that follow, and its saved form."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from trainers import Run
from workloads import KINDS, Workload

PEERS = ("oneDAL", "LIBSVM")


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    runs: dict[str, Run]  # by trainer
    entries: float  # in an average row
    primal_share: float  # of the limit
    ceiling: float  # the BLAS's multiply-adds a second, in the same run

    @property
    def ours(self) -> Run:
        return self.runs["svmpool"]

    @property
    def peer(self) -> Run | None:
        """The fastest."""
        peers = [self.runs[name] for name in PEERS if name in self.runs]
        return min(peers, key=lambda run: run.train_s) if peers else None

    @property
    def exact(self) -> bool:
        return self.primal_share <= 1

    def training_ratio(self, other: Run | None) -> float | None:
        """None without another run, or if the model is not exact enough to count."""
        return other.train_s / self.ours.train_s if other and self.exact else None

    def prediction_ratio(self, other: Run | None) -> float | None:
        ours, theirs = self.ours.predict_s, other.predict_s if other else None
        return theirs / ours if ours and theirs else None

    def as_json(self) -> str:
        return json.dumps(asdict(self))


def read_outcomes(path: Path) -> dict[Workload, Outcome]:
    """If a workload was measured more than once, its last figures count."""
    outcomes = {}
    for line in path.read_text().splitlines():
        fields = json.loads(line)
        workload = Workload(**fields.pop("workload"))
        runs = {trainer: Run(**run) for trainer, run in fields.pop("runs").items()}
        outcomes[workload] = Outcome(workload, runs, **fields)
    return outcomes


def by_kind(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    """Under the kinds' titles."""
    return {kind.title: some for name, kind in KINDS.items()
            if (some := [each for each in outcomes if each.workload.kind == name])}


def summary(ratios: Iterable[float | None]) -> str | None:
    counted = [ratio for ratio in ratios if ratio]
    if not counted:
        return None
    return (f"{geometric_mean(counted):.1f} times as fast by geometric mean of {len(counted)}, "
            f"and {min(counted):.2f} at least")
