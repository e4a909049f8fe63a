"""Compares the scores that jobs report with those that new rows give.

usage: SVMPOOL_DATA=FOLDER ./dev bench scores [--only NAME...]

The folder holds the tables that docs/scores.md and docs/search.md name.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas

from qr import verdict
from service import Server, serve

NEW_ROWS = 2000
SAMPLES = 30


def upload(server: Server, path: Path, label: str) -> str:
    return str(server.call(f"/v1/datasets?label={label}", path.read_bytes())["id"])


def report_threshold(server: Server, folder: Path) -> None:
    dataset = upload(server, folder / "bank-additional.csv", "y")
    scorings: dict[str, dict[str, float]] = {"cv": {"folds": 5}, "test": {"holdout": 0.3}}
    for part, spec in scorings.items():
        plain, tuned = (server.train(dataset, metric="f1", threshold=threshold, **spec)["result"]
                        for threshold in (None, "auto"))
        before, after = plain[part]["score"], tuned[part]["score"]
        verdict(f"bank-additional's F1 with {spec}",
                f"{before:.3f}, and {after:.3f} at the threshold {tuned['threshold']:.3f}",
                "higher", after > before)


def report_log_target(server: Server, folder: Path) -> None:
    dataset = upload(server, folder / "diamonds.csv.xz", "price")
    plain, logged = (
        server.train(dataset, metric="mape", holdout=0.2, target=target)["result"]["test"]["score"]
        for target in ("none", "log"))
    verdict("diamonds' mean relative error", f"{plain:.1%}, and {logged:.1%} with a log target",
            "under 10%", logged < 0.1)


def search_a_sample(server: Server, x: Any, y: Any, rows: int, seed: int) -> list[float]:
    """The winner's own score, the reported one, and that of new rows."""
    order = np.random.default_rng(seed).permutation(len(y))
    train, test = (
        server.upload(json.dumps({"x": x[part].tolist(), "y": y[part].tolist()}).encode())
        for part in (order[:rows], order[rows:rows + NEW_ROWS]))
    result = server.train(train, search="auto", scale="standard", test_dataset=test)["result"]
    return [result["cv"]["metrics"]["accuracy"], result["search"]["score"], result["test"]["score"]]


def report_optimism(server: Server, folder: Path) -> None:
    wine = pandas.read_csv(folder / "winequality-white.csv", sep=";").to_numpy()
    magic = pandas.read_csv(folder / "magic04.csv.xz").to_numpy()
    sources = {"noise": (np.random.default_rng(0).normal(size=(20000, 10)), np.arange(20000) % 2),
               "winequality-white": (wine[:, :-1], (wine[:, -1] > 5).astype(int)),
               "magic04": (magic[:, :-1], magic[:, -1])}
    for name, (x, y) in sources.items():
        own, reported, new = np.mean(
            [search_a_sample(server, x, y, 200, seed) for seed in range(SAMPLES)], axis=0)
        print(f"searches on {SAMPLES} samples of 200 rows of {name}: the winner scores {own:.3f}, "
              f"the job reports {reported:.3f}, and new rows give {new:.3f}")


def main() -> None:
    reports = {"threshold": report_threshold, "log": report_log_target, "optimism": report_optimism}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=reports, default=reports)
    options = parser.parse_args()
    if not os.environ.get("SVMPOOL_DATA"):
        sys.exit("SVMPOOL_DATA does not name a folder of real datasets")
    with serve("--workers", "cpu", "--threads", "1") as server:
        for name in options.only:
            reports[name](server, Path(os.environ["SVMPOOL_DATA"]))


if __name__ == "__main__":
    main()
