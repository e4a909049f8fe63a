"""The Python package builds from a git URL, and its wheel trains outside the checkout."""

import subprocess
import sys
import zipfile

import pytest

from conftest import ROOT

PROGRAM = """
import svmpool, sklearn.datasets
x, y = sklearn.datasets.load_iris(return_X_y=True)
print(svmpool.__file__, svmpool.SVC().fit(x, y).score(x, y))
"""


def test_a_wheel_from_a_git_url_trains(tmp_path):
    pytest.importorskip("mesonpy", minversion="0.12")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-cache-dir"]
    subprocess.run([*pip, "wheel", "--no-index", "--no-deps", "--no-build-isolation",
                    "--config-settings=setup-args=-Doptimization=0", f"git+{ROOT.as_uri()}"],
                   cwd=tmp_path, check=True)
    wheel, = tmp_path.glob("*.whl")
    files = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    sources = {f"svmpool/{path.name}" for path in (ROOT / "python/svmpool").glob("*.*")}
    assert files == sources | {"svmpool/libsvmpool.so"}

    site = tmp_path / "site"
    subprocess.run([*pip, "install", "--no-index", "--no-deps", "-t", site, wheel], check=True)
    path, score = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=site, env={},
                                          text=True).split()
    assert path.startswith(str(site)) and float(score) > 0.95
