"""The svmpool command as a client."""

import gzip
import json
import os
import pty
import re
import signal
import socket
import subprocess

import pytest

from conftest import PATIENCE_S, ROOT, blobs, until

USAGE, REFUSED, NOT_FOUND, NO_POOL = 2, 3, 4, 5


class Command:
    def __init__(self, prefix, pool, folder):
        self.program, self.env, self.folder = prefix / "bin/svmpool", pool.client_env, folder

    def start(self, *arguments, env=None, stderr=subprocess.PIPE):
        return subprocess.Popen(
            [self.program, *arguments], cwd=self.folder, env={**self.env, **(env or {})}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))

    def __call__(self, *arguments, status=0, stdin="", env=None):
        """Returns standard output, and keeps standard error in `notes`."""
        process = self.start(*arguments, env=env)
        output, self.notes = process.communicate(stdin, PATIENCE_S)
        assert process.returncode == status, self.notes
        return output

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "rows").write_text(blobs(classes=3, spread=0.2))
    return tmp_path


@pytest.fixture
def svmpool(prefix, pool, folder):
    return Command(prefix, pool, folder)


@pytest.fixture
def stalled(prefix, start_pool, folder):
    """A pool without workers, and the command for it."""
    pool = start_pool(workers="none")
    return pool, Command(prefix, pool, folder)


def only_job(pool):
    return until(lambda: pool.get("/v1/jobs")["items"])[0]


def test_train_then_predict(svmpool, pool, folder):
    summary = svmpool("train", "rows", "--folds", "3", "--test", "rows", "-o", "saved")
    assert re.search(r"cross-validation +accuracy 1\n +baseline +0.333", summary)
    model = re.search(r"model +(\S+)", summary)[1]
    assert (folder / "saved").read_text() == pool.export(model) == svmpool("export", model)

    assert svmpool("predict", model, "rows") == "1\n2\n3\n" * 20
    assert "accuracy 1 on 60 rows" in svmpool.notes
    assert svmpool("predict", model, "-", stdin="[[4, 4]]") == "3\n"
    dataset = pool.get(f"/v1/models/{model}")["dataset"]
    answer = svmpool.json("predict", model, "--dataset", dataset)
    assert answer == pool.predict(model, folder / "rows")
    svmpool("export", model, "-o", "saved.onnx")
    onnx = pool.request("GET", f"/v1/models/{model}/export?format=onnx", 200).content
    assert (folder / "saved.onnx").read_bytes() == onnx
    imported = svmpool("import", "saved").strip()
    assert svmpool("predict", imported, "rows") == "1\n2\n3\n" * 20


def test_prediction_columns_keep_every_digit(svmpool, pool):
    model = svmpool.json("train", "rows", "--probability")["model"]
    table = svmpool("predict", model, "-", "--probabilities", "--decision-values", stdin="[[1, 2]]")
    titles, row = (line.split("\t") for line in table.splitlines())
    assert titles == ["prediction", "p(1)", "p(2)", "p(3)", "f(1 vs 2)", "f(1 vs 3)", "f(2 vs 3)"]
    answer = pool.predict(model, "[[1, 2]]", probabilities="true", decision_values="true")
    assert list(map(float, row)) == [
        *answer["predictions"], *answer["probabilities"][0].values(), *answer["decision_values"][0]]


def test_options_reach_the_job(svmpool):
    spec = json.loads(svmpool(*"""train rows --dry-run --kernel poly -c 2.5 -g auto --degree 2
        --coef0 -1 --tolerance 1e-4 --no-shrinking -w 1=2 -w 3=0.5 --probability --scale minmax
        -v 4 --metric balanced_accuracy --seed 7 --backend cpu --precision float64 --time-limit 9
        --priority -3 --name 007""".split()))
    assert spec.items() >= dict(
        kernel="poly", c=2.5, gamma=0.5, degree=2, coef0=-1, tolerance=1e-4, shrinking=False,
        probability=True, scale="minmax", folds=4, metric="balanced_accuracy", seed=7,
        backend="cpu", precision="float64", time_limit_s=9, priority=-3, name="007").items()
    assert spec["class_weight"].items() >= {"1": 2, "3": 0.5}.items()


def test_a_file_that_the_server_has_is_not_sent_again(svmpool, folder):
    for name in ("first.gz", "copy.gz"):
        (folder / name).write_bytes(gzip.compress(blobs(seed=41).encode(), mtime=0))
    first, copy, other, piped = (
        svmpool.json("train", file, "--dry-run", stdin=blobs() * (file == "-"))["spec"]["dataset"]
        for file in ("first.gz", "copy.gz", "rows", "-"))
    assert first == copy and len({first, other, piped}) == 3


def test_lists_show_and_delete(stalled):
    pool, svmpool = stalled
    name = "été & \x1b[2J/?"
    ids = [svmpool("upload", "rows", "--name", name).strip() for _ in range(3)]
    assert json.loads(svmpool("datasets", ids[0]))["name"] == name
    table = svmpool("datasets", "--limit", "2")
    assert [line.split()[0] for line in table.splitlines()] == ["ID", ids[2], ids[1]]
    assert "été & ?[2J/?" in table and "--limit 0" in svmpool.notes

    svmpool("datasets", "--delete", "absent", *ids[:2], status=NOT_FOUND)
    assert svmpool.json("datasets", "--limit", "0") == pool.get("/v1/datasets")
    assert [item["id"] for item in pool.get("/v1/datasets")["items"]] == ids[2:]


