"""Models from files, of any kind and from anywhere, which predict in this process."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Callable

import numpy as np
import scipy.sparse

from . import _uploads
from ._model import Model, Table
from ._types import Array, Document, Rows


class SavedModel:
    """What `load` returns. It takes an array or a sparse matrix, or for a model that was trained on
    a table, a DataFrame whose columns it finds by name.

    `description` is what a server says of the model. `classes_` lists a classifier's labels in the
    order of `predict_proba`, and is None for other models.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.description: Document = model.describe()
        self._labels = model.label_names() or model.labels.tolist()
        listed = [each["label"] for each in self.description.get("classes", [])]
        self.classes_: Array | None = np.array(listed) if listed else None
        self._listed = [self._labels.index(label) for label in listed]

    def __repr__(self) -> str:
        return "<SavedModel: {type} of {features} features>".format_map(self.description)

    def predict(self, X: Rows) -> Array:
        """A label, a target or a cluster for each row."""
        values = self._apply(Model.predictions, X)
        if self.classes_ is not None:
            listed = self._model.labels[self._listed]
            order = np.argsort(listed)
            return np.asarray(self.classes_[order[np.searchsorted(listed[order], values)]])
        return values if self.description["type"].endswith("svr") else values.astype(int)

    def predict_proba(self, X: Rows) -> Array:
        """A column for each of `classes_`, if the model was trained with `probability`."""
        if self.classes_ is None:
            raise AttributeError("only a classifier has predict_proba")
        return self._apply(Model.probabilities, X)[:, self._listed]

    def decision_values(self, X: Rows) -> Array:
        """A column for each of the model's decision functions, as the server gives them."""
        return self._apply(Model.decision_values, X)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes svmpool's own format."""
        Path(path).write_bytes(self._model.to_bytes())

    def _apply(self, method: Callable[[Model, Rows], Array], X: Rows) -> Array:
        frame = _uploads.as_frame(X)
        if frame is not None and "table" in self.description:
            import pandas
            # These are the texts that the client would send. The module csv refuses long ones.
            names, *rows = pandas.read_csv(_uploads.csv_of(frame), header=None, dtype=str,
                                           na_filter=False, skip_blank_lines=False).values.tolist()
            return method(self._model, Table(names, rows))
        return method(self._model, numbers_of(X if frame is None else frame))


def numbers_of(x: Any) -> Rows:
    if scipy.sparse.issparse(x):
        x = scipy.sparse.csr_matrix(x, dtype=float, copy=True)
        x.sum_duplicates()
        return x
    if np.ndim(x) != 2:
        raise ValueError(f"expected rows and columns, and the array has {np.ndim(x)} dimensions")
    return _uploads.floats(x)


def load(source: str | os.PathLike[str] | bytes) -> SavedModel:
    """Opens a model of svmpool's, LIBSVM's or LIBLINEAR's, from a path or from its bytes."""
    return SavedModel(
        Model.from_bytes(source if isinstance(source, bytes) else Path(source).read_bytes()))
