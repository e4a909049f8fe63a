"""Times Intel's oneDAL. It runs under the Python that has scikit-learn-intelex.

usage: fit_onedal.py FOLDER PARAMETERS LEAST_SECONDS MOST_SECONDS

The folder holds the arrays x, y and test, and the parameters are JSON. The fit and the prediction
are each repeated for LEAST_SECONDS, and the best time counts. SIGALRM ends the process if the first
fit takes more than MOST_SECONDS, unless that is 0.
"""

import json
import re
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy as np
import scipy.sparse
from sklearnex.svm import SVC, SVR


def memory_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def load_matrix(stem: Path) -> Any:
    sparse = stem.with_suffix(".npz")
    return scipy.sparse.load_npz(sparse) if sparse.exists() else np.load(stem.with_suffix(".npy"))


def best_time(action: Callable[[], object], first_s: float, least_s: float) -> float:
    times = [first_s]
    while sum(times) < least_s:
        times.append(timeit(action, number=1))
    return min(times)


def main() -> None:
    folder, parameters = Path(sys.argv[1]), json.loads(sys.argv[2])
    least_s, most_s = map(float, sys.argv[3:])
    model = (SVR if "epsilon" in parameters else SVC)(**parameters)
    interpreter_bytes = memory_bytes("VmRSS")
    fit = partial(model.fit, load_matrix(folder / "x"), load_matrix(folder / "y"))
    signal.setitimer(signal.ITIMER_REAL, most_s)
    first_s = timeit(fit, number=1)
    signal.setitimer(signal.ITIMER_REAL, 0)
    peak_bytes = memory_bytes("VmHWM") - interpreter_bytes
    train_s = best_time(fit, first_s, least_s)

    predict = partial(model.predict, load_matrix(folder / "test"))
    predict_s = best_time(predict, timeit(predict, number=1), least_s)
    json.dump({"train_s": train_s, "predict_s": predict_s, "peak_bytes": peak_bytes,
               "predictions": predict().tolist()}, sys.stdout)


if __name__ == "__main__":
    main()
