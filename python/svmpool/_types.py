"""Names for the types that several modules pass round."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    Array = np.ndarray[Any, Any]
else:
    Array = np.ndarray  # before NumPy 1.22 it takes no subscript

Document = dict[str, Any]  # a JSON object
Rows = Any  # a NumPy array or a SciPy matrix; from a user, also lists or a DataFrame
