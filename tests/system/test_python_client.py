"""The Python package's Client, against a real server."""

import http.server
import re
import socket
import threading

import numpy as np
import pytest
import scipy.sparse

from conftest import ROOT, blobs
from installed_package import svmpool

pandas = pytest.importorskip("pandas", minversion="1.1")
pytestmark = pytest.mark.filterwarnings("ignore::svmpool.ServiceWarning")


@pytest.fixture
def client(pool):
    return svmpool.Client(pool.url, pool.token)


def customers(rows=90):
    random = np.random.default_rng(0)
    frame = pandas.DataFrame({
        "age, in years": random.uniform(20, 70, rows),
        "region": random.choice(["NA", "EU", 'the "rest"\nof it'], rows),
        "tier": pandas.Categorical(random.integers(1, 4, rows)),
    }, index=[f"c{row}" for row in range(rows)])
    return frame.assign(churned=np.where(frame["age, in years"] > 45, "yes", "no"))


def test_rows_are_appended_with_their_groups_and_dates(client):
    frame = customers().assign(joined=pandas.date_range("2024-01-01", periods=90, tz="CET"))
    first = client.upload(frame[:60], label="churned", groups=np.arange(60) % 9, time="joined")
    both = client.upload(frame[60:], groups=np.arange(30) % 12, append_to=first)
    assert (both["rows"], both["features"], both["grouped"]) == (90, 4, True)
    assert (both["table"]["time"], both["appended_to"]) == ("joined", first["id"])

    x, y, groups = np.eye(4), [0, 1, 0, 1], pandas.Series(list("aabb"))
    arrays = client.upload(x, y, groups=groups)
    for _ in range(2):
        assert client.upload(x, y, groups=groups, append_to=arrays, reuse=True)["rows"] == 8
    assert client.upload(x, y, groups=groups, reuse=True) == arrays


def test_a_dataframe_keeps_its_types_and_predictions_keep_its_index(client):
    frame = customers()
    dataset = client.upload(frame, label="churned")
    columns = {column["name"]: column for column in dataset["table"]["columns"]}
    assert sorted(columns["region"]["categories"])[:2] == ["EU", "NA"]
    assert columns["tier"]["type"] == "category" and columns["age, in years"]["type"] == "number"

    job = client.train(dataset, probability=True)
    answer = client.predict(job, frame, probabilities=True, decision_values=True)
    assert list(answer.columns) == ["prediction", "p(no)", "p(yes)", "f(yes vs no)"]
    assert answer.attrs["metrics"]["accuracy"] == (answer.prediction == frame.churned).mean() > 0.9
    assert list(client.predict(job["model"], dataset).prediction) == list(answer.prediction)

    gaps = frame.drop(columns="churned").reindex(["c0", "unknown", "c1"])
    answer = client.predict(job, gaps)
    assert list(answer.index) == list(gaps.index) and answer.prediction.notna().all()


def test_labels_and_weights_may_come_beside_a_dataframe(client):
    frame = pandas.DataFrame(np.random.default_rng(0).normal(size=(40, 2)))
    dataset = client.upload(frame, frame[0] > 0, sample_weight=np.arange(40) % 2 + 1, name="beside")
    assert dataset["weighted"] and dataset["features"] == 2 and list(frame.columns) == [0, 1]
    predictions = client.predict(client.train("beside"), frame).prediction
    assert (predictions == (frame[0] > 0)).mean() > 0.9


def test_words_for_nothing_are_labels_in_a_dataframe(client):
    labels = ["None", "null", "N/A", "NA", None] * 18
    dataset = client.upload(customers(), labels)
    assert {each["label"]: each["rows"] for each in dataset["classes"]} == dict.fromkeys(
        labels[:4], 18)


@pytest.mark.parametrize("missing", [None, float("nan"), pandas.NA])
@pytest.mark.parametrize("container", [list, pandas.Series])
def test_a_missing_label_of_an_array_is_no_class(client, missing, container):
    with pytest.raises(ValueError, match="y has no number or text at index 1"):
        client.upload(np.eye(3), container(["cat", missing, "dog"]))


def test_mistaken_arguments_are_named(client):
    with pytest.raises(TypeError, match="not both"):
        client.upload(customers(), range(90), label="churned")
    with pytest.raises(TypeError, match="upload"):
        client.train(customers())
    with pytest.raises(TypeError, match="a path, not bytes"):
        client.upload(b"1 1:2")


@pytest.mark.parametrize("layout", [np.array, np.ndarray.tolist, scipy.sparse.csc_matrix])
def test_arrays_train_and_predict(client, layout):
    x = np.random.default_rng(0).normal(size=(60, 3))
    names = np.where(x[:, 0] > 0, "high", "low").astype(object)
    job = client.train(client.upload(layout(x), names), c=np.float32(10), class_weight={"low": 2})
    assert (client.predict(job, layout(x)).prediction == names).mean() > 0.95
    job = client.train(client.upload(layout(x), x[:, 1]), kernel="linear")
    assert list(client.predict(job, layout(x)).prediction) == pytest.approx(x[:, 1], abs=0.15)


def test_an_excel_file_goes_through_pandas(client, tmp_path):
    pytest.importorskip("openpyxl")
    customers().to_excel(tmp_path / "customers.xlsx", index=False)
    assert client.upload(tmp_path / "customers.xlsx", label="churned")["rows"] == 90


