"""Debian's programs and Python module, with svmpool's libsvm.so.3 in place of LIBSVM's."""

import ctypes
import json
import re
import subprocess
import sys

import pytest
import svm

from conftest import PATIENCE_S, blobs
from oracle import kernel_matrix, make_rows
from test_dropin import NO_POOL, Tools, assert_alike, header, without_progress


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "two").write_text(blobs(80, features=4, spread=2))
    (tmp_path / "three").write_text(blobs(90, features=4, classes=3, spread=2))
    (tmp_path / "test").write_text(blobs(50, features=5, classes=3, spread=2, seed=1))
    (tmp_path / "one").write_text("5 1:1\n5 1:2\n")
    (tmp_path / "odd").write_text("-1.5 0:1 9:1\n1.5 2:1\n1 2:2 2000000000:1\n-1\n")
    x, y = make_rows("c_svc", 40, seed=0)
    (tmp_path / "kernel").write_text("".join(
        f"{y[row]} 0:{row + 1} " + " ".join(f"{j}:{v}" for j, v in enumerate(values, 1)) + "\n"
        for row, values in enumerate(kernel_matrix({"kernel": "linear"}, x, x))))
    return tmp_path


@pytest.fixture
def switched(prefix, folder):
    return Tools("/usr/bin", folder,
                 {**NO_POOL, "LD_LIBRARY_PATH": str(prefix / "lib/svmpool/libsvm-lib")})


@pytest.fixture
def original(folder):
    return Tools("/usr/bin", folder)


def test_the_programs_do_switch(switched, original, prefix):
    for program in "svm-train", "svm-predict":
        assert str(prefix) in switched.run("ldd", f"/usr/bin/{program}").stdout
        assert str(prefix) not in original.run("ldd", f"/usr/bin/{program}").stdout


@pytest.mark.parametrize("flags", [
    "two", "three", "-s 1 -n 0.7 two", "-s 2 -n 0.31 two", "-s 3 -p 0.25 -c 2 three",
    "-s 4 -n 0.4 three", "-t 0 -g 9 -n 0.1 two", "-t 1 -d 2 -r 1 -g 0.125 two",
    "-t 3 -g 0.001953125 -r -0.5 two", "-t 4 kernel", "-w1 2 -w+1 1.5 -w3 0.5 -w9 2 three",
    "-g 0.5 odd", "one",
])
def test_training_prints_and_writes_what_libsvm_does(switched, original, folder, flags):
    ours = switched.train(f"-e 1e-7 {flags} ours")
    theirs = original.train(f"-e 1e-7 {flags} theirs")
    assert_alike(without_progress(ours.stdout), without_progress(theirs.stdout), rel=1e-4, abs=1e-3)
    assert ours.stderr == theirs.stderr
    assert_alike(header(folder / "ours"), header(folder / "theirs"), abs=1e-3)


@pytest.mark.parametrize("flags, test", [
    ("three", "test"), ("-s 1 -t 1 three", "test"), ("-s 2 -t 0 two", "test"),
    ("-s 3 two", "odd"), ("-s 4 -b 1 three", "-b 1 test"), ("-b 1 three", "-b 1 test"),
    ("-t 4 kernel", "kernel"), ("-s 3 -g 0.5 odd", "odd"), ("one", "test"),
    ("-b 1 one", "-b 1 test"), ("-s 3 -t 1 -d 0 three", "test"),
])
def test_models_cross_over_and_predict_alike(switched, original, flags, test):
    for trainer in switched, original:
        trainer.train(f"-q {flags} model")
        ours, theirs = (tools.predict(f"{test} model") for tools in (switched, original))
        assert ours[0] == theirs[0]
        assert_alike(ours[1], theirs[1], abs=1e-2 if flags == "-b 1 three" else 1e-9)


@pytest.mark.parametrize("flags", ["three", "-s 3 two"])
def test_leaving_one_out_scores_as_in_libsvm(switched, original, flags):
    assert_alike(*(tools.train(f"-q -e 1e-7 -v 999 {flags}").stdout
                   for tools in (switched, original)), rel=1e-4)


