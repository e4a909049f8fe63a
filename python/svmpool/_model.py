"""Training and prediction by libsvmpool, on NumPy's arrays."""

from __future__ import annotations

import ctypes
import json
import threading
import weakref
from concurrent.futures import Future, wait
from functools import cached_property
from typing import Any, Callable, TypeVar

import numpy as np
import scipy.sparse

from . import _abi
from ._abi import library
from ._types import Array, Document, Rows
from .errors import Error, InputError, JobError

Result = TypeVar("Result")

C_LAYOUT: Any = ("C_CONTIGUOUS", "ALIGNED")
# A call of fewer multiply-adds is over before anyone would press Ctrl-C, so it needs no thread. A
# fit's steps cannot be foreseen: if a small one takes longer than expected, it starts again on one.
BRIEF_WORK = 10**8
BRIEF_ROWS = 256
BRIEF_S = 0.1
WAKE_S = 0.1  # a signal that reaches another thread does not wake the main one


def exception_for(error: _abi.Error) -> Exception:
    detail = error.message.decode(errors="replace")
    if error.status == _abi.NO_MEMORY:
        return MemoryError(detail)
    kind = {_abi.INVALID: InputError, _abi.UNSOLVED: JobError}.get(error.status, Error)
    return kind({"code": error.code.decode(), "detail": detail,
                 "advice": error.advice.decode(errors="replace")})


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function of the library whose last argument takes its error."""
    error = _abi.Error()
    result = function(*arguments, error)
    if not result:
        raise exception_for(error)
    return result


def interruptible(work: Callable[[_abi.Options], Result]) -> Result:
    """Python runs signal handlers only on its main thread, and not inside a C function. So the work
    gets a thread of its own, and is cancelled if a handler raises an exception."""
    cancel = ctypes.c_int(0)
    options = _abi.Options(cancel=ctypes.pointer(cancel))
    if threading.current_thread() is not threading.main_thread():
        return work(options)
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work(options))
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, name="svmpool")
    try:
        thread.start()
        while not wait([outcome], WAKE_S).done:
            pass
        return outcome.result()
    except BaseException:
        cancel.value = 1
        if thread.is_alive():
            thread.join()
        raise


def address(array: Array | None) -> int | None:
    return None if array is None else int(array.ctypes.data)


def matrix_of(x: Rows) -> _abi.Matrix:
    """Describes a float array, or a CSR matrix in canonical form. It copies only what is not
    contiguous and aligned."""
    arrays = [x]
    if scipy.sparse.issparse(x):
        arrays = [x.data, x.indptr, x.indices.astype(x.indptr.dtype, copy=False)]
    arrays = [np.require(each, None, C_LAYOUT) for each in arrays]
    matrix = _abi.Matrix(*x.shape, *map(address, arrays))
    matrix.value_type = _abi.FLOAT32 if x.dtype == np.float32 else _abi.FLOAT64
    matrix.index_type = _abi.INT32 if arrays[-1].dtype == np.int32 else _abi.INT64
    matrix.arrays = arrays  # which keeps them alive
    return matrix


class Table:
    """Named columns of text, for a model that was trained on a table."""

    def __init__(self, names: list[str], rows: list[list[str]]) -> None:
        def texts(each: list[str]) -> Any:
            return (ctypes.c_char_p * len(each))(*(text.encode() for text in each))

        self.shape, self.size = (len(rows), len(names)), len(rows) * len(names)
        self.described = _abi.Table(*self.shape, texts(names),
                                    texts([cell for row in rows for cell in row]))


def copy_of(start: int | None, dtype: Any, count: int) -> Array:
    """An array of the library's; empty if it is NULL."""
    array = np.empty(count if start else 0, dtype)
    if start:
        ctypes.memmove(array.ctypes.data, start, array.nbytes)
    return array


def rows_of(matrix: _abi.Matrix, width: int, sparse: bool) -> Rows:
    """A float64 copy of one of the library's matrices."""
    value_type = np.float32 if matrix.value_type == _abi.FLOAT32 else np.float64
    index_type = np.int32 if matrix.index_type == _abi.INT32 else np.int64
    if matrix.row_start:
        start = copy_of(matrix.row_start, index_type, matrix.rows + 1)
        x = scipy.sparse.csr_matrix(
            (copy_of(matrix.values, value_type, start[-1]),
             copy_of(matrix.column, index_type, start[-1]), start), (matrix.rows, width), float)
        return x if sparse else x.toarray()
    values = copy_of(matrix.values, value_type, matrix.rows * width)
    x = values.reshape(matrix.rows, width).astype(float, copy=False)
    return scipy.sparse.csr_matrix(x) if sparse else x


