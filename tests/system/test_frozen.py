"""The command does not wait for ever on a server that has frozen."""

import signal
import subprocess

import pytest
from conftest import PATIENCE_S, blobs, until


@pytest.fixture
def freeze_under(prefix, start_pool, tmp_path):
    """Starts `svmpool train` with this timeout, and freezes the server once it has the job."""
    pool = start_pool(workers="none")
    (tmp_path / "rows.svm").write_text(blobs())

    def start(timeout_s):
        command = subprocess.Popen([prefix / "bin/svmpool", "train", tmp_path / "rows.svm"],
                                   env={**pool.client_env, "SVMPOOL_TIMEOUT": str(timeout_s)},
                                   stderr=subprocess.PIPE, text=True)
        until(lambda: pool.get("/v1/jobs")["items"])
        pool.process.send_signal(signal.SIGSTOP)
        return command

    yield start
    pool.process.send_signal(signal.SIGCONT)


def test_it_gives_up(freeze_under):
    command = freeze_under(1)
    assert "silent for" in command.communicate(timeout=PATIENCE_S)[1]
    assert command.returncode > 0


def test_it_obeys_sigterm(freeze_under):
    command = freeze_under(10 * PATIENCE_S)
    command.terminate()
    command.communicate(timeout=PATIENCE_S)
    assert command.returncode == -signal.SIGTERM


def test_a_server_that_is_alive_may_keep_a_request_waiting(prefix, pool):
    command = subprocess.Popen([prefix / "bin/svmpool", "upload", "-"], stdin=subprocess.PIPE,
                               env={**pool.client_env, "SVMPOOL_TIMEOUT": "1"}, text=True)
    command.stdin.write("1 1:1\n")
    command.stdin.flush()
    with pytest.raises(subprocess.TimeoutExpired):
        command.wait(1.5)
    command.communicate(blobs(), timeout=PATIENCE_S)
    assert command.returncode == 0
