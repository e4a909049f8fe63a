"""Profile, k-means and graph jobs, against NumPy, SciPy, scikit-learn and igraph."""

import csv
import io
import json
import math
import random
import subprocess

import igraph
import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.cluster import KMeans

from conftest import Pool, until


@pytest.fixture(scope="module", params=["cpu", "opencl:0"])
def device(request, pool, prefix, tmp_path_factory):
    """A pool whose only worker has that device."""
    if request.param == "cpu":
        yield pool
        return
    if not (prefix / "lib/svmpool/svmpool-opencl.so").exists():
        pytest.skip("the OpenCL back end is not built")
    own = Pool(prefix / "bin", tmp_path_factory.mktemp("pool"), workers=request.param)
    yield own
    own.close()


def upload(pool, x, y=None, **more):
    body = {"x": np.asarray(x).tolist(), **more}
    return pool.upload(body if y is None else {**body, "y": np.asarray(y).tolist()})


def run(pool, dataset, kind, **spec):
    return pool.train(dataset, type=kind, **spec)


def output(pool, job):
    text = pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text
    return list(csv.DictReader(io.StringIO(text)))


def codes(job):
    return [warning["code"] for warning in job["warnings"]]


def leaks(job):
    return [warning["message"].split('"')[1] for warning in job["warnings"]
            if warning["code"] == "label_leak"]


def table_text(columns):
    def cell(value):
        return "" if isinstance(value, float) and math.isnan(value) else str(value)
    rows = [columns, *zip(*(np.asarray(values).tolist() for values in columns.values()))]
    return "".join(",".join(map(cell, row)) + "\n" for row in rows)


def coefficients(a, b):
    both = ~np.isnan(a) & ~np.isnan(b)
    a, b = a[both], b[both]
    return approx([np.corrcoef(a - a[0], b - b[0])[0, 1], stats.spearmanr(a, b)[0]], abs=1e-9)


def check_column(column, cells):
    values = cells[~np.isnan(cells)]
    assert [column[key] for key in ("count", "missing", "nonzeros", "distinct", "min", "max")] == [
        len(values), len(cells) - len(values), np.count_nonzero(values), len(set(values)),
        values.min(), values.max()]
    assert [column["mean"], column["variance"]] == approx([values.mean(), values.var()], rel=1e-7)
    assert list(column["quantiles"].values()) == approx(
        np.percentile(values, [1, 5, 25, 50, 75, 95, 99]), rel=1e-12)
    counts, edges = np.histogram(values, 20)
    assert column["histogram"] == {"edges": approx(edges, rel=1e-12), "counts": counts.tolist()}


def check_profile(result, x, y):
    matrix = result["correlation"]["matrix"]
    for i, column in enumerate(c for c in result["columns"] if c["type"] == "number"):
        check_column(column, x[:, i])
        assert [column["pearson"], column["spearman"]] == coefficients(x[:, i], y)
        for j in range(x.shape[1]):
            assert [matrix["pearson"][i][j], matrix["spearman"][i][j]] == coefficients(
                x[:, i], x[:, j])


def varied_columns(rows, seed=0):
    generator = np.random.default_rng(seed)
    base = generator.normal(size=rows)
    return np.column_stack([
        base,
        np.round(2 * base + generator.normal(size=rows)),
        np.exp(3 * base) * (generator.random(rows) < 0.3),
        1e9 - base + generator.normal(size=rows),
        -generator.integers(2, size=rows),
    ]), np.round(base + generator.normal(size=rows), 1)


def test_profile_agrees_with_numpy_and_scipy(device):
    x, y = varied_columns(3000)
    job = run(device, upload(device, x, y), "profile")
    check_profile(job["result"], x, y)
    check_column(job["result"]["label"], y)
    assert job["model"] is None and not leaks(job)
    rows = output(device, job)
    assert [float(row["variance"]) for row in rows] == [
        column["variance"] for column in job["result"]["columns"]]