@pytest.mark.parametrize("flags", [
    "-s 5", "-t -1", "-g -1", "-t 1 -d -1", "-m 0", "-e 0", "-c 0", "-s 1 -n 0", "-s 4 -n 2",
    "-s 3 -p -1", "-h 2", "-b 2", "-s 2 -b 1", "-s 1 -n 0.9"])
def test_bad_parameters_get_libsvms_words(switched, original, folder, flags):
    (folder / "unequal").write_text("1 1:1\n1 1:2\n1 1:3\n2 1:4\n")
    ours, theirs = (tools.train(f"{flags} unequal", status=1) for tools in (switched, original))
    assert ours.stderr == theirs.stderr


def test_failures_reach_the_program_as_return_values(switched, folder):
    (folder / "nan").write_text("1 1:1\n2 1:nan\n")
    assert re.search("(?s)row 2 has the value nan.*can't save", switched.train("nan", 1).stderr)
    assert "can't save" in switched.train("two absent/model", 1).stderr
    switched.train("two model")
    (folder / "cut").write_text((folder / "model").read_text()[:-99])
    for model in "cut", "absent", "two":
        assert "can't open model" in switched.run("svm-predict", f"test {model} out", 1).stderr


SCRIPT = """
import sys
sys.modules["scipy"] = None  # this module can do without SciPy, but not with a recent one
import json, svmutil
y, x = svmutil.svm_read_problem("three")
model = svmutil.svm_train(y, x, "-q -e 1e-7 -c 2")
svmutil.svm_save_model("model", model)
loaded = svmutil.svm_load_model("model")
print(json.dumps([
    model.get_labels(), model.get_nr_sv(), model.get_sv_indices(), model.get_sv_coef(),
    [sorted(row.items()) for row in model.get_SV()], model.is_probability_model(),
    svmutil.svm_predict(y, x, model, "-q"), svmutil.svm_predict(y, x, loaded, "-q"),
    svmutil.svm_train(y, x, "-q -s 3 -b 1").get_svr_probability() > 0]))
print("libsvm-lib" in open("/proc/self/maps").read())
"""


def test_the_python_module_switches(switched, original, folder):
    command = [sys.executable, "-c", SCRIPT]
    ours, theirs = (subprocess.check_output(command, env=tools.env, cwd=folder,
                                            text=True, timeout=PATIENCE_S).splitlines()
                    for tools in (switched, original))
    assert (ours[1], theirs[1]) == ("True", "False")
    assert json.loads(ours[0])[0] == [1, 2, 3]
    assert_alike(ours[0], theirs[0], abs=1e-4)


@pytest.mark.parametrize("name", ["libsvm.so.4", "3.30/libsvm.so.3"])
def test_the_later_interface_has_one_class_probabilities(prefix, inputs, name):
    """Debian's LIBSVM is too old for them. The model and the chances are from version 3.37."""
    fields = svm.svm_model._fields_.copy()
    fields.insert([field[0] for field in fields].index("probB") + 1,
                  ("prob_density_marks", ctypes.POINTER(ctypes.c_double)))
    calls = ctypes.CDLL(str(prefix / "lib/svmpool/libsvm-lib" / name))
    calls.svm_load_model.restype = ctypes.POINTER(
        type("Model", (ctypes.Structure,), {"_fields_": fields}))
    path = inputs / "defaults/one_class_3.37.model"
    model = calls.svm_load_model(bytes(path))
    marks = re.search("prob_density_marks(.*)", path.read_text())[1].split()
    assert model.contents.prob_density_marks[:10] == list(map(float, marks))
    assert model.contents.free_sv and not model.contents.sv_indices

    chances = (ctypes.c_double * 2)()
    for size, inside in (0.56, 0.9), (0.62, 0.6), (0.68, 0.1):
        row = (svm.svm_node * 14)(*((f, (-1) ** f * size) for f in range(1, 14)), (-1, 0))
        calls.svm_predict_probability(model, row, chances)
        assert chances[:] == pytest.approx([inside, 1 - inside])
    calls.svm_free_and_destroy_model(ctypes.byref(model))
