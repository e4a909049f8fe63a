"""Imports the Python package from the installation under test."""

import os
import sys
from pathlib import Path

import pytest

PREFIX = Path(os.environ.get("SVMPOOL_PREFIX", Path(__file__).parents[2] / "build/prefix"))
FOLDER = PREFIX.resolve() / "lib/svmpool/python"

pytest.importorskip("sklearn", minversion="0.23")
sys.path.insert(0, str(FOLDER))

import svmpool  # noqa: E402

ESTIMATORS = [svmpool.SVC, svmpool.NuSVC, svmpool.SVR, svmpool.NuSVR, svmpool.OneClassSVM]
LINEAR_ESTIMATORS = [svmpool.LinearSVC, svmpool.LinearSVR]