def test_profile_of_known_values(device):
    column = run(device, upload(device, [[1], [2], [2], [3], [5]], [2, 1, 4, 4, 9]),
                 "profile")["result"]["columns"][0]
    assert [column["pearson"], column["spearman"]] == approx([0.909208, 0.763158], abs=1e-6)
    shifted = upload(device, [[1e9 + step] for step in (4, 7, 13, 16)])
    assert run(device, shifted, "profile")["result"]["columns"][0]["variance"] == 22.5


def test_profile_of_a_table_with_gaps_and_categories(device):
    x, y = varied_columns(400, seed=1)
    x[:, :3][np.random.default_rng(2).random((400, 3)) < 0.2] = np.nan
    colours = ["red"] * 250 + ["=blue"] * 100 + [""] * 50
    columns = {"=a": x[:, 0], "colour": colours, **dict(zip("bcde", x[:, 1:].T)), "target": y}
    job = run(device, device.upload(table_text(columns), format="csv", label="target"), "profile")
    result = job["result"]
    check_profile(result, x, y)
    colour = result["columns"][1]
    assert (colour["name"], colour["count"], colour["missing"]) == ("colour", 350, 50)
    assert colour["categories"] == [{"value": "red", "count": 250},
                                    {"value": "=blue", "count": 100}]
    assert result["label"]["name"] == "target"
    assert not output(device, job)[0]["name"].startswith("=")


def test_undefined_figures_are_null(device):
    one_row = run(device, upload(device, [[3, 0]], [1]), "profile")["result"]
    assert [(c["mean"], c["variance"], c["pearson"], c["histogram"]["counts"])
            for c in one_row["columns"]] == [(3, 0, None, [1]), (0, 0, None, [1])]

    x = [[0.1, 1e308 * (-1) ** row, row] for row in range(30)]
    result = run(device, upload(device, x, np.arange(30) ** 2), "profile")["result"]
    constant, huge, _ = result["columns"]
    assert (constant["mean"], constant["variance"], constant["spearman"]) == (0.1, 0, None)
    assert (huge["variance"], huge["pearson"], huge["quantiles"]["p50"]) == (None, None, 0)
    assert result["correlation"]["matrix"]["columns"] == ["2", "3"]

    apart = "a,b,empty\n1,,\n2,,\n,3,\n,5,\n"
    result = run(device, device.upload(apart, format="csv"), "profile")["result"]
    assert result["correlation"]["matrix"]["spearman"] == [[1, None], [None, 1]]
    assert all(column["mean"] is None for column in result["columns"] if not column["count"])


def test_columns_that_give_the_label_away(pool):
    generator = np.random.default_rng(0)
    kind = np.sort(generator.integers(3, size=300))
    columns = {
        "noise": generator.normal(size=300),
        "helpful": kind + generator.normal(size=300),
        "ties": generator.integers(2, size=300),
        "bands": np.array([5, -5, 1])[kind] + generator.random(300),
        "word": np.array(["x", "y", "z"])[kind],
        "kind": np.array(["cat", "dog", "eel"])[kind],
    }
    job = run(pool, pool.upload(table_text(columns), format="csv", label="kind"), "profile")
    assert sorted(leaks(job)) == ["bands", "word"]
    assert job["result"]["columns"][2]["separation"] < 0.05

    known_later = {"boat": np.where(kind > 0, generator.random(300), np.nan),
                   "noise": columns["noise"], "saved": (kind > 0) + 0}
    dataset = pool.upload(table_text(known_later), format="csv", label="saved")
    assert leaks(run(pool, dataset, "profile")) == ["boat"]
    x = generator.normal(size=(1500, 2))
    assert leaks(run(pool, upload(pool, x, np.exp(3 * x[:, 1])), "profile")) == ["2"]


