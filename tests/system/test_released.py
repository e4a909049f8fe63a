"""What a release stored opens whole today. released/record.py made each archive."""

import json
import subprocess
import tarfile
from pathlib import Path

import pytest

from conftest import Pool

ARCHIVES = sorted((Path(__file__).parent / "released").glob("*.tar.xz"))


def assert_holds(today, then, where=""):
    """Objects may have gained members, and sums may round otherwise on another processor."""
    if isinstance(then, dict):
        for key in then:
            assert key in today, f"{where}/{key}"
            assert_holds(today[key], then[key], f"{where}/{key}")
    elif isinstance(then, list):
        assert len(today) == len(then), where
        for index, pair in enumerate(zip(today, then)):
            assert_holds(*pair, f"{where}/{index}")
    else:
        assert today == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), where


@pytest.fixture(scope="module", params=[(archive, source) for archive in ARCHIVES
                                        for source in ["data", "backup"]],
                ids=lambda param: f"{param[0].name}-{param[1]}")
def released(request, prefix, tmp_path_factory):
    """A server on the release's data directory or its restored backup, and the answers."""
    archive, source = request.param
    unpacked = folder = tmp_path_factory.mktemp("released")
    with tarfile.open(archive) as packed:
        packed.extractall(unpacked)
    if source == "backup":
        folder = tmp_path_factory.mktemp("restored")
        for arguments in [["verify", unpacked / source],
                          ["restore", unpacked / source, folder / "data"]]:
            subprocess.run([prefix / "bin/svmpool-backup", *arguments], check=True)
    pool = Pool(prefix / "bin", folder)
    yield pool, json.loads((unpacked / "answers.json").read_text())
    pool.close()


def test_every_item_reads_as_it_did(released):
    pool, answers = released
    for path, then in answers["documents"].items():
        assert_holds(pool.get(path), then, path)
    assert len(answers["outputs"]) == 3
    for path, then in answers["outputs"].items():
        assert pool.request("GET", path, 200).text == then


def test_models_predict_as_they_did(released):
    pool, answers = released
    for asked in answers["predictions"]:
        then = {key: value for key, value in asked["answer"].items() if key != "warnings"}
        assert_holds(pool.predict(asked["model"], asked["rows"], **asked["query"]), then,
                     asked["model"])


def test_tokens_keep_their_rights(released):
    pool, answers = released

    def as_(token):
        return {"Authorization": f"Bearer {answers['tokens'][token]}"}
    hers = pool.request("GET", "/v1/datasets", 200, as_("user")).json()["items"]
    assert [dataset["name"] for dataset in hers] == ["hers"]
    pool.request("DELETE", "/v1/datasets/hers", 403, as_("read_only"))
    pool.request("GET", "/v1/datasets", 401, as_("revoked"))


def test_unfinished_jobs_finish(released):
    pool, answers = released
    for job in answers["unfinished"]:
        assert pool.wait(job)["model"]


def test_datasets_train_to_the_same_optimum(released):
    pool, answers = released
    jobs = [job for job in answers["documents"].values() if job.get("state") == "succeeded"]
    trained = [job for job in jobs if job["model"] and "search" not in job["spec"]]
    assert len(trained) == 16
    for then in trained:
        today = pool.wait(pool.post("/v1/jobs", then["spec"], 202))
        assert today["result"]["objective"] == pytest.approx(then["result"]["objective"], rel=1e-2)


def test_datasets_train_with_the_defaults_of_today(released):
    pool, _ = released
    for name in ["two", "three", "json", "csv", "records"]:
        assert pool.train(name, folds=3)["result"]["cv"]["metric"] == "accuracy"
    reread = pool.post("/v1/datasets", None, 201, **{"from": "csv", "label": "plan"})
    assert reread["table"]["label"] == "plan"
