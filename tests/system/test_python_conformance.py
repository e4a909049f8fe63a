"""scikit-learn's own checks and tests, on the Python package's estimators."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from installed_package import ESTIMATORS, LINEAR_ESTIMATORS, svmpool

HERE = Path(__file__).parent
# Their classes are so unequal that the default nu has no solution, which scikit-learn refuses too.
NEED_A_LOWER_NU = ["check_sample_weight_equivalence_on_dense_data",
                   "check_sample_weight_equivalence_on_sparse_data"]

pytest.importorskip("sklearn", minversion="1.2")


def run_pytest(python, *arguments, **options):
    run = subprocess.run([python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider",
                          *arguments],
                         text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert run.returncode == 0, run.stdout[-20000:]
    return run.stdout.splitlines()[-1]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [
    *(kind() for kind in ESTIMATORS + LINEAR_ESTIMATORS), svmpool.NuSVC(nu=0.3),
    svmpool.SVC(kernel="precomputed"), svmpool.SVR(kernel="precomputed")], ids=repr)
def test_check_estimator(estimator):
    from sklearn.utils.estimator_checks import check_estimator
    if "on_fail" not in inspect.signature(check_estimator).parameters:
        check_estimator(estimator)
        return
    failures = {check["check_name"]: check["exception"]
                for check in check_estimator(estimator, on_fail=None)
                if check["status"] == "failed"}
    if repr(estimator) == "NuSVC()":
        for name in NEED_A_LOWER_NU:
            assert failures.pop(name).code == "infeasible_nu"
    assert not failures


def test_scikit_learns_own_tests(tmp_path):
    summary = run_pytest(
        sys.executable, "-p", "in_place_of_sklearn", "--pyargs", "sklearn.svm.tests.test_svm",
        "sklearn.svm.tests.test_sparse", cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(HERE)})
    assert int(re.search(r"(\d+) passed", summary)[1]) > 100 and "2 xfailed" in summary


def test_under_the_newest_scikit_learn():
    python = os.environ.get("SVMPOOL_SKLEARN_PYTHON")
    if not python:
        pytest.skip("SVMPOOL_SKLEARN_PYTHON does not name a Python with the newest scikit-learn")
    files = [HERE / f"test_python_{name}.py"
             for name in ("conformance", "estimators", "linear", "client")]
    assert "skipped" not in run_pytest(python, *files, "-k", "not newest")
