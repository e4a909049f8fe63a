"""libsvmpool as it is installed: its manual's example, its symbols, and life inside a program."""

import ctypes
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

from conftest import PATIENCE_S, ROOT
from oracle import as_json, make_rows

LIBSVMS = ["svmpool/libsvm-lib/libsvm.so.3", "svmpool/libsvm-lib/libsvm.so.4"]


def output_of(*command, **settings):
    return subprocess.check_output(command, text=True, timeout=PATIENCE_S, **settings)


def symbols(library, which):
    return {line.split()[-1].partition("@")[0]
            for line in output_of("nm", "-D", which, library).splitlines()}


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.glob("lib/**/pkgconfig/svmpool.pc")).parents[1] / "libsvmpool.so"


def test_the_manuals_example_runs(library, tmp_path):
    page = (ROOT / "docs/library.md").read_text()
    source, commands = re.findall(r"(?s)```(?:c|sh)\n(.*?)```", page)[:2]
    (tmp_path / "example.c").write_text(source)
    script = commands.replace("PREFIX/lib", str(library.parent))
    assert output_of("sh", "-ec", script, cwd=tmp_path) == commands.partition("# prints ")[2]
    assert (tmp_path / "xor.svmpool").stat().st_size


@pytest.mark.parametrize("compiler", ["cc -x c -std=c99", "c++ -x c++ -std=c++11"])
def test_the_header_stands_alone(prefix, compiler):
    output_of(*compiler.split(), "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only",
              prefix / "include/svmpool.h")


def test_only_the_headers_functions_are_exported(prefix, library):
    declared = re.findall(r"(svmpool_\w+)\((?!\))", (prefix / "include/svmpool.h").read_text())
    assert symbols(library, "--defined-only") == set(declared)


@pytest.mark.parametrize("name", LIBSVMS)
def test_libsvm_exports_what_the_original_does(prefix, name):
    original = re.search(r"/\S*libsvm.so.3", output_of("ldd", "/usr/bin/svm-train"))[0]
    assert symbols(prefix / "lib" / name, "--defined-only") == {
        symbol for symbol in symbols(original, "--defined-only") if "svm_" in symbol[:7]}


def test_nothing_is_linked_that_would_disturb_a_program(prefix, library):
    """A GOMP_ function here means that library/team.c lacks a construct that the core has come to
    use."""
    disturbing = (r"_?exit|abort|exec[lv].*|fork|system|posix_spawnp?|g_spawn.*|dlopen|readlink|"
                  r"(g_)?(un)?setenv|putenv|setlocale|signal|sigaction|chdir|s?rand|strtok|"
                  r"g_log.*|g_print.*|GOMP_.*|omp_.*|cblas_.*")
    printing = r"|stdout|stderr|(__)?v?printf(_chk)?|puts|putchar|perror"
    for path in library, *(prefix / "lib" / name for name in LIBSVMS):
        pattern = disturbing + printing * (path == library)
        used = symbols(path, "--undefined-only")
        assert "free" in used and not [name for name in used if re.fullmatch(pattern, name)]
        assert not re.search("omp|blas|mpi", output_of("ldd", path))


@pytest.fixture(scope="module")
def guest(prefix, library, tmp_path_factory):
    """The program and a copy of the library, far from the installation."""
    folder = tmp_path_factory.mktemp("guest")
    shutil.copy(library, folder / "libsvmpool.so.0")
    output_of("cc", "-D_GNU_SOURCE", "-fopenmp", f"-I{prefix}/include",
              ROOT / "tests/system/guest.c", folder / "libsvmpool.so.0", "-ldl",
              "-o", folder / "guest")
    return folder / "guest"


@pytest.mark.parametrize("situation", [
    "alone", "small calls", "several threads", "beside OpenMP", "after fork", "refused threads",
    "little memory", "no copy"])
def test_a_program_is_not_disturbed(guest, situation):
    done = subprocess.run([guest, situation], env={"LD_LIBRARY_PATH": guest.parent},
                          capture_output=True, text=True, timeout=PATIENCE_S)
    assert (done.returncode, done.stdout, done.stderr) == (42, "", "")


class Matrix(ctypes.Structure):
    _fields_ = [("rows", ctypes.c_size_t), ("columns", ctypes.c_size_t),
                *((name, ctypes.c_void_p) for name in ("values", "row_start", "column")),
                ("value_type", ctypes.c_int), ("index_type", ctypes.c_int)]


@pytest.mark.parametrize("svm_type, job", [
    ("c_svc", {}), ("c_svc", {"probability": True, "folds": 3, "scale": "standard"}),
    ("epsilon_svr", {}), ("one_class", {"type": "one_class"}),
    ("epsilon_svr", {"scale": "none", "gamma": "auto"}),
    ("c_svc", {"search": {"c": [1, 10]}, "holdout": 0.2}),
    ("c_svc", {"search": {"kernel": "auto", "class_weight": [None, {"7": 9}]}})])
def test_it_trains_what_the_service_trains(library, pool, svm_type, job):
    """This process has NumPy's BLAS in it."""
    x, y = make_rows(svm_type, 120, seed=1)
    x = x @ np.diag([1, 1, 1, 1, 500])
    served = pool.train(pool.upload(as_json(x, y)), **job)

    calls = ctypes.CDLL(os.fspath(library))
    calls.svmpool_train.restype = ctypes.c_void_p
    calls.svmpool_model_report.restype = ctypes.c_char_p
    model = ctypes.c_void_p(calls.svmpool_train(
        ctypes.byref(Matrix(*x.shape, x.ctypes.data)), y.ctypes, None, json.dumps(job).encode(),
        None, None))
    report = json.loads(calls.svmpool_model_report(model))
    calls.svmpool_model_free(model)
    assert report["parameters"].pop("split") == ("random" if "cv" in served["result"] else "auto")
    assert report["parameters"].items() <= served["spec"].items()
    assert report["warnings"] == served["warnings"] or "gamma" in job
    for key in "machines", "cv", "test", "search":
        assert report["result"].get(key) == served["result"].get(key)
