"""Times Intel's oneDAL. It runs under the Python that has scikit-learn-intelex.

usage: fit_onedal.py FOLDER PARAMETERS FITS SECONDS PREDICTIONS ENOUGH_SECONDS

The folder holds the arrays x, y and test, and the parameters are JSON. The best of so many fits
counts. SIGALRM ends the process if the first takes more than SECONDS, unless that is 0. The best of
so many predictions counts, or of fewer once they have had enough time.
"""

import json
import re
import signal
import sys
from pathlib import Path
from timeit import repeat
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
    signal.setitimer(signal.ITIMER_REAL, float(sys.argv[4]))
    train_s = repeat(lambda: model.fit(x, y), number=1, repeat=1)
    signal.setitimer(signal.ITIMER_REAL, 0)
    peak_bytes = memory_bytes("VmHWM") - interpreter_bytes
    train_s += repeat(lambda: model.fit(x, y), number=1, repeat=int(sys.argv[3]) - 1)

    test, answers = load_matrix(folder / "test"), []
    predict_s: list[float] = []
    while len(predict_s) < int(sys.argv[5]) and sum(predict_s) < float(sys.argv[6]):
        predict_s += repeat(lambda: answers.append(model.predict(test)), number=1, repeat=1)
    json.dump({"train_s": min(train_s), "predict_s": min(predict_s), "peak_bytes": peak_bytes,
               "predictions": answers[0].tolist()}, sys.stdout)


if __name__ == "__main__":
    main()
