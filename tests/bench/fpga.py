"""Projects whole fits on a card, prints modelled cycles, and times Gilbert's algorithm against SMO.

usage: SVMPOOL_DATA=FOLDER ./dev bench fpga [WORKLOAD...]

Given workloads, it only projects those.
Nothing here is a measurement of an FPGA. Times are the CPU's, the best of three.
"""

import lzma
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import projection
from files import Folder
from service import Server, serve

BUILD = Path(__file__).resolve().parents[2] / "build"
ROWS = 5000  # of a9a
WORKLOADS: dict[str, dict[str, Any]] = {
    "heart_scale": {},
    "svmguide1": {"c": 8, "gamma": 0.002},
    "pendigits": {"c": 8, "gamma": 0.0001},
    "a9a": {},
}
LINEAR_VARIANTS: list[dict[str, Any]] = [
    {}, {"steps": "plain"}, {"steps": "plain", "stop": "angle"},
    {"bits": 12}, {"bits": 8}, {"bits": 4},
]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    print_row(*columns)
    print("|---" * len(columns) + "|")


def upload(server: Server, folder: Path, name: str) -> str:
    lines = lzma.decompress((folder / f"{name}.xz").read_bytes()).splitlines(keepends=True)
    return server.upload(b"".join(lines[:ROWS] if name == "a9a" else lines))


def fastest(server: Server, dataset: str, **spec: Any) -> tuple[float, Any]:
    """Milliseconds, and the result."""
    jobs = [server.train(dataset, backend="cpu", **spec) for _ in range(3)]
    return min(job["timing"]["train_s"] for job in jobs) * 1e3, jobs[0]["result"]


def compare_solvers(server: Server, datasets: dict[str, str]) -> None:
    """Only with nu_svc do the two solve one problem: for c_svc their losses differ."""
    print_head("Gilbert against SMO on the CPU, each at its default tolerance", "dataset", "type",
               "SMO ms", "Gilbert ms", "Gilbert / SMO", "SMO vectors", "Gilbert vectors")
    for name, dataset in datasets.items():
        specs: list[dict[str, Any]] = [
            {"type": "c_svc", **WORKLOADS[name]},
            {"type": "nu_svc", "nu": 0.45, "gamma": WORKLOADS[name].get("gamma")}]
        for spec in specs:
            smo_ms, smo = fastest(server, dataset, **spec)
            gilbert_ms, gilbert = fastest(server, dataset, solver="gilbert", **spec)
            print_row(name, spec["type"], f"{smo_ms:.1f}", f"{gilbert_ms:.1f}",
                      f"{gilbert_ms / smo_ms:.1f}", smo["support_vectors"],
                      gilbert["support_vectors"])


def compare_variants(server: Server, dataset: str) -> None:
    print_head("Gilbert's options on heart_scale, linear kernel", "gilbert", "steps", "gap",
               "objective", "bound", "CPU ms", "modelled cycles (simulated card)")
    for options in LINEAR_VARIANTS:
        spec = {"solver": "gilbert", "kernel": "linear", "gilbert": options}
        cpu_ms, result = fastest(server, dataset, **spec)
        card = server.train(dataset, backend="xrt", **spec)["result"]["simulated"]
        print_row(", ".join(f"{key} {options[key]}" for key in options) or "default",
                  result["iterations"], f"{result['gap']:.1e}", f"{result['objective']:.2f}",
                  f"{result['objective_bound']:.2f}", f"{cpu_ms:.1f}",
                  card["modelled_cycles"] if "bits" in options else "")


def report_card_jobs(server: Server, datasets: dict[str, str]) -> None:
    print_head("Whole jobs on the simulated card", "dataset", "solver", "modelled cycles",
               "simulation's wall s", "objective's difference from the CPU's")
    for name, dataset in datasets.items():
        for solver in "smo", "gilbert":
            cpu, card = (
                server.train(dataset, solver=solver, backend=backend, **WORKLOADS[name])["result"]
                for backend in ("cpu", "xrt"))
            print_row(name, solver, card["simulated"]["modelled_cycles"],
                      f"{card['simulated']['wall_s']:.2f}",
                      f"{abs(card['objective'] / cpu['objective'] - 1):.0e}")


def main() -> None:
    prefix = Path(os.environ.setdefault("SVMPOOL_PREFIX", str(BUILD / "prefix")))
    if sys.argv[1:]:
        projection.report(Folder(Path(os.environ.get("SVMPOOL_DATA", "."))), sys.argv[1:])
        return
    subprocess.run([BUILD / "release/tests/unit/xrt/cycles"], check=True,
                   env={**os.environ, "SVMPOOL_PLUGIN_PATH": str(prefix / "lib/svmpool")})
    if not os.environ.get("SVMPOOL_DATA"):
        print("\nSkipped the jobs: SVMPOOL_DATA does not name a folder of real datasets.")
        return
    folder = Path(os.environ["SVMPOOL_DATA"])
    with serve("--workers", "cpu,xrt:sim") as server:
        datasets = {name: upload(server, folder, name) for name in WORKLOADS}
        report_card_jobs(server, datasets)
        compare_solvers(server, datasets)
        compare_variants(server, datasets["heart_scale"])
    projection.report(Folder(folder), projection.WORKLOADS)


if __name__ == "__main__":
    main()