class Model:
    """A trained model, with its numbers as svmpool.h lays them out. It pickles as its bytes."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        # At exit, another thread may still be predicting.
        weakref.finalize(self, library.svmpool_model_free, handle).atexit = False
        self._parts = parts = library.svmpool_model_parts(handle).contents
        self._vectors: Rows = None
        self.gamma: float = parts.gamma
        self.functions: int = (parts.vectors.rows if parts.weights
                               else parts.classes * (parts.classes - 1) // 2)

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        return cls(call(library.svmpool_model_from_bytes, data, len(data)))

    def to_bytes(self) -> bytes:
        size = ctypes.c_size_t()
        start = call(library.svmpool_model_to_bytes, self._handle, _abi.NATIVE_FORMAT, size)
        try:
            return bytes((ctypes.c_char * size.value).from_address(start))
        finally:
            _abi.free(start)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_bytes, (self.to_bytes(),)

    @cached_property
    def labels(self) -> Array:
        return copy_of(self._parts.labels, float, self._parts.classes)

    def label_names(self) -> list[str]:
        """Empty unless the labels are text."""
        names = self._parts.label_names
        return [name.decode() for name in names[:self._parts.classes]] if names else []

    def describe(self) -> Document:
        text = call(library.svmpool_model_describe, self._handle)
        try:
            return dict(json.loads(ctypes.string_at(text)))
        finally:
            _abi.free(text)

    def class_start(self) -> Array:
        return copy_of(self._parts.class_start, np.int64, self._parts.classes + 1)

    def support(self) -> Array:
        return copy_of(self._parts.support, np.int32, self._parts.vectors.rows)

    def coefficients(self) -> Array:
        shape = self._parts.vectors.rows, self._parts.classes - 1
        return copy_of(self._parts.coefficients, float, shape[0] * shape[1]).reshape(shape)

    def rho(self) -> Array:
        return copy_of(self._parts.rho, float, self.functions)

    def sigmoids(self) -> tuple[Array, Array]:
        return (copy_of(self._parts.prob_a, float, self.functions),
                copy_of(self._parts.prob_b, float, self.functions))

    def vectors(self, width: int, sparse: bool) -> Rows:
        """They may be large, so they are copied once, and only if they are asked for."""
        if self._vectors is None:
            self._vectors = rows_of(self._parts.vectors, width, sparse)
        return self._vectors

    def predictions(self, x: Rows) -> Array:
        out = np.empty(x.shape[0])
        self._predict(x, out, None, None)
        return out

    def decision_values(self, x: Rows) -> Array:
        out = np.empty((x.shape[0], self.functions))
        self._predict(x, None, out, None)
        return out

    def probabilities(self, x: Rows) -> Array:
        out = np.empty((x.shape[0], self._parts.classes))
        self._predict(x, None, None, out)
        return out

    def _predict(self, x: Rows, *outputs: Array | None) -> None:
        def work(options: _abi.Options | None) -> None:
            function, rows = ((library.svmpool_predict_table, x.described) if isinstance(x, Table)
                              else (library.svmpool_predict, matrix_of(x)))
            call(function, self._handle, rows, *map(address, outputs), options)

        if (x.size + x.shape[0]) * self._parts.vectors.rows < BRIEF_WORK:
            work(None)
        else:
            interruptible(work)


def train(x: Rows, y: Array | None, weights: Array | None, parameters: Document,
          on_progress: Callable[[Document], None] | None) -> tuple[Model, Document]:
    """Returns the model, and the result that the service would give for it."""
    y, weights = (None if each is None else np.require(each, float, C_LAYOUT)
                  for each in (y, weights))

    def relay(context: None, progress: Any) -> bool:
        assert on_progress
        now = progress.contents
        on_progress({"stage": now.stage.decode(), "finished": now.finished, "total": now.total,
                     "iterations": now.iterations, "gap": now.gap})
        return True

    def work(options: _abi.Options, **limits: float) -> tuple[Model, Document]:
        if on_progress:
            options.progress = _abi.ProgressFunction(relay)
        model = Model(call(library.svmpool_train, matrix_of(x), address(y), address(weights),
                           json.dumps({**parameters, **limits}).encode(), options))
        return model, json.loads(library.svmpool_model_report(model._handle))["result"]

    if x.shape[0] <= BRIEF_ROWS and x.shape[0] * x.size < BRIEF_WORK and not on_progress:
        try:
            return work(_abi.Options(), time_limit_s=BRIEF_S)
        except JobError as error:
            if error.code != "time_limit":
                raise
    return interruptible(work)
