"""Debian's LIBLINEAR, called on rows that are already in memory."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, Structure, c_double, c_int, c_void_p
from typing import Any

import numpy as np
import scipy.sparse

SOLVERS = {"dual": (1, 0.1), "primal": (2, 0.01)}  # -s, and its default -e
NODE = np.dtype([("index", np.intc), ("value", float)], align=True)


class Problem(Structure):
    _fields_ = [("l", c_int), ("n", c_int), ("y", c_void_p), ("x", c_void_p), ("bias", c_double)]


class Parameter(Structure):
    _fields_ = [("solver_type", c_int), ("eps", c_double), ("C", c_double), ("nr_weight", c_int),
                ("weight_label", c_void_p), ("weight", c_void_p), ("p", c_double),
                ("init_sol", c_void_p)]


class Model(Structure):
    _fields_ = [("param", Parameter), ("nr_class", c_int), ("nr_feature", c_int),
                ("w", POINTER(c_double)), ("label", POINTER(c_int)), ("bias", c_double)]


library = ctypes.CDLL("liblinear.so.4")
library.train.restype = POINTER(Model)
library.set_print_string_function(ctypes.CDLL(None).strlen)  # which prints nothing


class Liblinear:
    """One problem: the squared hinge at c 1, with a bias feature of 1."""

    def __init__(self, x: Any, y: Any) -> None:
        rows, columns = x.shape
        self.x = scipy.sparse.hstack([x, np.ones((rows, 1))], format="csr")
        self.y = np.ascontiguousarray(y, float)
        ends = self.x.indptr[1:]
        self.nodes = np.empty(self.x.nnz + rows, NODE)
        self.nodes["index"] = np.insert(self.x.indices + 1, ends, -1)
        self.nodes["value"] = np.insert(self.x.data, ends, 0)
        firsts = self.x.indptr[:-1] + np.arange(rows)
        self.starts = self.nodes.ctypes.data + NODE.itemsize * firsts
        self.problem = Problem(rows, columns + 1, self.y.ctypes.data, self.starts.ctypes.data, 1)

    def train(self, solver: str) -> tuple[Any, list[int]]:
        """A column of weights for each function, and the label that each speaks for."""
        parameter = Parameter(*SOLVERS[solver], 1)
        model = library.train(ctypes.byref(self.problem), ctypes.byref(parameter))
        classes = model.contents.nr_class
        functions = classes if classes > 2 else 1
        w = np.ctypeslib.as_array(model.contents.w, (self.problem.n, functions)).copy()
        labels = model.contents.label[:functions]
        library.free_and_destroy_model(ctypes.byref(model))
        return w, labels

    def objective(self, w: Any, labels: list[int]) -> float:
        signs = np.where(self.y[:, None] == labels, 1, -1)
        return float((w**2).sum() / 2 + (np.maximum(1 - signs * (self.x @ w), 0)**2).sum())