def test_very_wide_data_gets_the_strongest_pairs(device):
    pick = random.Random(0)
    lines = []
    for row in range(200):
        cells = {1000 * pick.randrange(1, 1500): pick.random() for _ in range(20)}
        if row % 2:
            cells[7] = cells[2_000_000_000] = 1 + pick.random()
        lines.append(f"{row % 2} " + " ".join(f"{c}:{v}" for c, v in sorted(cells.items())))
    job = run(device, device.upload("\n".join(lines)), "profile")
    result, correlation = job["result"], job["result"]["correlation"]
    assert (correlation["compared"], correlation["matrix"]) == (1024, None)
    assert {"columns": ["7", "2000000000"], "pearson": approx(1), "spearman": approx(1)} in (
        correlation["strongest"])
    assert (len(result["columns"]), result["unlisted"]) == (200, 2_000_000_000 - 200)
    assert sorted(leaks(job)) == ["2000000000", "7"] and "some_pairs" in codes(job)
    assert len(output(device, job)) > 1024


def clouds(rows, features, count, spread, seed=0):
    generator = np.random.default_rng(seed)
    centres = generator.normal(0, spread, (count, features))
    return centres[np.arange(rows) % count] + generator.normal(size=(rows, features))


def centres_of(job, features):
    return np.array([[centre.get(str(f + 1), 0) for f in range(features)]
                     for centre in job["result"]["centres"]])


@pytest.mark.parametrize("init, features, filled", [("kmeans++", 3, 1), ("forgy", 150, 0.05)])
def test_kmeans_ends_where_scikit_learn_stays(device, init, features, filled):
    generator = np.random.default_rng(1)
    x = clouds(500, features, 5, 2) * (generator.random((500, features)) < filled)
    weights = generator.integers(3, size=500)
    dataset = upload(device, x, weight=weights.tolist())
    job = run(device, dataset, "kmeans", clusters=5, init=init, restarts=2, tolerance=1e-300)
    result, centres = job["result"], centres_of(job, features)
    peer = KMeans(5, init=centres, n_init=1, tol=0).fit(x, sample_weight=weights)
    assert centres == approx(peer.cluster_centers_, abs=1e-10)
    assert result["objective"] == approx(peer.inertia_, rel=1e-10)
    assert result["objective"] == min(result["costs"]) and result["converged"]
    assert result["sizes"] == np.bincount(peer.labels_[weights > 0]).tolist()
    fresh = clouds(50, features, 5, 2, seed=9)
    assert device.predict(job["model"], {"x": fresh.tolist()})["predictions"] == (
        peer.predict(fresh).tolist())


def test_kmeans_finds_the_optimum_far_from_the_origin(device):
    x = clouds(600, 4, 6, 20)
    job = run(device, upload(device, x + 1e9), "kmeans", clusters=6)
    best = KMeans(6, n_init=3, random_state=0).fit(x).inertia_
    assert job["result"]["objective"] == approx(best, rel=1e-6)
    assert job["result"]["sizes"] == [100] * 6


def test_kmeans_follows_its_seed_at_any_thread_count(pool, start_pool):
    x = clouds(3000, 20, 8, 0.5)
    single = start_pool("--threads", "1")
    results = [run(each, upload(each, x), "kmeans", restarts=2, seed=seed)["result"]
               for each, seed in [(pool, 5), (single, 5), (pool, 6)]]
    assert results[0] == results[1] != results[2]


def test_kmeans_of_a_table_assigns_rows_by_name(device):
    columns = {"size": [1.0, 1.1, math.nan, 0.9, 900.0, 901.0, 899.0, math.nan] * 3,
               "colour": (["red"] * 4 + ["blue"] * 4) * 3}
    job = run(device, device.upload(table_text(columns), format="csv"), "kmeans", clusters=2)
    assert job["spec"]["scale"] == "standard" and job["result"]["sizes"] == [12, 12]
    rows = "colour,size\nred,1\nblue,900\nred,\ngreen,950\n"
    small, large, gap, unseen = device.predict(job["model"], rows, format="csv")["predictions"]
    assert small == gap != large == unseen


