"""The score on the training rows, which comes from the solver's sums, against a prediction's."""

import pytest
from conftest import blobs


@pytest.mark.parametrize("classes, spec", [
    (2, {}), (2, {"type": "nu_svc", "nu": 0.8}), (2, {"c": 1e-6}), (2, {"solver": "qr"}),
    (5, {"class_weight": "balanced"}), (5, {"type": "nu_svc", "nu": 0.8, "kernel": "linear"}),
    (5, {"type": "epsilon_svr"}), (5, {"type": "nu_svr", "scale": "standard"}),
])
def test_it_is_what_predicting_those_rows_gives(pool, classes, spec):
    rows = blobs(rows=203, classes=classes, spread=2.5)
    rows += "".join(rows.splitlines(True)[:31])  # duplicates share a sum
    job = pool.train(pool.upload(rows), **{"type": "c_svc", **spec})
    ours = job["result"]["training"]["metrics"]
    predicted = pool.predict(job["model"], rows)["metrics"]
    name = "r2" if "r2" in ours else "accuracy"
    assert 0.3 < predicted[name] < 0.95
    assert ours[name] == pytest.approx(predicted[name], abs=1e-5)
