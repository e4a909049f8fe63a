"""Times the Python package's fit against the service's, and on iris against scikit-learn's."""

from __future__ import annotations

import argparse
import os
import sys
import timeit
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import sklearn.svm
from sklearn.datasets import load_iris

from files import Folder
from service import serve
from trainers import empty_workers, time_in_turns
from workloads import KINDS, Workload, read_workloads, select

sys.path.insert(0, os.environ.get("SVMPOOL_PREFIX", "build/prefix") + "/lib/svmpool/python")
import svmpool  # noqa: E402

MOST_OF_SERVICE = 1.1
IRIS_TURNS = 500


def estimator_for(workload: Workload) -> Any:
    parameters = {"C" if name == "c" else name: value
                  for name, value in workload.parameters().items() if name != "type"}
    return (svmpool.SVC if workload.type == "c_svc" else svmpool.SVR)(**parameters)


def compare_with_service(workload: Workload, folder: Folder) -> bool:
    train, _ = workload.read(folder)
    rows, columns = train.x.shape
    dense = 2 * train.x.nnz > rows * columns
    with serve("--workers", "cpu") as server:
        (fit_s, _), (service_s, _) = time_in_turns(
            [partial(estimator_for(workload).fit, train.x.toarray() if dense else train.x, train.y),
             partial(server.train, server.upload(train.text), **workload.parameters())],
            between=partial(empty_workers, [server]))
    met = fit_s <= MOST_OF_SERVICE * service_s
    print(f"| {workload.name} | {'dense' if dense else 'CSR'} | {fit_s:.3g} | {service_s:.3g} | "
          f"{fit_s / service_s:.2f}{'' if met else ' MISSED'} |", flush=True)
    return met


def compare_on_iris() -> bool:
    x, y = load_iris(return_X_y=True)
    turns = [[timeit.timeit(lambda: module.SVC().fit(x, y), number=1)
              for module in (svmpool, sklearn.svm)] for _ in range(IRIS_TURNS)]
    ours, theirs = (median(times) for times in zip(*turns))
    print(f"Iris, median of {IRIS_TURNS} fits: {1e3 * ours:.2f} ms, against {1e3 * theirs:.2f} ms "
          f"for scikit-learn {sklearn.__version__}{'' if ours <= theirs else ' MISSED'}")
    return bool(ours <= theirs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench python", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", default=["classic"],
                        help=f"workloads or their kinds ({', '.join(KINDS)}); classic by default")
    parser.add_argument("--data", type=Path, default=os.environ.get("SVMPOOL_DATA"),
                        metavar="FOLDER", help="the datasets; $SVMPOOL_DATA by default")
    options = parser.parse_args()
    if not options.data:
        parser.error("name the datasets' folder with --data")
    folder = Folder(options.data)
    workloads = select(read_workloads(folder), options.names)

    met = [compare_on_iris()]
    print("\n| workload | rows | fit s | service s | ratio |\n|---|---|--:|--:|--:|")
    met += [compare_with_service(workload, folder) for workload in workloads]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
