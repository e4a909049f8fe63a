"""A device that computes wrongly is set aside until an operator brings it back."""

from conftest import blobs, until
from test_xrt import faulty  # noqa: F401 (a fixture)


def test_a_failed_audit_quarantines_the_device_until_it_is_resumed(faulty):  # noqa: F811
    start, fault_file = faulty
    pool = start()
    dataset = pool.upload(blobs(spread=2))
    path = "/v1/workers/" + pool.train(dataset, backend="xrt")["worker"]
    fault_file.write_text("wrong")
    job = pool.submit(dataset, backend="xrt", c=2)
    until(lambda: pool.get(path)["state"] == "quarantined")
    assert pool.get(path)["error"]["code"] == "audit_failed"
    waiting = until(lambda: pool.get(f"/v1/jobs/{job['id']}")["waiting"])
    assert waiting["code"] == "workers_resting"

    fault_file.unlink(missing_ok=True)
    pool.request("POST", path + "/resume", 204)
    assert pool.wait(job)["attempts"] == 2
