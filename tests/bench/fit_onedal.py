"""Times one fit of Intel's oneDAL. It runs under the Python that has scikit-learn-intelex.

usage: fit_onedal.py FOLDER PARAMETERS   the folder holds the arrays x, y and test; the rest is JSON
"""

import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearnex.svm import SVC, SVR


def memory_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def load_matrix(stem: Path) -> Any:
    sparse = stem.with_suffix(".npz")
    return scipy.sparse.load_npz(sparse) if sparse.exists() else np.load(stem.with_suffix(".npy"))


def main() -> None:
    folder, parameters = Path(sys.argv[1]), json.loads(sys.argv[2])
    model = (SVR if "epsilon" in parameters else SVC)(**parameters)
    interpreter_bytes = memory_bytes("VmRSS")
    x, y = load_matrix(folder / "x"), load_matrix(folder / "y")
    started = time.perf_counter()
    model.fit(x, y)
    train_s = time.perf_counter() - started
    peak_bytes = memory_bytes("VmHWM") - interpreter_bytes

    test = load_matrix(folder / "test")
    predict_s = []
    for _ in range(3):
        started = time.perf_counter()
        predictions = model.predict(test)
        predict_s.append(time.perf_counter() - started)
    json.dump({"train_s": train_s, "predict_s": min(predict_s), "peak_bytes": peak_bytes,
               "predictions": predictions.tolist()}, sys.stdout)


if __name__ == "__main__":
    main()
