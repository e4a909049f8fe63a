"""Large batches take other paths than small ones, and must give the same answers."""

import io

import numpy as np
import pytest

from oracle import as_text


def packed(**arrays):
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def clusters(rows, width, classes):
    random = np.random.default_rng(width)
    y = random.integers(classes, size=rows)
    hidden = random.normal(size=(rows, 6)) + 0.6 * random.normal(size=(classes, 6))[y]
    return np.tanh(hidden @ random.normal(size=(6, width)) / 3), y


@pytest.mark.parametrize("width, classes, job", [
    (9, 2, {"type": "c_svc", "c": 300}),
    (200, 2, {"type": "c_svc", "c": 0.05}),
    (200, 7, {"type": "nu_svc", "nu": 0.4}),
    (150, 1, {"type": "one_class", "nu": 0.3}),
])
def test_labels_are_those_of_the_decision_values(pool, width, classes, job):
    x, y = clusters(2500, width, classes)
    labels = {} if classes == 1 else {"y": y[:500]}
    model = pool.train(pool.upload(packed(x=x[:500], **labels)), **job)["model"]
    rows = packed(x=x)  # the training rows too: many lie on the margin, or on one_class's boundary
    exact = pool.predict(model, rows, decision_values="true")["predictions"]
    assert len(set(exact)) == max(classes, 2)
    assert pool.predict(model, rows)["predictions"] == exact


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_values_out_of_range_are_counted_over_all_batches(pool, dtype):
    x, y = clusters(40_001, 5, 2)
    x = (x + 0.6).astype(dtype)
    model = pool.train(pool.upload(packed(x=x[:200], y=y[:200])))["model"]
    assert pool.predict(model, packed(x=x))["warnings"] == []

    x[[20_000, -1], 1] = -70, 80
    x[:, 4] /= 50
    x[-1, 4] = 0.04
    [warning] = pool.predict(model, packed(x=x))["warnings"]
    assert warning["code"] == "out_of_range"
    assert "but -70 here; 2 rows)" in warning["message"]
    assert "but at most 0.04 here)" in warning["message"]


@pytest.mark.parametrize("rows, value, finding", [
    (-1, 9, "feature 2 (0 to 1 in training, but 9 here; 1 row)"),
    (3, -2, "feature 2 (0 to 1 in training, but -2 here; 1 row)"),
    (slice(None), 0.01, "but at most 0.01 here)"),
])
def test_one_odd_column_shows_among_sparse_flags(pool, rows, value, finding):
    shares = [0.7] * 3 + [0.05] * 37
    x = 1.0 * (np.random.default_rng(0).random((3000, len(shares))) < shares)
    y = x[:, 0]
    model = pool.train(pool.upload(as_text(x[:200], y[:200])))["model"]
    assert pool.predict(model, as_text(x, y))["warnings"] == []

    x[rows, 1] = value
    [warning] = pool.predict(model, as_text(x, y))["warnings"]
    assert finding in warning["message"]


def test_a_large_dataset_is_checked_from_end_to_end(start_pool):
    pool = start_pool("--threads", "2")
    x, y = clusters(2000, 200, 2)
    stored = {"dataset": pool.upload(packed(x=x, y=y))["id"]}
    [file] = (pool.data_dir / "datasets").iterdir()
    file.chmod(0o600)
    model = pool.train(pool.upload(packed(x=x[:50], y=y[:50])))["model"]
    contents = np.memmap(file)
    for place in 4096, x.nbytes:
        assert len(pool.predict(model, stored)["predictions"]) == len(x)
        contents[place] ^= 1
        assert pool.predict(model, stored, 500)["code"] == "dataset_corrupt"
        contents[place] ^= 1