def test_a_search_of_a_file_shows_progress_and_gives_its_trials(client, tmp_path, capsys):
    (tmp_path / "rows").write_text(blobs(spread=1))
    dataset = client.upload(tmp_path / "rows")
    job = client.search(dataset, {"c": np.logspace(-3, 1, 3)}, folds=3, progress=True)
    assert re.search(r"\rsucceeded \(.* s\) *\n$", capsys.readouterr().err)
    trials = client.trials(job)
    assert list(trials.columns) == [
        "c", "state", "score", "fold_1", "fold_2", "fold_3", "seconds", "error"]
    assert trials.score.max() == job["result"]["search"]["best_trial_score"] and len(trials) == 3

    predicting = client.train(dataset, type="predict", model=job)
    assert not capsys.readouterr().err
    assert list(client.output(predicting).prediction) == list(
        client.predict(job, str(tmp_path / "rows")).prediction)
    assert client.export(job).startswith(b"svm_type c_svc")


def test_lists_span_pages_and_items_can_be_deleted(client):
    ids = [client.upload([[1, row]], name="a/b c")["id"] for row in range(3)]
    assert [item["id"] for item in client.list("datasets", name="a/b c", page_size=2)] == ids[::-1]
    for _ in range(2):
        client.delete("datasets", ids[2])
    with pytest.raises(svmpool.Error, match="dataset_not_found"):
        client.get("datasets", ids[2])
    assert client.get("datasets", ids[1])["name"] == "a/b c"


def test_errors_carry_the_code_and_the_advice(pool, client, tmp_path):
    (tmp_path / "rows").write_text("1 1:2\n1 1:2 1:3\n" + "1 1:1\n" * 2_000_000)
    with pytest.raises(svmpool.InputError, match="line 2") as refusal:
        client.upload(tmp_path / "rows")
    assert (refusal.value.code, refusal.value.problem["status"]) == ("duplicate_index", 400)

    with pytest.raises(svmpool.JobError) as failure:
        client.train(client.upload([[1], [1], [2], [2]], [0, 1, 0, 1]), type="nu_svc")
    assert failure.value.code == "degenerate_nu" and failure.value.advice in str(failure.value)

    job = client.submit(client.upload([[1], [2]], [0, 1]), backend="cuda")
    client.cancel(job)
    with pytest.raises(svmpool.JobError, match="cancelled"):
        client.wait(job)
    with pytest.raises(svmpool.Error, match="unauthorized"):
        svmpool.Client(pool.url, "another token").get("jobs", job)


def test_the_services_warnings_are_pythons(client):
    with pytest.warns(svmpool.ServiceWarning) as issued:
        frame = customers().assign(empty=np.nan)
        client.train(client.upload(frame, label="churned", ignore="tier"))
    assert ["columns_left_out" in str(each.message) for each in issued].count(True) == 1
    assert {each.filename for each in issued} == {__file__}


def test_a_server_that_is_not_there_is_an_error():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        client = svmpool.Client(f"http://127.0.0.1:{unheard.getsockname()[1]}", timeout=0.2)
        with pytest.raises(ConnectionError, match="unreachable"):
            client.get("jobs", "any")
    with pytest.raises(ValueError, match="http://HOST"):
        svmpool.Client("127.0.0.1")


@pytest.fixture
def lossy_url(pool):
    """A proxy that passes each request on, but loses or spoils the first answer to it."""
    seen = set()

    class Handler(http.server.BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: value for name, value in self.headers.items() if name != "Host"}
            answer = pool.session.request(self.command, pool.url + self.path, data=body,
                                          headers=headers)
            if (self.command, self.path) not in seen:
                seen.add((self.command, self.path))
                return self.send_error(502) if self.command == "GET" else None
            self.send_response(answer.status_code)
            self.send_header("Content-Type", answer.headers.get("Content-Type"))
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_PUT = do_POST = do_DELETE = relay

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_a_call_whose_answer_is_lost_takes_effect_once(pool, client, lossy_url):
    lossy = svmpool.Client(lossy_url, pool.token)
    earlier = client.upload([[3], [4]], [0, 1], name="lossy")
    dataset = lossy.upload([[3], [4]], [0, 1], name="lossy")
    assert [item["id"] for item in client.list("datasets", name="lossy")] == [
        dataset["id"], earlier["id"]]
    job = lossy.train(dataset)
    assert [item["id"] for item in client.list("jobs", dataset=dataset["id"])] == [job["id"]]
    lossy.delete("models", job)
    pool.get(f"/v1/models/{job['model']}", 404)


def test_an_alias_moves_once_though_the_answer_is_lost(pool, client, lossy_url):
    lossy = svmpool.Client(lossy_url, pool.token)
    jobs = [client.train(client.upload([[3], [4]], [0, label])) for label in (1, 2, 3)]
    for job in jobs:
        lossy.set_alias("lossy", job)
    alias = lossy.rollback("lossy")
    assert alias["model"] == jobs[1]["model"] and len(alias["history"]) == 4
    assert list(client.predict(alias, [[4]]).prediction) == [2]


def test_the_manuals_examples_run(pool, monkeypatch, tmp_path):
    pytest.importorskip("sklearn", minversion="1.0")
    monkeypatch.setenv("SVMPOOL_URL", pool.url)
    monkeypatch.setenv("SVMPOOL_TOKEN", pool.token)
    monkeypatch.chdir(tmp_path)
    for name in "customers.csv", "prospects.csv":
        customers().to_csv(name, index=False)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    names = {}
    exec("".join(examples), names)
    assert len(examples) == 3 and len(names["scored"]) == 90


def test_a_prediction_takes_a_threshold_and_gives_the_report(client):
    frame = customers()
    job = client.train(client.upload(frame, label="churned"), threshold=0.4)
    own, eager = (client.predict(job, frame, threshold=threshold) for threshold in (None, 0))
    assert own.attrs["threshold"] == 0.4 and own.attrs["report"]["precision_recall"]
    assert set(eager.prediction) == {"yes"} != set(own.prediction)