def test_kmeans_refusals(pool):
    dataset = upload(pool, [[0.1, 1], [0.7, 0]] * 3)
    for init in "kmeans++", "forgy":
        error = run(pool, dataset, "kmeans", state="failed", clusters=3, init=init)["error"]
        assert error["code"] == "too_few_points" and "there are 2" in error["detail"]
    assert pool.submit(dataset, 422, type="kmeans", clusters=7)["pointer"] == "/clusters"
    for spec in ({"type": "kmeans", "kernel": "rbf"}, {"type": "kmeans", "folds": 2},
                 {"type": "profile", "seed": 1}, {"clusters": 2}):
        assert pool.submit(dataset, 422, **spec)["code"] == "unused_parameter"
    for spec in {"backend": "xrt"}, {"precision": "float32"}:
        assert pool.submit(dataset, 422, type="profile", **spec)["code"] == "invalid_parameter"
    huge = upload(pool, [[1e300], [-1e300], [0]])
    assert run(pool, huge, "kmeans", state="failed", clusters=2)["error"]["code"] == "overflow"

    model = run(pool, dataset, "kmeans", clusters=2)["model"]
    described = pool.get(f"/v1/models/{model}")
    assert (described["type"], described["clusters"], described["imported"]) == ("kmeans", 2, False)
    pool.get(f"/v1/models/{model}/export", 422, format="onnx")
    for part in "export?format=libsvm", "weights", "support":
        assert pool.get(f"/v1/models/{model}/{part}", 422)["code"] == "kmeans_model"
    pool.predict(model, {"x": [[1, 2]]}, 422, decision_values="true")
    pool.predict(model, {"x": [[1e300, 2]]}, 422)


def test_kmeans_gives_each_rows_cluster_and_centres_in_their_own_units(pool):
    rows = "id,grams,kind\n" + "".join(
        f"r{row},{1000 + row % 2 * 8000 + row // 2},{'ab'[row % 2]}\n" for row in range(6))
    job = run(pool, pool.upload(rows), "kmeans", clusters=2)
    saved = output(pool, job)
    assert [row["id"] for row in saved] == [f"r{row}" for row in range(6)]
    centres = [job["result"]["unscaled_centres"][int(row["prediction"])] for row in saved]
    assert [centre["grams"] for centre in centres] == pytest.approx([1001, 9001] * 3)
    assert [centre.get("kind=b", 0) for centre in centres] == [0, 1] * 3


def test_kmeans_of_one_row_and_at_a_cap(pool):
    assert run(pool, upload(pool, [[0, 0]]), "kmeans", clusters=1)["result"]["objective"] == 0
    job = run(pool, upload(pool, clouds(500, 2, 1, 1)), "kmeans", max_iterations=2)
    assert (job["result"]["iterations"], job["result"]["converged"]) == (2, False)
    assert "not_converged" in codes(job)


def edges(pool, text, status=201):
    return pool.upload(text, status, format="edges")


