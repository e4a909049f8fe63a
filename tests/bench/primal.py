"""A LIBSVM model file's primal objective, in float64 and with none of svmpool's code.

No model scores below the optimum, so a score near it proves the model, bias included.
"""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot
from threadpoolctl import threadpool_limits

from files import Rows, parse_rows
from workloads import Workload

DENSE_COLUMNS = 1000
BLOCK_ROWS = 128


def with_width(x: Any, columns: int) -> Any:
    """Dense if it is narrow, as every peer prefers."""
    x = x.copy()
    x.resize(x.shape[0], columns)
    return x.toarray() if columns <= DENSE_COLUMNS else x


def distinct_rows(x: Any) -> tuple[Any, Any]:
    """The first copy of each row of a CSR matrix, and for every row the place of its copy."""
    places: dict[tuple[bytes, bytes], int] = {}
    place = [places.setdefault((x.indices[a:b].tobytes(), x.data[a:b].tobytes()), len(places))
             for a, b in zip(x.indptr, x.indptr[1:])]
    return x[np.unique(place, return_index=True)[1]], np.array(place)


def kernel_times(gamma: float | None, x: Any, vectors: Any, coef: Any) -> Any:
    if gamma is None:
        return x @ (vectors.T @ coef)
    scaled = 2 * gamma * vectors.T
    scaled = scaled.tocsr() if scipy.sparse.issparse(scaled) else scaled
    row_terms, vector_terms = (gamma * row_norms(rows, squared=True) for rows in (x, vectors))

    def block(first: int) -> Any:
        rows = slice(first, first + BLOCK_ROWS)
        exponent = safe_sparse_dot(x[rows], scaled, dense_output=True)
        exponent -= row_terms[rows, None]
        exponent -= vector_terms
        return np.exp(exponent, out=exponent) @ coef

    with threadpool_limits(1), ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return np.vstack(list(pool.map(block, range(0, x.shape[0], BLOCK_ROWS))))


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

    # The vectors are among the rows, and many rows repeat, so most sums serve twice or more.
    count, columns = rows.x.shape
    vectors.resize(len(coef), columns)
    distinct, place = distinct_rows(scipy.sparse.vstack([rows.x, vectors], "csr"))
    sums = kernel_times(workload.gamma, with_width(distinct, columns),
                        with_width(vectors, columns), coef)
    norm = np.sum(coef * sums[place[count:]])
    f = sums[place[:count]] - np.array(header["rho"], float)
    if "label" in header:
        sign = np.column_stack([1.0 * (rows.y == float(first)) - (rows.y == float(second))
                                for first, second in combinations(header["label"], 2)])
        loss = np.abs(sign) - sign * f
    else:
        loss = np.abs(f[:, 0] - rows.y) - workload.epsilon
    return float(norm / 2 + workload.c * np.maximum(loss, 0).sum())
