"""Judges Yosys's netlist of one unit: its cells against a U200, and its longest logic paths.

usage: resources.py NETLIST.json

Yosys neither places nor routes, so this shows no clock rate. It puts only multipliers in DSPs, and
leaves their registers and adders in logic.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

RESOURCES = ("DSP", "LUT", "FF", "BRAM36", "URAM")
# What the platform leaves to kernels: UG1702 (2025.2), "Resource Availability".
REGIONS: dict[str, tuple[int, ...]] = {
    "SLR0": (2280, 388160, 776320, 720, 320),
    "SLR1": (1320, 205440, 410880, 420, 160),
    "SLR2": (2280, 385440, 770880, 720, 320),
}
ROWS32 = (328, 82000, 164000, 89, 4)  # a float unit: an estimate, as in docs/fpga.md
MOST_SHARE = 0.8  # of any resource, to leave room for routing
MOST_LEVELS = 8

# By the start of a cell's type: the resource that it takes, and how much.
COSTS = {
    "DSP48": ("DSP", 1), "LUT": ("LUT", 1), "INV": ("LUT", 1), "SRL": ("LUT", 1),
    "RAM32M16": ("LUT", 8), "RAM64M8": ("LUT", 8), "FD": ("FF", 1), "RAMB18": ("BRAM36", 0.5),
    "RAMB36": ("BRAM36", 1), "URAM": ("URAM", 1), "CARRY": ("LUT", 0), "MUXF": ("LUT", 0),
}
CLOCKED = ("FD", "SRL", "RAMB", "URAM")
DEDICATED = ("CARRY", "MUXF")  # these follow a LUT without general routing, and are no level

Net = tuple[str, int]  # the path of a module's instance, and a bit's number in it


class Netlist:
    def __init__(self, modules: dict[str, Any]):
        self.modules = modules
        self.cells: Counter[str] = Counter()
        # For each net that logic drives: the cell's type or "wire", and the nets that it reads.
        self.drivers: dict[Net, tuple[str, list[Net]]] = {}
        self.add("", next(m for m in modules.values() if "top" in m["attributes"]))

    def add(self, path: str, module: Any) -> None:
        for name, cell in module["cells"].items():
            inner = self.modules[cell["type"]]
            if "blackbox" in inner["attributes"]:
                self.add_primitive(path, cell)
            else:
                self.add(f"{path}/{name}", inner)
                self.connect(path, f"{path}/{name}", cell, inner)

    def add_primitive(self, path: str, cell: Any) -> None:
        def nets(direction: str, prefix: str = "") -> list[Net]:
            return [(path, bit) for port, bits in cell["connections"].items() for bit in bits
                    if cell["port_directions"][port] == direction and port.startswith(prefix)]

        kind = cell["type"]
        self.cells[kind] += 1
        if not kind.startswith(CLOCKED):
            driver = kind, nets("input", "ADDR" if kind.startswith("RAM") else "")
            self.drivers.update((net, driver) for net in nets("output"))

    def connect(self, path: str, inner_path: str, cell: Any, inner: Any) -> None:
        for port, bits in cell["connections"].items():
            for outer_bit, inner_bit in zip(bits, inner["ports"][port]["bits"]):
                sink, source = (inner_path, inner_bit), (path, outer_bit)
                if cell["port_directions"][port] == "output":
                    sink, source = source, sink
                self.drivers[sink] = "wire", [source]

    def usage(self) -> list[float]:
        used: dict[str, float] = dict.fromkeys(RESOURCES, 0)
        for kind, count in self.cells.items():
            resource, cost = next(COSTS[start] for start in COSTS if kind.startswith(start))
            used[resource] += count * cost
        return list(used.values())

    def longest_path(self, counts_dedicated: bool) -> tuple[int, str, Counter[str]]:
        """Its length, the module in which it ends, and its cells."""
        @lru_cache(maxsize=None)
        def path_to(net: Net) -> tuple[int, tuple[str, ...]]:
            kind, inputs = self.drivers.get(net, ("wire", []))
            length, cells = max(map(path_to, inputs), default=(0, ()))
            if kind == "wire":
                return length, cells
            return length + (counts_dedicated or not kind.startswith(DEDICATED)), (*cells, kind)

        end = max(self.drivers, key=path_to)
        length, cells = path_to(end)
        return length, end[0], Counter(kind.rstrip("123456789") for kind in cells)


def placed_units(setting: str) -> list[str]:
    """Each unit's region in a line of cards.tsv for the U200, or "" if Vivado is to choose."""
    lines = (Path(__file__).parents[1] / "cards.tsv").read_text().splitlines()
    places = next(line for line in lines if line.startswith(f"u200\t{setting}\t")).split()[2:]
    return [place.partition("@")[2] for place in places]


def loads(unit: list[float]) -> Iterator[tuple[str, list[float]]]:
    """The share of each resource that the default xclbin takes of each region, and of the card."""
    tiles, floats = placed_units("rows16"), placed_units("single")
    rooms = [(name, tiles.count(name), floats.count(name), room) for name, room in REGIONS.items()]
    rooms.append(("U200", len(tiles), len(floats), tuple(map(sum, zip(*REGIONS.values())))))
    for name, tile_count, float_count, room in rooms:
        yield (f"{name}: {tile_count} rows16, {float_count} rows32",
               [(tile_count * tile + float_count * other) / limit
                for tile, other, limit in zip(unit, ROWS32, room)])


def main() -> None:
    netlist = Netlist(json.loads(Path(sys.argv[1]).read_text())["modules"])
    unit = netlist.usage()
    shares = dict(loads(unit))
    print("| |", " | ".join(RESOURCES), "|\n|---|" + "--:|" * len(RESOURCES))
    print("| One unit |", " | ".join(f"{count:,.0f}" for count in unit), "|")
    for name, row in shares.items():
        print(f"| {name} |", " | ".join(f"{share:.0%}" for share in row), "|")

    levels, module, cells = netlist.longest_path(counts_dedicated=False)
    print(f"\nMost levels of logic between registers: {levels}, in {module}: {dict(cells)}")
    length, module, cells = netlist.longest_path(counts_dedicated=True)
    print(f"Most cells between registers: {length}, in {module}: {dict(cells)}")
    if any(share > MOST_SHARE for row in shares.values() for share in row):
        sys.exit(f"The design takes over {MOST_SHARE:.0%} of a resource.")
    if levels > MOST_LEVELS:
        sys.exit(f"A path has over {MOST_LEVELS} levels of logic.")


if __name__ == "__main__":
    main()