def test_lists_name_workers_and_models(svmpool, pool):
    job = svmpool.json("wait", svmpool("train", "rows", "--no-wait").strip())
    assert re.search(rf"{job['worker']} .* cpu ", svmpool("workers"))
    assert re.search(rf"{job['model']} +c_svc +rbf +2 ", svmpool("models"))
    assert re.search(rf"{job['id']} +succeeded +c_svc +cpu ", svmpool("jobs"))


def test_cancel(stalled):
    _, svmpool = stalled
    job = svmpool("train", "rows", "--no-wait").strip()
    assert job in svmpool("jobs", "--state", "queued")
    assert svmpool.json("cancel", job)["state"] == "cancelled"
    assert job not in svmpool("jobs", "--state", "queued")
    assert svmpool.json("wait", job, status=1)["state"] == "cancelled"


@pytest.mark.parametrize("command", ["train", "svm-train"])
def test_ctrl_c_cancels_the_job(stalled, command):
    pool, svmpool = stalled
    process = svmpool.start(command, "rows")
    assert "is waiting" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=PATIENCE_S)
    assert process.returncode == -signal.SIGINT
    assert only_job(pool)["state"] == "cancelled"


def test_waiting_outlasts_a_restart(stalled):
    pool, svmpool = stalled
    process = svmpool.start("train", "rows", "--json")
    assert "is waiting" in process.stderr.readline()
    pool.kill()
    pool.command[pool.command.index("--listen") + 1] = pool.url.removeprefix("http://")
    pool.command[pool.command.index("--workers") + 1] = "cpu"
    pool.start()
    assert json.loads(process.communicate(timeout=PATIENCE_S)[0])["state"] == "succeeded"


def test_a_terminal_gets_a_progress_bar(stalled):
    _, svmpool = stalled
    screen, terminal = pty.openpty()
    process = svmpool.start("train", "rows", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = b""
    while b"....] queued" not in shown:
        shown += os.read(screen, 1000)
    process.terminate()
    process.communicate(timeout=PATIENCE_S)
    os.close(screen)


@pytest.mark.parametrize("arguments, status, words", [
    ("", USAGE, "Commands:"),
    ("trian", USAGE, "trian"),
    ("train", USAGE, "FILE"),
    ("train rows --cost 1", USAGE, "--cost"),
    ("train rows -w balanced -w 1=2", USAGE, "not both"),
    ("models --delete", USAGE, "ID"),
    ("train absent", 1, "cannot open absent"),
    ("train .", 1, "directory"),
    ("train rows --time-limit 1e-9", 1, "time"),
    ("train rows -c 1,5", REFUSED, '"c"'),
    ("train rows --kernel linear -g 1", REFUSED, "gamma"),
    ("train {inputs}/nan.svm", REFUSED, "nan.svm: line 7"),
    ("train {inputs}/messy.csv", REFUSED, "--bad-rows=drop"),
    ("train {inputs}/messy.csv --bad-rows=drop", REFUSED, "--label COLUMN"),
    ("predict absent rows", NOT_FOUND, "model"),
])
def test_exit_codes(svmpool, inputs, arguments, status, words):
    assert not svmpool(*arguments.format(inputs=inputs).split(), status=status)
    assert words in svmpool.notes


def test_advice_names_options_not_query_parameters(svmpool, tmp_path):
    (tmp_path / "regions.csv").write_text("x,region\n1,EU\n2,NA\n3,AS\n")
    svmpool("train", "regions.csv", "--label", "region", status=REFUSED)
    assert "Say --missing=NA or --not-missing=NA." in svmpool.notes


def test_a_wrong_token_or_address_is_named(svmpool):
    for token in ("wrong", "", "a\r\nX: b"):
        svmpool("jobs", env={"SVMPOOL_TOKEN": token}, status=NO_POOL)
        assert "SVMPOOL_TOKEN" in svmpool.notes
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        svmpool("jobs", env={"SVMPOOL_URL": address}, status=NO_POOL)
        assert address in svmpool.notes
        svmpool("jobs", env={"http_proxy": address, "no_proxy": "", "NO_PROXY": ""})


def test_the_manual_has_every_command_and_option(svmpool):
    manual = (ROOT / "cli/svmpool.1").read_text().replace("\\-", "-")
    commands = re.findall(r"(?m)^  ([a-z-]+) ", svmpool("--help"))
    assert "train" in commands
    for command in commands:
        for word in [command, *re.findall(r"--[a-z0-9-]+", svmpool(command, "--help"))]:
            assert re.search(rf"{word}\b", manual), word


def test_a_type_without_a_summary_of_its_own_shows_its_numbers(svmpool):
    model = svmpool.json("train", "rows")["model"]
    job = svmpool("train", "rows", "--type", "predict", "--set", f"model={model}", "--no-wait")
    lines = dict(line.split(maxsplit=1) for line in svmpool("wait", job.strip()).splitlines())
    assert lines.keys() == {"rows", "job", "time"}
    assert (lines["rows"], lines["job"]) == ("60", job.strip())


def test_a_threshold_and_a_scores_interval_are_shown(svmpool, folder):
    (folder / "two").write_text(blobs(spread=2))
    summary = svmpool("train", "two", "--threshold", "0.3", "--folds", "5", "--name", "cautious")
    assert re.search(r"threshold +predicts 2 from a probability of 0.3\n", summary)
    assert re.search(r"95% interval +0\.\d+ to 0\.\d+\n", summary)
    for form in [], ["--csv"]:
        svmpool("predict", "cautious", "two", "--probabilities", *form)
        assert "the threshold is 0.3:" in svmpool.notes
    assert set(svmpool("predict", "cautious", "two", "--threshold", "0").split()) == {"2"}
