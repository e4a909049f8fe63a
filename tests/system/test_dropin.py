"""svm-train and svm-predict, against LIBSVM's own."""

import os
import re
import subprocess
import sys

import pytest

from conftest import PATIENCE_S, blobs

NO_POOL = {key: value for key, value in os.environ.items() if key != "SVMPOOL_URL"}
NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"


class Tools:
    """A folder of the two programs, run in a scratch folder."""

    def __init__(self, programs, folder, env=NO_POOL):
        self.programs, self.folder, self.env = programs, folder, env

    def run(self, program, arguments, status=0):
        done = subprocess.run([f"{self.programs}/{program}", *arguments.split()], cwd=self.folder,
                              env=self.env, capture_output=True, text=True, timeout=PATIENCE_S)
        assert done.returncode == status, done.stderr
        return done

    def train(self, arguments, status=0):
        return self.run("svm-train", arguments, status)

    def predict(self, arguments):
        """Returns what it printed, and what it wrote."""
        return self.run("svm-predict", f"{arguments} out").stdout, (self.folder / "out").read_text()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "two").write_text(blobs(80, features=4, spread=2))
    (tmp_path / "three").write_text(blobs(90, features=4, classes=3, spread=2))
    return tmp_path


@pytest.fixture
def ours(prefix, folder):
    return Tools(prefix / "lib/svmpool/libsvm-bin", folder)


@pytest.fixture(params=["here", "on the pool"])
def trainer(request, ours, pool):
    return ours if request.param == "here" else Tools(ours.programs, ours.folder, pool.client_env)


@pytest.fixture
def theirs(folder):
    return Tools("/usr/bin", folder)


def assert_alike(text, expected, **tolerance):
    """The same words, and close numbers."""
    assert re.sub(NUMBER, "#", text) == re.sub(NUMBER, "#", expected)
    numbers = [list(map(float, re.findall(NUMBER, each))) for each in (text, expected)]
    assert numbers[0] == pytest.approx(numbers[1], **tolerance)


def without_progress(output):
    return re.sub(r"(?m)^[.*]+\n|(?<=#iter = )\d+", "", output)


def header(path):
    return path.read_text().partition("SV\n")[0]


@pytest.mark.parametrize("flags", [
    "two", "three", "-s 1 -n 0.7 two", "-s 2 -n 0.31 two", "-s 3 -p 0.25 -c 2 three",
    "-s 4 -n 0.4 three", "-t 0 -g 9 -n 0.1 -d 5 -r 1 -p 3 two", "-t 1 -d 2 -r 1 -g 0.125 two",
    "-t 3 -g 0.001953125 -r -0.5 two", "-g 0 -h 0 -m 10 -b 0 -w1 2 -w+1 1.5 -w3 0.5 three",
    "-s 1 -n 0.7 -c 5 -w1 9 two",
])
def test_training_prints_and_writes_what_libsvm_does(trainer, theirs, folder, flags):
    printed = [without_progress(tools.train(f"-e 1e-7 {flags} {name}").stdout)
               for tools, name in ((trainer, "ours"), (theirs, "theirs"))]
    assert_alike(*printed, rel=1e-4, abs=1e-3)
    assert_alike(header(folder / "ours"), header(folder / "theirs"), abs=1e-3)


@pytest.mark.parametrize("flags, probability", [
    ("", 0), ("-s 1 -t 1", 0), ("-s 2 -t 0", 0), ("-s 3", 0), ("-s 4 -b 1", 1), ("-b 1", 0),
    ("-b 1", 1),
])
def test_models_cross_over_and_predict_alike(ours, theirs, folder, flags, probability):
    (folder / "test").write_text(blobs(50, features=5, classes=3, spread=2, seed=1))
    for trainer in (ours, theirs):
        trainer.train(f"{flags} three model")
        (printed, written), (printed_by_libsvm, written_by_libsvm) = (
            tools.predict(f"-b {probability} test model") for tools in (ours, theirs))
        assert printed == printed_by_libsvm
        assert_alike(written, written_by_libsvm, abs=1e-9 if "-s" in flags else 1e-2 * probability)


