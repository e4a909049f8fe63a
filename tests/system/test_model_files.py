"""svmpool's own format carries every kind of model to a server, the command and the libraries."""

import io
import json
import pickle
import struct
import subprocess
import zlib

import numpy as np
import pytest
from pytest import approx

from conftest import blobs
from installed_package import svmpool

pandas = pytest.importorskip("pandas", minversion="1.1")

TABLE = "size,colour,day,note,y\n" + "".join(
    f"${row % 7 + 3 * (row % 2)}.5,{['red', 'blue', ''][row % 3]},2024-03-{row % 28 + 1:02},"
    f"\"a {['red', 'quick'][row % 2]} fox, {row % 5}\",{['no', 'yes'][row % 2]}\n"
    for row in range(40))
KERNEL = "".join(
    f"{i % 2} 0:{i + 1} " + " ".join(f"{j + 1}:{1 + (i % 2 == j % 2)}" for j in range(6)) + "\n"
    for i in range(6))
# The rows, the options of their upload, and the job.
KINDS = {
    "classes": (blobs(30, classes=3), {}, {"probability": True, "scale": "standard"}),
    "regression": (blobs(20), {}, {"type": "nu_svr", "kernel": "poly"}),
    "log-target": (blobs(20), {}, {"type": "epsilon_svr", "target": "log"}),
    "one-class": (blobs(20), {}, {"type": "one_class"}),
    "precomputed": (KERNEL, {}, {"kernel": "precomputed"}),
    "linear": (blobs(30, classes=3), {}, {"solver": "linear", "probability": True}),
    "qr": (blobs(20), {}, {"solver": "qr", "qr": {"rank": 4}}),
    "kmeans": (blobs(20), {}, {"type": "kmeans", "clusters": 3}),
    "table": (TABLE, {"label": "y", "text": "note"}, {"probability": True, "threshold": 0.3}),
    "table-kmeans": (TABLE, {"ignore": "note,day"}, {"type": "kmeans", "clusters": 2}),
}


def export(pool, model):
    return pool.request("GET", f"/v1/models/{model}/export?format=svmpool", 200).content


def train(pool, kind):
    rows, options, spec = KINDS[kind]
    return pool.train(pool.upload(rows, **options), **spec)["model"]


def predict_without_server(prefix, *arguments, rows, status=0):
    done = subprocess.run([prefix / "bin/svmpool", "predict", *arguments, "-"], input=rows, env={},
                          capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout if status == 0 else done.stderr


def as_python(rows):
    if rows is TABLE:
        return pandas.read_csv(io.StringIO(rows)).iloc[:, ::-1]
    return np.array([[float(pair.split(":")[1]) for pair in line.split()[1:] if pair[:2] != "0:"]
                     for line in rows.splitlines()])


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_predicts_alike_wherever_it_is_opened(pool, prefix, tmp_path, kind):
    rows, _, spec = KINDS[kind]
    original = train(pool, kind)
    asked = {"probabilities": "probability" in spec, "decision_values": "kmeans" not in kind}
    expected = pool.predict(original, rows, **asked)
    file = export(pool, original)

    imported = pool.post("/v1/models", file, 201)
    assert imported["imported"] and export(pool, imported["id"]) == file
    assert pool.predict(imported, rows, **asked) == {**expected, "model": imported["id"]}

    path = tmp_path / "model"
    path.write_bytes(file)
    flags = [f"--{name.replace('_', '-')}" for name in asked if asked[name]]
    local = json.loads(predict_without_server(prefix, path, "--json", *flags, rows=rows))
    assert local == {**expected, "model": str(path)}

    model = pickle.loads(pickle.dumps(svmpool.load(file)))
    x = as_python(rows)
    assert model.predict(x).tolist() == [each if isinstance(each, str) else approx(each)
                                         for each in expected["predictions"]]
    if asked["decision_values"]:
        assert model.decision_values(x) == approx(np.array(expected["decision_values"]))
    if asked["probabilities"]:
        assert model.predict_proba(x) == approx(np.array(
            [[row[str(label)] for label in model.classes_] for row in expected["probabilities"]]))


def test_a_loaded_table_keeps_empty_rows_and_names_what_it_lacks(pool, tmp_path):
    svmpool.load(export(pool, train(pool, "table"))).save(tmp_path / "file")
    model, frame = svmpool.load(tmp_path / "file"), as_python(TABLE)
    assert len(model.predict(frame.reindex([0, -1, 1]))) == 3 and not len(model.predict(frame[:0]))
    with pytest.raises(svmpool.InputError, match="colour"):
        model.predict(frame.drop(columns="colour"))
    with pytest.raises(svmpool.InputError, match="named columns"):
        model.predict(np.ones((2, 4)))


def test_the_command_writes_the_same_csv_from_a_file(pool, prefix, tmp_path):
    model, path = train(pool, "table"), tmp_path / "model"
    path.write_bytes(export(pool, model))
    served = pool.request("POST", f"/v1/models/{model}/predict?threshold=0.99&probabilities=true",
                          200, {"Accept": "text/csv"}, data=TABLE)
    assert served.headers["Svmpool-Model"] == model
    local = predict_without_server(prefix, path, "--csv", "--threshold=0.99", "--probabilities",
                                   rows=TABLE)
    assert local.splitlines() == served.text.splitlines()

    path.write_bytes(path.read_bytes()[:-8])
    assert "damaged" in predict_without_server(prefix, path, rows=TABLE, status=3)


def test_the_client_imports_a_file(pool, tmp_path):
    client, path = svmpool.Client(pool.url, pool.token), tmp_path / "model"
    path.write_bytes(client.export(train(pool, "regression"), "svmpool"))
    for file in path, path.read_bytes():
        model = client.import_model(file, name="brought")
        assert client.predict("brought", [[0, 1]]).attrs["model"] == model["id"]


def resealed(file):
    return file[:12] + struct.pack("<I", zlib.crc32(file[16:])) + file[16:]


@pytest.mark.parametrize("harm, status, code", [
    (lambda file: file[:-8], 400, "model_corrupt"),
    (lambda file: file[:10], 400, "model_corrupt"),
    (lambda file: file[:200] + bytes([file[200] ^ 1]) + file[201:], 400, "model_corrupt"),
    (lambda file: resealed(file + bytes(8)), 400, "model_corrupt"),
    (lambda file: resealed(file[:72] + struct.pack("<Q", 2**31) + file[80:]), 400, "model_corrupt"),
    (lambda file: resealed(file[:40] + struct.pack("<d", -1) + file[48:]), 400, "model_corrupt"),
    (lambda file: file[:8] + struct.pack("<I", 99) + file[12:], 422, "model_version"),
], ids="cut header bit longer vectors gamma version".split())
def test_a_damaged_file_is_refused(pool, harm, status, code):
    file = harm(export(pool, train(pool, "classes")))
    assert pool.post("/v1/models", file, status)["code"] == code
    with pytest.raises(svmpool.InputError) as refusal:
        svmpool.load(file)
    assert refusal.value.code == code