def test_graph_agrees_with_igraph(pool):
    pick = random.Random(0)
    ids = sorted(pick.sample(range(10**15), 120))
    pairs = [(pick.randrange(100), pick.randrange(100)) for _ in range(260)]
    pairs += [(v, v + 1) for v in range(100, 118)] + [(v, v) for v in range(120)] + [(101, 100)]
    job = run(pool, edges(pool, "".join(f"{ids[a]}\t{ids[b]}\n" for a, b in pairs)), "graph")
    graph = igraph.Graph(pairs).simplify()

    sizes = np.array([len(graph.subcomponent(v)) for v in range(120)])
    per_vertex = {
        "degree": graph.degree(),
        "clustering": graph.transitivity_local_undirected(mode="zero"),
        "closeness": np.nan_to_num(graph.closeness()) * (sizes - 1) / 119,
        "betweenness": graph.betweenness(),
        "eccentricity": graph.eccentricity(),
        "component_size": sizes,
    }
    rows = output(pool, job)
    assert [int(row["id"]) for row in rows] == ids
    for name, wanted in per_vertex.items():
        assert [float(row[name]) for row in rows] == approx(wanted, rel=1e-12), name
    loops = sum(a == b for a, b in pairs)
    wanted = {
        "edges": graph.ecount(),
        "self_loops": loops,
        "repeated_edges": len(pairs) - loops - graph.ecount(),
        "components": len(graph.components()),
        "triangles": len(graph.cliques(3, 3)),
        "average_path": graph.average_path_length(),
        "diameter": graph.diameter(),
        "efficiency": np.mean(graph.harmonic_centrality()),
        "clustering": np.mean(per_vertex["clustering"]),
        "transitivity": graph.transitivity_undirected(),
        "assortativity": graph.assortativity_degree(),
        "mean_betweenness": np.mean(per_vertex["betweenness"]),
        "mean_closeness": np.mean(per_vertex["closeness"]),
    }
    assert {key: job["result"][key] for key in wanted} == approx(wanted, rel=1e-12)
    assert job["result"]["degree_histogram"] == [
        {"degree": degree, "vertices": count}
        for degree, count in enumerate(np.bincount(graph.degree())) if count]
    assert codes(job) == ["disconnected"]

    features = pool.request("GET", f"/v1/jobs/{job['id']}/output", 200).text
    run(pool, pool.upload(features, format="csv", id="id"), "kmeans", clusters=2)


def test_facebook(pool, real_data):
    job = run(pool, edges(pool, real_data / "facebook_combined.txt.xz"), "graph")
    wanted = {
        "vertices": 4039, "edges": 88234, "triangles": 1612010, "average_path": 3.692507,
        "diameter": 8, "efficiency": 0.306578, "clustering": 0.605547, "transitivity": 0.519174,
        "mean_betweenness": 5436.171330, "mean_closeness": 0.276168, "assortativity": 0.063577,
        "mean_degree": 43.691013, "density": 0.010820,
    }
    assert {key: job["result"][key] for key in wanted} == approx(wanted, abs=1e-6)
    assert job["result"]["distance_histogram"] == [
        88234, 1358067, 1990926, 2930780, 1282585, 338607, 157732, 7810]
    hub = output(pool, job)[107]
    assert [float(hub[key]) for key in ("degree", "closeness", "betweenness")] == approx(
        [1045, 0.459699, 3916560.144], rel=1e-6)


def test_graph_measures_that_are_undefined(pool):
    lone = run(pool, edges(pool, "0 0\n"), "graph")["result"]
    assert [key for key, value in lone.items() if value is None] == [
        "density", "average_path", "efficiency", "transitivity", "assortativity"]
    assert run(pool, edges(pool, "1 2\n2 3\n3 1\n"), "graph")["result"]["assortativity"] is None
    diamonds = "".join(f"{v} {v + 1}\n{v} {v + 2}\n{v + 1} {v + 3}\n{v + 2} {v + 3}\n"
                       for v in range(0, 3300, 3))
    failed = run(pool, edges(pool, diamonds), "graph", state="failed")
    assert failed["error"]["code"] == "too_many_paths"


@pytest.mark.parametrize("text", [
    "# Nodes: 4\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n2\t0\n2\t3",
    "\ufeffMy network\r\n\r\nsource,target\r\n0,1\r\n1, 2\r\n,\r\n\"2\",\"0\"\r\n2,3,\r\n",
    "% konect\r0;1;0,5\r1;2;2\r2;0;1\r2;3;7\r",
    "  0   1 {}\n1 2 {'weight': 3}\n2.0 0.0 {}\n2 3 # the last\n",
])
def test_edge_lists_as_people_save_them(pool, text):
    clean = run(pool, edges(pool, "0 1\n1 2\n2 0\n2 3\n"), "graph")
    job = run(pool, edges(pool, text), "graph")
    assert job["result"] == clean["result"]
    assert codes(job) == (["unweighted"] if "konect" in text else [])


