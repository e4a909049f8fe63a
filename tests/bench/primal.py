"""A LIBSVM model file's primal objective, in float64 and with none of svmpool's code.

No model scores below the optimum, so a score near it proves the model, bias included.
"""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel

from workloads import Rows, Workload, parse_rows

DENSE_COLUMNS = 1000
BLOCK_ROWS = 256


def with_width(x: Any, columns: int) -> Any:
    """Dense if it is narrow, as every peer prefers."""
    x = x.copy()
    x.resize(x.shape[0], columns)
    return x.toarray() if columns <= DENSE_COLUMNS else x


def kernel_times(gamma: float | None, x: Any, vectors: Any, coef: Any) -> Any:
    if gamma is None:
        return linear_kernel(x, (vectors.T @ coef).T)
    return np.vstack([rbf_kernel(x[first:first + BLOCK_ROWS], vectors, gamma) @ coef
                      for first in range(0, x.shape[0], BLOCK_ROWS)])


def coef_by_pair(stored: Any, class_sizes: list[int]) -> Any:
    own = np.repeat(range(len(class_sizes)), class_sizes)
    return np.column_stack([stored[:, j - 1] * (own == i) + stored[:, i] * (own == j)
                            for i, j in combinations(range(len(class_sizes)), 2)])


def primal(workload: Workload, model: str, rows: Rows) -> float:
    head, body = model.split("\nSV\n")
    header = {key: values for key, *values in map(str.split, head.splitlines())}
    outputs = int(header["nr_class"][0]) - 1
    lines = [(line + " ").split(" ", outputs) for line in body.splitlines()]
    coef = np.array([line[:outputs] for line in lines], float)
    vectors = parse_rows("".join(f"0 {line[-1]}\n" for line in lines).encode()).x
    if "label" in header:
        coef = coef_by_pair(coef, [int(size) for size in header["nr_sv"]])

    x, vectors = (with_width(matrix, rows.x.shape[1]) for matrix in (rows.x, vectors))
    norm = np.sum(coef * kernel_times(workload.gamma, vectors, vectors, coef))
    f = kernel_times(workload.gamma, x, vectors, coef) - np.array(header["rho"], float)
    if "label" in header:
        sign = np.column_stack([1.0 * (rows.y == float(first)) - (rows.y == float(second))
                                for first, second in combinations(header["label"], 2)])
        loss = np.abs(sign) - sign * f
    else:
        loss = np.abs(f[:, 0] - rows.y) - workload.epsilon
    return float(norm / 2 + workload.c * np.maximum(loss, 0).sum())
