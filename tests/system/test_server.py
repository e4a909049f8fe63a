"""Starting the server, and the commands that newcomers are shown."""

import os
import re
import sqlite3
import stat
import subprocess
from contextlib import closing

import pytest
from conftest import OPENAPI, PATIENCE_S, ROOT, Pool, blobs


def refusal(prefix, data_dir, *options):
    """What a server that will not start says."""
    command = [prefix / "bin/svmpool-server", "--data-dir", data_dir, "--listen", "127.0.0.1:0"]
    ended = subprocess.run([*command, "--workers", "none", "--log-format", "text", *options],
                           capture_output=True, text=True, timeout=PATIENCE_S)
    assert ended.returncode in (1, 2) and not ended.stdout
    return ended.stderr


@pytest.mark.parametrize("option, value, cause", [
    ("--workers", "cpu,fpga", '"fpga" is not a device'),
    ("--listen", "8080", '"8080" is not an address'),
    ("--memory", "lots", "--memory needs a size"),
    ("--threads", "0", "--threads needs a whole number"),
    ("--xclbin", "absent.xclbin", "no file absent.xclbin"),
    ("--data-dir", "/dev/null/data", "cannot create"),
])
def test_a_bad_option_is_named(prefix, tmp_path, option, value, cause):
    assert cause in refusal(prefix, tmp_path, option, value)


def test_a_directory_or_port_in_use_is_refused(prefix, pool, tmp_path):
    assert "another server is using" in refusal(prefix, pool.data_dir)
    assert "in use" in refusal(prefix, tmp_path, "--listen", pool.url.removeprefix("http://"))
    pool.train(pool.upload(blobs()))


def test_a_newer_database_is_refused_untouched(prefix, tmp_path):
    with closing(sqlite3.connect(tmp_path / "svmpool.db")) as db:
        db.execute("PRAGMA user_version = 1000")
    before = (tmp_path / "svmpool.db").read_bytes()
    assert "newer svmpool" in refusal(prefix, tmp_path)
    assert (tmp_path / "svmpool.db").read_bytes() == before


def test_a_generated_token_is_private_and_lasts(start_pool):
    pool = start_pool(workers="none", env={"SVMPOOL_TOKEN": ""})
    file = pool.data_dir / "admin.token"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (pool.data_dir, file)] == [0o700, 0o600]
    pool.get("/v1/jobs", 401)
    pool.token = file.read_text().strip()
    pool.stop()
    pool.start()
    pool.get("/v1/jobs")
    assert pool.token not in pool.log.read_text()


def test_a_restart_removes_only_dataset_files_without_a_row(start_pool):
    pool = start_pool()
    dataset = pool.upload(blobs())
    pool.kill()
    orphan, foreign = (pool.data_dir / "datasets" / name for name in ("0" * 64 + "-json", "notes"))
    orphan.touch()
    foreign.touch()
    pool.start()
    assert not orphan.exists() and foreign.exists()
    pool.train(dataset)


def test_automatic_workers_get_the_options_under_a_long_path(prefix, tmp_path):
    folder = tmp_path / ("a long é name " * 10)
    folder.mkdir()
    with closing(Pool(prefix / "bin", folder, "--threads", "1", workers="auto")) as pool:
        job = pool.train(pool.upload(blobs()), backend="cpu")
        assert pool.get(f"/v1/workers/{job['worker']}")["device"]["threads"] == 1
        assert not any(worker["device"]["simulated"] for worker in pool.workers())


def test_the_api_guide_runs(start_pool, tmp_path):
    pool = start_pool()
    commands = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    assert commands
    script = 'curl() { command curl --fail "$@"; }\n' + "".join(commands)
    script = script.replace("|| true", "--no-fail")  # so that an error's body is checked too
    subprocess.run(["bash", "-euxo", "pipefail", "-c", script], cwd=tmp_path,
                   env={**pool.client_env, "no_proxy": "*"}, check=True, timeout=PATIENCE_S)


@pytest.mark.parametrize("file", [None, "base.svm"])
def test_the_first_model_example_trains_and_keeps_serving(prefix, inputs, tmp_path, file):
    env = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}",
           "SVMPOOL_LISTEN": "127.0.0.1:0", "SVMPOOL_DATA_DIR": str(tmp_path)}
    command = [ROOT / "examples/first-model", *([inputs / file] if file else [])]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as example:
        try:
            said = ""
            while "Serving" not in said:
                line = example.stdout.readline()
                assert line, said
                said += line
            assert float(re.search(r"accuracy: ([\d.]+)", said)[1]) > 0.85
            url, token = re.search(r"Dashboard: (\S+)/#token=(\S+)", said).groups()
            subprocess.run(["curl", "-sf", "--noproxy", "*", "--oauth2-bearer", token,
                            f"{url}/v1/jobs"], check=True)
        finally:
            example.terminate()


@pytest.mark.parametrize("table", ["datasets", "jobs", "models"])
def test_every_filter_of_a_list_has_an_index(pool, table):
    parameters = [each.get("name") or each["$ref"].rpartition("/")[2]
                  for each in OPENAPI["paths"][f"/v1/{table}"]["get"]["parameters"]]
    # Those two are no columns: they sift the rows that a page passes.
    filters = [name for name in parameters
               if not name.startswith("page") and name not in ("q", "originals")]
    assert "owner" in filters
    with closing(sqlite3.connect(pool.data_dir / "svmpool.db")) as database:
        for column in filters:
            plan = database.execute(f"EXPLAIN QUERY PLAN SELECT * FROM {table} WHERE seq < ?"
                                    f" AND {column} = ? ORDER BY seq DESC", [1, "x"]).fetchall()
            assert f"({column}=?" in plan[0][-1]
