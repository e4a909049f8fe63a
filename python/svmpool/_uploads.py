"""Turns arrays, DataFrames and files into the bodies of requests."""

from __future__ import annotations

import hashlib
import io
import os
import sys
from dataclasses import dataclass
from datetime import date
from numbers import Number
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import scipy.sparse

from ._http import BLOCK_BYTES
from ._types import Array, Document, Rows

if TYPE_CHECKING:
    import pandas

# The files that only pandas reads, by their endings.
PANDAS_READERS = {".parquet": "read_parquet", ".feather": "read_feather", ".xlsx": "read_excel",
                  ".xls": "read_excel", ".ods": "read_excel"}

# A DataFrame leaves nothing of its layout to guess.
FRAME_LAYOUT = {"format": "csv", "header": True, "delimiter": "comma", "decimal": "point",
                "skip_lines": 0, "total": False}
# It marks its own missing cells, so these words are values.
NOT_MISSING = ["NA", "N/A", "None", "null"]


@dataclass
class Upload:
    body: IO[bytes]
    options: Document  # which tell the server how to read it

    def sha256(self) -> str:
        digest = hashlib.sha256()
        self.body.seek(0)
        while block := self.body.read(BLOCK_BYTES):
            digest.update(block)
        return digest.hexdigest()


def is_path(data: object) -> bool:
    return isinstance(data, (str, os.PathLike))


def as_frame(data: Rows) -> pandas.DataFrame | None:
    """The DataFrame that the data is, or that its file holds if only pandas can read that."""
    if is_path(data) and (reader := PANDAS_READERS.get(Path(data).suffix.lower())):
        import pandas
        return getattr(pandas, reader)(data)
    return data if "pandas" in sys.modules and isinstance(
        data, sys.modules["pandas"].DataFrame) else None


def with_column(frame: pandas.DataFrame, name: str, values: Any) -> tuple[pandas.DataFrame, str]:
    """Adds a column by position, under a name that no other has, and returns that name too."""
    while name.lower() in (str(each).lower() for each in frame.columns):
        name += "_"
    frame = frame.copy(deep=False)
    frame[name] = np.asarray(values)
    return frame, name


def csv_of(frame: pandas.DataFrame) -> IO[bytes]:
    if frame.columns.nlevels > 1:
        raise ValueError("the DataFrame's columns have several levels: give each one name")
    return io.BytesIO(frame.to_csv(index=False).encode())


def table_to_train(frame: pandas.DataFrame, y: Any, weights: Any, groups: Any) -> Upload:
    categories = [name for name, dtype in frame.dtypes.items() if dtype.name == "category"]
    options: Document = {**FRAME_LAYOUT, "not_missing": NOT_MISSING,
                         "categories": categories or None}
    for role, values in ("label", y), ("weight", weights), ("group", groups):
        if values is not None:
            name = str(getattr(values, "name", None) or role)
            frame, options[role] = with_column(frame, name, values)
    return Upload(csv_of(frame), options)


def table_to_predict(frame: pandas.DataFrame) -> Upload:
    """The server skips empty rows, so each gets its number."""
    return Upload(csv_of(with_column(frame, "row", range(len(frame)))[0]), dict(FRAME_LAYOUT))


def floats(x: Any) -> Array:
    x = np.asarray(x)
    return np.ascontiguousarray(x, np.float32 if x.dtype == np.float32 else np.float64)


def labels(name: str, values: Any) -> Array:
    """NumPy would turn a missing value among texts into the text "nan"."""
    if np.asarray(values).dtype.kind not in "OU":
        return np.asarray(values)
    items = np.asarray(values, object)
    for row, item in enumerate(items.flat):
        if not isinstance(item, (str, bytes, Number, np.generic, date)) or item != item:
            raise ValueError(f"{name} has no number or text at index {row}, but {item!r}: "
                             "leave that row out")
    return np.array(items.tolist())


def matrix(x: Rows, y: Any, weights: Any, groups: Any) -> Upload:
    if scipy.sparse.issparse(x):
        x = x.tocsr()
        if not x.has_canonical_format:
            x = x.copy()
            x.sum_duplicates()
        arrays = {"format": b"csr", "shape": x.shape, "data": floats(x.data), "indices": x.indices,
                  "indptr": x.indptr}
    else:
        arrays = {"x": floats(x)}
    for name, values in ("y", y), ("group", groups):
        if values is not None:
            arrays[name] = labels(name, values)
    if weights is not None:
        arrays["weight"] = floats(weights)
    body = io.BytesIO()
    np.savez(body, **arrays)
    return Upload(body, {"format": "npz"})


def file_or_matrix(data: Rows, y: Any = None, weights: Any = None, groups: Any = None) -> Upload:
    if isinstance(data, (io.IOBase, bytes, dict)):
        raise TypeError(f"expected an array, a DataFrame or a path, not {type(data).__name__}")
    if not is_path(data):
        return matrix(data, y, weights, groups)
    if y is not None or weights is not None or groups is not None:
        raise TypeError("a file holds its own labels, weights and groups: name their columns")
    return Upload(open(data, "rb"), {})