@pytest.mark.parametrize("flags, rows", [
    ("", "-1 1:1\n1 1:2\n"), ("", "7 1:1\n3 1:2\n5 1:3\n"), ("", "1 0:1 4:1\n0 2:1\n"),
    ("", "0 1:1\n1 1:2\n"), ("", "5 1:1\n5 1:2\n5 1:4\n2 1:3\n"),
    ("", "".join(f"{100 * row} 1:{row / 9}\n" for row in range(30, 0, -1))),
    ("", "".join(f"{row % 2} 1:{row % 7 * 1000} 2:{row % 5 / 8}\n" for row in range(35))),
    ("-s 2", "1 1:1\n1 1:2\n1 1:2.5\n1 1:4\n1 1:7\n"),
    ("-s 3", "1000 1:1\n3000 1:2\n2000 1:2.5\n9000 1:4\n"),
    ("-s 4", "0.001 1:1\n0.003 1:2\n0.002 1:2.5\n0.009 1:4\n"),
], ids=["-1 first", "unsorted", "from 0", "0 first", "common first", "many labels",
        "unequal scales", "one class", "large target", "small target"])
def test_label_order_and_defaults_are_libsvms(trainer, theirs, folder, flags, rows):
    (folder / "rows").write_text(rows)
    trainer.train(f"-e 1e-7 {flags} rows ours")
    theirs.train(f"-e 1e-7 {flags} rows theirs")
    assert_alike(header(folder / "ours"), header(folder / "theirs"), abs=1e-5)


@pytest.mark.parametrize("flags", ["-s 2 -n 0.00001", "-s 3 -p 0"])
def test_the_default_tolerance_is_absolute(trainer, theirs, folder, flags):
    """These problems are so small that LIBSVM takes no step."""
    (folder / "rows").write_text("0.0001 1:1\n0.0003 1:2\n0.0002 1:2.5\n0.0009 1:4\n")
    for tools, name in (trainer, "ours"), (theirs, "theirs"):
        assert "#iter = 0\n" in tools.train(f"{flags} rows {name}").stdout
    assert_alike(header(folder / "ours"), header(folder / "theirs"), abs=1e-9)


def test_one_class_probabilities_are_predicted_as_libsvm_does(ours, folder, inputs):
    """Debian's LIBSVM is too old for them. The expected texts are from version 3.37."""
    (folder / "rows").write_text("".join(
        "1 " + " ".join(f"{f}:{(-1) ** f * size / 100}" for f in range(1, 14)) + "\n"
        for size in (0, 56, 59, 62, 65, 68, 74)))
    model = inputs / "defaults/one_class_3.37.model"
    assert ours.predict(f"-b 1 rows {model}") == (
        "Accuracy = 71.4286% (5/7) (classification)\n",
        "label normal outlier\n1 0.999 0.001\n1 0.9 0.1\n1 0.7 0.3\n1 0.6 0.4\n1 0.5 0.5\n"
        "-1 0.1 0.9\n-1 0.001 0.999\n")
    assert ours.predict(f"rows {model}")[0].startswith("Model supports probability estimates")


def test_one_class_probabilities_are_trained_as_libsvm_does(trainer, folder):
    """The expected marks are from version 3.37. Rounding puts a boundary row on either side."""
    (folder / "rows").write_text(blobs(600, features=2, classes=1))
    trainer.train("-s 2 -b 1 -e 1e-7 rows model")
    marks = re.search("prob_density_marks (.*)", header(folder / "model"))[1]
    assert list(map(float, marks.split())) == pytest.approx(
        [-85.07, -35.15, -19.39, -10.51, -3.28, 2.05, 6.32, 10.96, 15.30, 18.54], abs=0.5)