@pytest.mark.parametrize("text, code, line", [
    ("0 1\n2\n", "bad_edge", 2),
    ("0 1\n1 2 3\n", "bad_edge", 2),
    ("0 11 22 33 44 5", "bad_edge", 1),
    ("0 1\nann bob\n", "bad_vertex", 2),
    ("O 1\n1 2\n", "bad_vertex", 1),
    ("0,,1\n", "bad_vertex", 1),
    ("1,234;5,678\n", "bad_vertex", 1),
    (",source,target\n0,5,6\n", "bad_edge", 1),
    ("0,1\n#N/A,2\n", "bad_vertex", 2),
    ("0 1.5\n", "bad_vertex", 1),
    ("0 9007199254740993\n", "bad_vertex", 1),
    ("%%MatrixMarket matrix coordinate\n3 3 1\n1 2 1\n", "wrong_format", 1),
    ("# a square\n4 4\n1 2\n2 3\n3 4\n4 1\n", "ambiguous_header", 2),
    ("3 2\n0 1\n1 2\n", "ambiguous_header", 1),
    ("ann bob\n", "no_rows", None),
])
def test_bad_edge_lists(pool, text, code, line):
    problem = edges(pool, text, 400)
    assert (problem["code"], problem.get("line")) == (code, line)


@pytest.mark.parametrize("text, vertices", [("3 2\n3 2\n0 1\n1 2\n", 4), ("0 2\n0 1\n1 2\n", 3)])
def test_a_first_edge_that_cannot_be_counts(pool, text, vertices):
    result = run(pool, edges(pool, text), "graph")["result"]
    assert (result["vertices"], result["edges"]) == (vertices, 3)


def test_jobs_need_their_own_kind_of_dataset(pool):
    assert pool.submit(upload(pool, [[1, 2]]), 422, type="graph")["code"] == "not_a_graph"
    network = edges(pool, "1 2\n")
    assert pool.submit(network, 422, type="kmeans", clusters=1)["code"] == "unsuitable_dataset"
    assert pool.submit(network, 422, type="one_class")["code"] == "unsuitable_dataset"
    assert pool.submit(network, 422, type="graph", backend="cuda")["pointer"] == "/backend"


def test_a_long_graph_job_can_be_stopped(pool):
    ring = edges(pool, "".join(f"{v} {v + 1}\n" for v in range(200_000)))
    limited = run(pool, ring, "graph", state="failed", time_limit_s=0.05)
    assert limited["error"]["code"] == "time_limit"
    job = pool.submit(ring, type="graph")
    until(lambda: (pool.get(f"/v1/jobs/{job['id']}")["progress"] or {}).get("finished"))
    pool.post(f"/v1/jobs/{job['id']}/cancel")
    pool.wait(job, "cancelled")


def test_the_command(pool, prefix, tmp_path):
    def svmpool(*arguments):
        return subprocess.run([prefix / "bin/svmpool", *arguments], env=pool.client_env, text=True,
                              cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    (tmp_path / "network").write_text("5 6\n6 7\n7 5\n7 9\n9 11\n")
    summary = svmpool("graph", "network", "-o", "vertices.csv")
    assert ["diameter", "3"] in [line.split() for line in summary.splitlines()]
    summary = svmpool("profile", "vertices.csv", "--id", "id", "--label", "degree", "-o", "out")
    assert "betweenness" in summary
    assert (tmp_path / "out").read_text().startswith("name,type,count,")
    job = json.loads(svmpool("kmeans", "vertices.csv", "--id", "id", "--clusters", "2", "--json",
                             "-o", "clusters.csv"))
    assert (tmp_path / "clusters.csv").read_text().startswith("id,prediction")
    assert sum(job["result"]["sizes"]) == 5
    assert job["model"] in svmpool("wait", job["id"])
