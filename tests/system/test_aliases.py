"""Aliases: stable names for models, with a history and rollback."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
import requests

from conftest import blobs, until

ROW = "1:0 2:0\n"
NAMES = (f"live-{number}" for number in count())


def constant(pool, value, **query):
    """Imports a model that predicts this value for every row, and returns its id."""
    text = f"svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv 0\nrho {-value}\nSV\n"
    return pool.post("/v1/models", text, 201, **query)["id"]


def point(pool, name, model, status=200, headers=None, **more):
    return pool.request("PUT", f"/v1/aliases/{name}", status, headers,
                        json={"model": model, **more}).json()


def roll_back(pool, name, status=200, body=None):
    return pool.post(f"/v1/aliases/{name}/rollback", body, status)


def user(pool, owner, role="user"):
    token = pool.post("/v1/tokens", {"owner": owner, "role": role}, 201)["token"]
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture
def name():
    return next(NAMES)


def test_an_alias_stands_for_its_model_and_wins_over_a_name(pool, name):
    first = constant(pool, 1)
    point(pool, name, first)
    constant(pool, 2, name=name)
    assert pool.predict(name, ROW)["predictions"] == [1]
    assert pool.get(f"/v1/models/{name}")["aliases"] == [name]
    assert pool.export(name) == pool.export(first)
    job = pool.train(pool.upload(blobs()), type="predict", model=name)
    assert job["spec"]["model"] == job["result"]["model"] == first

    pool.delete(f"/v1/aliases/{name}")
    assert pool.predict(name, ROW)["predictions"] == [2]
    assert pool.get(f"/v1/aliases/{name}", 404)["code"] == "alias_not_found"


def test_each_rollback_goes_further_back_and_never_to_a_model_that_was_rolled_back(pool, name):
    a, b, c, d = (constant(pool, value) for value in range(1, 5))
    for model in a, b, b, c:
        alias = point(pool, name, model)
    assert [move["model"] for move in alias["history"]] == [c, b, a]
    assert alias["previous"] == b

    assert roll_back(pool, name)["model"] == b
    point(pool, name, d)
    assert [roll_back(pool, name)["model"] for _ in range(2)] == [b, a]
    assert roll_back(pool, name, 409)["code"] == "no_previous_model"
    history = pool.get(f"/v1/aliases/{name}")["history"]
    assert [move["cause"] for move in history[:4]] == ["rollback", "rollback", "set", "rollback"]


def test_a_move_can_say_where_it_expects_the_alias(pool, name):
    a, b, c = (constant(pool, value) for value in range(1, 4))
    assert point(pool, name, a, 409, **{"from": b})["code"] == "alias_moved"
    for model in a, b, c:
        point(pool, name, model)
    roll_back(pool, name, 200, {"from": c})
    assert roll_back(pool, name, 409, {"from": c})["code"] == "alias_moved"
    assert pool.get(f"/v1/aliases/{name}")["model"] == b


def test_only_a_model_without_an_alias_can_be_deleted(pool, name):
    a, b, c = (constant(pool, value) for value in range(1, 4))
    for model in a, b, c:
        point(pool, name, model)
    for reference in c, name:
        assert name in pool.delete(f"/v1/models/{reference}", 409).json()["detail"]
    pool.delete(f"/v1/models/{b}")
    alias = roll_back(pool, name)
    assert alias["model"] == a
    assert [move["model"] for move in alias["history"] if move["deleted"]] == [b]


def test_the_history_keeps_the_latest_moves(pool, name):
    models = [constant(pool, 1), constant(pool, 2)]
    for move in range(102):
        answer = pool.session.put(f"{pool.url}/v1/aliases/{name}", json={"model": models[move % 2]},
                                  headers={"Authorization": f"Bearer {pool.token}"})
    assert [move["model"] for move in answer.json()["history"]] == models[::-1] * 50


@pytest.mark.parametrize("name, body, status, code", [
    ("a b", {"model": "m"}, 422, "invalid_parameter"),
    ("x" * 65, {"model": "m"}, 422, "invalid_parameter"),
    ("%FF", {"model": "m"}, 422, "invalid_parameter"),
    ("fine", {}, 422, "invalid_request"),
    ("fine", {"model": 1}, 422, "invalid_request"),
    ("fine", {"model": "m", "force": True}, 422, "invalid_request"),
    ("fine", {"model": "absent"}, 404, "model_not_found"),
])
def test_a_bad_move_is_refused(pool, name, body, status, code):
    assert pool.request("PUT", f"/v1/aliases/{name}", status, json=body).json()["code"] == code


def test_each_owner_has_their_own(pool, name):
    ann, reader = user(pool, "ann"), user(pool, "ann", "read_only")
    ours, hers = constant(pool, 1), constant(pool, 2, headers=ann)
    point(pool, name, ours)
    pool.request("GET", f"/v1/aliases/{name}", 404, ann)
    point(pool, name, ours, 404, ann)
    point(pool, f"{name}?owner=admin", hers, 403, ann)
    point(pool, name, hers, 403, reader)
    her_alias = point(pool, name, hers, 200, ann)

    assert pool.predict(name, ROW)["predictions"] == [1]
    assert pool.predict(name, ROW, headers=reader)["predictions"] == [2]
    assert pool.request("GET", "/v1/aliases", 200, ann).json()["items"] == [her_alias]

    # An admin may act for another owner, but cannot mix two owners.
    assert point(pool, name, hers, 422)["code"] == "unsuitable_model"
    assert point(pool, f"{name}?owner=ann", constant(pool, 3, headers=ann))["id"] == her_alias["id"]


def test_no_prediction_fails_or_mixes_while_an_alias_moves_and_old_models_go(pool, name):
    value_of = {constant(pool, 1): 1}
    point(pool, name, *value_of)
    moving = True

    def predict():
        answers = []
        with requests.Session() as session:
            session.trust_env = False
            while moving:
                answers.append(session.post(f"{pool.url}/v1/models/{name}/predict", ROW * 300,
                                            headers={"Authorization": f"Bearer {pool.token}"}))
        return answers

    with ThreadPoolExecutor() as threads:
        clients = [threads.submit(predict) for _ in range(3)]
        try:
            for value in range(2, 20):
                model = constant(pool, value)
                value_of[model] = value
                pool.delete(f"/v1/models/{point(pool, name, model)['previous']}")
        finally:
            moving = False
    answers = [answer for client in clients for answer in client.result()]
    assert {answer.status_code for answer in answers} == {200}
    for answer in answers:
        assert set(answer.json()["predictions"]) == {value_of[answer.json()["model"]]}


def test_no_submission_fails_while_an_alias_moves_and_the_old_model_goes(start_pool, name):
    pool, vectors = start_pool(workers="none"), 300_000
    slow_to_open = (f"svm_type epsilon_svr\nkernel_type linear\nnr_class 2\ntotal_sv {vectors}\n"
                    "rho 0\nSV\n" + "1 1:1 2:2\n" * vectors)
    dataset, new = pool.upload(blobs()), constant(pool, 1)
    for _ in range(3):
        old = point(pool, name, pool.post("/v1/models", slow_to_open, 201)["id"])["model"]
        with ThreadPoolExecutor() as threads:
            job = threads.submit(pool.submit, dataset, warm_start=name)
            point(pool, name, new)
            deleted = pool.request("DELETE", f"/v1/models/{old}").status_code == 204
        assert job.result()["spec"]["warm_start"] == (new if deleted else old)


def test_aliases_outlast_expiry_and_are_in_backups(start_pool, prefix, tmp_path):
    pool = start_pool(workers="none")
    old, previous, live = (constant(pool, value) for value in range(1, 4))
    for model in old, previous, live:
        point(pool, "prod", model)
    pool.stop()
    pool.command += ["--keep-models", "1s"]
    pool.start()
    until(lambda: pool.request("GET", f"/v1/models/{old}").status_code == 404)
    alias = pool.get("/v1/aliases/prod")
    assert (alias["model"], alias["previous"]) == (live, previous)

    def backup(*arguments):
        subprocess.run([prefix / "bin/svmpool-backup", *arguments], check=True)

    backup("create", pool.data_dir, tmp_path / "backup")
    pool.stop()
    pool.data_dir.rename(tmp_path / "lost")
    backup("restore", tmp_path / "backup", pool.data_dir)
    pool.start()
    assert pool.get("/v1/aliases/prod") == alias
    assert roll_back(pool, "prod")["model"] == previous
    assert pool.predict("prod", ROW)["predictions"] == [2]
