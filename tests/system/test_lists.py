"""What the lists and documents tell a client that must offer only what can work."""

from conftest import blobs, until


def names(pool, kind, **query):
    return [item.get("spec", item)["name"] for item in pool.get(f"/v1/{kind}", **query)["items"]]


def test_every_list_is_searched_by_name_in_any_case(pool):
    for name in ["Größe 100% of", "grösse 1000 of"]:
        pool.train(pool.upload(blobs(), name=name), name=name)
    for kind in ["datasets", "jobs", "models"]:
        assert names(pool, kind, q="GRÖSSE 100") == ["grösse 1000 of", "Größe 100% of"]
        assert names(pool, kind, q="0% o") == ["Größe 100% of"]
    assert names(pool, "jobs", dataset="Größe 100% of") == ["Größe 100% of"]


def test_a_list_is_paged_both_ways(pool):
    for number in range(7):
        pool.upload(blobs(), name=f"paged {number}")

    def page(token=None):
        return pool.get("/v1/datasets", q="paged", page_size=2, page_token=token)
    pages = [page()]
    while pages[-1]["next_page_token"]:
        pages.append(page(pages[-1]["next_page_token"]))
    assert len(pages) == 4 and pages[0]["previous_page_token"] is None
    assert [page(later["previous_page_token"]) for later in pages[1:]] == pages[:-1]


def test_a_table_that_was_read_again_is_an_original_once_its_source_is_gone(pool):
    source = pool.upload("a,b\n1.5,x\n2.5,y\n", name="lineage source")
    again = pool.upload(None, name="lineage again", label="b", **{"from": "lineage source"})
    assert again["from"] == source["id"]
    assert names(pool, "datasets", q="lineage", originals="true") == ["lineage source"]
    pool.delete(f"/v1/datasets/{source['id']}")
    assert names(pool, "datasets", q="lineage", originals="true") == ["lineage again"]


def test_documents_say_what_has_been_deleted(pool):
    train, test = pool.upload(blobs(), name="kept"), pool.upload(blobs(seed=1))
    job, other = pool.train(train, test_dataset=test["id"]), pool.train(train)
    assert (job["deleted"], job["dataset_name"]) == ([], "kept")
    for path in [f"datasets/{test['id']}", f"models/{job['model']}", f"jobs/{other['id']}"]:
        pool.delete(f"/v1/{path}")
    assert pool.get(f"/v1/jobs/{job['id']}")["deleted"] == [test["id"], job["model"]]
    assert pool.get(f"/v1/models/{other['model']}")["deleted"] == [other["id"]]


def test_the_list_of_exports_foretells_each_one(pool):
    path = f"/v1/models/{pool.train(pool.upload(blobs()), scale='standard')['model']}"
    refusals = {item["format"]: item["refusal"] for item in pool.get(f"{path}/exports")["items"]}
    assert refusals["libsvm"] and not refusals["onnx"]
    for name, refusal in refusals.items():
        pool.request("GET", f"{path}/export?format={name}", 422 if refusal else 200)


def test_only_an_admin_submits_a_job_for_another_owner(pool):
    hers = {"Authorization": f"Bearer {pool.post('/v1/tokens', {'owner': 'ida'}, 201)['token']}"}
    spec = {"dataset": pool.post("/v1/datasets", blobs(), 201, hers)["id"]}
    job = pool.wait(pool.post("/v1/jobs", spec, 202, owner="ida"))
    assert job["owner"] == pool.get(f"/v1/models/{job['model']}")["owner"] == "ida"
    pool.post("/v1/jobs", spec, 403, hers, owner="admin")
    pool.post("/v1/jobs", spec, 422, owner="not a name")


def test_a_drain_outlasts_the_server_and_a_waiting_job_names_the_idle(start_pool):
    pool = start_pool("--threads", "1", workers="cpu,cpu")

    def reach(*states):
        until(lambda: tuple(sorted(worker["state"] for worker in pool.workers(2))) == states)
        return {worker["state"]: worker["id"] for worker in pool.workers(2)}

    def restart():
        pool.stop()
        pool.start()

    pool.request("POST", f"/v1/workers/{reach('idle', 'idle')['idle']}/drain", 204)
    restart()
    workers = reach("drained", "idle")
    [idle] = pool.submit(pool.upload(blobs()), backend="cuda")["waiting"]["idle"]
    assert idle == {
        "worker": workers["idle"], "device": "cpu", "reason": "the job asks for the back end cuda"}
    pool.request("POST", f"/v1/workers/{workers['drained']}/resume", 204)
    restart()
    reach("idle", "idle")


def test_a_sample_spans_the_dataset_and_keeps_its_values(pool):
    table = pool.upload("size,colour,y\n0,red,a\n2.5,,b\n,blue,a\n1,red,b\n", label="y")
    assert pool.get(f"/v1/datasets/{table['id']}/sample")["items"][:3] == [
        {"row": 0, "label": "a", "values": {"size": 0, "colour": "red"}},
        {"row": 1, "label": "b", "values": {"size": 2.5, "colour": None}},
        {"row": 2, "label": "a", "values": {"size": None, "colour": "blue"}},
    ]
    matrix = pool.upload("".join(f"{row % 2} 7:{row + 1}\n" for row in range(1000)))
    rows = pool.get(f"/v1/datasets/{matrix['id']}/sample", rows=10)["items"]
    assert [item["row"] // 100 for item in rows] == list(range(10))
    assert all(item["values"] == {"7": item["row"] + 1} for item in rows)
    assert {item["label"] for item in rows} == {0, 1}
    pool.get(f"/v1/datasets/{matrix['id']}/sample", 400, rows=1001)