def test_too_few_rows_give_a_one_class_model_without_probabilities(trainer, folder):
    (folder / "rows").write_text(blobs(6, classes=1))
    assert "probabilities" in trainer.train("-s 2 -b 1 rows model").stderr
    assert "prob_density_marks" not in header(folder / "model")


def test_a_precomputed_kernel(ours, theirs, inputs):
    rows = inputs / "precomp.svm"
    ours.train(f"-t 4 {rows} model")
    assert ours.predict(f"{rows} model") == theirs.predict(f"{rows} model")


@pytest.mark.parametrize("flags", ["", "-s 3", "-b 0 -s 1"])
def test_leave_one_out_scores_are_libsvms(ours, theirs, folder, flags):
    (folder / "few").write_text(blobs(24, features=4, spread=2))
    arguments = f"-q -e 1e-7 -v 999 {flags} few"
    assert_alike(ours.train(arguments).stdout, theirs.train(arguments).stdout, rel=1e-4)
    assert not (folder / "few.model").exists()


def test_the_model_is_named_after_the_file_and_q_is_quiet(ours, folder, inputs):
    assert not ours.train(f"-q {inputs}/base.svm").stdout
    assert ours.predict(f"-q {inputs}/base.svm base.svm.model") == ("", "1\n" * 3 + "-1\n" * 3)


def test_a_weight_for_an_absent_label_warns(ours):
    assert "-w9" in ours.train("-w9 2 two").stderr


@pytest.mark.parametrize("arguments, words", [
    ("-z 1 two", "-z"), ("-c 1,5 two", '"1,5"'), ("-c 0 two", '"c"'), ("-g -1 two", "gamma"),
    ("-s 5 two", "-s"), ("-v 1 two", "-v"), ("-c", "-c"), ("two -v 5", "options, then"),
    ("absent", "absent"), ("two no/folder", "no/folder"),
    ("two /dev/full", "No space"), ("{inputs}/nan.svm", "line 7"),
    ("{inputs}/one_label.svm", "two classes"), ("{inputs}/frac_label.svm", "0.2"),
    ("-s 1 {inputs}/imbalanced.svm", "infeasible"),
])
def test_training_fails_with_the_cause_and_no_model(ours, folder, inputs, arguments, words):
    assert words in ours.train(arguments.format(inputs=inputs), status=1).stderr
    assert not list(folder.glob("*.model"))


@pytest.mark.parametrize("arguments, words", [
    ("two {inputs}/truncated.model out", "truncated.model"), ("-b 1 two two.model out", "-b 1"),
    ("{inputs}/nan.svm two.model out", "line 7"), ("two two.model", "output_file"),
])
def test_prediction_fails_with_the_cause_and_no_output(ours, folder, inputs, arguments, words):
    ours.train("two")
    assert words in ours.run("svm-predict", arguments.format(inputs=inputs), status=1).stderr
    assert not (folder / "out").exists()


def test_the_pool_gives_what_the_process_does(ours, folder, pool):
    pooled = Tools(ours.programs, folder, pool.client_env)
    flags = "-b 1 -w2 3 three"
    assert pooled.train(f"{flags} there").stdout == ours.train(f"{flags} here").stdout
    assert (folder / "there").read_text() == (folder / "here").read_text()
    models = pool.get("/v1/models")
    assert pooled.train("-v 3 three").stdout == ours.train("-v 3 three").stdout
    assert pool.get("/v1/jobs")["items"][0]["spec"]["folds"] == 3
    assert pool.get("/v1/models") == models


def test_svm_grid_runs_unchanged(ours, folder):
    def search(programs):
        return subprocess.run(
            [sys.executable, "/usr/bin/svm-grid", "-svmtrain", f"{programs}/svm-train", "-gnuplot",
             "null", "-log2c", "-4,0,4", "-log2g", "-2,4,6", "-v", "80", "two"],
            cwd=folder, env=NO_POOL, capture_output=True, text=True, check=True).stdout

    assert search(ours.programs).splitlines()[-1] == search("/usr/bin").splitlines()[-1]
