"""Times k-means, Spearman's coefficient and the graph measures against their usual libraries.

usage: ./dev bench analytics [kmeans | spearman | graph]...

The sizes are those of Abouzahir and others, "Towards a Low-Cost FPGA Micro-Server for Big Data
Processing". svmpool's time runs from a job's submission to its end, on a dataset that is stored;
a peer's covers its calls on data in memory. Both work in float64, with every core on offer. A
k-means time is the best of three runs, and any other is one run. The graph is facebook_combined
from SVMPOOL_DATA, or else one of its size.
"""

import lzma
import math
import os
import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import igraph
import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.cluster import KMeans

from service import Server, serve

Array = NDArray[np.float64]

DECIMALS = 9
CLUSTERS = 15


def rounded(values: Array) -> Array:
    """To what libsvm_text() can write, so that both sides have the same numbers."""
    return np.asarray(np.rint(np.clip(values, -9, 9) * 10**DECIMALS) / 10**DECIMALS)


def libsvm_text(x: Array, y: Array | None = None) -> Iterator[bytes]:
    """Fields of one width can be written a digit at a time, which is far faster than printf."""
    fields = ([""] if y is not None else []) + [f"{f + 1}:" for f in range(x.shape[1])]
    line = " ".join(field + "+0." + "0" * DECIMALS for field in fields).encode() + b"\n"
    template = np.frombuffer(line, np.uint8)
    signs = np.flatnonzero(template == ord("+"))
    table = x if y is None else np.column_stack([y, x])
    for part in np.array_split(table, 1 + table.size // 2**16):
        text = np.tile(template, (len(part), 1))
        text[:, signs] = np.where(part < 0, ord("-"), ord("+"))
        rest = np.rint(np.abs(part) * 10**DECIMALS).astype(np.int64)
        for place in [*range(DECIMALS + 2, 2, -1), 1]:
            higher = rest // 10
            text[:, signs + place] = rest - 10 * higher + ord("0")
            rest = higher
        yield text.tobytes()


def fastest(work: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
    best, answer = math.inf, None
    for _ in range(runs):
        started = time.perf_counter()
        answer = work()
        best = min(best, time.perf_counter() - started)
    return best, answer


def report(task: str, ours: float, peer: str, theirs: float, target: int) -> bool:
    met = theirs / ours >= target
    print(f"{task:<38}{ours * 1e3:9.2f} ms   {peer:<13}{theirs * 1e3:9.2f} ms"
          f"{theirs / ours:7.1f}x   target {target}x: {'met' if met else 'MISSED'}", flush=True)
    return met


def per_iteration(fit: Callable[[int], int]) -> float:
    """The slope between a short fit and a long one, which leaves out loading and seeding."""
    short_s, few = fastest(lambda: fit(2), 3)
    long_s, many = fastest(lambda: fit(42), 3)
    return (long_s - short_s) / int(many - few)


def time_kmeans(server: Server, rows: int, features: int) -> bool:
    generator = np.random.default_rng(0)
    # The clouds overlap, so that neither side converges within a few iterations.
    centres = generator.normal(0, 1.5 / math.sqrt(features), (CLUSTERS, features))
    x = rounded(centres[generator.integers(CLUSTERS, size=rows)]
                + generator.normal(size=(rows, features)))
    dataset = server.upload(libsvm_text(x))

    def ours(iterations: int) -> int:
        job = server.train(dataset, type="kmeans", clusters=CLUSTERS, init="forgy", restarts=1,
                           max_iterations=iterations, tolerance=1e-300)
        return int(job["result"]["iterations"])

    def theirs(iterations: int) -> int:
        return int(KMeans(CLUSTERS, init="random", n_init=1, max_iter=iterations, tol=0,
                          algorithm="lloyd", random_state=0).fit(x).n_iter_)

    return report(f"k-means iteration, {rows:,} by {features}", per_iteration(ours),
                  "scikit-learn", per_iteration(theirs), 2)


def kmeans(server: Server) -> bool:
    return all([time_kmeans(server, 125_000, 3), time_kmeans(server, 31_250, 500)])


def spearman(server: Server) -> bool:
    generator = np.random.default_rng(0)
    x = rounded(generator.normal(size=2**24))
    y = rounded(x / 2 + generator.normal(size=2**24))
    dataset = server.upload(libsvm_text(x[:, None], y))
    ours, job = fastest(lambda: server.train(dataset, type="profile"))
    theirs, answer = fastest(lambda: spearmanr(x, y))
    assert math.isclose(job["result"]["columns"][0]["spearman"], answer[0], rel_tol=1e-9)
    return report("Spearman, 2^24 pairs (whole profile)", ours, "SciPy", theirs, 3)


def edge_list() -> tuple[str, bytes]:
    if os.environ.get("SVMPOOL_DATA"):
        path = Path(os.environ["SVMPOOL_DATA"]) / "facebook_combined.txt.xz"
        return "facebook_combined", lzma.decompress(path.read_bytes())
    random.seed(0)
    edges = igraph.Graph.Barabasi(4039, 22).get_edgelist()
    return "generated", "".join(f"{a} {b}\n" for a, b in edges).encode()


def igraph_measures(network: Any) -> float:
    """The fewest calls that give every measure: one histogram serves all those of distance."""
    network.path_length_hist()
    network.closeness()
    network.transitivity_local_undirected(mode="zero")
    network.transitivity_undirected()
    network.assortativity_degree()
    return float(np.mean(network.betweenness()))


def graph(server: Server) -> bool:
    name, text = edge_list()
    dataset = server.call("/v1/datasets?format=edges", text)["id"]
    network = igraph.Graph([tuple(map(int, line.split())) for line in text.splitlines()])
    ours, job = fastest(lambda: server.train(dataset, type="graph"))
    theirs, betweenness = fastest(lambda: igraph_measures(network))
    assert math.isclose(job["result"]["mean_betweenness"], betweenness, rel_tol=1e-9)
    return report(f"graph, {name}", ours, "igraph", theirs, 2)


def main() -> None:
    tasks = {task.__name__: task for task in (kmeans, spearman, graph)}
    chosen = sys.argv[1:] or list(tasks)
    if not set(chosen) <= set(tasks):
        sys.exit(__doc__)
    with serve("--workers", "cpu") as server:
        met = [tasks[name](server) for name in chosen]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
